// Choosing a file's columns: the measurement, and the true class.

import { same } from "../../core/json.js";
import { html } from "../../core/preact.js";
import { checkbox, Select, textChoices } from "../../forms/controls.js";
import { field, fields, group, more } from "../../forms/form.js";
import { count } from "../../lib/numbers.js";
import { hint } from "../../ui/elements.js";
import { readingOf, withoutClasses } from "./work.js";

const LIKE_A_CLASS = /class|label|outcome|result|status|target|verdict|diagnosis/i;

/** A column with a stray word among its numbers counts, so that the server can name the word. */
const holdsNumbers = (column) => column.numeric || column.fault;

const namesOf = (columns) => columns.map((column) => column.name);
const columnNamed = (columns, name) => columns.find((column) => column.name === name);

/** A cutoff on a score of several measurements follows from the costs alone, so resampling would say nothing of it. */
const resamples = (rows, features) => (features.length > 1 ? undefined : rows > 1e6 ? 100 : 500);

/** The values of a file's class column. */
export const labelsIn = ({ columns }, label) =>
  columnNamed(columns, label)
    ?.distinct?.map(({ value }) => value)
    .sort();

/** The state for a file that has been read anew: the earlier one, for as far as it still fits the file. */
export function carriedOver(state, contents) {
  const { label, features = [] } = state;
  if (![label, ...features].every((name) => columnNamed(contents.columns, name))) {
    return { ...withoutClasses(readingOf(state)), ...guessColumns(contents) };
  }
  return !state.labels || same(state.labels, labelsIn(contents, label)) ? state : withoutClasses(state);
}

/** A class column is named like one, has few values, is text and comes late. A measurement varies the most. */
function guessColumns({ columns, rows }) {
  const labels = columns.filter((column) => column.distinct?.length >= 2 && column.distinct.length <= rows / 2);
  const [label] = labels
    .toReversed()
    .toSorted(
      (a, b) =>
        Number(LIKE_A_CLASS.test(b.name)) - Number(LIKE_A_CLASS.test(a.name)) ||
        a.distinct.length - b.distinct.length ||
        a.numeric - b.numeric,
    );
  const others = columns.filter((column) => column !== label && holdsNumbers(column));
  const isCounter = ({ first_values: [first, ...rest] }) =>
    rest.every((value, index) => Number(value) === Number(first) + index + 1);
  const variety = (column) => (isCounter(column) ? 0 : (column.distinct?.length ?? Number.MAX_SAFE_INTEGER));
  const features = namesOf(others.toSorted((a, b) => variety(b) - variety(a))).slice(0, 1);
  return { label: label?.name, features, bootstrap: resamples(rows, features) };
}

export function columnFields(root, { sheets, sheet, rows, columns }) {
  const { label, features = [] } = root.value;
  const [first, ...further] = features;
  const except = (names, unwanted) => names.filter((name) => name !== unwanted);
  const measurable = except(namesOf(columns.filter(holdsNumbers)), label);
  const relabel = (name) =>
    root.set({
      ...withoutClasses(root.value),
      label: name,
      features: except(features, name),
    });
  const measure = (names) => {
    const keepsKind = Math.min(names.length, 2) === Math.min(features.length, 2);
    const refit = keepsKind ? {} : { model: undefined, bootstrap: resamples(rows, names) };
    root.set({ ...root.value, features: names, ...refit });
  };
  const choice = (title, key, texts, properties) =>
    field(title, Select, root.at(key), { choices: textChoices(texts), required: true, width: "wide", ...properties });
  const measureFirst = (name) => measure([name, ...except(further, name)]);
  const furtherChoices = except(measurable, first).map((name) =>
    checkbox(name, features.includes(name), (on) => measure(on ? [...features, name] : except(features, name))),
  );
  return group(
    "Columns",
    null,
    hint(`${count(rows)} rows. Check that these are the columns you mean.`),
    fields(
      sheets.length > 1 && choice("Sheet", "sheet", sheets, { chosen: sheet, width: "whole" }),
      choice("Measurement", "features", measurable, { chosen: first, onChoose: measureFirst }),
      choice("True class", "label", namesOf(columns), { onChoose: relabel }),
    ),
    !measurable.length && hint("No column holds numbers. Check “How to read the file”, below."),
    spellingField(root, columnNamed(columns, label)),
    furtherChoices.length > 0 &&
      more("Combine with other measurements", further.length, html`<div class="checks">${furtherChoices}</div>`),
  );
}

/** The API joins labels that differ in case only once the classes are named. */
function spellingField(root, column) {
  const commonestLast = (column?.distinct ?? []).toSorted((a, b) => a.count - b.count).map(({ value }) => value.trim());
  const classes = [...new Map(commonestLast.map((name) => [name.toLowerCase(), name])).values()].sort();
  if (classes.length === new Set(commonestLast).size) return null;
  const toggle = (on) => root.set({ ...withoutClasses(root.value), spellings: on ? classes : undefined });
  return checkbox("Ignore capitals in the class names", Boolean(root.value.spellings), toggle);
}
