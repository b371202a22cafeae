// The layout that the views share: a form, and beside it the results, which follow each edit.

import { html, useId } from "../core/preact.js";
import { Form, faults } from "../forms/form.js";
import { JsonEditor } from "../forms/json.js";
import { openapi } from "../lib/schema.js";
import { inPageWords } from "../lib/words.js";
import { Derived, hint } from "../ui/elements.js";
import { Toolbar } from "./toolbar.js";

function Refusal({ error }) {
  const detail = faults.value[0]?.words[0] ?? inPageWords(error.message);
  return html`<p class="toast notice">The results are not up to date. ${detail}</p>`;
}

/**
 * `Fields` is the form's component, which is shown once the schema has come. The children are the results of `answer`.
 * `above` stands over the form, and `remedies` offers buttons for the form's faults.
 */
export function Workspace({ title, purpose, work, answer, above, Fields, remedies, children }) {
  const id = useId();
  return html`<div class="workspace">
    <div class="intro"><h2 id=${id}>${title}</h2>${hint(purpose)}</div>
    <section class="card" aria-labelledby=${id}>
      <${Toolbar} work=${work} rule=${answer} />${above}
      <${Form} key=${Boolean(openapi.value)} error=${openapi.error ?? answer.error} remedies=${remedies}>
        ${openapi.value && html`<${Fields} />${work.endpoint && html`<${JsonEditor} work=${work} />`}`}
      <//>
    </section>
    <div class="results stack">
      ${answer.error && answer.value && html`<${Refusal} error=${answer.error} />`}
      <${Derived} from=${answer}>${children}<//>
    </div>
  </div>`;
}
