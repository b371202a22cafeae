// The network's state, which is its request.

import { Work } from "../../core/work.js";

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

export const work = new Work({
  name: "network",
  example: EXAMPLE,
  endpoint: "v1/networks/solve",
  toRequest: (state) => ({ ...state, nodes: [...state.nodes] }),
});
