// Numbers as people type them and read them.

import { smoothScale } from "../model/moments.js";

const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const MAYBE_THOUSANDS = /^[-+]?[1-9]\d{0,2},\d{3}$/;
// Groups of three, where what follows or their number leaves no doubt: 1,500.3, 1.500,3, 1,500,000 and 1'500.
const GROUPED = [
  /^[-+]?[1-9]\d{0,2}(,)\d{3}(?:(?:,\d{3})*\.\d+|(?:,\d{3})+)$/,
  /^[-+]?[1-9]\d{0,2}(\.)\d{3}(?:(?:\.\d{3})*,\d+|(?:\.\d{3})+)$/,
  /^[-+]?[1-9]\d{0,2}([ '’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:[.,]\d+)?$/,
];
const LIST_OR_NUMBER = /^[-+]?[1-9]\d{0,2}(,\d{3}){2,}$/;
const TYPED_DIGITS = 12;
const NOISE = 4 * Number.EPSILON;
// Moving a cutoff by this share of a class's spread changes the action of about a case in a million.
const OF_SPREAD = 1e-6;
const DIGITS_ABOVE_NOISE = 15;
const DIGITS_WITHOUT_A_SCALE = 7;

/** A number; undefined for nothing; or the text itself, which the server then refuses in its place. */
export function parseNumber(text) {
  const typed = text.trim().replace("−", "-");
  if (!typed) return undefined;
  const mark = GROUPED.map((pattern) => typed.match(pattern)?.[1]).find(Boolean);
  const ungrouped = mark ? typed.replaceAll(mark, "") : typed;
  const spelt = MAYBE_THOUSANDS.test(typed) ? typed : ungrouped.replace(",", ".");
  return PLAIN.test(spelt) && Number.isFinite(Number(spelt)) ? Number(spelt) : typed;
}

/** The same, where "5%" is 0.05 and "5 ppm" is 5 in a million. */
export function parseShare(text) {
  const [, amount = "", unit] = text.trim().match(/^(.*)(%|ppm)$/i) ?? [];
  const parts = parseNumber(amount);
  return typeof parts === "number" ? Number((parts / (unit === "%" ? 100 : 1e6)).toPrecision(15)) : parseNumber(text);
}

/** What is wrong with text that `parseNumber` has handed back. */
export function whyNotANumber(text) {
  if (LIST_OR_NUMBER.test(text))
    return `“${text}” is unclear. Type ${text.replaceAll(",", "")} or ${text.replaceAll(",", ", ")}.`;
  if (!MAYBE_THOUSANDS.test(text)) return `“${text}” is not a number. Type it like 1250.5, with no unit.`;
  return `“${text}” is unclear. Type ${text.replace(",", "")} or ${text.replace(",", ".")}.`;
}

/**
 * A comma parts numbers when a space follows it, or when nothing else does and it cannot be within a number.
 * `100,200,300` could be either, and is handed back as text.
 */
export function parseNumbers(text) {
  const typed = text.trim().replace(/,$/, "");
  if (LIST_OR_NUMBER.test(typed)) return [typed];
  const isParted = /[ \t\r\n;]|^[^,.]*,\d+$/.test(typed) || GROUPED.some((pattern) => pattern.test(typed));
  const parts = typed.split(isParted ? /,?[ \t\r\n;]+/ : ",").filter(Boolean);
  // Beside 24,98 there is no doubt about 25,004.
  const hasDecimalComma = parts.some((part) => /^[-+]?\d+,\d+$/.test(part) && !MAYBE_THOUSANDS.test(part));
  const settled = (part) => (hasDecimalComma && MAYBE_THOUSANDS.test(part) ? part.replace(",", ".") : part);
  return parts.map((part) => (/^(na|null)$/i.test(part) ? null : parseNumber(settled(part))));
}

export function number(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  const text =
    size !== 0 && (size < 1e-5 || size >= 1e15)
      ? String(Number(value.toPrecision(digits)).toExponential())
      : String(Number(size >= 10 ** digits ? value.toFixed(0) : value.toPrecision(digits)));
  return text.replace("-", "−");
}

/** Near 100%, with digits enough to show what is left over. */
export function percent(share) {
  if (share === null || share === undefined) return "–";
  if (share > 0 && share < 1e-12) return "≈0%";
  const digits = share > 0.99 && share < 1 ? Math.min(6, Math.ceil(-Math.log10(1 - share))) : 3;
  return `${number(100 * share, digits)}%`;
}

export const exactPercent = (share) => `${Number((100 * share).toPrecision(DIGITS_ABOVE_NOISE))}%`;

export function count(value) {
  return value.toLocaleString("en");
}

/** The cutoff as a `fit` shortened it, with which no row changes sides. */
const shortened = (value, fit) => fit?.short_thresholds?.[fit.solution.thresholds.indexOf(value)];

/** How far writing may move a threshold between modelled classes. Rows could lie anywhere, so they leave no room. */
function roomAt(value, classes) {
  if (!classes || classes.some((each) => each.sample_size)) return 0;
  return OF_SPREAD * Math.min(Math.abs(value), ...classes.map((each) => smoothScale(each.distribution)));
}

/**
 * The cutoff with the fewest digits that classify alike, as in `decision/cutoffs.py`. `fit` has the rule's `problem`.
 * It is rounded up, so that the number as written gets the action written beside it.
 */
export function shortest(value, fit) {
  const typed = Number(value.toPrecision(TYPED_DIGITS));
  const known = shortened(value, fit) ?? (Math.abs(typed - value) <= NOISE * Math.abs(value) ? typed : undefined);
  if (known !== undefined) return known;
  const room = roomAt(value, fit?.problem?.classes);
  const step = 10 ** Math.floor(Math.log10(room));
  const raised = Number((Math.ceil(value / step) * step).toPrecision(DIGITS_ABOVE_NOISE));
  return raised >= value && raised - value <= room ? raised : value;
}

/** A writer of cutoffs for sentences that state the rule. People copy them, and a rounded one is another rule. */
export function exactWriter(fit) {
  return (value) => String(shortest(value, fit)).replace("-", "−");
}

/** A writer of cutoffs for headlines, with digits enough to tell apart `neighbours`, such as their chart's ends. */
export function roundedWriter(neighbours, fit) {
  const sorted = [...new Set(neighbours.filter(Number.isFinite))].sort((a, b) => a - b);
  const needed = sorted.slice(1).map((value, index) => Math.log10(Math.abs(value) / (value - sorted[index])) + 2.5);
  const fewest = sorted.length > 1 ? 4 : DIGITS_WITHOUT_A_SCALE;
  const digits = Math.ceil(Math.max(fewest, ...needed.filter((each) => each < DIGITS_ABOVE_NOISE)));
  return (value) => (shortened(value, fit) === undefined ? number(value, digits) : exactWriter(fit)(value));
}

/** The largest of 1, 5, 10, 50 and so on, or of their tenths, that is at most `size`. */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return size >= 5 * power ? 5 * power : power;
}

export const nearestMultiple = (value, step) => Number((Math.round(value / step) * step).toPrecision(15));

/** The roundest number within `reach` of the value. */
export function roundest(value, reach) {
  let step = roundStep(1000 * reach);
  while (Math.abs(nearestMultiple(value, step) - value) > reach && step > reach) step = roundStep(0.9 * step);
  return nearestMultiple(value, step);
}

export function interval(bounds, write) {
  if (!bounds) return "too few rows for an interval";
  const end = (value) => (value === null ? "beyond the data" : write(value));
  return `${end(bounds.lower)} to ${end(bounds.upper)}`;
}
