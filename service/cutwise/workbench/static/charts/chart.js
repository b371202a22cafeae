// One chart from the API, drawn by Vega. Expressions are interpreted, since the page's policy forbids eval.

import { onRefusal, post } from "../lib/api.js";
import { button, download, failure, fill, h } from "../lib/dom.js";
import { ALONG_THE_LINE } from "../lib/rules.js";
import { expressionInterpreter } from "../vendor/vega-interpreter.js";

const REPORT_WIDTH = 720;

function viewOf(spec, options) {
  const runtime = vega.parse(vegaLite.compile(spec).spec, {}, { ast: true });
  return new vega.View(runtime, { expr: expressionInterpreter, ...options });
}

export class Chart {
  drawing = h("div", { class: "drawing", role: "img" });
  overlay = h("div", { class: "overlay" });
  #caption = h("figcaption");
  #fault = h("div");
  #downloads = h(
    "div",
    { class: "downloads" },
    ["svg", "png"].map((format) => this.#downloadButton(format)),
  );
  element = h(
    "figure",
    { class: "chart" },
    h("div", { class: "frame" }, this.drawing, this.overlay),
    this.#fault,
    h("div", { class: "foot" }, this.#caption, this.#downloads),
  );
  view = null;
  #shape = "";
  #asked = null;
  #width = 0;

  constructor(onDrawn = () => {}) {
    this.onDrawn = onDrawn;
    new ResizeObserver(() => {
      const { clientWidth } = this.element;
      if (this.#asked && clientWidth && clientWidth !== this.#width) this.show(this.#asked.kind, this.#asked.request);
    }).observe(this.element);
  }

  /** Never rejects: a refusal is shown in the chart's place, unless `quiet` says that another part will show it. */
  async show(kind, request, { quiet = () => false } = {}) {
    const asked = (this.#asked = { kind, request });
    this.#width = this.element.clientWidth;
    const width = Math.max(280, this.#width || REPORT_WIDTH);
    const height = Math.round(Math.min(380, Math.max(300, width * 0.9)));
    const refused = async (error) => {
      if ((await quiet()) || asked !== this.#asked) return;
      fill(this.#fault, failure(error));
      this.element.classList.add("failed");
    };
    const spec = await post(`v1/charts/${kind}`, { ...request, width, height }).catch(onRefusal(refused));
    if (spec && asked === this.#asked) await this.#draw(spec, kind);
  }

  /** Compiling is the slow part, and an edit seldom changes more than the data. */
  async #draw({ datasets, params, title, description, ...layout }, kind) {
    const shape = JSON.stringify(layout);
    if (shape !== this.#shape) {
      this.view?.finalize();
      const spec = { ...layout, params, background: "transparent" };
      this.view = viewOf(spec, { renderer: "svg", container: this.drawing });
      this.#shape = shape;
    }
    for (const [name, rows] of Object.entries(datasets)) this.view.data(name, rows);
    for (const { name, value } of params) this.view.signal(name, value);
    await this.view.resize().runAsync();
    this.drawing.ariaLabel = description;
    this.drawing.role = "img";
    fill(this.#caption, title.subtitle?.join(" "));
    fill(this.#fault);
    this.element.classList.remove("failed");
    this.element.dataset.kind = kind;
    this.onDrawn();
  }

  /** The ends of the axis that the thresholds lie on, if the chart on show has that axis. */
  get lineEnds() {
    return !this.element.hidden && ALONG_THE_LINE.includes(this.element.dataset.kind) ? this.geometry.domain : null;
  }

  /** The horizontal scale in the overlay's own pixels, and the plot's place there. */
  get geometry() {
    const scale = this.view.scale("x");
    const [left, top] = this.view.origin();
    const padding = this.view.padding();
    return {
      domain: scale.domain(),
      top: top + padding.top,
      height: this.view.height(),
      toPixel: (value) => scale(value) + left + padding.left,
      toValue: (pixel) => scale.invert(pixel - left - padding.left),
    };
  }

  // Drawn here rather than by the server, so that it needs no picture renderer there.
  #downloadButton(format) {
    const save = async () => {
      const { kind, request } = this.#asked;
      const view = viewOf(await post(`v1/charts/${kind}`, request), { renderer: "none" });
      const canvas = format === "png" && (await view.toCanvas(2));
      const picture = canvas
        ? await new Promise((resolve) => canvas.toBlob(resolve))
        : new Blob([await view.toSVG()], { type: "image/svg+xml" });
      download(`${kind}.${format}`, picture);
    };
    const onclick = () => save().catch(onRefusal((error) => fill(this.#fault, failure(error))));
    return button(format.toUpperCase(), onclick, {
      class: "quiet",
      "aria-label": `Download as ${format.toUpperCase()}`,
    });
  }
}
