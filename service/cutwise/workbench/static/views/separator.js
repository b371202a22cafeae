// The grade efficiency of a separator, from the size analyses of its streams.

import { Chart } from "../charts/chart.js";
import { fields, group, jsonEditor, more } from "../forms/controls.js";
import { generated } from "../forms/generated.js";
import { post } from "../lib/api.js";
import { card, figures, fill, h, hint, notices, table } from "../lib/dom.js";
import { number, percent } from "../lib/numbers.js";
import { requestSchema } from "../lib/schema.js";
import { Workspace } from "../panels/workspace.js";

const MAIN_FIELDS = ["edges", "feed", "fines", "coarse", "basis"];
const EXAMPLE = {
  edges: [0, 8, 16, 24, 32, 48, 64, 96, 128, 192],
  feed: [14, 12, 11, 10, 16, 12, 13, 7, 5],
  fines: [28.5, 23.1, 18.1, 12.7, 12.3, 3.8, 1.3, 0.2, 0],
  coarse: [3, 3.6, 5.6, 7.9, 18.8, 18.2, 21.9, 12.2, 8.8],
};

function build(root) {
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
    jsonEditor(root, "v1/separation"),
  ];
}

const headline = h("div");
const details = h("div", { class: "details" });
const chart = new Chart();

async function answer(trial) {
  const result = await post("v1/separation", trial);
  await chart.show("grade_efficiency", { trial });
  fill(
    headline,
    figures(
      ["Cut size", number(result.cut_size), `d25 ${number(result.d25)}, d75 ${number(result.d75)}`],
      ["Overall efficiency", percent(result.overall_efficiency), "of the feed leaves as coarse"],
      ["Sharpness", number(result.sharpness, 3), "d25 / d75; 1 is a perfect cut"],
      ["Bypass", percent(result.bypass), "leaves as coarse at any size"],
    ),
  );
  fill(
    details,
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
  );
}

const workspace = new Workspace({
  title: "How sharply does a separator cut?",
  purpose: "For a cyclone, a screen or an air classifier. Two streams are enough if you know the split.",
  request: EXAMPLE,
  build,
  answer,
  results: card("Grade efficiency", headline, chart.element, details),
});

export const { element } = workspace;
export const show = () => workspace.show();
