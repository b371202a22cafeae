// How a file is to be read and fitted. The file itself is no part of the state, so it is never kept or linked.
//
// The classes are known only once the file has been fitted. The state then holds them, the one that was `detected`,
// and the `labels` that they came from. `spellings` names the classes beforehand, to join labels that differ in case.

import { Work } from "../../core/work.js";
import { priorsOf } from "../../model/priors.js";
import { identified, idOf, termsTo } from "../../model/terms.js";

export const readingOf = ({ sheet, separator, decimal, header_row, encoding }) => ({
  sheet,
  separator,
  decimal,
  header_row,
  encoding,
});

export function withoutClasses(state) {
  const { labels, spellings, detected, payoffs, gains, positive, ...rest } = state;
  return { ...rest, classes: [], criterion: { type: "expected_utility" } };
}

export function withClassesOf(fit, state, labels) {
  const classes = identified(fit.solution.classes);
  return { ...state, classes, labels, detected: fit.positive ? idOf(classes, fit.positive) : undefined };
}

/** Until the costs are edited, this is the request that found the classes, so that finding them needs no second fit. */
function toRequest({ labels, spellings, detected, ...state }) {
  const names = state.classes.map((member) => member.name);
  const stated = priorsOf(state.classes)
    .map((prior, index) => [names[index], prior])
    .filter(([, prior]) => prior !== undefined);
  const priors = stated.length ? Object.fromEntries(stated) : undefined;
  if (state.payoffs) return { ...termsTo({ ...state, positive: state.positive ?? detected }), classes: names, priors };
  return { ...termsTo(state), costs: undefined, classes: spellings, priors };
}

export const work = new Work({ name: "spreadsheet", example: {}, fromRequest: withoutClasses, toRequest });
