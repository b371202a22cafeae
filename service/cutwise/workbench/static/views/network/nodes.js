// A network as the state holds it, and the request that it stands for.
//
// A node is {id, name, type, parents, states, table, at}. `parents` holds ids, `states` is [{id, name}], and `at` is its
// place on the diagram. A table is nested by the ids of its parents' states, so an entry outlasts any renaming and the
// removal of any other state. A chance node's entry is a row, {state id: probability as typed}.
// What is known of one case is a node's `finding`, a state's id, or its `reading`.

import { isWhole, priorsOf, sum } from "../../model/priors.js";
import { identified } from "../../model/terms.js";

export const KINDS = { chance: "Chance", observation: "Reading", decision: "Decision", utility: "Utility" };
export const UNMEASURED = "not measured";
const MEASURED_OR_NOT = ["measured", UNMEASURED].map((name) => ({ id: name, name }));

export const byId = (nodes) => new Map(nodes.map((node) => [node.id, node]));

/** @returns {any[]} */
export const parentsOf = (node, nodes) => node.parents.map((id) => nodes.find((other) => other.id === id));

export const entryAt = (table, path) => path.reduce((owner, key) => owner?.[key], table) ?? undefined;

/** A table with `entry(ids, positions)` for each combination of the parents' states. `gather` makes one level. */
export function nested(parents, entry, gather = Object.fromEntries, ids = [], positions = []) {
  if (ids.length === parents.length) return entry(ids, positions);
  const inner = ({ id }, index) => [id, nested(parents, entry, gather, [...ids, id], [...positions, index])];
  return gather(parents[ids.length].states.map(inner));
}

const asList = (pairs) => pairs.map(([, value]) => value);

/** @returns {{ids: string[], positions: number[]}[]} Each combination of the parents' states. */
export const combinations = (parents) =>
  [nested(parents, (ids, positions) => ({ ids, positions }), asList)].flat(parents.length);

/** A row's numbers, read as priors are: one that is left empty takes the rest. */
export function chancesIn(row, states) {
  const typed = states.map(({ id }) => row?.[id]);
  if (typed.every(Number.isFinite)) return typed;
  const chances = priorsOf(typed.map((prior) => ({ prior })));
  const leavesNothing = chances.filter((each) => each === undefined).length === 1 && isWhole(sum(chances));
  return leavesNothing ? chances.map((each) => each ?? 0) : chances;
}

/** The states that have bars. A reading has them only if it is not always measured. */
export function shownStates({ states, table, type }) {
  return states ?? (type === "observation" && JSON.stringify(table)?.includes(UNMEASURED) ? MEASURED_OR_NOT : []);
}

/** The nodes from which links lead to this one, each with the next node on its way there. */
export function ancestors(id, nodes) {
  const [known, next] = [byId(nodes), new Map([[id, undefined]])];
  for (const child of next.keys()) {
    for (const parent of known.get(child).parents) if (!next.has(parent)) next.set(parent, child);
  }
  return next;
}

/** The request's nodes, without places. */
export function nodesFrom(request) {
  const nodes = request.nodes.map(({ name, states }, index) => ({
    id: `node${index}`,
    name: String(name),
    states: states ? identified(states.map(String)) : undefined,
  }));
  const named = new Map(nodes.map((node) => [node.name, node]));
  return request.nodes.map(({ type, parents: names, table }, index) => {
    const [{ id, name, states }, parents] = [nodes[index], (names ?? []).map((parent) => named.get(parent))];
    const entry = (_, positions) => {
      const given = entryAt(table, positions);
      if (type === "chance") return Object.fromEntries(states.map((state, index) => [state.id, given[index]]));
      return type === "utility" ? given : (given ?? UNMEASURED);
    };
    const own = type === "decision" ? undefined : nested(parents, entry);
    return { id, name, type, states, parents: parents.map((parent) => parent.id), table: own };
  });
}

export function toRequest({ nodes }) {
  const known = byId(nodes);
  const written = ({ name, type, states, parents: ids, table }) => {
    const parents = ids.map((id) => known.get(id));
    const entry = (path) => {
      const held = entryAt(table, path);
      if (type === "chance") return chancesIn(held, states);
      if (type === "utility") return held;
      return held === UNMEASURED ? null : { family: "normal", ...held };
    };
    return {
      name,
      type,
      states: states?.map((state) => state.name),
      parents: ids.length ? parents.map((parent) => parent.name) : undefined,
      table: type === "decision" ? undefined : nested(parents, entry, asList),
    };
  };
  return { nodes: nodes.map(written) };
}
