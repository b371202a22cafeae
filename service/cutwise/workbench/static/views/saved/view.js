// The stored rules and their versions. The state says which one is on show.

import { useAnswer } from "../../core/answer.js";
import { html, useSignal } from "../../core/preact.js";
import { field } from "../../forms/form.js";
import { CopyLink, when } from "../../panels/toolbar.js";
import { button, Card, Derived, switcher } from "../../ui/elements.js";
import { unanswered } from "../../ui/messages.js";
import { Delete, GoBack } from "./changing.js";
import { Decisions, Outcomes } from "./decisions.js";
import { Differences } from "./differences.js";
import { Performance } from "./performance.js";
import { reopen, reopening } from "./reopen.js";
import { StoredRule } from "./rule.js";
import { changes, readHistory, readPages, readVersion, work } from "./work.js";

export { work };

const LISTED = 12;
const QUIET = { class: "quiet" };
const PARTS = [
  ["rule", "The rule"],
  ["differences", "Differences"],
  ["decisions", "Decisions"],
  ["performance", "Performance"],
];
const NOTHING_SAVED = html`<p class="hint">
  Nothing is saved yet. Make a rule <a href="#spreadsheet">from a spreadsheet</a> or by${" "}
  <a href="#problem">describing its classes</a>, and save it under a name.
</p>`;

/** The first few of the choices, with the chosen one, and a button for more. */
function Listing({ label, choices, chosen, onChoose }) {
  const length = useSignal(LISTED);
  const shown = choices.filter(([value], index) => index < length.value || value === chosen);
  const lengthen = () => {
    length.value *= 4;
  };
  return html`${switcher(label, shown, chosen, onChoose, "names")}
    ${shown.length < choices.length && button("Show more", lengthen, QUIET)}`;
}

/** A deleted rule is in no list, so any name that is typed in full can be opened. */
function Names({ items, name }) {
  const typed = useSignal("");
  const sought = typed.value.trim();
  const found = items.filter((item) => item.name.toLowerCase().includes(sought.toLowerCase()));
  const choices = found.map((item) => [item.name, html`${item.name}<small>version ${item.version}</small>`]);
  const open = (chosen) => work.set({ name: chosen });
  const onInput = ({ target }) => {
    typed.value = target.value;
  };
  const mayBeDeleted = /^\w[\w.-]*$/.test(sought) && !found.some((item) => item.name === sought);
  return html`${field("Find a rule", "input", undefined, { type: "search", value: typed.value, onInput })}
    <${Listing} label="Rules" choices=${choices} chosen=${name} onChoose=${open} />
    ${mayBeDeleted && button(`Look for a deleted “${sought}”`, () => open(sought), QUIET)}`;
}

function Versions({ history: { name, versions }, version }) {
  const choice = ({ version, created_at, comment }) => [
    version,
    html`Version ${version}<small>${when(created_at)}</small>${comment && html`<q>${comment}</q>`}`,
  ];
  return html`<h2>Versions of “${name}”</h2>
    <${Listing} key=${name} label="Versions" choices=${versions.map(choice)} chosen=${version}
      onChoose=${(chosen) => work.set({ name, version: chosen })} />`;
}

function standing({ latest, isDeleted }, version) {
  if (isDeleted)
    return "This rule is deleted. Its versions and decisions are kept, and only calls to a numbered version work.";
  return version === latest ? "It is in use." : `Version ${latest} is the one in use.`;
}

function Shown({ history, rule }) {
  const stored = rule.value;
  const { name, version, problem } = stored;
  const slot = work.notes.at("part");
  // One label cannot price a network's case.
  const parts = PARTS.filter(([part]) => part !== "performance" || !problem.nodes);
  const [part] = parts.find(([each]) => each === slot.value) ?? parts[0];
  return html`<section class="card">
      <div class="toolbar">
        <h2>${name}, version ${version}</h2>
        <div class="buttons">
          ${(version !== history.latest || history.isDeleted) && html`<${GoBack} history=${history} version=${version} />`}
          ${button(reopening(stored).label, () => reopen(stored), { disabled: !rule.isCurrent })}
        </div>
      </div>
      <p class=${history.isDeleted ? "notice" : "hint"}>${standing(history, version)}</p>
      <div class="toolbar">
        ${switcher("Part", parts, part, (chosen) => slot.set(chosen))}
        <div class="buttons"><${CopyLink} work=${work} state=${{ name, version }} /><${Delete} history=${history} /></div>
      </div>
    </section>
    ${part === "rule" && html`<${StoredRule} rule=${rule} />`}
    ${part === "differences" && html`<${Differences} history=${history} shown=${stored} />`}
    ${part === "decisions" && html`<${Outcomes} history=${history} /><${Decisions} name=${name} />`}
    ${part === "performance" && html`<${Performance} history=${history} />`}`;
}

export function View() {
  const names = useAnswer({ path: "v1/classifiers", changes: changes.value }, readPages);
  const items = names.value?.items;
  const name = work.state.name ?? (names.isCurrent ? items?.[0]?.name : undefined);
  const past = useAnswer(name && { name, changes: changes.value }, readHistory);
  const history = !past.error && past.value?.name === name ? past.value : undefined;
  const version = work.state.version ?? history?.latest;
  const rule = useAnswer(name && version && { name, version }, readVersion);
  const isWhole = history && rule.value?.name === name;
  return html`<div class="workspace saved">
    <${Card} title="Saved rules">
      ${unanswered(names.error ?? past.error ?? rule.error)}
      ${items?.length === 0 && !history && NOTHING_SAVED}
      ${items && html`<${Names} items=${items} name=${name} />`}
      ${history && html`<${Versions} history=${history} version=${version} />`}
    <//>
    <div class="results stack">
      ${work.message.value && html`<p class="notice" role="status">${work.message.value}</p>`}
      <${Derived} from=${rule}>${isWhole && html`<${Shown} key=${name} history=${history} rule=${rule} />`}<//>
    </div>
  </div>`;
}
