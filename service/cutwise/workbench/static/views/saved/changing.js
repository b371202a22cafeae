// Going back to a version, and deleting a rule. Each says what will happen, and waits to be confirmed.

import { useAction } from "../../core/action.js";
import { html, useLayoutEffect, useRef, useSignal } from "../../core/preact.js";
import { checkbox } from "../../forms/controls.js";
import { field } from "../../forms/form.js";
import { button } from "../../ui/elements.js";
import { failure } from "../../ui/messages.js";
import { change } from "./work.js";

const LONGEST_COMMENT = 1000;

/** A button that opens a dialog. `act` gets the comment, if the dialog `asksWhy`. */
export function Confirmed({ label, title, confirm, asksWhy, act, kind = "", children }) {
  const [isOpen, dialog, acting] = [useSignal(false), useRef(/** @type {any} */ (null)), useAction()];
  useLayoutEffect(() => dialog.current?.showModal(), [isOpen.value]);
  const toggle = (on) => {
    isOpen.value = on;
    acting.run(async () => undefined);
  };
  const onSubmit = (event) => {
    event.preventDefault();
    const comment = event.target.elements.comment?.value.trim() || undefined;
    acting.run(() => act(comment).then(() => dialog.current?.close()));
  };
  const comment = { name: "comment", maxLength: LONGEST_COMMENT, autocomplete: "off", width: "whole" };
  return html`${button(label, () => toggle(true), { class: kind })}
    ${
      isOpen.value &&
      html`<dialog ref=${dialog} aria-label=${title} onClose=${() => toggle(false)}>
        <form onSubmit=${onSubmit}>
          <h2>${title}</h2>
          ${children}${asksWhy && field("Why (kept with the version)", "input", undefined, comment)}${failure(acting.error)}
          <div class="buttons">
            ${button(confirm, undefined, { type: "submit", class: "primary" })}
            ${button("Cancel", () => dialog.current.close(), { autofocus: !asksWhy })}
          </div>
        </form>
      </dialog>`
    }`;
}

export const TAKES_EFFECT = "Callers who ask for no version get it at once. Every earlier version is kept.";

export function GoBack({ history, version }) {
  const report = (now) => `Version ${now} is in use, and is a copy of version ${version}.`;
  const act = (comment) => change(history, "POST", "/rollback", { body: { version, comment } }, report);
  const label = history.isDeleted ? "Restore this version" : "Go back to this version";
  return html`<${Confirmed} label=${label} title="Put version ${version} back in use?" confirm="Put it in use" asksWhy act=${act}>
    <p>It is copied, unchanged, as version ${history.latest + 1}. ${TAKES_EFFECT}</p>
  <//>`;
}

export function Delete({ history }) {
  const { name, versions, isDeleted } = history;
  const isTicked = useSignal(false);
  const purge = isDeleted || isTicked.value;
  const all = versions.length > 1 ? `Its ${versions.length} versions` : "Its only version";
  const report = () => (purge ? `“${name}” is erased.` : "");
  const act = () => change(history, "DELETE", "", { purge }, report);
  const consequence = purge
    ? `${all}, its recorded decisions and their outcomes are erased. Every call to it fails. This cannot be undone.`
    : `It leaves the list, and calls that ask for no version fail at once. ${all}, its recorded decisions and their outcomes are kept: calls to a numbered version still work, and you can restore it by its name.`;
  const onToggle = (on) => {
    isTicked.value = on;
  };
  return html`<${Confirmed} label=${isDeleted ? "Erase" : "Delete"} kind="quiet" title="${purge ? "Erase" : "Delete"} “${name}”?"
    confirm=${purge ? "Erase it for good" : "Delete it"} act=${act}>
    <p>${consequence}</p>
    ${!isDeleted && checkbox("Also erase its versions and decisions", isTicked.value, onToggle)}
  <//>`;
}
