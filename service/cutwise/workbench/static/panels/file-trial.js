// Classifying a whole file with a rule.

import { useAction } from "../core/action.js";
import { same } from "../core/json.js";
import { html, useSignal } from "../core/preact.js";
import { Select, textChoices } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { upload } from "../lib/api.js";
import { download } from "../lib/browser.js";
import { hasSeveralFeatures, target } from "../lib/rules.js";
import { hint } from "../ui/elements.js";
import { failure, notices } from "../ui/messages.js";
import { DropZone, sendFile } from "./files.js";

/** The columns that the rule names or, if it names none, the file's only column. Any other could be the wrong one. */
function evidentColumns(problem, columns) {
  if (hasSeveralFeatures(problem)) return problem.features;
  const plain = (name) => name.trim().toLowerCase();
  const isNamed = (column) => plain(column.name) === plain(problem.features[0]);
  const candidates = problem.features ? columns.filter(isNamed) : columns;
  return candidates.length === 1 ? [candidates[0].name] : undefined;
}

async function classifyFile(rule, { file, sheet, features }) {
  const current = await rule.current();
  if (!current || !features) return undefined;
  const { path, fields } = target(current, "classify/file");
  const [, stem, ending = ""] = file.name.match(/^(.*?)(\.[^.]*)?$/s);
  const format = /^\.xls[xm]$/i.test(ending) ? "xlsx" : undefined;
  const reply = await sendFile(path, upload(file, { ...fields, sheet, features, format }), "Classifying");
  const answer = reply.blob();
  const name = `${stem}-classified${answer.type.startsWith("text/") ? ".csv" : ending}`;
  download(name, answer);
  const promise = reply.header("Cutwise-Rows-Without-Action") === "0" ? ", with an action for each case" : "";
  const warnings = JSON.parse(reply.header("Cutwise-Warnings") ?? "[]");
  return { problem: current.problem, text: `Downloaded ${name}${promise}.`, warnings };
}

/** Asks which sheet and column to read, unless the file leaves no doubt. */
export function FileTrial({ rule }) {
  const chosen = useSignal(/** @type {any} */ (undefined));
  const sending = useAction();
  const classify = (choice) => {
    chosen.value = choice;
    return classifyFile(rule, choice);
  };
  const open = (file, sheet) =>
    sending.run(async () => {
      if (!sheet) chosen.value = undefined;
      const contents = (await sendFile("v1/columns/file", upload(file, { sheet }), "Reading the columns")).json();
      return classify({ file, sheet, contents, features: evidentColumns(rule.value.problem, contents.columns) });
    });
  const choices = ({ file, contents: { sheets, sheet, columns }, features }) => {
    const choice = (label, texts, shown, onChoose) =>
      field(label, Select, null, { choices: textChoices(texts), chosen: shown, onChoose, disabled: sending.isRunning });
    const read = (name) => sending.run(() => classify({ ...chosen.value, features: [name] }));
    const names = columns.map((column) => column.name);
    return html`<div class="fields">
        ${sheets.length > 1 && choice("Sheet", sheets, sheet, (name) => open(file, name))}
        ${!hasSeveralFeatures(rule.value.problem) && choice("Column of readings", names, features?.[0], read)}
      </div>
      ${!features && hint("Choose the column that the rule should read.")}`;
  };
  const done = sending.result && same(sending.result.problem, rule.value.problem) && sending.result;
  return html`<${DropZone} label="Classify a whole file" note=${chosen.value?.file.name} onFile=${open} />
    ${chosen.value && choices(chosen.value)}${failure(sending.error)}
    ${done && html`<p class="done" role="status">${done.text}</p>${notices(done.warnings)}`}`;
}
