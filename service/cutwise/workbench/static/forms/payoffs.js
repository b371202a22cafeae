// The cost table and the criterion, which every way of arriving at a rule has.

import { h, hint } from "../lib/dom.js";
import { resolved } from "../lib/schema.js";
import { field, fields, group, numberGrid, numberInput, select } from "./controls.js";
import { union } from "./generated.js";

export const payoffKey = (request) => (request.utilities ? "utilities" : "costs");

/** The payoffs as rows, whichever way they were given. */
export function payoffRows(request, classes, actions) {
  const given = request[payoffKey(request)];
  if (Array.isArray(given)) return given;
  const named = (name, action) => new Map(Object.entries(given[name] ?? {})).get(action) ?? 0;
  return classes.map((name) => actions.map((action) => (given ? named(name, action) : Number(name !== action))));
}

/** The classes and actions that a criterion may name. */
export function namesIn(request, classes, actions = request.actions ?? classes) {
  return { classes, actions: request.abstain_cost === undefined ? actions : [...actions, "abstain"] };
}

export function payoffFields(root, classes, actions, ...extras) {
  const key = payoffKey(root.value);
  const slot = root.at(key);
  const rows = classes.map((name, row) => [name, actions.map((_, column) => slot.at(row, column))]);
  const headings = actions.map((action) => (classes.includes(action) ? `Treated as ${action}` : action));
  const flip = (chosen) => {
    const { [key]: payoffs, ...rest } = root.value;
    root.reshape({
      ...rest,
      [chosen]: payoffs.map((row) => row.map((value) => (Number.isFinite(value) ? 0 - value : value))),
    });
  };
  const kinds = [
    ["costs", "Costs"],
    ["utilities", "Gains"],
  ];
  return group(
    key === "costs" ? "What each outcome costs" : "What each outcome gains",
    null,
    hint("A row is what a case truly is. A column is what you do with it."),
    numberGrid(key === "costs" ? "Cost" : "Gain", slot, actions, rows, ["True class", ...headings]),
    fields(field("The table holds", root.at("payoff_kind"), select(kinds, key, flip)), extras),
  );
}

export function abstainField(root) {
  const slot = root.at("abstain_cost");
  const input = numberInput(slot, { placeholder: "not allowed", title: "What it costs to leave a case undecided" });
  // The fields that name an action gain or lose "abstain".
  const drawnWith = slot.value !== undefined;
  input.addEventListener("input", () => drawnWith !== (slot.value !== undefined) && root.form.redraw());
  return h("div", { class: "wide" }, field("Cost of abstaining", slot, input));
}

export function criterionFields(schema, root, names) {
  const slot = root.at("criterion");
  const choice = union(resolved(schema.properties.criterion), slot, names, { label: "Criterion", describe: true });
  return group("What counts as best", slot, choice);
}
