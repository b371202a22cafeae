// What counts as the best rule, and the limits that it must keep.

import { same } from "../core/json.js";
import { html } from "../core/preact.js";
import { percent } from "../lib/numbers.js";
import { withRule } from "../lib/rules.js";
import { resolved, summary, variants } from "../lib/schema.js";
import { inWords } from "../lib/words.js";
import { idOf, namesIn, REFERS_TO, withIds } from "../model/terms.js";
import { hint } from "../ui/elements.js";
import { PercentInput, Select } from "./controls.js";
import { Box, field, fields, group } from "./form.js";
import { generated, listOf, startingValue, switched } from "./generated.js";

/** The schema describes each criterion to a programmer. */
const HINTS = {
  expected_utility: "The cheapest rule on average, by the table above. A limit caps a kind of mistake.",
  neyman_pearson: "Keeps the misses of one class within a share, with the fewest false alarms. Costs play no part.",
  precision: "Catches as many as it can, while at least this share of its alarms are right. Costs play no part.",
  rule_in_out:
    "Rules out so as to catch this share of the class, and rules in so as to spare this share of the others. Cases between are left undecided.",
  equal_error: "Gets the same share of each of the two classes wrong, or as nearly as it can. Costs play no part.",
  balanced_cost: "Makes each class’s share of mistakes, times their cost, the same. Priors play no part.",
  minimax: "The rule whose cost is lowest in the worst case, however common each class turns out to be.",
  youden: "Gets the largest shares of the classes right, added up. Priors and costs play no part.",
  f_beta: "Balances catching the class against false alarms. A beta above 1 favours catching it. Costs play no part.",
  mcc: "Makes the actions agree best with the true classes, by their correlation. Costs play no part.",
  closest_top_left: "Comes nearest to no misses and no false alarms at once. Priors and costs play no part.",
  fixed: "Type the cutoffs from low to high. Choose an action for below the first, and for above each.",
};

/** `schema` is the request's. Cutoffs of the user's own start from those of the `rule`. `segments` names any. */
export function criterionFields(schema, rule, segments) {
  const { root } = rule.work;
  const [slot, names] = [root.at("criterion"), namesIn(root.value)];
  const members = variants(resolved(schema.properties.criterion));
  const member = members.get(slot.value.type);
  const { positive, detected } = root.value;
  const toDetect = names.classes.find(({ id }) => id === (positive ?? detected)) ?? root.value.classes.at(-1);
  const fresh = (type) => {
    const { problem, solution } = rule.value ?? {};
    const [part] = Object.values(solution?.segments ?? [solution]);
    if (type === "fixed" && part?.regions.length) return withIds(withRule(problem, part).criterion, names);
    const own = ([key, value]) => {
      const ids = names[REFERS_TO[key]]?.map(({ id }) => id);
      const first = REFERS_TO[key] === "classes" ? toDetect.id : ids?.at(-1);
      return [key, ids ? (Array.isArray(value) ? ids.slice(0, 2) : first) : value];
    };
    return Object.fromEntries(Object.entries(startingValue(members.get(type))).map(own));
  };
  const onChoose = (type) => slot.set(switched(slot.value, "type", type, () => fresh(type)));
  const choices = [...members.keys()].map((type) => [type, inWords(type)]);
  const keys = Object.keys(member.properties).filter(
    (key) => !["type", "chosen_for", "within", "limits"].includes(key),
  );
  return group(
    "What counts as best",
    slot,
    fields(
      field("Criterion", Select, slot.at("type"), { choices, onChoose, width: "whole" }),
      hint(HINTS[slot.value.type] ?? summary(member)),
      generated(member, slot, keys, names),
      member.properties.limits && limitList(slot.at("limits"), { ...names, segments }, toDetect),
    ),
  );
}

/** A new limit is on the misses of the class to detect. */
function limitList(slot, names, { id }) {
  const fresh = () => ({ max: 0.01, given_class: id, action: names.actions.find((action) => action.id !== id).id });
  return listOf("Limit", slot, (limit) => limitFields(limit, names), fresh);
}

/** A limit as a sentence: at most 1% of worn cases may be treated as sound. */
function limitFields(slot, { classes, actions, segments }) {
  const { max, max_gap, segment, reserve, ...stated } = slot.value;
  const isGap = Boolean(slot.value.$isGap) || max_gap !== undefined;
  const bound = { max, max_gap, segment, $isGap: isGap || undefined };
  const {
    given_class,
    given_action,
    action,
    class: member,
  } = Object.fromEntries(Object.entries(stated).filter(([, id]) => id));
  const treated = ({ name }) => (classes.some((each) => each.name === name) ? `treated as ${name}` : `given “${name}”`);
  const populations = [
    [{}, "all cases"],
    ...classes.map(({ id, name }) => [{ given_class: id }, `${name} cases`]),
    ...actions.map((each) => [{ given_action: each.id }, `cases ${treated(each)}`]),
  ];
  const eventsAmong = (population) => {
    if (population.given_action) return classes.map(({ id, name }) => [{ class: id }, `be ${name}`]);
    const plain = actions.map((each) => [{ action: each.id }, `be ${treated(each)}`]);
    const joint = ({ id, name }) =>
      actions.map((each) => [{ action: each.id, class: id }, `be ${name} and ${treated(each)}`]);
    return population.given_class ? plain : [...plain, ...classes.flatMap(joint)];
  };
  const [population, event] = [
    { given_class, given_action },
    { action, class: member },
  ];
  const choosePopulation = (chosen) => {
    const events = eventsAmong(chosen).map(([each]) => each);
    slot.set({ ...bound, ...chosen, ...(events.find((each) => same(each, event)) ?? events[0]) });
  };
  const choice = (label, key, choices, chosen, onChoose) =>
    field(label, Select, slot.at(key), {
      choices,
      chosen,
      onChoose,
      required: true,
      "data-missing": "This limit names something that is gone. Choose another, or remove the limit.",
      width: label === "may" || key === "segment" ? "whole" : "wide",
    });
  const scopes = [
    [{}, "all segments together"],
    ...(segments ?? []).map((name) => [{ segment: name }, `${name} alone`]),
    [{ $isGap: true }, "the gap between any two segments"],
  ];
  const chooseScope = (scope) =>
    slot.set({ ...population, ...event, ...scope, [scope.$isGap ? "max_gap" : "max"]: max ?? max_gap });
  const isScoped = Boolean(segments || segment || isGap);
  return html`<${Box} class="fields" slot=${slot}>
    ${field("At most", PercentInput, slot.at(isGap ? "max_gap" : "max"), { required: true })}
    ${choice("of", given_action ? "given_action" : "given_class", populations, population, choosePopulation)}
    ${choice("may", given_action ? "class" : "action", eventsAmong(population), event, (chosen) => slot.set({ ...bound, ...population, ...chosen }))}
    ${isScoped && choice("This limits", "segment", scopes, { segment, $isGap: bound.$isGap }, chooseScope)}
    ${reserve > 0 && hint(`The fit keeps ${percent(reserve)} of this limit unused, so that it holds on new cases.`)}
  <//>`;
}

/** @returns {import("../ui/messages.js").Remedies} The remedy for an action that wins again in a far tail. */
export const orderRemedy = (work) => (warning) =>
  warning.order && {
    label: "Leave out the far tail",
    act: () => work.root.at("order").set(warning.order.map((name) => idOf(namesIn(work.state).actions, name))),
  };
