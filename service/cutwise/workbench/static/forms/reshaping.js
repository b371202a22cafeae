// Adding and removing a problem's classes and actions, with the payoff table kept in step.

import { payoffKey } from "./payoffs.js";

export const classNames = (problem) => problem.classes.map((member) => member.name ?? "");
export const actionNames = (problem) => problem.actions?.map((name) => name ?? "") ?? classNames(problem);

function freshName(stem, taken) {
  let number = taken.length + 1;
  while (taken.includes(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

function withPayoffs(problem, change) {
  return { ...problem, [payoffKey(problem)]: change(problem[payoffKey(problem)]) };
}

const mistake = (problem) => (problem.utilities ? -1 : 1);

/** The new class is as common as the rarest. Shares shrink to make room for it; counts stay as they are. */
export function withClass(problem) {
  const priors = problem.classes.map((member) => member.prior);
  const added = { ...structuredClone(problem.classes.at(-1)), name: freshName("class", classNames(problem)) };
  if (priors.every(Number.isFinite)) added.prior = Math.min(...priors);
  const { distribution } = added;
  if (distribution.family === "normal")
    distribution.mean = Number((distribution.mean + 3 * distribution.sd).toPrecision(12));
  const wrong = actionNames(problem).map(() => mistake(problem));
  const grow = (rows) =>
    problem.actions ? [...rows, wrong] : [...rows.map((row) => [...row, mistake(problem)]), [...wrong, 0]];
  return { ...withPayoffs(problem, grow), classes: rescaled([...problem.classes, added]) };
}

export function withoutClass(problem, index) {
  const shrink = (rows) => rows.toSpliced(index, 1).map((row) => (problem.actions ? row : row.toSpliced(index, 1)));
  return { ...withPayoffs(problem, shrink), classes: rescaled(problem.classes.toSpliced(index, 1)) };
}

function rescaled(classes) {
  const total = classes.reduce((sum, member) => sum + member.prior, 0);
  if (!(total > 0 && classes.every((member) => member.prior < 1))) return classes;
  return classes.map((member) => ({ ...member, prior: Number((member.prior / total).toPrecision(4)) }));
}

export function withAction(problem) {
  const grow = (rows) => rows.map((row) => [...row, mistake(problem)]);
  return { ...withPayoffs(problem, grow), actions: [...problem.actions, freshName("action", problem.actions)] };
}

export function withoutAction(problem, index) {
  const shrink = (rows) => rows.map((row) => row.toSpliced(index, 1));
  return { ...withPayoffs(problem, shrink), actions: problem.actions.toSpliced(index, 1) };
}

export function withClassesAsActions({ actions, ...problem }) {
  const square = (rows) =>
    rows.map((row, own) => rows.map((_, column) => row[column] ?? mistake(problem) * (own !== column)));
  return withPayoffs(problem, square);
}
