// How a file is to be read and fitted. The state names the file in `$file`, and never holds its rows.
//
// The classes are known only once the file has been fitted. The state then holds them, the one that was `detected`,
// and the `labels` that they came from. `spellings` names the classes beforehand, to join labels that differ in case.
// `$before` holds the terms of an earlier file until then. Where labels are few or none, the user names the classes.
// `texts` is [{column, names, isOrdered}], for columns that are graded, or whose numbers are mere names.

import { Work } from "../../core/work.js";
import { priorsOf } from "../../model/priors.js";
import { actionsOf, freshId, identified, idOf, tabulated, termsTo } from "../../model/terms.js";

/** The columns that have a part beside the measurements. */
export const ROLES = ["label", "segment", "stake", "cluster", "weight"];

/** The settings that only some models take. */
export const MODEL_SETTINGS = {
  histogram: ["bins"],
  naive_histogram: ["bins"],
  kde: ["bandwidth"],
  binomial: ["trials"],
  lda: ["shrinkage"],
  qda: ["shrinkage"],
  piecewise: ["max_planes", "spanning_constant", "restarts"],
};

const READING = ["sheet", "separator", "decimal", "header_row", "encoding"];
const TERMS = ["payoffs", "gains", "per_stake", "actions", "positive", "order", "fallback_action", "criterion"];

const picked = (state, keys) => Object.fromEntries(keys.map((key) => [key, state[key]]));

export const readingOf = (state) => picked(state, READING);

/** Whether the classes are found as groups among the readings. */
export const isMixture = (state) => Boolean(state.isUnlabelled || state.use_unlabelled);

export function withoutClasses(state) {
  const { labels, spellings, detected, isUnlabelled, use_unlabelled, $before, ...rest } = state;
  return { ...rest, ...picked({}, TERMS), classes: [], criterion: { type: "expected_utility" } };
}

/** The same, but whatever classes turn up again will have their terms back. */
export function withClassesInDoubt(state) {
  const terms = { ...picked(state, [...TERMS, "classes"]), actions: state.actions && actionsOf(state) };
  return { ...withoutClasses(state), $before: state.classes.length ? terms : state.$before };
}

/** The state for another column of classes, or for none. `$looked` keeps the terms of those that were chosen before. */
export function withLabel(state, label) {
  const others = (state.$looked ?? []).filter((each) => each.label !== state.label);
  const $looked = [...others, { label: state.label, terms: withClassesInDoubt(state).$before }];
  const own = { ...withoutClasses(state), label, $looked };
  if (label !== undefined) return { ...own, $before: $looked.find((each) => each.label === label)?.terms };
  const terms = $looked.find((each) => each.label === undefined)?.terms;
  return { ...own, isUnlabelled: true, classes: identified(["low", "high"]), ...terms };
}

export function withClassesOf(fit, { $before: before, ...state }, labels) {
  const known = fit.solution.classes.map((name) => before?.classes.find((each) => each.name === name));
  const goesOn = known.some(Boolean);
  const classes = goesOn
    ? fit.solution.classes.map((name, index) => known[index] ?? { id: freshId(), name })
    : identified(fit.solution.classes);
  const detected = fit.positive ? idOf(classes, fit.positive) : undefined;
  return { ...state, ...(goesOn && before), classes, labels, detected };
}

/** A cell that nobody has filled in takes the whole stake for a miss of the class to detect. */
export function perStake({ per_stake: table, positive, detected }, classId, actionId) {
  const isMiss = classId !== actionId && classId === (positive ?? detected ?? classId);
  return table?.[classId]?.[actionId] ?? Number(isMiss);
}

/** The fields that say how the `features` that hold text are read. */
export function textFields({ texts = [] }, features) {
  const listed = (isOrdered) => {
    const own = texts.filter((text) => text.isOrdered === isOrdered && features?.includes(text.column));
    return own.length ? Object.fromEntries(own.map(({ column, names }) => [column, names])) : undefined;
  };
  return { grades: listed(true), categories: listed(false) };
}

/** Until the costs are edited, this is the request that found the classes, so that finding them needs no second fit. */
function toRequest(whole) {
  const { labels, spellings, detected, texts, isUnlabelled, ...state } = whole;
  const names = state.classes.map((member) => member.name);
  const stated = priorsOf(state.classes)
    .map((prior, index) => [names[index], prior])
    .filter(([, prior]) => prior !== undefined);
  const stake = names.length ? state.stake : undefined;
  const per_stake = stake && tabulated(state, (member, action) => perStake(whole, member.id, action.id));
  const terms =
    state.payoffs || state.actions || stake || isMixture(whole)
      ? { ...termsTo({ ...state, per_stake, positive: state.positive ?? detected }), classes: names }
      : { ...termsTo({ ...state, per_stake }), costs: undefined, classes: spellings };
  return {
    ...terms,
    ...picked({}, Object.values(MODEL_SETTINGS).flat()),
    ...picked(state, MODEL_SETTINGS[state.model] ?? []),
    ...textFields(whole, state.features),
    stake,
    priors: stated.length ? Object.fromEntries(stated) : undefined,
  };
}

export const work = new Work({ name: "spreadsheet", example: {}, fromRequest: withoutClasses, toRequest });
