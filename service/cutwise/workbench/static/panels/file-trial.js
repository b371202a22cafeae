// Classifying a whole file with a rule.

import { useAction } from "../core/action.js";
import { same } from "../core/json.js";
import { html, useSignal } from "../core/preact.js";
import { Select, textChoices } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { upload } from "../lib/api.js";
import { download } from "../lib/browser.js";
import { hasSeveralFeatures, target } from "../lib/rules.js";
import { button, hint } from "../ui/elements.js";
import { failure, notices } from "../ui/messages.js";
import { DECIMAL_MARKS, DropZone, sendFile } from "./files.js";

/**
 * What the rule reads, each with the column that holds it: the one `picked`, the one of its own name or, for a rule
 * that names none, the file's only column. Any other could be the wrong one. A rule's `columns` are those of its fit.
 */
function inputsOf({ problem, columns: fitted }, { contents, picked }) {
  const names = contents.columns.map((column) => column.name);
  const plain = (name) => name.trim().toLowerCase();
  const input = (role, label, own) => {
    const key = `${role} ${own}`;
    const candidates = own ? names.filter((name) => plain(name) === plain(own)) : names;
    const evident = candidates.length === 1 ? candidates[0] : undefined;
    return { role, label, key, column: names.includes(picked[key]) ? picked[key] : evident };
  };
  const feature = (name) => input("feature", `Column of ${hasSeveralFeatures(problem) ? name : "readings"}`, name);
  return [
    ...(problem.features ?? [undefined]).map(feature),
    problem.segments && input("segment", "Column of segments", fitted?.segment ?? "segment"),
    problem.costs_per_stake && input("stake", "Column of stakes", fitted?.stake ?? "stake"),
  ].filter(Boolean);
}

async function classifyFile(rule, choice) {
  const current = await rule.current();
  const inputs = current && inputsOf(current, choice);
  if (!inputs?.every(({ column }) => column)) return undefined;
  const columnsFor = (role) => inputs.filter((input) => input.role === role).map(({ column }) => column);
  const columns = { features: columnsFor("feature"), segment: columnsFor("segment")[0], stake: columnsFor("stake")[0] };
  const { file, sheet, decimal, id } = choice;
  const { path, fields } = target(current, "classify/file");
  const [, stem, ending = ""] = file.name.match(/^(.*?)(\.[^.]*)?$/s);
  const format = /^\.xls[xm]$/i.test(ending) ? "xlsx" : undefined;
  const reply = await sendFile(
    path,
    upload(file, { ...fields, ...columns, sheet, decimal, id, format }),
    "Classifying",
  );
  const answer = reply.blob();
  const name = `${stem}-classified${answer.type.startsWith("text/") ? ".csv" : ending}`;
  download(name, answer);
  const promise = reply.header("Cutwise-Rows-Without-Action") === "0" ? ", with an action for each case" : "";
  const warnings = JSON.parse(reply.header("Cutwise-Warnings") ?? "[]");
  return { problem: current.problem, text: `Downloaded ${name}${promise}.`, warnings };
}

/** Asks which columns to read, unless the file leaves no doubt. Picked columns hold for the next file too. */
export function FileTrial({ rule }) {
  const chosen = useSignal(/** @type {any} */ ({ picked: {} }));
  const sending = useAction(() => rule.value?.problem);
  const classify = (changes) =>
    sending.run(async () => {
      chosen.value = { ...chosen.value, ...changes };
      if (!chosen.value.contents) {
        const { file, sheet } = chosen.value;
        const reply = await sendFile("v1/columns/file", upload(file, { sheet }), "Reading the columns");
        chosen.value = { ...chosen.value, contents: reply.json() };
      }
      return classifyFile(rule, chosen.value);
    });
  const open = (file) => classify({ file, contents: undefined, sheet: undefined, decimal: undefined, id: undefined });
  const done = sending.result && same(sending.result.problem, rule.value.problem) && sending.result;
  const choices = ({ contents: { sheets, sheet, columns }, decimal, id, picked }) => {
    const choice = (label, options, shown, onChoose) =>
      field(label, Select, null, {
        choices: options,
        chosen: shown,
        onChoose,
        disabled: sending.isRunning,
        width: "wide",
      });
    const names = textChoices(columns.map((column) => column.name));
    const inputs = inputsOf(rule.value, chosen.value);
    const pick = ({ key, label, column }) =>
      choice(label, names, column, (name) => classify({ picked: { ...picked, [key]: name } }));
    const isComplete = inputs.every(({ column }) => column);
    return html`<div class="fields">
        ${sheets.length > 1 && choice("Sheet", textChoices(sheets), sheet, (name) => classify({ sheet: name, contents: undefined, id: undefined }))}
        ${inputs.map(pick)}
        ${choice("Its decimal mark", DECIMAL_MARKS, decimal, (mark) => classify({ decimal: mark }))}
        ${rule.value.name && choice("Record under the ids in", [[undefined, "Do not record"], ...names], id, (name) => classify({ id: name }))}
        ${isComplete && !done && !sending.isRunning && !sending.error && button("Classify it with this rule", () => classify({}))}
      </div>
      ${!isComplete && hint(`Choose the column${inputs.length > 1 ? "s" : ""} that the rule should read.`)}`;
  };
  return html`<${DropZone} label="Classify a whole file" note=${chosen.value.file?.name} onFile=${open} />
    ${chosen.value.contents && choices(chosen.value)}${failure(sending.error)}
    ${done && html`<p class="done" role="status">${done.text}</p>${notices(done.warnings)}`}`;
}
