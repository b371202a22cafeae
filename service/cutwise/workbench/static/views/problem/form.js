// The editor of a problem: classes, payoffs, criterion and the rule's shape.

import { html } from "../../core/preact.js";
import { addButton, checkbox, removeButton, Select, TextInput } from "../../forms/controls.js";
import { criterionFields } from "../../forms/criterion.js";
import { Box, field, fields, group, more } from "../../forms/form.js";
import { anyField, generated, union } from "../../forms/generated.js";
import { abstainField, payoffFields } from "../../forms/payoffs.js";
import { priorField, priorsNote } from "../../forms/priors.js";
import { distributionSchema, namedValues, requestSchema } from "../../lib/schema.js";
import { inWords } from "../../lib/words.js";
import { actionsOf, namesIn } from "../../model/terms.js";
import { hint } from "../../ui/elements.js";
import { withAction, withClass, withOwnActions, withoutAction, withoutClass, work } from "./work.js";

const { root } = work;
const NAME = { required: true, blank: "", width: "wide" };

export function problemFields(rule) {
  const schema = requestSchema("/v1/solve");
  const { classes, order } = work.state;
  const names = namesIn(work.state);
  return [
    group(
      "Classes",
      root.at("classes"),
      hint("The kinds of case, how common each is, and how its readings are spread."),
      classes.map(classFields),
      priorsNote(classes),
      addButton("Add class", () => work.set(withClass(work.state))),
    ),
    payoffFields(root, abstainField(root), actionFields()),
    criterionFields(schema, rule),
    more(
      "More settings",
      order,
      fields(orderFields(schema, root.at("order"), names)),
      fields(generated(schema, root, ["fallback_action", "valid_range", "features"], names)),
    ),
  ];
}

function classFields({ id }, index, classes) {
  const slot = root.at("classes", index);
  return html`<${Box} key=${id} class="class shade${index % 7}" role="group" aria-label="Class ${index + 1}" slot=${slot}>
    ${fields(
      field("Name", TextInput, slot.at("name"), NAME),
      priorField("Prior", slot.at("prior"), classes, index),
      classes.length > 2 && removeButton(`Remove class ${index + 1}`, () => work.set(withoutClass(work.state, id))),
    )}
    ${union(distributionSchema(), slot.at("distribution"), "Distribution")}
  <//>`;
}

function actionFields() {
  const slot = root.at("actions");
  const named = ({ id, name }, index, actions) =>
    html`<div key=${id} class="item">
      ${field(`Action ${index + 1}`, TextInput, slot.at(index, "name").sentAs(slot.at(index).pointer), { ...NAME, fallback: name })}
      ${actions.length > 2 && removeButton(`Remove action ${index + 1}`, () => work.set(withoutAction(work.state, id)))}
    </div>`;
  return html`<${Box} class="whole entries" slot=${slot}>
    ${checkbox("Actions have names of their own", Boolean(slot.value), (on) => work.set(withOwnActions(work.state, on)))}
    ${slot.value && [actionsOf(work.state).map(named), addButton("Add action", () => work.set(withAction(work.state)))]}
  <//>`;
}

function orderFields(schema, slot, names) {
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
