// A solution in words and tables.

import { figures, h, table } from "../lib/dom.js";
import { number, percent } from "../lib/numbers.js";

const THRESHOLDS_IN_HEADLINE = 3;

export function stretch({ lower, upper }, write) {
  if (lower === null) return upper === null ? "Always" : `Below ${write(upper)}`;
  return upper === null ? `${write(lower)} or above` : `${write(lower)} to below ${write(upper)}`;
}

export function inBrief(regions, write) {
  return regions.map((region) => `${stretch(region, write)}: ${region.action}`).join("; ");
}

function thresholdFigure({ thresholds, regions }, write) {
  const actions = regions.map((region) => region.action);
  if (!thresholds.length)
    return ["Threshold", "none", regions.length ? `always ${actions[0]}` : "the rule is not on one line"];
  if (thresholds.length > THRESHOLDS_IN_HEADLINE) return ["Thresholds", thresholds.length, "listed below the chart"];
  return [thresholds.length > 1 ? "Thresholds" : "Threshold", thresholds.map(write).join(", "), actions.join(" | ")];
}

export function headline(solution, write) {
  const { baseline } = solution;
  const gains = solution.expected_utility > 0;
  const blind = number(gains ? baseline.expected_utility : -baseline.expected_utility);
  return figures(
    thresholdFigure(solution, write),
    [
      gains ? "Expected gain" : "Expected cost",
      number(Math.abs(solution.expected_cost)),
      `per case; ${blind} without measuring`,
    ],
    ["Error rate", percent(solution.error_rate), "of all cases"],
  );
}

export function regionTable(regions, write, reading = "Reading") {
  const rows = regions.map((region) => [stretch(region, write), region.action, percent(region.probability)]);
  return regions.length > 0 && table("The rule", [reading, "Action", "Share of cases"], rows);
}

export function confusionTable(solution) {
  const rows = solution.classes.map((name) => [
    name,
    percent(solution.priors[name]),
    h("strong", {}, percent(solution.error_areas[name])),
    ...solution.actions.map((action) => percent(solution.confusion[name][action])),
  ]);
  return table(
    "What happens to each class",
    ["True class", "Prior", "Error area", ...solution.actions.map((action) => `→ ${action}`)],
    rows,
  );
}
