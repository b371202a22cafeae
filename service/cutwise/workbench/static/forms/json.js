// The request as text, for what the fields do not cover. The state takes it only once the server has accepted it.

import { useAction } from "../core/action.js";
import { alike, merged, same } from "../core/json.js";
import { html, useSignal } from "../core/preact.js";
import { ApiError, call } from "../lib/api.js";
import { button } from "../ui/elements.js";

export const asText = (request) => JSON.stringify(request, null, 2);

/** The state for a request's text. Rejects with the server's refusal. */
export async function stateFor(work, text) {
  await call("POST", work.endpoint, { body: text });
  return work.fromRequest(JSON.parse(text));
}

/** The same, for a file. Unfinished work is refused by the server, and opens if a state can hold all of it as it is. */
export async function stateInFile(work, text) {
  try {
    return await stateFor(work, text);
  } catch (refusal) {
    const state = ApiError.from(refusal).status === 422 && faithfulState(work, text);
    if (state) return state;
    throw refusal;
  }
}

function faithfulState(work, text) {
  try {
    const state = work.fromRequest(JSON.parse(text));
    return alike(work.requestOf(state), JSON.parse(text)) && state;
  } catch {
    return undefined;
  }
}

/** A draft is an edit of the request as it was then, its `base`. What the fields have changed since is merged in. */
function textOf(draft, request) {
  if (!draft) return asText(request);
  try {
    return same(draft.base, request) ? draft.text : asText(merged(draft.base, JSON.parse(draft.text), request));
  } catch {
    return undefined;
  }
}

/** "/classes/1/prior" is "In classes, item 2, prior: ". */
function placeInWords(pointer) {
  const step = (key) =>
    /^\d+$/.test(key) ? `item ${Number(key) + 1}` : key.replaceAll("~1", "/").replaceAll("~0", "~");
  return pointer && `In ${pointer.split("/").slice(1).map(step).join(", ")}: `;
}

export function JsonEditor({ work }) {
  const [draft, request] = [work.notes.at("json"), work.request.value];
  const isOpen = useSignal(Boolean(draft.value));
  const applying = useAction();
  const merge = isOpen.value ? textOf(draft.value, request) : "";
  const text = merge ?? draft.value.text;
  // Text that cannot be parsed has had nothing merged in, and so keeps its base.
  const onInput = ({ target }) =>
    draft.set({ text: target.value, base: merge === undefined ? draft.value.base : request });
  const apply = async () => {
    const state = await (work.needsFile(work.state) ? stateInFile : stateFor)(work, text);
    if (textOf(draft.value, work.request.value) !== text) return;
    work.revise(state);
    draft.set(undefined);
  };
  // Whoever edits JSON needs its fields' own names.
  const fault = ({ pointer, detail }) => html`<p class="fault" role="alert">${placeInWords(pointer)}${detail}</p>`;
  const onToggle = ({ target }) => {
    isOpen.value = target.open;
  };
  return html`<details open=${isOpen.value} onToggle=${onToggle}>
    <summary>Edit as JSON${draft.value && " (not applied yet)"}</summary>
    <textarea rows="14" class="code" spellcheck=${false} aria-label="The request as JSON" value=${text} onInput=${onInput} />
    ${draft.value && applying.error?.faults.map(fault)}
    <div class="buttons">
      ${button("Apply", () => applying.run(apply))}${draft.value && button("Discard", () => draft.set(undefined))}
    </div>
  </details>`;
}
