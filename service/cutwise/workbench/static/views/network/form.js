// The editor of a network's tables. Its nodes and arrows are edited as JSON.

import { html } from "../../core/preact.js";
import { numberGrid } from "../../forms/controls.js";
import { group } from "../../forms/form.js";
import { union } from "../../forms/generated.js";
import { distributionSchema } from "../../lib/schema.js";
import { hint } from "../../ui/elements.js";
import { work } from "./work.js";

export function Fields() {
  const { root } = work;
  return root.value.nodes.map((node, index) => nodeFields(root, node, root.at("nodes", index)));
}

/** Every combination of the nodes' states, as its words and its place in a table. */
function combinations(nodes) {
  const extend = (rows, { name, states }) =>
    rows.flatMap(({ words, path }) =>
      states.map((state, index) => ({ words: [...words, `${name}: ${state}`], path: [...path, index] })),
    );
  return nodes
    .reduce(extend, [{ words: [], path: [] }])
    .map(({ words, path }) => ({ label: words.join(", ") || "Overall", path }));
}

function nodeFields(root, node, slot) {
  const parents = (node.parents ?? []).map((name) => root.value.nodes.find((other) => other.name === name));
  const cells = slot.at("table");
  const grid = (rows, { states }) =>
    numberGrid(
      node.name,
      cells,
      states,
      combinations(rows).map(({ label, path }) => [
        label,
        states.map((_, index) => ({ slot: cells.at(...path, index) })),
      ]),
    );
  switch (node.type) {
    case "chance":
      return group(node.name, slot, hint("The chance of each state."), grid(parents, node));
    case "utility":
      return group(
        node.name,
        slot,
        hint("What each outcome gains."),
        parents.length > 0 && grid(parents.slice(0, -1), parents.at(-1)),
      );
    case "observation":
      return group(
        node.name,
        slot,
        hint("How the reading is spread."),
        combinations(parents).map(({ label, path }) => readingFields(label, cells.at(...path))),
      );
    default:
      return group(node.name, slot, hint(`A choice of ${node.states.join(" or ")}.`));
  }
}

function readingFields(label, slot) {
  return slot.value
    ? html`<div class="class">${union(distributionSchema(), slot, label)}</div>`
    : hint(`${label}. Not measured.`);
}
