// Controls, each bound to one slot of a form.

import { call, onRefusal } from "../lib/api.js";
import { button, failure, fill, h, labelled, table } from "../lib/dom.js";
import { parseNumber, parseNumbers, parseShare, whyNotANumber } from "../lib/numbers.js";

export function field(label, slot, control, width = "") {
  return labelled(label, control, { class: `field ${width}`, "data-pointer": slot.pointer });
}

export function fields(...children) {
  return h("div", { class: "fields" }, children);
}

export function group(title, slot, ...children) {
  return h("fieldset", { "data-pointer": slot?.pointer }, h("legend", {}, title), children);
}

export function more(title, isOpen, ...children) {
  return h("details", { open: Boolean(isOpen) }, h("summary", {}, title), children);
}

/** A control that writes what is typed to its slot. Text that should be numbers marks it as invalid. */
function typed(tag, slot, text, parse, properties) {
  const control = h(tag, { value: text, autocomplete: "off", spellcheck: false, ...properties });
  const check = (value) => {
    const stray = control.matches(".number") && [value].flat().find((each) => typeof each === "string");
    control.setCustomValidity(stray ? whyNotANumber(stray) : "");
    return value;
  };
  control.oninput = () => slot.set(check(parse(control.value)));
  check(slot.value);
  return control;
}

export function textInput(slot, properties) {
  return typed("input", slot, slot.value ?? "", (text) => text || undefined, properties);
}

export function numberInput(slot, properties) {
  return typed("input", slot, slot.value ?? "", parseNumber, { class: "number", ...properties });
}

export function shareInput(slot, properties) {
  return typed("input", slot, slot.value ?? "", parseShare, { class: "number", ...properties });
}

export function numbersInput(slot, properties) {
  const text = (slot.value ?? []).map((value) => value ?? "NA").join(", ");
  const parse = (text) => (text.trim() ? parseNumbers(text) : undefined);
  return typed("textarea", slot, text, parse, { rows: 1, class: "number", ...properties });
}

/** `choices` holds [value, label] pairs. */
export function select(choices, chosen, onChoose, properties) {
  const options = choices.map(([, label]) => h("option", {}, label));
  const onchange = ({ target }) => onChoose(choices[target.selectedIndex][0]);
  const control = h("select", { onchange, ...properties }, options);
  control.selectedIndex = choices.findIndex(([value]) => value === chosen);
  return control;
}

/** A choice, which must be made, among texts that are their own labels. */
export function textSelect(texts, chosen, onChoose) {
  const choices = texts.map((text) => [text, text]);
  return select(choices, chosen, onChoose, { required: true });
}

/** A choice among users' names; `none` labels the choice of no name. */
export function nameSelect(slot, names, none) {
  const choices = [...(none ? [[undefined, none]] : []), ...names.map((name) => [name, name])];
  return select(choices, slot.value, (name) => slot.reshape(name));
}

export function checkbox(label, checked, onToggle) {
  const box = h("input", { type: "checkbox", name: label, checked, onchange: () => onToggle(box.checked) });
  return h("label", { class: "check" }, box, label);
}

export function addButton(label, onclick) {
  return button(label, onclick, { class: "add", name: label });
}

export function removeButton(label, onclick) {
  return button("×", onclick, { class: "remove", "aria-label": label, title: label });
}

/** A table of numbers. `rows` holds [name, one slot per column]; `headings` stand over the names and the columns. */
export function numberGrid(label, slot, columns, rows, headings = ["", ...columns]) {
  const input = (name) => (cell, column) =>
    numberInput(cell, {
      required: true,
      "data-pointer": cell.pointer,
      "aria-label": `${label}: ${name}, ${columns[column]}`,
    });
  const cells = rows.map(([name, slots]) => [name, ...slots.map(input(name))]);
  const grid = table(label, headings, cells);
  return h("div", { class: "entries", "data-pointer": slot.pointer }, grid);
}

/** The whole request as text, for what the fields do not cover. They get it only once `path` has accepted it. */
export function jsonEditor(root, path, editable = (request) => request) {
  const text = h("textarea", { rows: 14, class: "code", spellcheck: false, "aria-label": "The request as JSON" });
  const faults = h("div");
  const apply = async () => {
    await call("POST", path, { body: text.value });
    root.reshape(editable(JSON.parse(text.value)));
  };
  const refused = onRefusal((error) =>
    fill(
      faults,
      error.faults.map(({ pointer, detail }) => failure({ message: pointer ? `${pointer}: ${detail}` : detail })),
    ),
  );
  const section = more(
    "Edit as JSON",
    false,
    text,
    faults,
    button("Apply", () => apply().catch(refused), { name: "Apply" }),
  );
  section.ontoggle = () => (text.value = JSON.stringify(root.value, null, 2));
  return section;
}
