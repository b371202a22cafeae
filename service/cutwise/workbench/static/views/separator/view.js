// The grade efficiency of a separator, from the size analyses of its streams.

import { Chart } from "../../charts/chart.js";
import { Answer } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { Work } from "../../core/work.js";
import { fields, group, more } from "../../forms/form.js";
import { generated } from "../../forms/generated.js";
import { post } from "../../lib/api.js";
import { number, percent } from "../../lib/numbers.js";
import { requestSchema } from "../../lib/schema.js";
import { Workspace } from "../../panels/workspace.js";
import { Card, figures, hint, table } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";

const MAIN_FIELDS = ["edges", "feed", "fines", "coarse", "basis"];
const EXAMPLE = {
  edges: [0, 8, 16, 24, 32, 48, 64, 96, 128, 192],
  feed: [14, 12, 11, 10, 16, 12, 13, 7, 5],
  fines: [28.5, 23.1, 18.1, 12.7, 12.3, 3.8, 1.3, 0.2, 0],
  coarse: [3, 3.6, 5.6, 7.9, 18.8, 18.2, 21.9, 12.2, 8.8],
};

export const work = new Work({ name: "separator", example: EXAMPLE, endpoint: "v1/separation" });
const answer = new Answer(
  () => work.request.value,
  async (trial) => ({ trial, result: await post("v1/separation", trial) }),
);

function Fields() {
  const { root } = work;
  const schema = requestSchema("/v1/separation");
  const others = Object.keys(schema.properties).filter((key) => !MAIN_FIELDS.includes(key));
  return [
    group(
      "Size analyses",
      null,
      hint("The edges of the size classes, then each stream’s mass in each class. Type them, or paste a column."),
      fields(generated(schema, root, MAIN_FIELDS)),
    ),
    more("More settings", false, fields(generated(schema, root, others))),
  ];
}

function Results({ trial, result }) {
  const headline = figures(
    ["Cut size", number(result.cut_size), `d25 ${number(result.d25)}, d75 ${number(result.d75)}`],
    ["Overall efficiency", percent(result.overall_efficiency), "of the feed leaves as coarse"],
    ["Sharpness", number(result.sharpness, 3), "d25 / d75; 1 is a perfect cut"],
    ["Bypass", percent(result.bypass), "leaves as coarse at any size"],
  );
  const details = [
    notices(result.warnings),
    table(
      "Grade efficiency",
      ["Size", "Share to coarse"],
      result.sizes.map((size, index) => [number(size), percent(result.grade_efficiency[index])]),
    ),
    table(
      "More figures",
      ["Figure", "Value"],
      [
        ["Analytical cut size", number(result.analytical_cut_size)],
        ["Probable error", number(result.probable_error)],
        ["Imperfection", number(result.imperfection)],
        ["Circulating load", number(result.circulating_load)],
        ["Feed that is fine, yet leaves as coarse", percent(result.misplaced?.fines_in_coarse)],
        ["Feed that is coarse, yet leaves as fines", percent(result.misplaced?.coarse_in_fines)],
      ],
    ),
  ];
  return html`<${Card} title="Grade efficiency">
    ${headline}<${Chart} kind="grade_efficiency" request=${{ trial }} /><div class="details">${details}</div>
  <//>`;
}

export function View() {
  return html`<${Workspace} title="How sharply does a separator cut?" work=${work} answer=${answer} Fields=${Fields}
    purpose="For a cyclone, a screen or an air classifier. Two streams are enough if you know the split.">
    ${answer.value && html`<${Results} ...${answer.value} />`}
  <//>`;
}
