// Errors and warnings, in the page's words, with a button for the remedy where there is one.

import { retryAll } from "../core/answer.js";
import { html } from "../core/preact.js";
import { inPageWords } from "../lib/words.js";
import { button } from "./elements.js";
import { Reveal } from "./reveal.js";

/**
 * @typedef {{label: string, act: () => void, detail?: string}} Remedy `detail` replaces the server's words.
 * @typedef {(message: any) => Remedy | undefined | false} Remedies Gets a warning, or one fault of an error.
 */

/** @param {Remedies} [remedies] */
export function worded(message, remedies) {
  const remedy = remedies?.(message) || undefined;
  return [
    inPageWords(remedy?.detail ?? message.detail),
    remedy ? [" ", button(remedy.label, remedy.act, { class: "quiet" })] : html`<${Reveal} message=${message} />`,
  ];
}

/** @param {Remedies} [remedies] */
export function notices(warnings, remedies) {
  return warnings?.map((warning) => html`<p class="notice">${worded(warning, remedies)}</p>`);
}

export function failure(error) {
  return error && html`<p class="fault" role="alert">${inPageWords(error.message)}</p>`;
}

export const TRY_AGAIN = { label: "Try again", act: retryAll };

/** An answer's error. Where the server failed or did not answer, there is a button to ask again. */
export function unanswered(error) {
  if (!error || error.status < 500) return failure(error);
  return html`<p class="fault" role="alert">${worded({ detail: error.message }, () => TRY_AGAIN)}</p>`;
}
