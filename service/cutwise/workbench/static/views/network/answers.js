// What the server says of the network and of its findings, and what is wrong at each node.

import { Answer } from "../../core/answer.js";
import { computed } from "../../core/preact.js";
import { ApiError, post } from "../../lib/api.js";
import { count, whyNotANumber } from "../../lib/numbers.js";
import { link } from "./edits.js";
import { ancestors, shownStates } from "./nodes.js";
import { work } from "./work.js";

/** What is yet to be typed at one of the request's nodes. The server would name only the first gap in the network. */
function gapAt({ name, type, states, table }) {
  if (!name.trim()) return ["name", "Give it a name."];
  if (states?.some((state) => !state.trim())) return ["states", "One of its rows has no name."];
  if (type === "decision") return undefined;
  const entries = [table].flat(Infinity);
  const numbers = (entry) => (entry?.family === "normal" ? [entry.mean, entry.sd] : [entry]);
  const values = entries.flatMap(numbers);
  const stray = values.find((value) => typeof value === "string");
  if (stray) return ["table", whyNotANumber(stray)];
  const empty = values.filter((value) => value === undefined).length;
  if (!empty) return undefined;
  return ["table", empty === values.length ? "Fill in its table." : `Its table lacks ${count(empty)} of its numbers.`];
}

const gaps = computed(() =>
  work.request.value.nodes.flatMap((node, index) => {
    const [field, detail] = gapAt(node) ?? [];
    return detail ? [{ pointer: `/nodes/${index}/${field}`, detail }] : [];
  }),
);

const asked = () => (work.state.nodes.length ? { network: work.request.value, errors: gaps.value } : undefined);

function refuse(errors) {
  if (errors.length) throw new ApiError({ status: 422, detail: "", errors });
}

/** A node's finding as the API takes it. One on a state that has since been removed is none. */
export const findingOf = (node) => node.reading ?? shownStates(node).find(({ id }) => id === node.finding)?.name;

function findingsQuestion() {
  const question = asked();
  const named = (node) => ({ id: node.id, name: node.name, type: node.type, states: shownStates(node) });
  const nodes = work.state.nodes.map((node) => ({ ...named(node), found: findingOf(node), reading: node.reading }));
  return question && { ...question, nodes };
}

/** Its `nodes` are by id, so that they stay with a node that is being renamed. */
export const beliefs = new Answer(findingsQuestion, async ({ network, errors, nodes }) => {
  refuse(errors.map((fault) => ({ ...fault, pointer: `/network${fault.pointer}` })));
  const strays = nodes.filter(({ reading }) => typeof reading === "string");
  refuse(strays.map(({ reading }) => ({ pointer: "", detail: whyNotANumber(reading) })));
  const findings = (areActions) =>
    Object.fromEntries(
      nodes.filter(({ type }) => (type === "decision") === areActions).map(({ name, found }) => [name, found]),
    );
  const question = { network, evidence: findings(false), imposed: findings(true), compare_actions: true };
  const answer = await post("v1/networks/query", question);
  const shown = ({ id, name, states }) => {
    const own = (byNode) => (Object.hasOwn(byNode, name) ? byNode[name] : undefined);
    const byState = (values) => values && Object.fromEntries(states.map((state) => [state.id, values[state.name]]));
    const [chances, gains] = [answer.beliefs, answer.action_utilities].map(own).map(byState);
    return [id, { chances, gains, utility: own(answer.utilities) }];
  };
  return { ...answer, nodes: Object.fromEntries(nodes.map(shown)) };
});

export const solved = new Answer(asked, async ({ network, errors }) => {
  refuse(errors);
  // The bars come first. A second call at once would have a new server start another worker.
  await beliefs.current();
  return { problem: network, solution: await post("v1/networks/solve", network) };
});

/** Where the node is a decision with no path of links to or from another, the words and the remedy for that. */
function unordered(node, nodes) {
  const before = ancestors(node.id, nodes);
  const isApart = ({ id, type }) => type === "decision" && !before.has(id) && !ancestors(id, nodes).has(node.id);
  const other = node.type === "decision" && nodes.find(isApart);
  if (!other) return undefined;
  const detail = `Is “${other.name}” decided before or after it? Draw a link from the earlier to the later.`;
  return { detail, label: `Decide “${other.name}” first`, act: () => link(other, node) };
}

const forAGrid = (detail) => detail.replace(/Transpose it: .*/, "Each row is one case: make it add up to 1.");

/** The faults of the network, each with its `node` if it has one, and its `remedy`. */
export const faults = computed(() =>
  (solved.error?.faults ?? []).map((fault) => {
    const [, index, rest] = fault.pointer.match(/^\/nodes\/(\d+)(.*)/) ?? [];
    const node = work.state.nodes[index];
    const remedy = rest === "/parents" ? unordered(node, work.state.nodes) : undefined;
    return { ...fault, node, remedy, detail: remedy?.detail ?? forAGrid(fault.detail) };
  }),
);
