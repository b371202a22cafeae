// A solution in words and tables.

import { html } from "../core/preact.js";
import { exactWriter, number, percent } from "../lib/numbers.js";
import { figures, table } from "../ui/elements.js";

const THRESHOLDS_IN_HEADLINE = 3;
const HARDLY_A_CASE = 1e-4;

/** The names of the ranks that the thresholds lie among, where the rule reads one graded feature. */
const gradesOf = (fit) =>
  fit?.problem?.features?.length === 1 ? Object.values(fit.problem.grades ?? {})[0] : undefined;

/** For such a rule, a writer of thresholds that names the first grade above each. */
export function gradeWriter(fit) {
  const grades = gradesOf(fit);
  return (
    grades &&
    ((value) =>
      value > grades.length ? `above ${grades.at(-1)}` : `from ${grades[Math.max(0, Math.ceil(value) - 1)]}`)
  );
}

/** A region in words, which hold to the last digit. `fit` is the rule's source, if it was fitted. */
export function stretch({ lower, upper }, fit) {
  const grades = gradesOf(fit)?.filter((_, at) => at + 1 >= (lower ?? 0) && at + 1 < (upper ?? Infinity));
  if (grades) return grades.join(", ") || "No grade";
  const write = exactWriter(fit);
  if (lower === null) return upper === null ? "Always" : `Below ${write(upper)}`;
  return upper === null ? `${write(lower)} or above` : `${write(lower)} to below ${write(upper)}`;
}

export function inBrief(regions, fit) {
  return regions.map((region) => `${stretch(region, fit)}: ${region.action}`).join("; ");
}

/** The regions, without those at either end in which an action wins again for hardly a case. */
function mainRegions(regions) {
  const isEcho = (region) =>
    region.probability < HARDLY_A_CASE &&
    regions.some((other) => other.action === region.action && other.probability >= HARDLY_A_CASE);
  const main = regions.slice(isEcho(regions[0]) ? 1 : 0, isEcho(regions.at(-1)) ? -1 : undefined);
  return main.length > 1 ? main : regions;
}

function thresholdFigure({ regions, rules_by_stake: byStake }, write, fit) {
  if (byStake) return ["Threshold", "varies", "with the amount at stake"];
  if (!regions.length) return ["Threshold", "none", "the measurements are weighed together"];
  const main = mainRegions(regions);
  const thresholds = main.slice(1).map((region) => region.lower);
  if (!thresholds.length) return ["Threshold", "none", `always ${main[0].action}`];
  if (thresholds.length > THRESHOLDS_IN_HEADLINE) return ["Thresholds", regions.length - 1, "listed below the chart"];
  const notes = [
    main.map((region) => region.action).join(" | "),
    thresholds.some((value) => write(value) !== exactWriter(fit)(value)) && "rounded here",
    main.length < regions.length && `${regions.length - main.length} more far out`,
  ];
  const label = thresholds.length > 1 ? "Thresholds" : "Threshold";
  return [label, thresholds.map(gradeWriter(fit) ?? write).join(", "), notes.filter(Boolean).join("; ")];
}

/** A utility per case beside that of not measuring, as a cost or a gain. `name` makes its label from that word. */
export function worthFigure(utility, { baseline, shadow_prices: prices }, name) {
  const [sign, word] = utility > 0 ? [1, "gain"] : [-1, "cost"];
  const blind = number(sign * baseline.expected_utility);
  const without = prices?.some(Boolean) ? "without measuring or limits" : "without measuring";
  return [name(word), number(sign * utility), `per case; ${blind} ${without}`];
}

export function headline(solution, write, fit) {
  return figures(
    thresholdFigure(solution, write, fit),
    worthFigure(solution.expected_utility, solution, (word) => `Expected ${word}`),
    ["Error rate", percent(solution.error_rate), "of all cases"],
  );
}

export function regionTable(regions, fit, reading = "Reading") {
  const rows = regions.map((region) => [stretch(region, fit), region.action, percent(region.probability)]);
  return regions.length > 0 && table("The rule", [reading, "Action", "Share of cases"], rows);
}

export function confusionTable(solution) {
  const rows = solution.classes.map((name) => [
    name,
    percent(solution.priors[name]),
    html`<strong>${percent(solution.error_areas[name])}</strong>`,
    ...solution.actions.map((action) => percent(solution.confusion[name][action])),
  ]);
  return table(
    "What happens to each class",
    ["True class", "Prior", "Error area", ...solution.actions.map((action) => `→ ${action}`)],
    rows,
  );
}
