// What differs between two versions.

import { useAnswer } from "../../core/answer.js";
import { html, useMemo, useSignal } from "../../core/preact.js";
import { Select } from "../../forms/controls.js";
import { field } from "../../forms/form.js";
import { count } from "../../lib/numbers.js";
import { Card, Derived, hint, table } from "../../ui/elements.js";
import { unanswered } from "../../ui/messages.js";
import { differences } from "./facts.js";
import { readVersion } from "./work.js";

const ROWS_SHOWN = 200;

/** A table of sentences, which wrap. */
export function factTable(label, headings, rows) {
  const cells = rows.slice(0, ROWS_SHOWN).map((row) => row.map((words) => html`<span>${words ?? "–"}</span>`));
  return html`<div class="facts">${table(label, headings, cells)}</div>
    ${rows.length > ROWS_SHOWN && hint(`And ${count(rows.length - ROWS_SHOWN)} more.`)}`;
}

export function DifferenceTable({ before, after, headings }) {
  const rows = useMemo(() => differences(before, after), [before, after]);
  return rows.length ? factTable("Differences", ["What", ...headings], rows) : html`<p>The two are the same rule.</p>`;
}

/** Sets the version on show beside another: by default the one before it. The older one comes first. */
export function Differences({ history, shown }) {
  const others = history.versions.map(({ version }) => version).filter((version) => version !== shown.version);
  const picked = useSignal(0);
  const version = others.find((each) => each === picked.value) ?? others.find((each) => each < shown.version);
  const chosen = version ?? others.at(-1);
  const other = useAnswer(chosen && { name: shown.name, version: chosen }, readVersion);
  const pair = other.value && [shown, other.value].sort((a, b) => a.version - b.version);
  const onChoose = (each) => {
    picked.value = each;
  };
  const choices = others.map((each) => [each, `Version ${each}`]);
  return html`<${Card} title="Differences">
    ${chosen ? html`<div class="toolbar">${field("Compare with", Select, null, { choices, chosen, onChoose })}</div>` : hint("This is the only version.")}
    ${unanswered(other.error)}
    <${Derived} from=${other}>
      ${pair && html`<${DifferenceTable} before=${pair[0]} after=${pair[1]} headings=${pair.map((each) => `Version ${each.version}`)} />`}
    <//>
  <//>`;
}
