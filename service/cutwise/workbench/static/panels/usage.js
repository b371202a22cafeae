// What can be done with the rule on show: try it, save it, copy it.

import { same } from "../core/json.js";
import { html, useSignal } from "../core/preact.js";
import { Card } from "../ui/elements.js";
import { Saving } from "./saving.js";
import { Snippets } from "./snippets.js";
import { Trial } from "./trial.js";

export function Usage({ rule }) {
  const saved = useSignal(/** @type {any} */ (undefined));
  const onSaved = (stored) => {
    saved.value = stored;
  };
  const stored = saved.value && same(saved.value.problem, rule.value.problem) ? saved.value : undefined;
  return html`<div class="pair">
    <${Card} title="Try it"><${Trial} rule=${rule} notes=${rule.work.notes} /><//>
    <${Card} title="Save it and use it">
      <${Saving} rule=${rule} slot=${rule.work.notes.at("name")} onSaved=${onSaved} />
      <${Snippets} rule=${rule} stored=${stored} notes=${rule.work.notes} />
    <//>
  </div>`;
}
