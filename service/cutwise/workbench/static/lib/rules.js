// What the page knows of problems and rules. A rule is {problem, solution}, with `name` and `version` once stored.

export const hasSeveralFeatures = (problem) => problem.features?.length > 1;

/** The names that a feature takes, if it is a category or is graded. */
export const textsOf = ({ categories, grades }, feature) =>
  [categories, grades].find((each) => each && Object.hasOwn(each, feature))?.[feature];

/** @returns {string[]} */
export const segmentsOf = (problem) => problem.segments?.map((segment) => segment.name) ?? [];

const hasOneScore = ({ score }) => score && !(score.formulas?.length > 1);
const onALine = (problem) => problem.classes.length === 2 || hasOneScore(problem) || !hasSeveralFeatures(problem);
/** @type {[kind: string, label: string, applies: (problem: any) => boolean][]} */
const CHARTS = [
  ["densities", "Densities", onALine],
  ["boundary", "Boundary", (problem) => problem.features?.length === 2 && !problem.categories],
  ["posteriors", "Probabilities", onALine],
  ["utility", "Other cutoffs", onALine],
  ["roc", "ROC", onALine],
  ["decision_curve", "Net benefit", (problem) => problem.classes.length === 2],
  ["sensitivity", "Sensitivity", onALine],
];

/** The charts whose horizontal axis is the one that the thresholds lie on. */
export const ALONG_THE_LINE = ["densities", "posteriors", "utility"];

/** @returns {any[]} The charts that a problem has, as [kind, label]. */
export function chartKinds(problem) {
  if (problem.costs_per_stake) return problem.stakes?.reading ? [["stakes", "Cutoff by stake"]] : [];
  return CHARTS.filter(([, , applies]) => applies(problem));
}

/** The criterion, or the one that it was chosen for, if that allows abstaining at no stated cost. */
export const greyZoneOf = (criterion) =>
  [criterion, criterion?.chosen_for].find((each) => each?.type === "rule_in_out");

/** The problem, held to the solution's actions, parted by these thresholds. */
export function withRule(problem, solution, thresholds = solution.thresholds) {
  const actions = solution.regions.map((region) => region.action);
  const criterion = { type: "fixed", thresholds, actions, chosen_for: greyZoneOf(problem.criterion) };
  return { ...problem, order: undefined, criterion };
}

/** What a request needs of a problem with moved thresholds. A tolerance's valid range comes with its best limits. */
export function movedTerms({ criterion, valid_range, fallback_action }) {
  return {
    order: undefined,
    criterion,
    valid_range: valid_range ?? undefined,
    fallback_action: fallback_action ?? undefined,
  };
}

/** The problem whose thresholds are the best ones, if this one's are fixed. */
export function unfixed(problem) {
  return problem.criterion?.type === "fixed" ? { ...problem, criterion: problem.criterion.chosen_for } : problem;
}

export const storedPath = (name, rest = "") => `v1/classifiers/${encodeURIComponent(name)}${rest}`;

/** Where a rule classifies or exports, and what that request must hold. */
export function target({ problem, name, version }, job) {
  if (!name) return { path: `v1/${job}`, fields: { problem } };
  return { path: storedPath(name, `/${job}?version=${version}`), fields: {} };
}

/** Observations to try a rule on: round numbers on either side of the threshold that parts the most cases. */
export function sampleObservations({ problem, solution }) {
  const { thresholds, regions } = solution.segments?.[segmentsOf(problem)[0]] ?? solution;
  const row = problem.features?.map((feature) => textsOf(problem, feature)?.[0] ?? 1);
  if (hasSeveralFeatures(problem)) return [row];
  if (typeof row?.[0] === "string") return row;
  if (!thresholds.length) return [1, 2];
  const parted = thresholds.map((_, index) => Math.min(regions[index].probability, regions[index + 1].probability));
  const main = parted.indexOf(Math.max(...parted));
  const [below = -Infinity, cut, above = Infinity] = [main - 1, main, main + 1].map((index) => thresholds[index]);
  const step = 10 ** Math.floor(Math.log10(Math.min(Math.abs(cut) || 2, cut - below, above - cut) / 2));
  return [Math.ceil(cut / step) - 1, Math.floor(cut / step) + 1].map((steps) => Number((steps * step).toPrecision(15)));
}

/** Those observations as a request has them, with whatever else the rule must be told of each. */
export function sampleCases(rule) {
  const observations = sampleObservations(rule);
  const forEach = (value) => (value ? observations.map(() => value) : undefined);
  return {
    observations,
    segments: forEach(segmentsOf(rule.problem)[0]),
    stakes: forEach(rule.problem.costs_per_stake && 100),
  };
}

/** The API's area is below a half where the later class reads lower. The rule and its curve point the other way. */
export function areaOf({ auc, intervals }) {
  const bounds = intervals?.auc;
  if (!Number.isFinite(auc) || auc >= 0.5) return [auc, bounds];
  return [1 - auc, bounds && { lower: 1 - bounds.upper, upper: 1 - bounds.lower }];
}
