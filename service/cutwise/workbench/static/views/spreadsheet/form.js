// The form for fitting a file: its columns, the payoffs of its classes, and how to fit.

import { NumberInput, namedChoices, Select, TextInput, textChoices } from "../../forms/controls.js";
import { criterionFields } from "../../forms/criterion.js";
import { field, fields, group, more } from "../../forms/form.js";
import { generated } from "../../forms/generated.js";
import { abstainField, payoffFields } from "../../forms/payoffs.js";
import { priorField, priorsNote } from "../../forms/priors.js";
import { requestSchema } from "../../lib/schema.js";
import { hint } from "../../ui/elements.js";
import { columnFields } from "./columns.js";
import { work } from "./work.js";

const { root } = work;
const DECIMAL_MARKS = [
  [undefined, "Detect"],
  [".", "Point"],
  [",", "Comma"],
];
const GUARANTEES = [
  [undefined, "Default"],
  [true, "Hold on new cases"],
  [false, "Only aim at them"],
];

/** `contents` is what the file holds, once it has been read. */
export function spreadsheetFields(rule, contents) {
  const schema = requestSchema("/v1/fit");
  return [
    contents && columnFields(root, contents),
    work.state.classes.length > 0 && [
      payoffFields(root, abstainField(root)),
      priorFields(work.state),
      criterionFields(schema, rule),
      guaranteeField(work.state.criterion),
    ],
    contents && fittingFields(schema, contents),
    readingFields(),
  ];
}

/** Offered where the criterion has a limit. */
function guaranteeField({ type, limits }) {
  const isWanted =
    limits?.length || ["neyman_pearson", "precision"].includes(type) || work.state.guarantee !== undefined;
  return (
    isWanted &&
    fields(field("Guarantee of the limits", Select, root.at("guarantee"), { choices: GUARANTEES, width: "wide" }))
  );
}

function priorFields({ classes, positive, detected }) {
  const prior = ({ name }, index) => {
    const slot = root.at("classes", index, "prior").sentAs(root.at("priors", name).pointer);
    return priorField(`Prior of ${name}`, slot, classes, index, { placeholder: "as in the file", width: "wide" });
  };
  const toDetect = { choices: namedChoices(classes), chosen: positive ?? detected };
  return group(
    "Where the rule will be used",
    root.at("priors"),
    hint("If the classes are more or less common there than in the file, give their shares."),
    fields(classes.map(prior)),
    priorsNote(classes),
    classes.length === 2 && fields(field("Class to detect", Select, root.at("positive"), toDetect)),
  );
}

function fittingFields(schema, { columns }) {
  const choices = [[undefined, "–"], ...textChoices(columns.map((column) => column.name))];
  return more(
    "How to fit",
    false,
    fields(
      generated(schema, root, ["model"]),
      field("Resamples for the interval", NumberInput, root.at("bootstrap"), { placeholder: "none", width: "wide" }),
      field("Column of counts", Select, root.at("weight"), { choices, width: "whole" }),
    ),
  );
}

function readingFields() {
  const detected = (label, input, key) => field(label, input, root.at(key), { placeholder: "Detect" });
  return more(
    "How to read the file",
    false,
    fields(
      field("Decimal mark", Select, root.at("decimal"), { choices: DECIMAL_MARKS }),
      detected("Separator", TextInput, "separator"),
      detected("Header row", NumberInput, "header_row"),
      detected("Encoding", TextInput, "encoding"),
    ),
  );
}
