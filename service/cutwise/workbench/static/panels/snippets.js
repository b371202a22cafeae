// A rule as code to copy: curl, Python or SQL.

import { useAction } from "../core/action.js";
import { useAnswer, useSlow } from "../core/answer.js";
import { html, useRef } from "../core/preact.js";
import { Select, TextInput, textChoices } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { post } from "../lib/api.js";
import { copy } from "../lib/browser.js";
import { curlCode, pythonCode } from "../lib/code.js";
import { target } from "../lib/rules.js";
import { namedValues, openapi, requestSchema, resolved } from "../lib/schema.js";
import { button, switcher } from "../ui/elements.js";
import { unanswered } from "../ui/messages.js";

const LANGUAGES = textChoices(["curl", "Python", "SQL"]);

function sqlOptions(shown, notes) {
  const schema = resolved(requestSchema("/v1/export").properties.dialect);
  const dialects = namedValues(schema);
  const dialect = notes.value.dialect ?? schema.default ?? dialects[0];
  const own = shown.problem.features ?? ["reading"];
  const features = own.length === 1 && notes.value.column ? [notes.value.column] : own;
  const controls = html`<div class="fields">
    ${field("Database", Select, notes.at("dialect"), { choices: textChoices(dialects), chosen: dialect })}
    ${own.length === 1 && field("Column", TextInput, notes.at("column"), { placeholder: own[0] })}
  </div>`;
  return { controls, question: { ...target(shown, "export"), dialect, features, ...shown.columns } };
}

const exported = async ({ path, fields, ...options }) => (await post(path, { ...fields, ...options })).expression;

/** `stored` is the rule with its name and version, once it has been saved. */
export function Snippets({ rule, stored, notes }) {
  const shown = stored ?? rule.value;
  const language = notes.value.language ?? "curl";
  const options = language === "SQL" && openapi.value ? sqlOptions(shown, notes) : undefined;
  const sql = useAnswer(options?.question, exported);
  const code = language === "SQL" ? !sql.error && sql.value : (language === "curl" ? curlCode : pythonCode)(shown);
  const block = useRef(/** @type {any} */ (null));
  const copying = useAction();
  const copyCode = async () => {
    getSelection()?.selectAllChildren(block.current);
    return { code, label: (await copy(code)) ? "Copied" : "Selected: press Ctrl+C" };
  };
  const label = code && copying.result?.code === code ? copying.result.label : "Copy";
  return html`<div class="stack">
    <div class="toolbar">
      ${switcher("Language", LANGUAGES, language, (chosen) => notes.at("language").set(chosen))}
      ${button(label, () => copying.run(copyCode), { disabled: !code || !rule.isCurrent || !sql.isCurrent })}
    </div>
    ${options?.controls}${unanswered(sql.error)}
    <div aria-busy=${useSlow(sql)}>
      <pre ref=${block} class="code" tabindex="0" role="region" aria-label="Code" hidden=${!code}>${code}</pre>
    </div>
  </div>`;
}
