// What can be done with a view's work as a whole: undo it, link to it, download it, open other work.

import { useAction } from "../core/action.js";
import { linkTo, whyNoLink } from "../core/link.js";
import { html } from "../core/preact.js";
import { namesOf } from "../core/work.js";
import { more } from "../forms/form.js";
import { asText, stateInFile } from "../forms/json.js";
import { ApiError } from "../lib/api.js";
import { copy, download } from "../lib/browser.js";
import { inPageWords } from "../lib/words.js";
import { button, hint } from "../ui/elements.js";
import { failure } from "../ui/messages.js";
import { fileInput } from "./files.js";

const QUIET = { class: "quiet" };

export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** `state` is what the link carries. */
export function CopyLink({ work, state = work.linked }) {
  const copying = useAction(() => work.state);
  const copyLink = async () => {
    const detail = whyNoLink(state);
    if (detail) throw new ApiError({ detail });
    const link = new URL(linkTo(work.name, state), location.href).href;
    return { link, isCopied: await copy(link), of: work.state };
  };
  const { link, isCopied, of } = copying.result ?? {};
  return html`${button("Copy link", () => copying.run(copyLink), QUIET)}${failure(copying.error)}
    ${
      of === work.state &&
      html`<p class="hint">
        ${isCopied ? "Copied. " : "Copy this. "}It holds no file and no key.
        <input readonly aria-label="Link" value=${link} onFocus=${({ target }) => target.select()} />
      </p>`
    }`;
}

/** Work that is no request without its rows is downloaded as a link carries it, under its view's name. */
async function downloadable(work, rule) {
  if (!work.endpoint) return { [work.name]: work.linked };
  return work.state.$moved ? rule.movedRequest() : work.request.value;
}

function settingsIn(work, text) {
  try {
    const state = JSON.parse(text)[work.name];
    if (work.isSound(state)) return state;
  } catch {
    // Said below, as for JSON that is of another view.
  }
  throw new ApiError({ detail: "It holds no settings that were downloaded from this view." });
}

/** Opens a downloaded file in place of the work. A refusal becomes the work's message. */
export async function openRequest(work, file) {
  try {
    work.replace(await (work.endpoint ? stateInFile : settingsIn)(work, await file.text()));
  } catch (error) {
    work.message.value = `${file.name} was not opened. ${inPageWords(ApiError.from(error).message)}`;
  }
}

/** `rule` is for a view whose thresholds can be moved, and `onFile` for one that opens more than requests. */
export function Toolbar({ work, rule, onFile = (file) => openRequest(work, file) }) {
  const save = async () => {
    const text = asText(await downloadable(work, rule));
    download(`${work.name}.json`, new Blob([text], { type: "application/json" }));
  };
  const restore = ({ at, state }) => {
    const names = namesOf(state).slice(0, 4);
    return html`<div>${button([when(at), ...names].join(" · "), () => work.replace(state), QUIET)}</div>`;
  };
  // Unlike other buttons, these two count each of several quick clicks.
  return html`<div class="tools" role="group" aria-label="This work">
      <button type="button" class="quiet" disabled=${!work.canUndo} onClick=${() => work.undo()}>Undo</button>
      <button type="button" class="quiet" disabled=${!work.canRedo} onClick=${() => work.redo()}>Redo</button>
      <${CopyLink} work=${work} />
      ${button("Download", save, QUIET)}<label>${fileInput("Open a request", onFile)}Open</label>
      ${button("Start afresh", () => work.replace(work.example), QUIET)}
    </div>
    ${work.message.value && html`<p class="notice" role="status">${work.message.value}</p>`}
    ${!work.isKept.value && hint("This browser could not keep this work, so a reload would lose it. Download it.")}
    ${work.earlier.value.length > 0 && more("Earlier work", false, work.earlier.value.map(restore))}`;
}
