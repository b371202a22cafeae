// The editor of a problem: classes, payoffs, criterion and the rule's shape.

import { html } from "../../core/preact.js";
import { actionFields, NAME, orderFields } from "../../forms/actions.js";
import { addButton, removeButton, TextInput } from "../../forms/controls.js";
import { criterionFields } from "../../forms/criterion.js";
import { Box, field, fields, group, more } from "../../forms/form.js";
import { generated, union } from "../../forms/generated.js";
import { abstainField, payoffFields } from "../../forms/payoffs.js";
import { priorField, priorsNote } from "../../forms/priors.js";
import { distributionSchema, requestSchema } from "../../lib/schema.js";
import { namesIn } from "../../model/terms.js";
import { hint } from "../../ui/elements.js";
import { withClass, withoutClass, work } from "./work.js";

const { root } = work;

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
    payoffFields(root, abstainField(root), actionFields(root)),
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
