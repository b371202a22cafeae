// The layout that the views share: a form, and beside it the results, which follow each edit.

import { html } from "../core/preact.js";
import { Form, faults } from "../forms/form.js";
import { JsonEditor } from "../forms/json.js";
import { openapi } from "../lib/schema.js";
import { inPageWords } from "../lib/words.js";
import { Card, Derived, hint } from "../ui/elements.js";
import { Toolbar } from "./toolbar.js";

function Refusal({ error }) {
  const detail = faults.value[0]?.detail ?? error.message;
  return html`<p class="toast notice">The results are not up to date. ${inPageWords(detail)}</p>`;
}

/**
 * `Fields` is the form's component, which is shown once the schema has come. The children are the results of `answer`.
 * `above` stands over the form, and `remedies` offers buttons for the form's faults.
 */
export function Workspace({ title, purpose, work, answer, above, Fields, remedies, children }) {
  return html`<div class="workspace">
    <${Card} title=${title}>
      ${hint(purpose)}<${Toolbar} work=${work} />${above}
      <${Form} key=${Boolean(openapi.value)} error=${openapi.error ?? answer.error} remedies=${remedies}>
        ${openapi.value && html`<${Fields} />${work.endpoint && html`<${JsonEditor} work=${work} />`}`}
      <//>
    <//>
    <div class="results stack">
      ${answer.error && answer.value && html`<${Refusal} error=${answer.error} />`}
      <${Derived} from=${answer}>${children}<//>
    </div>
  </div>`;
}
