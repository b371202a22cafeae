// The state of a tolerance.
//
// `source` says where the process comes from: it is stated, or fitted to `readings`, or to a `file`'s. The file itself
// is only named in the state; `table` says how to read it. With a `goal` of "risk", `target` takes the place of the costs.
// What belongs to another choice stays in the state, and is not sent.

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

/** The criterion that caps the bad and accepted parts, as a share of all parts or of the accepted ones. */
function criterionFor(/** @type {any} */ { max = "", among } = {}) {
  const event = among === "accepted" ? { given_action: "accept" } : { action: "accept" };
  return { type: "expected_utility", limits: [{ class: "nonconforming", ...event, max }] };
}

/** The target, if that is all that the request says of what counts as best. */
function targetIn({ costs, utilities, criterion, retest_cost, actions }) {
  if (costs || utilities || retest_cost || actions?.length > 2) return undefined;
  const [limit, ...others] = (criterion?.type === "expected_utility" && criterion.limits) || [];
  if (others.length || limit?.class !== "nonconforming") return undefined;
  if (limit.given_action === "accept") return { max: limit.max, among: "accepted" };
  return limit.action === "accept" ? { max: limit.max } : undefined;
}

function fromRequest(request) {
  const target = targetIn(request);
  const source = request.readings ? "readings" : request.process ? undefined : "file";
  const terms = { ...request, actions: request.actions ?? ACTIONS, ...(target && { criterion: undefined }) };
  return {
    process: EXAMPLE.process,
    ...termsFrom(terms, CLASSES, ACTIONS),
    source,
    goal: target && "risk",
    target: target ?? { max: 1e-4 },
  };
}

function toRequest({ source, process, readings, model, table, goal, target, ...state }) {
  const { actions, costs, utilities, criterion, retest_cost, ...others } = termsTo(state);
  const priced = { actions: same(actions, ACTIONS) ? undefined : actions, costs, utilities, criterion, retest_cost };
  return {
    ...(source ? { model } : { process }),
    specification: {},
    ...others,
    ...(goal === "risk" ? { criterion: criterionFor(target) } : priced),
    ...(source === "readings" && { readings }),
  };
}

export const work = new Work({ name: "tolerance", example: EXAMPLE, endpoint: "v1/tolerance", fromRequest, toRequest });

/** Readings that are not in use are set aside, so that a link, which carries none, can be made. */
export function withSource({ readings, $readings = readings, ...state }, source) {
  return { ...state, source, $moved: undefined, ...(source === "readings" ? { readings: $readings } : { $readings }) };
}
