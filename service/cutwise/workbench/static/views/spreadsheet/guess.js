// What a file's columns seem to be.

import { ROLES } from "./work.js";

const LIKE_A_CLASS = /class|label|outcome|result|status|target|verdict|diagnosis/i;
// "Clotting time" and "particle number" are measurements, so those words count only when they stand alone.
const NAMED_AS_ID =
  /\b(id|key|serial|sku|zip|postcode|barcode|nr)\b|^(no|number|index|row|case|patient|sample|lot|batch)( no| number)?$/;
const NAMED_AS_DATE = /\b(date|datum|datetime|timestamp)\b|^(time|year|month|week|day)$|^(creat|updat|record)ed\b/;
const DATE_OR_TIME = [
  /^\d{1,4}([-/.])(\d{1,2}|\p{L}{3,})\1(\d{1,2}|\d{4})(?![\d.,])/u,
  /^\d{1,2}:\d\d/,
  /^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?$/,
];
// A leading zero, or the length of a serial number or of a Unix time.
const CODE = /^(0\d+|\d{9,})$/;

/** Numbers with more values than this are taken for amounts. */
export const MOST_CODES = 12;

export const namesOf = (columns) => columns.map((column) => column.name);
export const columnNamed = (columns, name) => columns.find((column) => column.name === name);

/** A column's values, where they are few. */
export const valuesIn = ({ columns }, name) =>
  columnNamed(columns, name)
    ?.distinct?.map(({ value }) => value)
    .sort();

const wordsIn = (name) =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim()
    .toLowerCase();

function startsWith({ first_values: first }, isSuch) {
  const present = first.filter((value) => value !== null);
  return present.length > 0 && present.every(isSuch);
}

const holdsDates = (column) => startsWith(column, (value) => DATE_OR_TIME.some((pattern) => pattern.test(value)));

function isDateOrId(column, rows) {
  const words = wordsIn(column.name);
  const [first] = column.first_values;
  const isCounter =
    (column.distinct?.length ?? rows) === rows &&
    startsWith(column, (value, at) => Number(value) === Number(first) + at);
  const isCode = startsWith(column, (value) => CODE.test(value) && value.length === first?.length);
  return NAMED_AS_ID.test(words) || NAMED_AS_DATE.test(words) || holdsDates(column) || isCounter || isCode;
}

/** A column with a stray word among its numbers counts, so that the server can name the word. */
export const holdsNumbers = (column) => column.numeric || (column.fault && !holdsDates(column));

/** Whether its values come up often enough to be classes, segments or categories. */
export const holdsNames = ({ distinct }, rows) => distinct?.length >= 2 && distinct.length <= rows / 2;

/** The columns that have no other part in the state. */
export const freeColumns = ({ columns }, state) =>
  columns.filter(({ name }) => ROLES.every((role) => state[role] !== name));

/** Those of them that look like measurements. */
export const measurements = (contents, state) =>
  freeColumns(contents, state).filter((column) => holdsNumbers(column) && !isDateOrId(column, contents.rows));

/** A class column is named like one, has few values, is text and comes late. */
export function guessLabel({ columns, rows }) {
  const mayBeCodes = ({ distinct }) =>
    distinct.length <= MOST_CODES && distinct.every(({ value }) => /^-?\d+$/.test(value));
  return columns
    .filter((column) => holdsNames(column, rows) && !isDateOrId(column, rows))
    .filter((column) => !column.numeric || (columns.length > 1 && (mayBeCodes(column) || column.distinct.length === 2)))
    .toReversed()
    .toSorted(
      (a, b) =>
        Number(LIKE_A_CLASS.test(b.name)) - Number(LIKE_A_CLASS.test(a.name)) ||
        a.distinct.length - b.distinct.length ||
        a.numeric - b.numeric,
    )[0]?.name;
}

/** Until the columns have been ranked, the measurement is the one that varies the most. */
export function guessFeatures(contents, state) {
  const variety = (column) => column.distinct?.length ?? Number.MAX_SAFE_INTEGER;
  return namesOf(measurements(contents, state).toSorted((a, b) => variety(b) - variety(a))).slice(0, 1);
}

/**
 * Of the `markers` of a comparison, the one that parts the classes best. A few codes that never err are passed over:
 * they are the class under another name, or what it was worked out from.
 */
export function strongest({ columns }, markers) {
  const isTheClass = ([name, { validation }]) =>
    validation?.error_rate === 0 && columnNamed(columns, name).distinct?.length <= MOST_CODES;
  const merit = ([, { auc, validation }]) => auc ?? -(validation?.error_rate ?? 1);
  const ranked = Object.entries(markers).toSorted((a, b) => merit(b) - merit(a));
  return {
    name: ranked.find((marker) => !isTheClass(marker))?.[0],
    passedOver: ranked.filter(isTheClass).map(([name]) => name),
  };
}

export const has = ({ columns }, names) => names.every((name) => name === undefined || columnNamed(columns, name));

/** How well a workbook's sheet suits: 2 if it has the state's columns, 1 if it has others that would do. */
export function suitability(contents, { label, features }) {
  if (features?.length && has(contents, [label, ...features])) return 2;
  const guessed = guessLabel(contents);
  return Number(Boolean(guessed && guessFeatures(contents, { label: guessed }).length));
}
