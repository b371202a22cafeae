// One chart from the API, drawn by Vega. Expressions are interpreted, since the page's policy forbids eval.

import { useAction } from "../core/action.js";
import { useAnswer, useSlow } from "../core/answer.js";
import { same } from "../core/json.js";
import { html, useLayoutEffect, useMemo, useRef, useSignal } from "../core/preact.js";
import { post } from "../lib/api.js";
import { download } from "../lib/browser.js";
import { ALONG_THE_LINE } from "../lib/rules.js";
import { loadSchema } from "../lib/schema.js";
import { button } from "../ui/elements.js";
import { failure, unanswered } from "../ui/messages.js";
import { expressionInterpreter } from "../vendor/vega-interpreter.js";

const postedSpec = (kind, request) => post(`v1/charts/${kind}`, request);

function viewOf(spec, options) {
  const { vega, vegaLite } = /** @type {any} */ (window);
  const runtime = vega.parse(vegaLite.compile(spec).spec, {}, { ast: true });
  return new vega.View(runtime, { expr: expressionInterpreter, ...options });
}

/** The scale that the thresholds lie on, in the overlay's own pixels, and the plot's place there. */
function lineOf(view) {
  const scale = view.scale("x").copy();
  const [left, top] = view.origin();
  const padding = view.padding();
  return {
    domain: scale.domain(),
    top: top + padding.top,
    height: view.height(),
    toPixel: (value) => scale(value) + left + padding.left,
    toValue: (pixel) => scale.invert(pixel - left - padding.left),
  };
}

class Drawing {
  container = { current: null };
  #view;
  #shape = "";

  /** Compiling is the slow part, and an edit seldom changes more than the data. */
  draw = async ({ kind, request, width, specOf }) => {
    const height = Math.round(Math.min(380, Math.max(300, width * 0.9)));
    const spec = await specOf(kind, { ...request, width, height });
    loadSchema();
    if (!this.container.current) return undefined;
    const { datasets, params, title, description, ...layout } = spec;
    const shape = JSON.stringify(layout);
    if (shape !== this.#shape) {
      this.finalize();
      const options = { renderer: "svg", container: this.container.current };
      this.#view = viewOf({ ...layout, params, background: "transparent" }, options);
      this.#shape = shape;
    }
    // Vega leaves a legend's entries where they stood when only their words change, so they are taken out first.
    const renamed = params.filter(({ name, value }) => !same(value, this.#view.signal(name)));
    for (const { name } of renamed) this.#view.signal(name, [""]);
    if (renamed.length) await this.#view.runAsync();
    for (const [name, rows] of Object.entries(datasets)) this.#view.data(name, rows);
    for (const { name, value } of renamed) this.#view.signal(name, value);
    await this.#view.resize().runAsync();
    const line = ALONG_THE_LINE.includes(kind) ? lineOf(this.#view) : undefined;
    return { kind, description, caption: title.subtitle?.join(" "), line, view: this.#view };
  };

  finalize() {
    this.#view?.finalize();
  }
}

// Drawn here rather than by the server, so that it needs no picture renderer there.
async function downloadPicture(kind, request, specOf, format) {
  const view = viewOf(await specOf(kind, request), { renderer: "none" });
  const canvas = format === "PNG" && (await view.toCanvas(2));
  const picture = canvas
    ? await new Promise((resolve) => canvas.toBlob(resolve))
    : new Blob([await view.toSVG()], { type: "image/svg+xml" });
  download(`${kind}.${format.toLowerCase()}`, picture);
}

export function useWidth(element) {
  const width = useSignal(0);
  useLayoutEffect(() => {
    const measure = () => {
      if (element.current?.clientWidth) width.value = Math.max(280, element.current.clientWidth);
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return width.value;
}

/**
 * `overlay` makes what lies over the chart from what was drawn: its Vega `view` and, if it has the thresholds' axis,
 * its `line`. The signal `ends` is given that axis's ends. `isQuiet` leaves a refusal to another part to show.
 * `specOf` fetches a chart that has an address of its own.
 */
export function Chart({ kind, request, overlay, ends, isQuiet, specOf = postedSpec }) {
  const figure = useRef();
  const width = useWidth(figure);
  const drawing = useMemo(() => new Drawing(), []);
  const answer = useAnswer(width ? { kind, request, width, specOf } : undefined, drawing.draw);
  const saving = useAction(() => kind);
  const drawn = answer.value;
  const error = isQuiet ? undefined : answer.error;
  const isSlow = useSlow(answer);
  useLayoutEffect(() => () => drawing.finalize(), []);
  useLayoutEffect(() => {
    if (ends && drawn?.line) ends.value = drawn.line.domain;
  }, [drawn]);
  const save = (format) =>
    button(format, () => saving.run(() => downloadPicture(kind, request, specOf, format)), {
      class: "quiet",
      "aria-label": `Download as ${format}`,
    });
  // Vega sets the role and the label of its own container.
  return html`<figure ref=${figure} class="chart ${error ? "failed" : ""}" data-kind=${drawn?.kind} aria-busy=${isSlow}>
    <div class="frame">
      <div role="img" aria-label=${drawn?.description}><div ref=${drawing.container} class="drawing" /></div>
      <div class="overlay">${drawn && overlay?.(drawn)}</div>
    </div>
    ${unanswered(error) ?? failure(saving.error)}
    <div class="foot"><figcaption>${drawn?.caption}</figcaption><div class="downloads">${["SVG", "PNG"].map(save)}</div></div>
  </figure>`;
}
