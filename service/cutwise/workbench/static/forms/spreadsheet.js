// The form for fitting a file: its columns, the payoffs of its classes, and how to fit.

import { h, hint } from "../lib/dom.js";
import { requestSchema } from "../lib/schema.js";
import { checkbox, field, fields, group, more, nameSelect, numberInput, select, textInput } from "./controls.js";
import { generated } from "./generated.js";
import { abstainField, criterionFields, namesIn, payoffFields } from "./payoffs.js";

const LIKE_A_CLASS = /class|label|outcome|result|status|target|verdict|diagnosis/i;

/** A cutoff on a score of several measurements follows from the costs alone, so resampling would say nothing of it. */
const resamples = (rows, features) => (features.length > 1 ? undefined : rows > 1e6 ? 100 : 500);

/** A class column is named like one, has few values, is text and comes late. A measurement varies the most. */
export function guessColumns({ columns, rows }) {
  const labels = columns.filter((column) => column.distinct?.length >= 2 && column.distinct.length <= rows / 2);
  const [label] = labels
    .toReversed()
    .toSorted(
      (a, b) =>
        LIKE_A_CLASS.test(b.name) - LIKE_A_CLASS.test(a.name) ||
        a.distinct.length - b.distinct.length ||
        a.numeric - b.numeric,
    );
  const others = columns.filter((column) => column !== label && (column.numeric || column.fault));
  const isCounter = ({ first_values: [first, ...rest] }) =>
    rest.every((value, index) => Number(value) === Number(first) + index + 1);
  const variety = (column) => (isCounter(column) ? 0 : (column.distinct?.length ?? Number.MAX_SAFE_INTEGER));
  const [feature] = others.toSorted((a, b) => variety(b) - variety(a));
  const features = feature ? [feature.name] : [];
  return { ...labelledBy(label), features, bootstrap: resamples(rows, features) };
}

/** Of two classes, the rarer is the one to detect. */
function labelledBy(column) {
  const [rarer] = column?.distinct?.length === 2 ? column.distinct.toSorted((a, b) => a.count - b.count) : [];
  return { label: column?.name, positive: rarer?.value };
}

/** The request without what depends on the classes. */
function withoutClasses({ classes, costs, utilities, priors, positive, criterion, ...rest }) {
  return rest;
}

export function spreadsheetFields(root, contents, reread) {
  const schema = requestSchema("/v1/fit");
  const { classes, costs, utilities } = root.value;
  return [
    contents && columnFields(root, contents, reread),
    (costs || utilities) && [
      payoffFields(root, classes, classes, abstainField(root)),
      priorFields(root, classes),
      criterionFields(schema, root, namesIn(root.value, classes)),
    ],
    contents &&
      more(
        "How to fit",
        false,
        fields(
          generated(schema, root, ["model"]),
          field(
            "Resamples for the interval",
            root.at("bootstrap"),
            numberInput(root.at("bootstrap"), { placeholder: "none" }),
            "wide",
          ),
          field(
            "Column of counts",
            root.at("weight"),
            nameSelect(
              root.at("weight"),
              contents.columns.map((column) => column.name),
              "–",
            ),
            "whole",
          ),
        ),
      ),
    readingFields(root, reread),
  ];
}

function columnFields(root, { sheets, sheet, rows, columns }, reread) {
  const pairs = (names) => names.map((name) => [name, name]);
  const { label, features = [] } = root.value;
  const relabel = (name) =>
    root.reshape({
      ...withoutClasses(root.value),
      ...labelledBy(columns.find((column) => column.name === name)),
      features: features.filter((other) => other !== name),
    });
  const measurable = columns
    .filter((column) => (column.numeric || column.fault) && column.name !== label)
    .map((column) => column.name);
  const choose = (names) => {
    const keepsKind = Math.min(names.length, 2) === Math.min(features.length, 2);
    const refit = keepsKind ? {} : { model: undefined, bootstrap: resamples(rows, names) };
    root.reshape({ ...root.value, features: names, ...refit });
  };
  const others = measurable.filter((name) => name !== features[0]);
  const toggle = (name) => (on) => choose(on ? [...features, name] : features.filter((other) => other !== name));
  return group(
    "Columns",
    null,
    hint(`${rows.toLocaleString("en")} rows. Check that these are the columns you mean.`),
    fields(
      sheets.length > 1 &&
        field(
          "Sheet",
          root.at("sheet"),
          select(pairs(sheets), sheet, (name) => reread({ sheet: name })),
          "whole",
        ),
      field(
        "Measurement",
        root.at("features"),
        select(pairs(measurable), features[0], (name) =>
          choose([name, ...features.slice(1).filter((other) => other !== name)]),
        ),
        "wide",
      ),
      field(
        "True class",
        root.at("label"),
        select(pairs(columns.map((column) => column.name)), label, relabel),
        "wide",
      ),
    ),
    spellingField(
      root,
      columns.find((column) => column.name === label),
    ),
    others.length > 0 &&
      more(
        "Combine with other measurements",
        features.length > 1,
        h(
          "div",
          { class: "checks" },
          others.map((name) => checkbox(name, features.includes(name), toggle(name))),
        ),
      ),
  );
}

/** The API joins labels that differ in case only once the classes are named. */
function spellingField(root, column) {
  const commonestLast = (column?.distinct ?? []).toSorted((a, b) => a.count - b.count).map(({ value }) => value.trim());
  const classes = [...new Map(commonestLast.map((name) => [name.toLowerCase(), name])).values()].sort();
  if (classes.length === new Set(commonestLast).size) return null;
  const toggle = (on) => root.reshape({ ...withoutClasses(root.value), classes: on ? classes : undefined });
  return checkbox("Ignore capitals in the class names", Boolean(root.value.classes), toggle);
}

function priorFields(root, classes) {
  const slot = root.at("priors");
  const positive = root.at("positive");
  const prior = (name) =>
    field(`Prior of ${name}`, slot.at(name), numberInput(slot.at(name), { placeholder: "as in the file" }), "wide");
  return group(
    "Where the rule will be used",
    slot,
    hint("If the classes are more or less common there than in the file, give their shares."),
    fields(classes.map(prior)),
    classes.length === 2 && fields(field("Class to detect", positive, nameSelect(positive, classes))),
  );
}

function readingFields(root, reread) {
  const changed = (key, control) => Object.assign(control, { onchange: () => reread({ [key]: root.value[key] }) });
  const marks = [
    [undefined, "Detect"],
    [".", "Point"],
    [",", "Comma"],
  ];
  return more(
    "How to read the file",
    false,
    fields(
      field(
        "Decimal mark",
        root.at("decimal"),
        select(marks, root.value.decimal, (decimal) => reread({ decimal })),
      ),
      field(
        "Separator",
        root.at("separator"),
        changed("separator", textInput(root.at("separator"), { placeholder: "Detect" })),
      ),
      field(
        "Header row",
        root.at("header_row"),
        changed("header_row", numberInput(root.at("header_row"), { placeholder: "Detect" })),
      ),
    ),
  );
}
