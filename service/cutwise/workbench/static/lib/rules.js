// What the page knows of problems and rules. A rule is {problem, solution}, with `name` and `version` once stored.

export const hasSeveralFeatures = (problem) => problem.features?.length > 1;

const hasOneScore = ({ score }) => score && !(score.formulas?.length > 1);
const onALine = (problem) => problem.classes.length === 2 || hasOneScore(problem) || !hasSeveralFeatures(problem);
/** @type {[kind: string, label: string, applies: (problem: any) => boolean][]} */
const CHARTS = [
  ["densities", "Densities", onALine],
  ["boundary", "Boundary", (problem) => problem.features?.length === 2],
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

/** The criterion that keeps a solution's actions, parted by these thresholds. */
export function fixedCriterion(solution, thresholds = solution.thresholds) {
  return { type: "fixed", thresholds, actions: solution.regions.map((region) => region.action) };
}

/** The problem, held to that criterion. */
export function withRule(problem, solution, thresholds) {
  return { ...problem, order: undefined, criterion: fixedCriterion(solution, thresholds) };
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
export function sampleObservations({ problem, solution: { thresholds, regions } }) {
  if (hasSeveralFeatures(problem)) return [problem.features.map(() => 1)];
  if (!thresholds.length) return [1, 2];
  const parted = thresholds.map((_, index) => Math.min(regions[index].probability, regions[index + 1].probability));
  const main = parted.indexOf(Math.max(...parted));
  const [below = -Infinity, cut, above = Infinity] = [main - 1, main, main + 1].map((index) => thresholds[index]);
  const step = 10 ** Math.floor(Math.log10(Math.min(Math.abs(cut) || 2, cut - below, above - cut) / 2));
  return [Math.ceil(cut / step) - 1, Math.floor(cut / step) + 1].map((steps) => Number((steps * step).toPrecision(15)));
}
