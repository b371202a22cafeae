// A criterion's limits, in words, and whether a rule keeps them.

import { percent } from "../lib/numbers.js";

// A rule that was solved for a limit meets it only to within rounding.
const SLACK = 1e-6;

/** The cases that a request's limit is about, and what it counts among them. */
export function limitInWords(/** @type {any} */ { given_class, given_action, class: member, action }) {
  return {
    among: given_class ? `“${given_class}” cases` : given_action ? `cases given “${given_action}”` : "all cases",
    event: [member && `are “${member}”`, action && `get “${action}”`].filter(Boolean).join(" and "),
  };
}

function shareOf({ given_class, given_action, class: member, action }, solution) {
  if (given_action) return solution.confidence[given_action]?.[member] ?? 0;
  if (given_class) return solution.confusion[given_class][action];
  return member ? solution.priors[member] * solution.confusion[member][action] : solution.action_rates[action];
}

/** @returns {{among: string, event: string, share: number, max: number}[]} Every bound of a criterion, as a ceiling. */
function ceilings(criterion, solution) {
  const { limits, positive = criterion.class, max_error, min_sensitivity, min_specificity, min_precision } = criterion;
  const { classes, priors, error_areas: errors } = solution;
  const negative = classes.find((name) => name !== positive);
  const [caught, falseAlarms] = [priors[positive] * (1 - errors[positive]), priors[negative] * errors[negative]];
  const mistaken = (name, max) => ({
    among: `“${name}” cases`,
    event: "get the wrong action",
    share: errors[name],
    max,
  });
  return [
    ...(limits ?? []).map((limit) => ({ ...limitInWords(limit), share: shareOf(limit, solution), max: limit.max })),
    mistaken(positive, max_error ?? 1 - min_sensitivity),
    mistaken(negative, 1 - min_specificity),
    { among: "the alarms", event: "are false", share: falseAlarms / (caught + falseAlarms), max: 1 - min_precision },
  ].filter(({ max }) => Number.isFinite(max));
}

/** @returns {string[]} A sentence for each limit of a request's criterion that the solution breaks. */
export function brokenLimits(criterion, solution) {
  return ceilings(criterion, solution)
    .filter(({ share, max }) => share > max * (1 + SLACK))
    .map(
      ({ among, event, share, max }) => `${percent(share)} of ${among} ${event}, where at most ${percent(max)} may.`,
    );
}
