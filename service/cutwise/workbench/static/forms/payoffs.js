// The cost table, which every way of arriving at a rule has.

import { actionsOf, payoff, tabulated } from "../model/terms.js";
import { hint } from "../ui/elements.js";
import { NumberInput, numberGrid, Select } from "./controls.js";
import { field, fields, group } from "./form.js";

const KINDS = [
  [false, "Costs"],
  [true, "Gains"],
];

/** A cell for each class and action of the table at `slot`, which the request holds at `sent`. `entry` reads a cell. */
export function outcomeGrid(label, slot, sent, entry) {
  const { state } = slot.store;
  const [{ classes }, actions] = [state, actionsOf(state)];
  const cell = (member, row) => (action, column) => ({
    slot: slot.at(member.id, action.id).sentAs(sent.at(row, column).pointer),
    fallback: entry(state, member.id, action.id),
    blank: "",
  });
  const rows = classes.map((member, row) => [member.name, actions.map(cell(member, row))]);
  const names = actions.map((action) => action.name);
  const headings = names.map((name) => (classes.some((each) => each.name === name) ? `Treated as ${name}` : name));
  return numberGrid(label, sent, names, rows, ["True class", ...headings]);
}

export function payoffFields(root, ...extras) {
  const state = root.value;
  const { gains = false } = state;
  const negated = (member, action) => {
    const value = payoff(state, member.id, action.id);
    return Number.isFinite(value) ? 0 - value : value;
  };
  const onChoose = (chosen) => root.set({ ...state, gains: chosen, payoffs: tabulated(state, negated) });
  return group(
    gains ? "What each outcome gains" : "What each outcome costs",
    null,
    hint("A row is what a case truly is. A column is what you do with it."),
    outcomeGrid(gains ? "Gain" : "Cost", root.at("payoffs"), root.at(gains ? "utilities" : "costs"), payoff),
    fields(field("The table holds", Select, null, { choices: KINDS, chosen: gains, onChoose }), extras),
  );
}

/** `stake` is what the stake is called. */
export function stakeFields(root, stake, entry) {
  return group(
    `Further cost for each unit of ${stake}`,
    null,
    hint("With 1, the whole stake is lost. It adds to the table above."),
    outcomeGrid("Cost per stake", root.at("per_stake"), root.at("costs_per_stake"), entry),
  );
}

export function abstainField(root) {
  const title = "What it costs to leave a case undecided";
  return field("Cost of abstaining", NumberInput, root.at("abstain_cost"), {
    placeholder: "not allowed",
    title,
    width: "wide",
  });
}
