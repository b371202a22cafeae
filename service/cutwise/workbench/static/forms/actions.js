// Actions with names of their own, and their order along the readings.

import { html } from "../core/preact.js";
import { namedValues } from "../lib/schema.js";
import { inWords } from "../lib/words.js";
import { actionsOf, freshNamed } from "../model/terms.js";
import { addButton, checkbox, removeButton, Select, TextInput } from "./controls.js";
import { Box, field } from "./form.js";
import { anyField } from "./generated.js";

export const NAME = { required: true, blank: "", width: "wide" };

export function actionFields(root) {
  const [slot, state] = [root.at("actions"), root.value];
  const remove = (id) => () => slot.set(state.actions.filter((action) => action.id !== id));
  const named = ({ id, name }, index, actions) =>
    html`<div key=${id} class="item">
      ${field(`Action ${index + 1}`, TextInput, slot.at(index, "name").sentAs(slot.at(index).pointer), { ...NAME, fallback: name })}
      ${actions.length > 2 && removeButton(`Remove action ${index + 1}`, remove(id))}
    </div>`;
  const toggle = (on) => slot.set(on ? state.classes.map(({ id }) => ({ id })) : undefined);
  const add = () => slot.set([...state.actions, freshNamed("action", actionsOf(state))]);
  return html`<${Box} class="whole entries" slot=${slot}>
    ${checkbox("Actions have names of their own", Boolean(slot.value), toggle)}
    ${slot.value && [actionsOf(state).map(named), addButton("Add action", add)]}
  <//>`;
}

export function orderFields(schema, slot, names) {
  const isListed = Array.isArray(slot.value);
  const presets = namedValues(schema.properties.order).map((name) => [name, inWords(name)]);
  const choices = [[undefined, "Default"], ...presets, ["listed", "As listed"]];
  const onChoose = (order) => slot.set(order === "listed" ? names.actions.map(({ id }) => id) : order);
  return [
    field("Order of the actions", Select, slot, {
      choices,
      chosen: isListed ? "listed" : slot.value,
      onChoose,
      width: "wide",
    }),
    isListed && anyField("Regions", { type: "array", items: { type: "string" } }, slot, names),
  ];
}
