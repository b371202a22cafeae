// The form for fitting a file: its columns, the payoffs of its classes, and how to fit.

import { html } from "../../core/preact.js";
import { actionFields, NAME, orderFields } from "../../forms/actions.js";
import {
  addButton,
  NumberInput,
  namedChoices,
  PercentInput,
  removeButton,
  Select,
  TextInput,
} from "../../forms/controls.js";
import { criterionFields } from "../../forms/criterion.js";
import { field, fields, group, more } from "../../forms/form.js";
import { generated } from "../../forms/generated.js";
import { abstainField, payoffFields, stakeFields } from "../../forms/payoffs.js";
import { priorField, priorsNote } from "../../forms/priors.js";
import { distributionSchema, namedValues, requestSchema, variants } from "../../lib/schema.js";
import { inWords } from "../../lib/words.js";
import { freshNamed, namesIn } from "../../model/terms.js";
import { DECIMAL_MARKS } from "../../panels/files.js";
import { hint } from "../../ui/elements.js";
import { columnFields } from "./columns.js";
import { valuesIn } from "./guess.js";
import { isMixture, MODEL_SETTINGS, perStake, work } from "./work.js";

const { root } = work;
const GUARANTEES = [
  [undefined, "Default"],
  [true, "Hold on new cases"],
  [false, "Only aim at them"],
];
const NOT_FOR_MIXTURES = ["empirical", "kde", "histogram", "mixture", "uniform", "triangular"];

/** `contents` is what the file holds, once it has been read. */
export function spreadsheetFields(rule, contents) {
  const schema = requestSchema("/v1/fit");
  const { state } = work;
  const segments = state.segment && (valuesIn(contents ?? { columns: [] }, state.segment) ?? fittedSegments(rule));
  return [
    contents && columnFields(contents),
    isMixture(state) && groupFields(schema, state),
    state.classes.length > 0 && [
      payoffFields(root, abstainField(root), actionFields(root)),
      state.stake && stakeFields(root, state.stake, perStake),
      priorFields(state),
      criterionFields(schema, rule, segments),
      guaranteeField(state.criterion),
    ],
    contents && fittingFields(schema, state),
    readingFields(),
  ];
}

const fittedSegments = (rule) => Object.keys(rule.value?.solution.segments ?? {});

function groupFields(schema, { classes, isUnlabelled }) {
  const slot = root.at("classes");
  const families = variants(distributionSchema());
  const shapes = namedValues(schema.properties.model).filter(
    (name) => families.has(name) && !NOT_FOR_MIXTURES.includes(name),
  );
  const named = ({ id }, index) =>
    html`<div key=${id} class="item">
      ${field(`Class ${index + 1}`, TextInput, slot.at(index, "name").sentAs(slot.at(index).pointer), NAME)}
      ${classes.length > 2 && removeButton(`Remove class ${index + 1}`, () => slot.set(classes.toSpliced(index, 1)))}
    </div>`;
  const choices = shapes.map((name) => [name, inWords(name)]);
  return group(
    "Groups among the readings",
    slot,
    hint("The classes are told apart by their shape. ", isUnlabelled && "Name them from low readings to high."),
    fields(field("Shape of each class", Select, root.at("model"), { choices, required: true, width: "whole" })),
    classes.map(named),
    addButton("Add class", () => slot.set([...classes, freshNamed("class", classes)])),
  );
}

/** Offered where the criterion has a limit. */
function guaranteeField({ type, limits }) {
  const hasLimit = limits?.length > 0 || ["neyman_pearson", "precision", "rule_in_out"].includes(type);
  return (
    (hasLimit || work.state.guarantee !== undefined) &&
    fields(field("Guarantee of the limits", Select, root.at("guarantee"), { choices: GUARANTEES, width: "wide" }))
  );
}

function priorFields({ classes, positive, detected }) {
  const prior = ({ name }, index) => {
    const slot = root.at("classes", index, "prior").sentAs(root.at("priors", name).pointer);
    return priorField(`Prior of ${name}`, slot, classes, index, { placeholder: "as in the file", width: "wide" });
  };
  const toDetect = {
    choices: [...(detected ? [] : [[undefined, "–"]]), ...namedChoices(classes)],
    chosen: positive ?? detected,
  };
  return group(
    "Where the rule will be used",
    root.at("priors"),
    hint("If the classes are more or less common there than in the file, give their shares."),
    fields(classes.map(prior)),
    priorsNote(classes),
    fields(field("Class to detect", Select, root.at("positive"), toDetect)),
  );
}

function fittingFields(schema, state) {
  const names = namesIn(state);
  const typed = (label, input, placeholder, ...path) =>
    field(label, input, root.at(...path), { placeholder, width: "wide" });
  return more(
    "How to fit",
    false,
    fields(generated(schema, root, [...(isMixture(state) ? [] : ["model"]), ...(MODEL_SETTINGS[state.model] ?? [])])),
    fields(
      typed("Resamples for the interval", NumberInput, "none", "bootstrap"),
      typed("Confidence", PercentInput, "95%", "level"),
      typed("Folds of the validation", NumberInput, "5", "validation", "folds"),
      typed("Or a share to hold back", PercentInput, "", "validation", "holdout"),
      typed("Random seed", NumberInput, "0", "seed"),
    ),
    state.classes.length > 0 && [
      fields(orderFields(schema, root.at("order"), names)),
      fields(generated(schema, root, ["fallback_action"], names)),
    ],
    fields(generated(schema, root, ["valid_range"], names)),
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
