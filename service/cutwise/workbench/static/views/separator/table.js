// Taking a whole sieve table, from a file or the clipboard. The server reads it, and the grid then holds it.

import { Answer } from "../../core/answer.js";
import { same } from "../../core/json.js";
import { html, signal } from "../../core/preact.js";
import { Select, textChoices } from "../../forms/controls.js";
import { field, more } from "../../forms/form.js";
import { upload } from "../../lib/api.js";
import { DECIMAL_MARKS, DropZone, readColumns, sendFile, sheetIn } from "../../panels/files.js";
import { button, hint } from "../../ui/elements.js";
import { failure, notices } from "../../ui/messages.js";
import { work } from "./work.js";

export const PASTED = "pasted";
export const BASES = [
  ["mass", "The mass on each sieve"],
  ["passing", "Cumulative % passing"],
  ["retained", "Cumulative % retained"],
];
const SIZE_IS = [
  ["lower", "The sieve that holds the class"],
  ["upper", "The sieve that the class passed"],
  ["mean", "The mean size of the class"],
];
const COLUMN_LABELS = {
  size: "Column of sizes",
  feed: "Feed’s column",
  fines: "Fines’ column",
  coarse: "Coarse column",
};
/** What the table left open, by the field that settles it. */
const QUESTIONS = {
  "/size": "Choose the column that holds the sieves’ openings. Mesh numbers are not sizes.",
  "/basis": "The headings do not say whether the numbers are cumulative. Choose what they are.",
  "/size_is": "The table does not show which edge of its class a size is. Choose that, or add a row for the pan.",
  ...Object.fromEntries(
    ["/feed", "/fines", "/coarse"].map((pointer) => [
      pointer,
      "Choose a column of its own for at least two of the streams.",
    ]),
  ),
};

/** @type {import("../../core/preact.js").Signal<any>} The file, and what the user has said of how to read it. */
const opened = signal(undefined);

/** A newer copy of a file is read as the one before was. A pasted table comes with its own `reading`. */
export function takeFile(file, reading = opened.value?.file.name === file.name ? opened.value : {}) {
  opened.value = { ...reading, file };
}

// Only for the choices below. Why a file cannot be read is said by the next answer.
const overview = new Answer(
  () => opened.value && { file: opened.value.file, sheet: opened.value.sheet },
  (asked) => readColumns(asked).catch((error) => (error.status === 422 ? {} : Promise.reject(error))),
);

const BESIDE_THE_GRID = ["top", "overall_efficiency", "flows", "specific_surface"];

/** What was typed beside the grid stays when the same table is read again, unless the table now gives it. */
async function readIntoGrid(asked) {
  const { file, ...fields } = asked;
  const sheet = sheetIn(overview.value, asked.sheet);
  const table = (
    await sendFile("v1/separation/read/file", upload(file, { ...fields, sheet }), "Reading the table")
  ).json();
  const [given, { $table: before, ...state }] = [work.fromRequest(table.trial), work.state];
  const isAgain = file.name === PASTED ? file === reading.value?.file : file.name === before?.name;
  const typed = BESIDE_THE_GRID.filter((key) => given[key] === undefined && !same(state[key], before?.[key]));
  const kept = isAgain && sheet === before?.sheet ? typed.map((key) => [key, state[key]]) : [];
  const $table = { name: file.name, sheet, top: given.top, flows: given.flows };
  if (asked === opened.value) work.replace({ ...given, ...Object.fromEntries(kept), $table });
  return { ...table, file, rows: work.state.rows };
}

/** @type {Answer<any, any>} */
const reading = new Answer(() => opened.value, readIntoGrid, overview);

function readingFields() {
  const { sheets = [], columns = [] } = overview.value ?? {};
  const choice = (label, key, choices) =>
    field(label, Select, null, {
      choices: [[undefined, "Detect"], ...choices],
      chosen: key === "sheet" ? sheetIn(overview.value, opened.value.sheet) : opened.value[key],
      onChoose: (value) => takeFile(opened.value.file, { ...opened.value, [key]: value }),
      width: "wide",
    });
  const names = textChoices(columns.map((column) => column.name));
  return html`<div class="fields">
    ${(sheets.length > 1 || opened.value.sheet) && choice("Sheet", "sheet", textChoices(sheets))}
    ${Object.entries(COLUMN_LABELS).map(([key, label]) => choice(label, key, names))}
    ${choice("Its numbers are", "basis", BASES)}${choice("A size is", "size_is", SIZE_IS)}
    ${choice("Decimal mark", "decimal", DECIMAL_MARKS.slice(1))}
  </div>`;
}

function refusal({ faults, message }) {
  const leave = button("Leave this table", () => (opened.value = undefined), { class: "quiet" });
  return html`${failure({ message: `The table is not read yet. ${QUESTIONS[faults[0].pointer] ?? message}` })}<div>${leave}</div>`;
}

function findings({ columns, warnings }) {
  const taken = Object.entries(columns).map(([stream, name]) => `“${name}” as the ${stream}`);
  return [hint(`Took ${taken.join(", ")}.`), notices(warnings)];
}

function Outcome() {
  const { error, value, isCurrent } = reading;
  // Once the grid has been edited, it no longer shows what was read.
  if (isCurrent && value?.rows !== work.state.rows) return null;
  return html`<div class="stack">${error ? refusal(error) : isCurrent && findings(value)}</div>
    ${more("How to read the table", error, readingFields())}`;
}

export function TableOpener() {
  return html`<${DropZone} label="Drop a sieve table here, or choose one" note="Or paste one from a spreadsheet" onFile=${takeFile} />
    ${opened.value && html`<${Outcome} />`}`;
}
