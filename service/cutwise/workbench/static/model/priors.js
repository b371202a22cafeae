// Priors, which a state holds as they were typed: shares, percentages or counts.

import { parseShare } from "../lib/numbers.js";

const tidy = (value) => Number(value.toPrecision(12));

export const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0);

export const isWhole = (total, whole = 1) => Math.abs(total - whole) < whole / 1000;

/**
 * The numbers that the classes' priors stand for. Beside a percentage, 97 is one too. A single prior that is left
 * empty takes what the others leave of the whole.
 * @returns {any[]} Undefined for an empty prior, and the text for one that is no number.
 */
export function priorsOf(classes) {
  const texts = classes.map(({ prior }) => String(prior ?? ""));
  const read = /** @type {any[]} */ (texts.map(parseShare));
  if (read.some((value) => typeof value === "string")) return read;
  const isBare = (index) => !texts[index].includes("%") && read[index] !== undefined;
  const asPercentages = read.map((value, index) => (isBare(index) ? tidy(value / 100) : value));
  const arePercentages =
    texts.some((text) => text.includes("%")) && (isWhole(sum(asPercentages)) || read.some((value) => value > 1));
  const priors = arePercentages ? asPercentages : read;
  const takesTheRest = priors.filter((value) => value === undefined).length === 1 && sum(priors) < 1;
  return takesTheRest ? priors.map((value) => value ?? tidy(1 - sum(priors))) : priors;
}
