// The network's state, and the node that is being edited.

import { Work } from "../../core/work.js";
import { laidOut } from "./layout.js";
import { nodesFrom, shownStates, toRequest } from "./nodes.js";

const normal = (mean, sd) => ({ family: "normal", mean, sd });
const EXAMPLE = {
  nodes: [
    { name: "supplier", type: "chance", states: ["usual", "new"], table: [0.8, 0.2] },
    {
      name: "weld",
      type: "chance",
      states: ["sound", "cracked"],
      parents: ["supplier"],
      table: [
        [0.99, 0.01],
        [0.8, 0.2],
      ],
    },
    { name: "test", type: "decision", states: ["skip", "scan"], parents: ["supplier"] },
    {
      name: "echo",
      type: "observation",
      parents: ["test", "weld"],
      table: [
        [null, null],
        [normal(3, 1), normal(6, 1)],
      ],
    },
    { name: "verdict", type: "decision", states: ["ship", "rework"], parents: ["echo"] },
    { name: "fee", type: "utility", parents: ["test"], table: [0, -4] },
    {
      name: "profit",
      type: "utility",
      parents: ["weld", "verdict"],
      table: [
        [50, 20],
        [-200, 20],
      ],
    },
  ],
};

/** Nodes stay where the user put them unless the request has new ones, as after an edit of its JSON. */
function fromRequest(request) {
  const nodes = nodesFrom(request);
  const places = new Map(request === EXAMPLE ? [] : work.state.nodes.map(({ name, at }) => [name, at]));
  if (!nodes.every(({ name }) => places.has(name))) return { nodes: laidOut(nodes) };
  return { nodes: nodes.map((node) => ({ ...node, at: places.get(node.name) })) };
}

/** A finding stays for as long as its node and its state keep their names. */
function carry(before, { nodes }) {
  const withFinding = (node) => {
    const old = before.nodes.find(({ name, type }) => name === node.name && type === node.type);
    const found = old && shownStates(old).find(({ id }) => id === old.finding);
    return { ...node, finding: shownStates(node).find(({ name }) => name === found?.name)?.id, reading: old?.reading };
  };
  return { nodes: nodes.map(withFinding) };
}

/** @type {Work} */
export const work = new Work({
  name: "network",
  example: EXAMPLE,
  endpoint: "v1/networks/solve",
  fromRequest,
  toRequest,
  carry,
});

/** Holds the id of the node in the editor. */
export const selection = work.notes.at("node");
