// The stored rules and their versions. The state says which one is on show.

import { useAnswer } from "../../core/answer.js";
import { html, useSignal } from "../../core/preact.js";
import { Work } from "../../core/work.js";
import { get } from "../../lib/api.js";
import { storedPath } from "../../lib/rules.js";
import { CopyLink, when } from "../../panels/toolbar.js";
import { button, Card, Derived, switcher } from "../../ui/elements.js";
import { failure } from "../../ui/messages.js";
import { StoredRule } from "./rule.js";

export const work = new Work({ name: "saved", example: {}, keepsEarlier: false });

async function readPages({ path, pages }) {
  let { items, next } = await get(path);
  for (let page = 1; page < pages && next; page++) {
    const further = await get(`${path}?after=${encodeURIComponent(next)}`);
    [items, next] = [[...items, ...further.items], further.next];
  }
  return { items, next };
}

/** A paged list, read afresh whenever the view is opened, with the button that lengthens it. */
function useList(path) {
  const pages = useSignal(1);
  const answer = useAnswer(path && { path, pages: pages.value }, readPages);
  const further = answer.value?.next && button("Show more", () => pages.value++, { class: "quiet" });
  return { items: answer.value?.items, error: answer.error, further };
}

const readRule = ({ name, version }) => get(storedPath(name, version ? `?version=${encodeURIComponent(version)}` : ""));

const NOTHING_SAVED = html`<p class="hint">
  Nothing is saved yet. Make a rule <a href="#spreadsheet">from a spreadsheet</a> or by${" "}
  <a href="#problem">describing its classes</a>, and save it under a name.
</p>`;

export function View() {
  const names = useList("v1/classifiers");
  const name = work.state.name ?? names.items?.[0]?.name;
  const versions = useList(name && storedPath(name, "/versions"));
  const rule = useAnswer(name && { name, version: work.state.version }, readRule);
  const version = work.state.version ?? rule.value?.version;
  const nameChoice = (item) => [item.name, html`${item.name}<small>version ${item.version}</small>`];
  const versionChoice = (item) => [item.version, html`Version ${item.version}<small>${when(item.created_at)}</small>`];
  return html`<div class="workspace">
    <${Card} title="Saved rules">
      ${work.message.value && html`<p class="notice" role="status">${work.message.value}</p>`}
      ${failure(names.error ?? rule.error ?? versions.error)}
      ${names.items?.length === 0 && NOTHING_SAVED}
      ${names.items && switcher("Rules", names.items.map(nameChoice), name, (chosen) => work.set({ name: chosen }), "names")}
      ${names.further}
      ${
        versions.items &&
        !versions.error &&
        html`<h2>Versions of “${name}”</h2>
          ${switcher("Versions", versions.items.map(versionChoice), version, (chosen) => work.set({ name, version: chosen }), "names")}
          ${versions.further}
          <div class="tools"><${CopyLink} work=${work} state=${{ name, version }} /></div>`
      }
    <//>
    <div class="results stack">
      <${Derived} from=${rule}>${rule.value && html`<${StoredRule} rule=${rule} notes=${work.notes} />`}<//>
    </div>
  </div>`;
}
