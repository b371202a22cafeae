// The state of a problem described by hand, and the edits that change its shape.

import { Work } from "../../core/work.js";
import { ApiError } from "../../lib/api.js";
import { isWhole, priorsOf, sum } from "../../model/priors.js";
import { actionsOf, freshNamed, identified, payoff, tabulated, termsFrom, termsTo } from "../../model/terms.js";

const EXAMPLE = {
  classes: [
    { name: "sound", prior: 0.7, distribution: { family: "normal", mean: 4, sd: 1 } },
    { name: "worn", prior: 0.3, distribution: { family: "normal", mean: 6.8, sd: 1.1 } },
  ],
  costs: [
    [0, 10],
    [40, 0],
  ],
};

function fromRequest(problem) {
  if (problem.segments) throw new ApiError({ detail: "This view cannot edit a problem that has segments." });
  const named = identified(problem.classes.map((member) => member.name));
  return termsFrom(
    problem,
    problem.classes.map((member, index) => ({ ...member, ...named[index] })),
  );
}

function toRequest(state) {
  const priors = priorsOf(state.classes);
  return {
    classes: state.classes.map(({ id, ...member }, index) => ({ ...member, prior: priors[index] })),
    ...termsTo(state),
  };
}

export const work = new Work({ name: "problem", example: EXAMPLE, endpoint: "v1/solve", fromRequest, toRequest });

/** Takes over a problem from another view, to be saved under `name`. */
export function openAsProblem(problem, name) {
  work.replace(fromRequest(problem));
  work.notes.at("name").set(name);
  location.hash = "problem";
}

/** Shares are scaled to add up to 1 again. Counts stay as they are. */
function withClasses(state, classes) {
  const priors = priorsOf(state.classes);
  const own = classes.map(({ id }) => priors[state.classes.findIndex((each) => each.id === id)] ?? Math.min(...priors));
  if (!own.every(Number.isFinite)) return { ...state, classes };
  const scale = isWhole(sum(priors)) ? sum(own) || 1 : 1;
  const scaled = (prior) => (scale === 1 ? prior : Number((prior / scale).toPrecision(4)));
  return { ...state, classes: classes.map((member, index) => ({ ...member, prior: scaled(own[index]) })) };
}

/**
 * The new class is as common as the rarest, and lies beyond the last. Its mistakes are as bad as the worst so far:
 * were they cheap, it would take every doubtful case.
 */
export function withClass(state) {
  const { $tried, ...distribution } = state.classes.at(-1).distribution;
  const mean = distribution.mean + 3 * distribution.sd;
  if (distribution.family === "normal" && Number.isFinite(mean)) distribution.mean = Number(mean.toPrecision(12));
  const added = { ...freshNamed("class", state.classes), distribution };
  const next = withClasses(state, [...state.classes, added]);
  const stated = state.classes.flatMap(({ id }) => actionsOf(state).map((action) => payoff(state, id, action.id)));
  const worst = (state.gains ? Math.min : Math.max)(...stated.filter(Number.isFinite));
  const cell = (member, action) =>
    (member.id === added.id) !== (action.id === added.id) && Number.isFinite(worst)
      ? worst
      : payoff(state, member.id, action.id);
  return { ...next, payoffs: { ...state.payoffs, ...tabulated(next, cell) } };
}

/** An action of its own that stood for the class stays, with the name that it had. */
export function withoutClass(state, id) {
  const named = actionsOf(state).find((action) => action.id === id);
  const actions = state.actions?.map((action) => (action.id === id ? named : action));
  return {
    ...withClasses(
      state,
      state.classes.filter((member) => member.id !== id),
    ),
    actions,
  };
}
