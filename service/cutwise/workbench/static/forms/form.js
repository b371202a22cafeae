// A form that edits a request in place, and shows the server's errors beside the fields that they point at.

import { fill, freshId, h } from "../lib/dom.js";

/** One place in the request. */
class Slot {
  constructor(form, parent, key) {
    Object.assign(this, { form, parent, key });
    this.pointer = parent ? `${parent.pointer}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}` : "";
  }

  at(...keys) {
    return keys.reduce((slot, key) => new Slot(this.form, slot, key), this);
  }

  get value() {
    if (!this.parent) return this.form.request;
    const owner = this.parent.value ?? {};
    return Object.hasOwn(owner, this.key) ? (owner[this.key] ?? undefined) : undefined;
  }

  /** Setting undefined removes the field, and with it an object that is left empty. */
  set(value) {
    this.#write(value);
    this.form.onChange();
  }

  /** The same, for a change that alters which fields there are. */
  reshape(value) {
    this.#write(value);
    this.form.redraw();
    this.form.onChange();
  }

  #write(value) {
    if (!this.parent) return void (this.form.request = value);
    const owner = this.parent.value ?? Object.create(null);
    if (Array.isArray(owner)) owner[this.key] = value ?? null;
    else if (value === undefined) delete owner[this.key];
    else owner[this.key] = value;
    this.parent.#write(Object.keys(owner).length || !this.parent.parent ? owner : undefined);
  }
}

/** A gap or a slip of typing, in the page's words: the server's would speak of JSON. */
function ownFault(control) {
  if (control.validity.customError) return control.validationMessage;
  if (!control.validity.valueMissing) return null;
  return `${control.matches("select") ? "Choose" : "Fill in"} “${control.ariaLabel ?? control.labels[0].textContent}”.`;
}

export class Form {
  element = h("form", { class: "editor", noValidate: true, "data-pointer": "", onsubmit: () => false });
  /** The latest answer's solution, from which a fixed rule starts. */
  solution = null;

  /** `build` makes the fields from the root slot. */
  constructor(request, build, onChange) {
    Object.assign(this, { request, build, onChange });
    this.root = new Slot(this);
  }

  redraw() {
    const controls = () => [...this.element.querySelectorAll("input, select, textarea, button, summary")];
    const sections = () => [...this.element.querySelectorAll("details")];
    const place = (element) => `${element.closest("[data-pointer]").dataset.pointer} ${element.tagName}`;
    const identity = (control) => `${place(control)} ${control.ariaLabel ?? control.name ?? control.textContent}`;
    const opened = sections()
      .filter((section) => section.open)
      .map((section) => identity(section.firstChild));
    const position = controls().indexOf(document.activeElement);
    const focused = position >= 0 && identity(document.activeElement);
    const caret = document.activeElement.selectionStart;

    fill(this.element, this.build(this.root));

    for (const section of sections()) section.open ||= opened.includes(identity(section.firstChild));
    if (!focused) return;
    const successor = controls().find((control) => identity(control) === focused) ?? controls()[position];
    successor?.focus();
    if (Number.isInteger(caret)) successor?.setSelectionRange?.(caret, caret);
  }

  clearError() {
    for (const message of this.element.querySelectorAll(".fault")) message.remove();
    for (const control of this.element.querySelectorAll("[aria-invalid]")) {
      control.removeAttribute("aria-invalid");
      control.removeAttribute("aria-describedby");
    }
  }

  /** Returns the messages as they were shown. */
  showError(error) {
    return error.faults.map((fault) => this.#showFault(fault));
  }

  #showFault({ pointer, detail }) {
    const place = this.#nearest(pointer);
    const control = place.matches("input") ? place : place.matches(".field") && place.lastElementChild;
    const message = h("p", { class: "fault", role: "alert", id: freshId() }, (control && ownFault(control)) || detail);
    const home = place.closest(".fields, .entries, fieldset");
    if (home) home.append(message);
    else place.prepend(message);
    for (let section = place.closest("details"); section; section = section.parentElement.closest("details")) {
      section.open = true;
    }
    if (control) {
      control.setAttribute("aria-invalid", "true");
      control.setAttribute("aria-describedby", message.id);
    }
    return message.textContent;
  }

  #nearest(pointer) {
    const places = [...this.element.querySelectorAll("[data-pointer]")];
    const around = places.filter((place) => `${pointer}/`.startsWith(`${place.dataset.pointer}/`));
    return around.sort((a, b) => a.dataset.pointer.length - b.dataset.pointer.length).at(-1) ?? this.element;
  }
}
