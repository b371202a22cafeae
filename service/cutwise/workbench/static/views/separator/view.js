// The grade efficiency of a separator, from the size analyses of its streams.

import { Chart } from "../../charts/chart.js";
import { Answer } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { NumberInput, PercentInput, Select } from "../../forms/controls.js";
import { Box, field, fields, group, more } from "../../forms/form.js";
import { generated } from "../../forms/generated.js";
import { post } from "../../lib/api.js";
import { number, percent } from "../../lib/numbers.js";
import { requestSchema } from "../../lib/schema.js";
import { inWords } from "../../lib/words.js";
import { Report } from "../../panels/report.js";
import { Workspace } from "../../panels/workspace.js";
import { Card, figures, hint, table } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";
import { Grid } from "./grid.js";
import { BASES, TableOpener, takeFile } from "./table.js";
import { edgesBefore, filledRows, holdsMasses, STREAMS, sorted, swapped, work } from "./work.js";

export { takeFile, work };

const { root } = work;
const answer = new Answer(
  () => work.request.value,
  async (trial) => ({ trial, result: await post("v1/separation", trial) }),
);

/** @type {import("../../ui/messages.js").Remedies} */
function remedies({ code, detail }) {
  if (code === "open_top_class" && holdsMasses(work.state)) {
    const act = () => /** @type {HTMLElement} */ (document.querySelector("[name=top]")).focus();
    return { label: "Give the top size", act };
  }
  if (code === "streams_look_swapped") return { label: "Swap them", act: () => work.set(swapped(work.state)) };
  return (
    detail.startsWith("Edges must rise") && {
      detail: "This size is out of order. Give each sieve once, in order of size and in one unit, below the top size.",
      label: "Sort the rows",
      act: () => work.set(sorted(work.state)),
    }
  );
}

function topField() {
  const place = edgesBefore(work.state) ? 0 : filledRows(work.state.rows).length;
  const properties = { name: "top", placeholder: "not known", title: "The size that all of the material passes" };
  return field("Top size", NumberInput, root.at("top").sentAs(`/edges/${place}`), properties);
}

function Fields() {
  const { basis = "mass", specific_surface, sizes } = work.state;
  const flow = (stream) => field(`${inWords(stream)} flow`, NumberInput, root.at("flows", stream));
  const isMass = holdsMasses(work.state);
  return [
    group(
      "Size analyses",
      root,
      fields(
        field("The numbers are", Select, root.at("basis"), { choices: BASES, chosen: basis, width: "wide" }),
        isMass && topField(),
      ),
      hint(isMass && "The pan’s size is 0. ", "Leave a stream empty if it was not sampled."),
      html`<${Grid} />`,
    ),
    group(
      "How the feed splits",
      null,
      hint("Three streams show that by themselves. With two, give the share that leaves as coarse, or two flows."),
      fields(
        field("Overall efficiency", PercentInput, root.at("overall_efficiency"), {
          placeholder: "such as 60%",
        }),
      ),
      html`<${Box} class="fields" slot=${root.at("flows")}>${STREAMS.map(flow)}<//>`,
    ),
    more(
      "More settings",
      specific_surface ?? sizes,
      fields(generated(requestSchema("/v1/separation"), root, ["sizes", "specific_surface"])),
    ),
  ];
}

function classTable({ sizes, size_classes, grade_efficiency, corrected, balance }) {
  const bounds = ({ lower, upper }) =>
    upper === null ? `Above ${number(lower)}` : `${number(lower)} to ${number(upper)}`;
  const rows = sizes.map((size, at) => [
    bounds(size_classes[at]),
    number(size),
    percent(grade_efficiency[at]),
    percent(corrected.grade_efficiency[at]),
    ...(balance ? [`${number(Math.round(1e4 * balance.residuals[at]) / 100)}%`] : []),
  ]);
  const headings = ["Class", "Size", "To coarse (G)", "Corrected", ...(balance ? ["Imbalance"] : [])];
  return table("Grade efficiency", headings, rows.toReversed());
}

function Results({ trial, result }) {
  const { corrected } = result;
  const headline = figures(
    ["Cut size", number(result.cut_size), `d25 ${number(result.d25)}, d75 ${number(result.d75)}`],
    ["Corrected cut size", number(corrected.cut_size), `without the bypass of ${percent(result.bypass)}`],
    ["Overall efficiency", percent(result.overall_efficiency), "of the feed leaves as coarse"],
    ["Sharpness", number(result.sharpness, 3), "d25 / d75; 1 is a perfect cut"],
  );
  const details = [
    classTable(result),
    table(
      "More figures",
      ["Figure", "Value"],
      [
        ["Bypass", percent(result.bypass)],
        ["Corrected sharpness", number(corrected.sharpness, 3)],
        ["Analytical cut size", number(result.analytical_cut_size)],
        ["Probable error", number(result.probable_error)],
        ["Imperfection", number(result.imperfection)],
        ["Circulating load", number(result.circulating_load)],
        ["Fine feed sent to coarse", percent(result.misplaced?.fines_in_coarse)],
        ["Coarse feed sent to fines", percent(result.misplaced?.coarse_in_fines)],
      ],
    ),
  ];
  const report = html`<${Report} answer=${answer} name="separator" request=${(current) => current.trial} />`;
  return html`<${Card} title="Grade efficiency" aside=${report}>
    ${headline}${notices(result.warnings, remedies)}<${Chart} kind="grade_efficiency" request=${{ trial }} />
    <div class="details">${details}</div>
  <//>`;
}

export function View() {
  return html`<${Workspace} title="How sharply does a separator cut?" work=${work} answer=${answer} Fields=${Fields}
    above=${html`<${TableOpener} />`} remedies=${remedies}
    purpose="For a cyclone, a screen or an air classifier. Two streams are enough if you know the split.">
    ${answer.value && html`<${Results} ...${answer.value} />`}
  <//>`;
}
