// Saving a rule under a name. A name in use gets a new version only once the person has said so.

import { useAction } from "../core/action.js";
import { same } from "../core/json.js";
import { linkTo } from "../core/link.js";
import { html } from "../core/preact.js";
import { TextInput } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { ApiError, call, get } from "../lib/api.js";
import { storedPath } from "../lib/rules.js";
import { loadSchema, ruleNamePattern } from "../lib/schema.js";
import { button, hint } from "../ui/elements.js";
import { failure } from "../ui/messages.js";

/** Stores the problem as the name's first version, or as the one after `latest`. Otherwise says which is `inUse`. */
async function store(name, problem, latest) {
  // The name goes into an address, where a slash or two dots would lead somewhere else.
  if ((await loadSchema()) && !ruleNamePattern().test(name)) {
    throw new ApiError({ detail: "Use a short name of letters A to Z and digits, joined by “-”, “_” or “.”." });
  }
  // Not the ETag header, which a proxy that compresses marks as weak.
  const headers = latest ? { "If-Match": `"${latest}"` } : { "If-None-Match": "*" };
  try {
    const reply = await call("PUT", storedPath(name), { body: problem, headers });
    return { version: reply.json().version, isNew: reply.status === 201 };
  } catch (error) {
    if (ApiError.from(error).status !== 412) throw error;
    return { inUse: (await get(storedPath(name))).version };
  }
}

/** `rule` is an answer whose value has a `problem`, and the `tolerance` that it came from, if any. `slot` holds the name. */
export function Saving({ rule, slot, onSaved }) {
  const typedName = () => slot.value?.trim() ?? "";
  const saving = useAction(() => [typedName(), rule.value?.problem]);
  const name = typedName();
  // What was said of another name, or of another rule, no longer holds.
  const outcome = saving.result?.name === name && same(saving.result.problem, rule.value.problem) ? saving.result : {};
  const save = (name, latest) =>
    saving.run(async () => {
      const current = await rule.current();
      if (!current) return undefined;
      if (outcome.version && outcome.name === name && same(outcome.problem, current.problem)) return outcome;
      const result = { ...current, name, ...(await store(name, current.tolerance ?? current.problem, latest)) };
      if (result.version) onSaved?.(result);
      return result;
    });
  const onSubmit = (event) => {
    event.preventDefault();
    // Enter may follow the last letter sooner than the page is drawn again.
    save(typedName());
  };
  const { version, isNew, inUse } = outcome;
  const done = isNew
    ? `Saved “${name}” as version ${version}. `
    : `Version ${version} of “${name}” is already this rule. `;
  const warning = `“${name}” is in use, at version ${inUse}. Callers who ask for no version will get the new one at once.`;
  return html`<form class="stack" onSubmit=${onSubmit}>
    <div class="fields">
      ${field("Name of the rule", TextInput, slot, { required: true, placeholder: "line-4-width", width: "wide" })}
      ${button("Save", undefined, { type: "submit", class: "primary" })}
    </div>
    <div role="status">
      ${saving.isRunning && hint("Saving…")}${failure(saving.error)}
      ${version && html`<p class="done">${done}<a href=${linkTo("saved", { name })}>See its versions</a></p>`}
      ${inUse && html`<p class="notice">${warning}</p>${button("Save as a new version", () => save(name, inUse))}`}
    </div>
  </form>`;
}
