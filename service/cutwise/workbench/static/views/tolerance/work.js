// The state of a tolerance.
//
// `source` says where the process comes from: it is stated, or fitted to `readings`, or to a `file`'s. The file itself
// is only named in the state; `table` says how to read it. With a `goal` of "risk", `target` takes the place of the costs.
// What belongs to another choice stays in the state, and is not sent.

import { alike, same } from "../../core/json.js";
import { Work } from "../../core/work.js";
import { unfixed } from "../../lib/rules.js";
import { identified, termsFrom, termsTo } from "../../model/terms.js";

const CLASSES = identified(["conforming", "nonconforming"]);
const ACTIONS = ["accept", "reject"];
/** With the actions and the criterion, what a target takes the place of. */
const PRICED = ["costs", "utilities", "abstain_cost", "retest_cost", "order"];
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
function targetIn({ criterion, actions, ...request }) {
  if (PRICED.some((key) => (request[key] ?? null) !== null) || !same(actions ?? ACTIONS, ACTIONS)) return undefined;
  const max = criterion?.limits?.[0]?.max;
  const stated = JSON.parse(JSON.stringify(criterion ?? {}, (_, value) => value ?? undefined));
  return [{ max }, { max, among: "accepted" }].find((target) => alike(criterionFor(target), stated));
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
    target: target ?? targetIn(unfixed(request)) ?? { max: 1e-4 },
  };
}

function toRequest({ source, process, sample_size, readings, model, table, goal, target, ...state }) {
  const { actions, ...terms } = termsTo(state);
  const unpriced = Object.entries(terms).filter(([key]) => !PRICED.includes(key));
  return {
    ...(source ? { model } : { process, sample_size }),
    specification: {},
    ...(goal === "risk"
      ? { ...Object.fromEntries(unpriced), criterion: criterionFor(target) }
      : { ...terms, actions: same(actions, ACTIONS) ? undefined : actions }),
    ...(source === "readings" && { readings }),
  };
}

/** A request says neither how its file is read, nor what belongs to the choice that is not in use. */
function carry(before, state) {
  const { table, process, sample_size, target, payoffs, gains, criterion, retest_cost } = before;
  return {
    ...state,
    table,
    ...(state.source && { process, sample_size }),
    ...(state.goal === "risk" ? { payoffs, gains, criterion, retest_cost } : { target }),
  };
}

export const work = new Work({
  name: "tolerance",
  example: EXAMPLE,
  endpoint: "v1/tolerance",
  fromRequest,
  toRequest,
  carry,
  needsFile: ({ source }) => source === "file",
});

/** Readings that are not in use are set aside, so that a link, which carries none, can be made. */
export function withSource({ readings, $readings = readings, ...state }, source) {
  return { ...state, source, $moved: undefined, ...(source === "readings" ? { readings: $readings } : { $readings }) };
}
