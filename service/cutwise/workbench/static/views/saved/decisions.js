// The decisions that a rule has recorded, and the upload of their outcomes.

import { useAction } from "../../core/action.js";
import { useAnswer } from "../../core/answer.js";
import { isObject } from "../../core/json.js";
import { html, useSignal } from "../../core/preact.js";
import { Select, textChoices } from "../../forms/controls.js";
import { field } from "../../forms/form.js";
import { call, get, upload } from "../../lib/api.js";
import { download } from "../../lib/browser.js";
import { count } from "../../lib/numbers.js";
import { DropZone, readColumns, sendFile } from "../../panels/files.js";
import { when } from "../../panels/toolbar.js";
import { button, Card, Derived, hint, table } from "../../ui/elements.js";
import { failure, notices, unanswered } from "../../ui/messages.js";
import { address, changes, noteChange } from "./work.js";

const PAGE = 20;
const IDS_LISTED = 5;
const QUIET = { class: "quiet" };

export const NONE_RECORDED =
  "Nothing is recorded yet. A decision is recorded when its case comes with an id, from a program or in a file that you classify under “The rule”.";

function observed(value) {
  const named = ([name, own]) => `${name}: ${observed(own)}`;
  if (isObject(value)) return Object.entries(value).map(named).join(", ");
  return Array.isArray(value) ? value.map(observed).join(", ") : String(value ?? "missing");
}

function decisionTable(items) {
  const beside = ["segment", "stake"].filter((key) => items.some((item) => key in item));
  const row = (item) => [
    item.id,
    html`<span>${observed(item.observation)}</span>`,
    ...beside.map((key) => item[key] ?? "–"),
    html`<strong>${item.action ?? "no action"}</strong>`,
    item.label ?? "–",
    item.version,
    html`<time>${when(item.at)}</time>`,
  ];
  const headings = beside.map((key) => (key === "stake" ? "Stake" : "Segment"));
  return table("Decisions", ["Id", "Observation", ...headings, "Action", "Outcome", "Version", "When"], items.map(row));
}

export function Decisions({ name }) {
  // `starts` has where each page so far begins, since the list can only be read forwards.
  const place = useSignal({ id: "", starts: [""] });
  const { id, starts } = place.value;
  const go = (changed) => {
    place.value = { ...place.value, ...changed };
  };
  const path = address(name, "/decisions", { id: id.trim(), after: starts.at(-1), limit: PAGE });
  const page = useAnswer({ path, changes: changes.value }, (question) => get(question.path));
  const saving = useAction();
  const save = async (format) => {
    const reply = await call("GET", address(name, "/decisions", { id: id.trim(), format }));
    download(`${name}-decisions.${format}`, reply.blob());
  };
  const { items, next } = page.value ?? {};
  const onInput = ({ target }) => go({ id: target.value, starts: [""] });
  const step = (label, isOpen, to) =>
    button(label, () => page.isCurrent && go({ starts: to }), { ...QUIET, disabled: !isOpen });
  return html`<${Card} title="Recorded decisions">
    <div class="toolbar">
      ${field("Find an id", "input", undefined, { type: "search", value: id, onInput })}
      <div>
        ${button("Download for Excel", () => saving.run(() => save("xlsx")), QUIET)}
        ${button("Download as CSV", () => saving.run(() => save("csv")), QUIET)}
      </div>
    </div>
    ${unanswered(page.error)}${failure(saving.error)}
    <${Derived} from=${page}>
      ${items?.length === 0 && hint(id.trim() ? "No decision has that id. Type the whole id." : NONE_RECORDED)}
      ${
        items?.length > 0 &&
        html`${decisionTable(items)}
          <div class="toolbar">
            ${hint(`Page ${starts.length}, oldest first.`)}
            <div>${step("Earlier", starts.length > 1, starts.slice(0, -1))}${step("Later", next, [...starts, next])}</div>
          </div>`
      }
    <//>
  <//>`;
}

/** The only column whose name fits. */
function columnLike(columns, pattern) {
  const fitting = columns.filter(({ name }) => pattern.test(name.trim()));
  return fitting.length === 1 ? fitting[0].name : undefined;
}

function outcomeReport({ matched, unknown, dropped, warnings }) {
  const strays = `${unknown.slice(0, IDS_LISTED).join(", ")}${unknown.length > IDS_LISTED ? " and others" : ""}`;
  return html`<p class=${matched ? "done" : "notice"} role="status">Cases that got their outcome: ${count(matched)}.</p>
    ${unknown.length > 0 && html`<p class="notice">Ids with no recorded decision, which were left out: ${count(unknown.length)} (${strays}).</p>`}
    ${dropped > 0 && hint(`Rows with no outcome, which changed nothing: ${count(dropped)}.`)}${notices(warnings)}`;
}

/** Nothing is sent until the columns have been seen: an outcome replaces the one before. */
export function Outcomes({ history: { name, latest } }) {
  const chosen = useSignal(/** @type {any} */ (undefined));
  const acting = useAction();
  const open = (file, sheet) =>
    acting.run(async () => {
      chosen.value = undefined;
      const contents = await readColumns({ file, sheet });
      const [id, label] = [/(^|[ _])id$/i, /^(label|outcome|result|class)$/i].map((pattern) =>
        columnLike(contents.columns, pattern),
      );
      chosen.value = { file, contents, fields: { sheet: contents.sheet ?? undefined, id, label } };
    });
  const send = async () => {
    const path = address(name, "/outcomes/file", { version: latest });
    const reply = await sendFile(path, upload(chosen.value.file, chosen.value.fields), "Recording the outcomes");
    noteChange(name);
    return reply.json();
  };
  const choices = ({ file, contents: { sheets, columns }, fields }) => {
    const choice = (label, key, texts, onChoose) =>
      field(label, Select, null, { choices: textChoices(texts), chosen: fields[key], onChoose, width: "wide" });
    const names = columns.map((each) => each.name);
    const column = (label, key) =>
      choice(label, key, names, (picked) => {
        chosen.value = { ...chosen.value, fields: { ...fields, [key]: picked } };
      });
    return html`<div class="fields">
      ${sheets.length > 1 && choice("Sheet", "sheet", sheets, (sheet) => open(file, sheet))}
      ${column("Column of ids", "id")}${column("Column of outcomes", "label")}
      ${button("Record the outcomes", () => acting.run(send), { class: "primary", disabled: !fields.id || !fields.label })}
    </div>`;
  };
  const note = chosen.value?.file.name ?? "A row for each case, with its id and its true class";
  return html`<${Card} title="How the cases turned out">
    ${hint("Outcomes show what the rule really costs. A later one for the same id replaces the earlier.")}
    <${DropZone} label="Upload outcomes" note=${note} onFile=${open} />
    ${chosen.value && choices(chosen.value)}${failure(acting.error)}${acting.result && outcomeReport(acting.result)}
  <//>`;
}
