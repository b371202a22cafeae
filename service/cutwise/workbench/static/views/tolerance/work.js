// The state of a tolerance.

import { same } from "../../core/json.js";
import { Work } from "../../core/work.js";
import { identified, termsFrom, termsTo } from "../../model/terms.js";

const CLASSES = identified(["conforming", "nonconforming"]);
const ACTIONS = ["accept", "reject"];
const EXAMPLE = {
  process: { family: "normal", mean: 25, sd: 0.04 },
  specification: { lower: 24.94, upper: 25.06 },
  noise_sd: 0.012,
  costs: [
    [0, 2],
    [15, 0],
  ],
};

const fromRequest = (request) => termsFrom({ ...request, actions: request.actions ?? ACTIONS }, CLASSES, ACTIONS);

function toRequest(state) {
  const { actions, ...request } = termsTo(state);
  return same(actions, ACTIONS) ? request : { ...request, actions };
}

export const work = new Work({ name: "tolerance", example: EXAMPLE, endpoint: "v1/tolerance", fromRequest, toRequest });
