// The state of a problem described by hand, and the edits that change its shape.
//
// With `segments`, `classes` holds only the names, and none can be added or removed. Each segment has its own `classes`
// in that order, and may have its own `payoffs`. Its share is typed as a `prior` is.

import { Work } from "../../core/work.js";
import { isWhole, priorsOf, sum } from "../../model/priors.js";
import {
  actionsOf,
  byIds,
  freshNamed,
  identified,
  inRows,
  payoff,
  tabulated,
  termsFrom,
  termsTo,
} from "../../model/terms.js";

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

function fromRequest({ segments, ...problem }) {
  const members = problem.classes ?? segments[0].classes.map(({ name }) => ({ name }));
  const named = identified(members.map((member) => member.name));
  const state = termsFrom(
    problem,
    members.map((member, index) => ({ ...member, ...named[index] })),
  );
  const segmentFrom = ({ name, share, classes, costs, utilities }) => ({
    name,
    prior: share ?? undefined,
    classes: named.map(({ name }) => ({ ...classes.find((each) => each.name === name), name: undefined })),
    payoffs: byIds(state, utilities ?? costs),
    gains: Boolean(utilities),
  });
  return { ...state, segments: segments?.map(segmentFrom) };
}

function toRequest({ segments, ...state }) {
  const classesTo = (classes) => {
    const priors = priorsOf(classes);
    return classes.map(({ id, name, ...member }, at) => ({
      name: state.classes[at].name,
      ...member,
      prior: priors[at],
    }));
  };
  const segmentTo = ({ name, classes, payoffs, gains }, at) => ({
    name,
    share: priorsOf(segments)[at],
    classes: classesTo(classes),
    [gains ? "utilities" : "costs"]: payoffs && inRows(state, (row, column) => payoff({ payoffs, gains }, row, column)),
  });
  return {
    ...(segments ? { segments: segments.map(segmentTo) } : { classes: classesTo(state.classes) }),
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
