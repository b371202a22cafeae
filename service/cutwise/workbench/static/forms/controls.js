// Controls. Each shows one slot of a state, and writes to it.

import { same } from "../core/json.js";
import { html, useLayoutEffect, useRef } from "../core/preact.js";
import { exactPercent, parseNumber, parseNumbers, parseShare, whyNotANumber } from "../lib/numbers.js";
import { button, table } from "../ui/elements.js";
import { Box, useControl } from "./form.js";

/**
 * A control that keeps the text as typed for as long as that means the slot's value. `blank` is what it writes when
 * emptied, and `fallback` what it shows for an empty slot. `numbers` finds in a value what should be numbers.
 * Text that `isUnclear` is written anew on leaving, to show how it was read.
 * @param {{tag?: string, parse: (text: string) => any, write?: (value: any) => string, numbers?: (value: any) => any,
 *   isUnclear?: (text: string) => boolean}} kind
 */
function typed({ tag = "input", parse, write = String, numbers, isUnclear }) {
  return function Typed({ slot, blank, fallback, ...properties }) {
    const control = useControl(slot);
    const text = useRef("");
    const read = () => parse(text.current) ?? blank;
    const value = slot.value ?? fallback;
    if (!same(read(), value)) text.current = value === undefined ? "" : write(value);
    useLayoutEffect(() => {
      const stray = [numbers?.(value)].flat().find((each) => typeof each === "string");
      control.ref.current.setCustomValidity(stray ? whyNotANumber(stray) : "");
    });
    const onInput = (event) => {
      text.current = event.target.value;
      slot.adjust(read());
    };
    const onChange = ({ target }) => {
      if (isUnclear?.(text.current)) target.value = text.current = write(read());
    };
    return html`<${tag} class=${numbers && "number"} autocomplete="off" spellcheck=${false} rows=${tag === "textarea" ? 1 : undefined}
      value=${text.current} onInput=${onInput} onChange=${onChange} ...${control} ...${properties} />`;
  };
}

const itself = (value) => value;
const asText = (text) => text || undefined;

export const TextInput = typed({ parse: asText });
export const TextArea = typed({ tag: "textarea", parse: asText });
export const NumberInput = typed({ parse: parseNumber, numbers: itself });
export const ShareInput = typed({ parse: parseShare, numbers: itself });
/** Beside a field that showed 5%, a bare 1 is no 100%. A bare 0.5 may be meant either way, so it is written out. */
export const PercentInput = typed({
  parse: (text) => (Number(parseNumber(text)) >= 1 ? parseShare(`${text}%`) : parseShare(text)),
  write: (value) => (typeof value === "number" ? exactPercent(value) : value),
  numbers: itself,
  isUnclear: (text) => typeof parseNumber(text) === "number",
});
/** Its slot holds the text, since what a prior means depends on how the others are written. */
export const PriorInput = typed({ parse: asText, numbers: (text) => parseShare(String(text ?? "")) });
export const NumbersInput = typed({
  tag: "textarea",
  parse: (text) => (text.trim() ? parseNumbers(text) : undefined),
  write: (values) => values.map((value) => value ?? "NA").join(", "),
  numbers: itself,
});

/** `choices` holds [value, label] pairs. By default it shows and sets its slot. */
export function Select({ slot, choices, chosen = slot?.value, onChoose = (value) => slot.set(value), ...properties }) {
  const control = useControl(slot);
  useLayoutEffect(() => {
    control.ref.current.selectedIndex = choices.findIndex(([value]) => same(value, chosen));
  });
  const onChange = ({ target }) => onChoose(choices[target.selectedIndex][0]);
  return html`<select onChange=${onChange} ...${control} ...${properties}>
    ${choices.map(([, label]) => html`<option>${label}</option>`)}
  </select>`;
}

/** Choices among texts that are their own labels. */
export const textChoices = (texts) => texts.map((text) => [text, text]);

/** Choices among classes or actions, by id. */
export const namedChoices = (named) => named.map(({ id, name }) => [id, name]);

export function checkbox(label, checked, onToggle) {
  const onChange = (event) => onToggle(event.target.checked);
  return html`<label class="check"><input type="checkbox" checked=${checked} onChange=${onChange} />${label}</label>`;
}

export const addButton = (label, act) => button(label, act, { class: "add" });

export const removeButton = (label, act) => button("×", act, { class: "remove", "aria-label": label, title: label });

/**
 * A table of numbers. `rows` holds [name, the properties of a NumberInput for each column]. `headings` stand over the
 * names and the columns.
 */
export function numberGrid(label, slot, columns, rows, headings = ["", ...columns]) {
  const input = (name) => (cell, column) =>
    html`<${NumberInput} required aria-label="${label}: ${name}, ${columns[column]}" ...${cell} />`;
  const cells = rows.map(([name, row]) => [name, ...row.map(input(name))]);
  return html`<${Box} class="entries" slot=${slot}>${table(label, headings, cells)}<//>`;
}
