// A solution in words and tables.

import { figures, h, table } from "../lib/dom.js";
import { number, percent } from "../lib/numbers.js";

export function stretch({ lower, upper }, write) {
  if (lower === null) return upper === null ? "Always" : `Below ${write(upper)}`;
  return upper === null ? `${write(lower)} or above` : `${write(lower)} to below ${write(upper)}`;
}

export function inBrief(regions, write) {
  return regions.map((region) => `${stretch(region, write)}: ${region.action}`).join("; ");
}

export function headline(solution, write) {
  const { thresholds, regions, baseline } = solution;
  const gains = solution.expected_utility > 0;
  const blind = number(gains ? baseline.expected_utility : -baseline.expected_utility);
  const none = regions.length ? `always ${regions[0].action}` : "the rule is not on one line";
  return figures(
    thresholds.length
      ? [thresholds.length > 1 ? "Thresholds" : "Threshold", thresholds.map(write).join(", "), regions.map((region) => region.action).join(" | ")]
      : ["Threshold", "none", none],
    [gains ? "Expected gain" : "Expected cost", number(Math.abs(solution.expected_cost)), `per case; ${blind} without measuring`],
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
    ...solution.actions.map((action) => percent(solution.confusion[name][action])),
    h("td", { class: "strong" }, percent(solution.error_areas[name])),
  ]);
  return table("What happens to each class", ["True class", ...solution.actions.map((action) => `→ ${action}`), "Error area"], rows);
}
