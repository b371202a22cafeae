// The edits that change a network's shape. Each keeps every table entry that still has a meaning.

import { same } from "../../core/json.js";
import { batch, signal } from "../../core/preact.js";
import { count } from "../../lib/numbers.js";
import { sum } from "../../model/priors.js";
import { freshId } from "../../model/terms.js";
import { freePlace, laidOut } from "./layout.js";
import { ancestors, chancesIn, combinations, entryAt, KINDS, nested, parentsOf, UNMEASURED } from "./nodes.js";
import { selection, work } from "./work.js";

const MOST_ROWS = 10_000;

/** @type {import("../../core/preact.js").Signal<any>} Why the last link was not drawn: {id, detail, state}. */
export const refusal = signal(undefined);

const setNodes = (nodes, gesture) => work.set({ ...work.state, nodes }, gesture);

export function change({ id }, fields, gesture = "") {
  const changed = work.state.nodes.map((node) => (node.id === id ? { ...node, ...fields } : node));
  setNodes(changed, gesture);
}

function fresh(stem, others, number = 1) {
  while (others.some(({ name }) => name === `${stem} ${number}`)) number++;
  return { id: freshId(), name: `${stem} ${number}` };
}

export const stateWord = (type) => (type === "decision" ? "action" : "state");

export function addNode(type) {
  const { nodes } = work.state;
  const first = fresh(stateWord(type), []);
  const states = type === "chance" || type === "decision" ? [first, fresh(stateWord(type), [first])] : undefined;
  const node = { ...fresh(KINDS[type].toLowerCase(), nodes), type, states, parents: [], at: freePlace(nodes) };
  batch(() => {
    setNodes([...nodes, node]);
    selection.set(node.id);
  });
}

/** The node's table, with each entry changed. */
const mapped = (node, changed) => nested(parentsOf(node, work.state.nodes), (ids) => changed(entryAt(node.table, ids)));

/** The new state has no chance in the rows that are filled in, which so keep their meaning. */
export function addState(node) {
  const state = fresh(stateWord(node.type), node.states, node.states.length + 1);
  const table = node.table && mapped(node, (row) => row && { ...row, [state.id]: 0 });
  change(node, { states: [...node.states, state], table });
}

export const removeState = (node, id) => change(node, { states: node.states.filter((state) => state.id !== id) });

export function scaleRows(node) {
  const scaled = (row) => {
    const chances = chancesIn(row, node.states);
    if (!chances.every(Number.isFinite) || !(sum(chances) > 0)) return row;
    return Object.fromEntries(
      node.states.map(({ id }, at) => [id, Number((chances[at] / sum(chances)).toPrecision(6))]),
    );
  };
  change(node, { table: mapped(node, scaled) });
}

function whyNoLink(parent, child, nodes) {
  if (child.parents.includes(parent.id)) return `It has a link from “${parent.name}” already.`;
  if (parent.type === "utility") return `“${parent.name}” is a utility, on which nothing can depend.`;
  const next = ancestors(parent.id, nodes);
  if (next.has(child.id)) {
    const cycle = [child.id];
    while (cycle.at(-1) !== parent.id) cycle.push(next.get(cycle.at(-1)));
    const names = parentsOf({ parents: [...cycle, child.id] }, nodes).map(({ name }) => name);
    return `That link would close a cycle: ${names.join(" → ")}. Remove one of its other links first.`;
  }
  if (child.type === "decision") return undefined;
  if (parent.type === "observation") return `“${parent.name}” is a reading, which can only lead to a decision.`;
  const rows = [parent, ...parentsOf(child, nodes)].reduce((total, { states }) => total * states.length, 1);
  return rows > MOST_ROWS ? `That link would give its table ${count(rows)} rows, too many to fill in here.` : undefined;
}

/** The child's entries hold for every state of its new parent, until they are edited. */
export function link(parent, child) {
  const { nodes } = work.state;
  const detail = whyNoLink(parent, child, nodes);
  refusal.value = detail && { id: child.id, detail, state: work.state };
  selection.set(child.id);
  if (detail) return;
  const copied = (ids) => entryAt(child.table, ids.slice(0, -1));
  const table = child.table === undefined ? undefined : nested([...parentsOf(child, nodes), parent], copied);
  change(child, { parents: [...child.parents, parent.id], table });
}

/** The child keeps its entries for one of the parent's states: the first with the most. `loss` says if others differ. */
function unlinked(parent, child, nodes) {
  const node = { ...child, parents: child.parents.filter((id) => id !== parent.id) };
  if (child.table === undefined) return { node };
  const [others, axis] = [parentsOf(node, nodes), child.parents.indexOf(parent.id)];
  const slices = parent.states.map(({ id, name }) => {
    const table = nested(others, (ids) => entryAt(child.table, ids.toSpliced(axis, 0, id)));
    const filled = combinations(others).filter(({ ids }) => (entryAt(table, ids) ?? UNMEASURED) !== UNMEASURED).length;
    return { name, table, filled };
  });
  const kept = slices.reduce((best, slice) => (slice.filled > best.filled ? slice : best));
  const isLoss = slices.some(({ table, filled }) => filled && !same(table, kept.table));
  const loss = isLoss && `“${child.name}” keeps the entries that it had where “${parent.name}” is ${kept.name}.`;
  return { node: { ...node, table: kept.table }, loss };
}

/** Cuts the parent's links to the children that `isCut` picks, among the nodes that stay. */
function cut(parent, isCut, staying) {
  const results = staying.map((node) => (isCut(node) ? unlinked(parent, node, work.state.nodes) : { node }));
  const losses = results.map(({ loss }) => loss).filter(Boolean);
  batch(() => {
    setNodes(results.map(({ node }) => node));
    if (losses.length) work.message.value = `${losses.join(" ")} Undo brings back the others.`;
  });
}

export const unlink = (parent, child) => cut(parent, ({ id }) => id === child.id, work.state.nodes);

export function removeNode(node) {
  const staying = work.state.nodes.filter(({ id }) => id !== node.id);
  cut(node, ({ parents }) => parents.includes(node.id), staying);
}

export const tidy = () => setNodes(laidOut(work.state.nodes));

export const clearFindings = () => setNodes(work.state.nodes.map(({ finding, reading, ...node }) => node));
