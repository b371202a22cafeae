// The editor of a problem: classes, payoffs, criterion and the rule's shape.

import { html } from "../../core/preact.js";
import { actionFields, NAME, orderFields } from "../../forms/actions.js";
import { addButton, removeButton, TextInput } from "../../forms/controls.js";
import { criterionFields } from "../../forms/criterion.js";
import { Box, field, fields, group, more } from "../../forms/form.js";
import { generated, union } from "../../forms/generated.js";
import { abstainField, outcomeGrid, payoffFields, stakeFields } from "../../forms/payoffs.js";
import { priorField, priorsNote } from "../../forms/priors.js";
import { distributionSchema, requestSchema } from "../../lib/schema.js";
import { namesIn, payoff } from "../../model/terms.js";
import { hint } from "../../ui/elements.js";
import { withClass, withoutClass, work } from "./work.js";

const { root } = work;

export function problemFields(rule) {
  const schema = requestSchema("/v1/solve");
  const { classes, segments, stakes, per_stake, order } = work.state;
  const names = namesIn(work.state);
  return [
    segments || stakes ? nameFields(work.state) : classList(classes),
    segments?.map(segmentFields),
    payoffFields(root, abstainField(root), actionFields(root)),
    per_stake && stakeFields(root, "the stake", (_, row, column) => per_stake[row]?.[column] ?? 0),
    criterionFields(
      schema,
      rule,
      segments?.map(({ name }) => name),
    ),
    more(
      "More settings",
      order,
      fields(orderFields(schema, root.at("order"), names)),
      fields(generated(schema, root, ["fallback_action", "valid_range", "features"], names)),
    ),
  ];
}

function classList(classes) {
  return group(
    "Classes",
    root.at("classes"),
    hint("The kinds of case, how common each is, and how its readings are spread."),
    classes.map(classFields),
    priorsNote(classes),
    addButton("Add class", () => work.set(withClass(work.state))),
  );
}

function nameFields({ classes, stakes }) {
  return group(
    "Classes",
    root.at("classes"),
    fields(classes.map((_, at) => field(`Name of class ${at + 1}`, TextInput, root.at("classes", at, "name"), NAME))),
    stakes &&
      hint("How the readings and stakes are spread was fitted to rows, and stays. To change it, fit them again."),
  );
}

function segmentFields(segment, index) {
  const slot = root.at("segments", index);
  const classes = segment.classes.map((member, at) => ({ ...member, name: work.state.classes[at].name }));
  const member = ({ name }, at) =>
    html`<${Box} class="class shade${at % 7}" role="group" aria-label=${name} slot=${slot.at("classes", at)}>
      ${fields(priorField(`Prior of ${name}`, slot.at("classes", at, "prior"), classes, at, { width: "wide" }))}
      ${union(distributionSchema(), slot.at("classes", at, "distribution"), "Distribution")}
    <//>`;
  const spread = !work.state.stakes && [
    fields(
      priorField("Share of all cases", slot.at("prior").sentAs(slot.at("share").pointer), work.state.segments, index, {
        placeholder: "equal",
        width: "wide",
      }),
    ),
    classes.map(member),
    priorsNote(classes),
  ];
  const [word, sent] = segment.gains ? ["Gain", "utilities"] : ["Cost", "costs"];
  const table = segment.payoffs && [
    hint(`Its own ${word.toLowerCase()}s, in place of the table below.`),
    outcomeGrid(`${word} in ${segment.name}`, slot.at("payoffs"), slot.at(sent), (_, row, column) =>
      payoff(segment, row, column),
    ),
  ];
  const title = `Segment “${segment.name}”`;
  return (
    (spread || table) &&
    html`<${Box} role="group" aria-label=${title} slot=${slot}>${more(title, table, spread, table)}<//>`
  );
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
