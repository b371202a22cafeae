// The editor of a tolerance: the parts, the specification, the gauge, and what the limits are chosen by.

import { html } from "../../core/preact.js";
import { NumberInput, NumbersInput, PercentInput, Select, textChoices } from "../../forms/controls.js";
import { criterionFields } from "../../forms/criterion.js";
import { field, fields, group, more } from "../../forms/form.js";
import { anyField, generated, union } from "../../forms/generated.js";
import { payoffFields } from "../../forms/payoffs.js";
import { count, parseNumbers } from "../../lib/numbers.js";
import { requestSchema, resolved } from "../../lib/schema.js";
import { namesIn } from "../../model/terms.js";
import { DECIMAL_MARKS, DropZone } from "../../panels/files.js";
import { hint, switcher } from "../../ui/elements.js";
import { caption, chosen, contents, readingsColumn, rule, takeFile } from "./answers.js";
import { withSource, work } from "./work.js";

const { root } = work;
const SOURCES = [
  [undefined, "I know their spread"],
  ["readings", "Paste readings"],
  ["file", "From a file"],
];
const GOALS = [
  [undefined, "Costs"],
  ["risk", "A target for the risk"],
];
const POPULATIONS = [
  [undefined, "all parts"],
  ["accepted", "the accepted parts"],
];

export function Fields() {
  const schema = requestSchema("/v1/tolerance");
  const { goal, valid_range, fallback_action } = work.state;
  const limit = (label, side) => field(label, NumberInput, root.at("specification", side), { placeholder: "none" });
  return [
    partsFields(schema),
    group(
      "Specification",
      root.at("specification"),
      fields(limit("Lower limit", "lower"), limit("Upper limit", "upper")),
    ),
    group("Gauge", null, fields(field("SD of its error", NumberInput, root.at("noise_sd"), { required: true }))),
    group(
      "Choose the limits by",
      null,
      switcher("Choose the limits by", GOALS, goal, (each) => root.at("goal").set(each)),
      goal === "risk" && targetFields(),
    ),
    goal !== "risk" && [payoffFields(root, retestField()), criterionFields(schema, rule)],
    more(
      "More settings",
      valid_range ?? fallback_action,
      fields(generated(schema, root, ["valid_range", "fallback_action"], namesIn(work.state))),
    ),
  ];
}

function partsFields(schema) {
  const { source } = work.state;
  const fitted = [
    hint("This gauge’s readings of unsorted parts, one each. Its noise is taken out of their spread."),
    source === "file" ? fileFields() : pasteField(),
    fields(anyField("Family to fit", { ...resolved(schema.properties.model), default: "normal" }, root.at("model"))),
  ];
  return group(
    "True sizes of the parts",
    null,
    switcher("Source", SOURCES, source, (each) => work.set(withSource(work.state, each))),
    source ? fitted : union(resolved(schema.properties.process), root.at("process")),
  );
}

/** More than a bare column of numbers is a table, of which only one column holds readings. */
function onPaste(event) {
  const text = event.clipboardData.getData("text/plain");
  const isBare = !text.includes("\t") && parseNumbers(text).every((cell) => typeof cell !== "string");
  if (isBare || !text.trim().includes("\n")) return;
  event.preventDefault();
  takeFile(new File([text], "what you pasted"));
}

function pasteField() {
  const slot = root.at("readings");
  const properties = { width: "whole", placeholder: "Paste a column from a spreadsheet", onPaste };
  return fields(
    field("Readings", NumbersInput, slot, properties),
    slot.value && hint(`${count(slot.value.length)} readings.`),
  );
}

function fileFields() {
  const { sheets = [], sheet, columns = [] } = contents.value ?? {};
  const choice = (label, key, pointer, choices, shown) =>
    field(label, Select, root.at("table", key).sentAs(pointer), { choices, chosen: shown, onChoose: onChoose(key) });
  const onChoose = (key) => (value) =>
    work.set({ ...work.state, table: { ...work.state.table, [key]: value }, $moved: undefined });
  const names = textChoices(columns.map((column) => column.name));
  return [
    html`<${DropZone} label="Drop readings here, or choose a file" note=${caption.value} onFile=${takeFile} />`,
    chosen.value &&
      fields(
        sheets.length > 1 && choice("Sheet", "sheet", "/sheet", textChoices(sheets), sheet),
        choice("Column of readings", "column", "/features", names, readingsColumn()),
        choice("Decimal mark", "decimal", "/decimal", DECIMAL_MARKS, work.state.table?.decimal),
      ),
  ];
}

function targetFields() {
  const max = root.at("target", "max").sentAs("/criterion");
  return fields(
    field("Bad and accepted, at most", PercentInput, max, { required: true, width: "wide" }),
    field("of", Select, root.at("target", "among"), { choices: POPULATIONS, width: "wide" }),
    hint("Type it as 0.01% or 100 ppm. Within that, the limits make the fewest mistakes."),
  );
}

function retestField() {
  const title = "What a second reading of a doubtful part costs";
  return field("Cost of a retest", NumberInput, root.at("retest_cost"), {
    placeholder: "no retest",
    title,
    width: "wide",
  });
}

/** @type {import("../../ui/messages.js").Remedies} */
export function remedies({ detail }) {
  return (
    detail.startsWith("With retest_cost") && {
      detail: "A retest is planned by costs alone, with no other criterion, limit or setting.",
      label: "Do without the retest",
      act: () => root.at("retest_cost").set(undefined),
    }
  );
}
