// The weights of a rule that combines several columns into a score.

import { number } from "../lib/numbers.js";
import { hasSeveralFeatures } from "../lib/rules.js";
import { hint, table } from "../ui/elements.js";

const DIGITS = 6;

export const hasScore = ({ problem }) => hasSeveralFeatures(problem) || Boolean(problem.categories);

/** What each weight multiplies: a reading, a grade's rank, or 1 for each category but the first. */
function termsOf({ features, categories = {}, grades = {} }) {
  return features.flatMap((feature) => {
    if (!Object.hasOwn(categories, feature)) return Object.hasOwn(grades, feature) ? `rank of ${feature}` : feature;
    const names = categories[feature];
    return names.slice(names.length > 1 ? 1 : 0).map((name) => `${feature} is ${name}`);
  });
}

/**
 * A linear score in the readings' own units, as Σ weight × term + constant: for each formula, its `weights` and its
 * `constant`. A term's reading is first held from `lower` to `upper`. Undefined for a score that is not linear.
 */
export function linearScore({ problem, solution, intervals }) {
  const score = solution.score ?? problem.score;
  const formulas = score?.type === "linear" ? [score] : score?.formulas;
  if (!formulas || formulas.some((formula) => formula.matrix)) return undefined;
  const terms = termsOf(problem).map((name, at) => {
    const { log_origin: origin, center = 0, scale = 1, lower, upper } = score.transforms?.[at] ?? {};
    const shift = origin ? ` ${origin > 0 ? "−" : "+"} ${number(Math.abs(origin), DIGITS)}` : "";
    const isLogged = Number.isFinite(origin);
    return {
      name: isLogged ? `ln(${name}${shift})` : name,
      center,
      scale,
      lower,
      upper,
      bounds: intervals?.weights?.[at],
    };
  });
  const inOwnUnits = ({ weights, offset = 0 }, index) => ({
    heading: formulas.length > 1 ? `Weight for ${solution.classes[index + 1]}` : "Weight",
    weights: weights.map((weight, at) => weight / terms[at].scale),
    constant: terms.reduce((total, { center, scale }, at) => total - (weights[at] * center) / scale, offset),
  });
  return { terms, formulas: formulas.map(inOwnUnits) };
}

export function weightTable({ terms, formulas }, classes) {
  const write = (value) => number(value, DIGITS);
  const span = (lower, upper) => (Number.isFinite(lower ?? upper) ? `${write(lower)} to ${write(upper)}` : "");
  const [hasEnds, hasBounds] = [terms.some((term) => span(term.lower, term.upper)), terms.some((term) => term.bounds)];
  const rows = terms.map(({ name, lower, upper, bounds }, at) => [
    name,
    ...formulas.map(({ weights }) => write(weights[at])),
    ...(hasBounds ? [span(bounds?.lower, bounds?.upper)] : []),
    ...(hasEnds ? [span(lower, upper)] : []),
  ]);
  const further = [...(hasBounds ? ["Interval"] : []), ...(hasEnds ? ["Reading held from"] : [])];
  const constants = ["Constant", ...formulas.map(({ constant }) => write(constant)), ...further.map(() => "")];
  return [
    table("Weights", ["Term", ...formulas.map(({ heading }) => heading), ...further], [...rows, constants]),
    hint(
      "The score is the constant plus each term times its weight. A term such as “site is north” is 1 or 0. ",
      formulas.length > 1 && `Each score weighs its class against ${classes[0]}. `,
      "Weights are per unit, so their sizes do not rank the columns.",
    ),
  ];
}
