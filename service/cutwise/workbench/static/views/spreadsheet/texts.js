// Measurements with few values, which are numbers, names, or grades in an order.

import { html } from "../../core/preact.js";
import { Select } from "../../forms/controls.js";
import { field, fields } from "../../forms/form.js";
import { button, hint } from "../../ui/elements.js";
import { columnNamed, holdsNames, MOST_CODES, valuesIn } from "./guess.js";
import { work } from "./work.js";

const RISING =
  /^(?:(none|neg\w*|absent)|(trace)|(low|mild|small|weak)|(mid\w*|medium|moderate)|(high|severe|large|strong))$/i;

/** A first order, for the user to put right. */
function inLikelyOrder(names) {
  const rank = (name) => name.match(RISING)?.slice(1).findIndex(Boolean) ?? Number.MAX_SAFE_INTEGER;
  return names.toSorted((a, b) => rank(a) - rank(b) || a.localeCompare(b, "en", { numeric: true }));
}

export function textColumnFields(contents) {
  const { features = [], texts = [] } = work.state;
  return features.map((name) => {
    const column = columnNamed(contents.columns, name);
    const own = texts.find((text) => text.column === name);
    const mayBeCodes = features.length > 1 && column?.distinct?.length <= MOST_CODES;
    if (!column?.distinct || !(own || (holdsNames(column, contents.rows) && (!column.numeric || mayBeCodes))))
      return null;
    const set = (text) => work.root.at("texts").set([...texts.filter((each) => each !== own), ...(text ? [text] : [])]);
    return readingFields(column, valuesIn(contents, name), own, set);
  });
}

/** The server takes a column of words for names by itself. */
function readingFields({ name: column, numeric, fault }, values, own, set) {
  const unstated = numeric || fault ? "numbers" : "names";
  const choices = [
    ["numbers", "Numbers"],
    ["names", "Names, in no order"],
    ["grades", "Grades, in an order"],
  ].slice(unstated === "numbers" ? 0 : 1);
  const onChoose = (kind) =>
    set(kind !== unstated && { column, names: inLikelyOrder(values), isOrdered: kind === "grades" });
  const chosen = own ? (own.isOrdered ? "grades" : "names") : unstated;
  const slot = work.root.at(own?.isOrdered ? "grades" : "categories", column);
  return fields(
    field(`Read ${column} as`, Select, slot, { choices, chosen, onChoose, width: "whole" }),
    own?.isOrdered && gradeList(own, values, (names) => set({ ...own, names })),
  );
}

function gradeList({ column, names }, values, set) {
  const lower = (index) => () => set(names.with(index - 1, names[index]).with(index, names[index - 1]));
  const grade = (name, index) =>
    html`<li key=${name}>
      ${name} ${index > 0 && button("↑", lower(index), { class: "quiet", "aria-label": `Move ${name} up`, title: "Move up" })}
    </li>`;
  const add = (name) => button(`Add ${name}`, () => set([...names, name]), { class: "add" });
  return html`<div class="whole">
    ${hint("From the lowest to the highest:")}
    <ol class="grades" aria-label="Grades of ${column}">${names.map(grade)}</ol>
    ${values.filter((name) => !names.includes(name)).map(add)}
  </div>`;
}
