// A form and its sections. The server's errors stand beside the fields that they point at.

import { html, signal, useId, useLayoutEffect, useRef } from "../core/preact.js";
import { TRY_AGAIN, worded } from "../ui/messages.js";
import { unfoldAround } from "../ui/reveal.js";

/** @type {import("../core/preact.js").Signal<{id: string, home: Element, control: any, detail: string, words: any}[]>} */
export const faults = signal([]);

/** A gap or a slip of typing, in the page's words: the server's would speak of JSON. */
function ownFault(control) {
  if (control?.validity.customError) return control.validationMessage;
  if (!control?.validity.valueMissing) return undefined;
  if (control.dataset.missing) return control.dataset.missing;
  return `${control.matches("select") ? "Choose" : "Fill in"} “${control.ariaLabel ?? control.labels[0].textContent}”.`;
}

/** Finds the innermost part of the form that holds what the fault points at, and unfolds it. */
function placed(form, fault) {
  const around = [...form.querySelectorAll("[data-pointer]")]
    .filter((place) => `${fault.pointer}/`.startsWith(`${place.dataset.pointer}/`))
    .sort((a, b) => a.dataset.pointer.length - b.dataset.pointer.length);
  const place = around.at(-1) ?? form;
  unfoldAround(place);
  const control = place.matches("input, select, textarea") ? place : undefined;
  return {
    ...fault,
    control,
    home: place.closest("[data-box]") ?? form.firstChild,
    detail: ownFault(control) ?? fault.detail,
  };
}

/** @param {{error?: import("../lib/api.js").ApiError, remedies?: import("../ui/messages.js").Remedies, children: any}} props */
export function Form({ error, remedies, children }) {
  const form = useRef();
  useLayoutEffect(() => {
    const remedy = error?.isRefusal ? remedies : () => TRY_AGAIN;
    faults.value = (error?.faults ?? [])
      .map((fault) => placed(form.current, fault))
      .map((fault, index) => ({ ...fault, id: `fault${index}`, words: worded(fault, remedy) }));
  }, [error]);
  return html`<form ref=${form} class="editor" novalidate onSubmit=${(event) => event.preventDefault()}>
    <${Box} class="stack" />${children}
  </form>`;
}

/** A part of a form that shows, at its foot, the faults of what is in it. */
export function Box({ tag = "div", slot, children, ...properties }) {
  const box = useRef();
  const own = faults.value.filter((fault) => fault.home === box.current);
  return html`<${tag} ref=${box} data-box data-pointer=${slot?.pointer} ...${properties}>
    ${children}${own.map(({ id, words }) => html`<p class="fault" role="alert" id=${id}>${words}</p>`)}
  <//>`;
}

/** What a control needs for faults to find it. */
export function useControl(slot) {
  const ref = useRef(/** @type {any} */ (null));
  const fault = faults.value.find(({ control }) => control === ref.current);
  return { ref, "data-pointer": slot?.pointer, "aria-invalid": fault && true, "aria-describedby": fault?.id };
}

/** `control` is a component, which gets the other properties. `width` is "wide" or "whole". */
function Field({ label, width = "", control, ...properties }) {
  const id = useId();
  return html`<div class="field ${width}"><label for=${id}>${label}</label><${control} id=${id} ...${properties} /></div>`;
}

export const field = (label, control, slot, properties = {}) =>
  html`<${Field} label=${label} control=${control} slot=${slot} ...${properties} />`;

export const fields = (...children) => html`<${Box} class="fields">${children}<//>`;

export const group = (title, slot, ...children) =>
  html`<${Box} tag="fieldset" slot=${slot}><legend>${title}</legend>${children}<//>`;

/** It opens when it comes to hold something, and only the user closes it. */
function Fold({ title, isFilled, children }) {
  const fold = useRef(/** @type {any} */ (null));
  useLayoutEffect(() => {
    fold.current.open ||= isFilled;
  }, [isFilled]);
  return html`<details ref=${fold}><summary>${title}</summary>${children}</details>`;
}

export const more = (title, isFilled, ...children) =>
  html`<${Fold} title=${title} isFilled=${Boolean(isFilled)}>${children}<//>`;
