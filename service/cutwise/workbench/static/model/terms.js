// Classes, actions, payoffs and the criterion, as a state holds them: by ids, which outlast renaming and removal.
//
// `classes` is [{id, name}]. `actions` is the same, or absent where they are the classes. An action that stands for a
// class shares its id, and its name until it is given one. `payoffs` is {class id: {action id: number}}, and holds
// gains if `gains` is set. Every field that names a class or an action in a request holds its id here.

import { isObject } from "../core/json.js";
import { greyZoneOf } from "../lib/rules.js";

/** @typedef {{id: string, name: string}} Named */

const ABSTAIN = { id: "abstain", name: "abstain" };

/** The fields that refer to classes or actions. */
export const REFERS_TO = {
  class: "classes",
  given_class: "classes",
  positive: "classes",
  action: "actions",
  actions: "actions",
  given_action: "actions",
  fallback_action: "actions",
  order: "actions",
};

/** The fields whose keys are the user's own: a feature may be called "class". */
const BY_FEATURE = ["categories", "grades"];

/** Never one that a removed class had, to which a limit may still refer. */
export const freshId = () => `n${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;

/** @returns {Named} One with a name such as "class 3" that none of the `others` has. */
export function freshNamed(stem, others) {
  const taken = others.map((each) => each.name);
  let number = taken.length + 1;
  while (taken.includes(`${stem} ${number}`)) number++;
  return { id: freshId(), name: `${stem} ${number}` };
}

/** @returns {Named[]} */
export const identified = (names) => names.map((name, index) => ({ id: `c${index}`, name }));

/** @returns {Named[]} The columns of the payoff table. */
export function actionsOf({ classes, actions = classes }) {
  return actions.map(({ id, name }) => ({ id, name: name ?? classes.find((each) => each.id === id)?.name ?? "" }));
}

/** @returns {{classes: Named[], actions: Named[]}} What a criterion may refer to. */
export function namesIn(state) {
  const mayAbstain = state.abstain_cost !== undefined || greyZoneOf(state.criterion);
  return { classes: state.classes, actions: [...actionsOf(state), ...(mayAbstain ? [ABSTAIN] : [])] };
}

export const idOf = (named, name) => named.find((each) => each.name === name)?.id ?? name;

// A reference to what has been removed must be refused. Left out, it would turn a limit into another.
const nameOf = (named, id) => named.find((each) => each.id === id)?.name ?? (id === ABSTAIN.id ? id : "");

/** The criterion, the order and the like, with each reference put through `translate`. */
function translated(value, names, translate) {
  if (Array.isArray(value)) return value.map((item) => translated(item, names, translate));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    const named = names[REFERS_TO[key]];
    if (!named) return [key, BY_FEATURE.includes(key) ? inner : translated(inner, names, translate)];
    if (Array.isArray(inner)) return [key, inner.map((each) => translate(named, each))];
    return [key, key === "order" || inner === undefined || inner === null ? inner : translate(named, inner)];
  });
  return Object.fromEntries(entries);
}

export const withIds = (value, names) => translated(value, names, idOf);

/** A cell that nobody has filled in counts a mistake as 1. One that has been emptied holds "". */
export function payoff({ payoffs, gains }, classId, actionId) {
  return payoffs?.[classId]?.[actionId] ?? (classId === actionId ? 0 : gains ? -1 : 1);
}

/** A table with a cell for each class and action, by their ids. */
export function tabulated(state, cell) {
  const row = (member, at) => actionsOf(state).map((action, column) => [action.id, cell(member, action, at, column)]);
  return Object.fromEntries(state.classes.map((member, at) => [member.id, Object.fromEntries(row(member, at))]));
}

/** A request's table, whether by names or by positions, as a state holds it. */
export function byIds(state, table) {
  const cell = (member, action, row, column) =>
    Array.isArray(table)
      ? table[row][column]
      : (new Map(Object.entries(table[member.name] ?? {})).get(action.name) ?? 0);
  return table ? tabulated(state, cell) : undefined;
}

/** A table as a request holds it. `cell` takes a class's id and an action's. */
export const inRows = (state, cell) =>
  state.classes.map(({ id }) => actionsOf(state).map((action) => cell(id, action.id)));

/**
 * The state for a request.
 * @param {Named[]} classes
 * @param {string[]} [rightActions] For each class, the name of the action that stands for it.
 */
export function termsFrom(request, classes, rightActions = classes.map((member) => member.name)) {
  const stated = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null));
  const { classes: _, actions: listed, costs, utilities, costs_per_stake, ...rest } = stated;
  const actions = listed?.map((name, index) => {
    const member = classes[rightActions.indexOf(name)];
    return member?.name === name ? { id: member.id } : { id: member?.id ?? `a${index}`, name };
  });
  const own = { classes, actions, gains: Boolean(utilities) };
  // `chosen_for` says why the cutoffs were fixed, which is no longer so once they can be edited. A grey zone needs it.
  // It stays among the criteria that were tried, so that choosing it again brings back its limits.
  const { chosen_for: purpose, within: _within, ...chosen } = rest.criterion ?? {};
  const $tried = purpose && { [purpose.type]: purpose };
  const criterion = { type: "expected_utility", ...chosen, chosen_for: greyZoneOf(purpose), $tried };
  const tables = { payoffs: byIds(own, utilities ?? costs), per_stake: byIds(own, costs_per_stake) };
  return { ...withIds({ ...rest, criterion }, namesIn(own)), ...own, ...tables };
}

/** The request for a state, but for its classes, which each view sends in its own way. */
export function termsTo(state) {
  const { classes, actions, payoffs, gains, per_stake, ...rest } = state;
  return {
    actions: actions && actionsOf(state).map((action) => action.name),
    [gains ? "utilities" : "costs"]: inRows(state, (row, column) => payoff(state, row, column)),
    costs_per_stake: per_stake && inRows(state, (row, column) => per_stake[row]?.[column] ?? 0),
    ...translated(rest, namesIn(state), nameOf),
  };
}
