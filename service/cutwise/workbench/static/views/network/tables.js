// The editor of a node's table.

import { html, useRef, useSignal } from "../../core/preact.js";
import { checkbox, NumberInput, PriorInput } from "../../forms/controls.js";
import { Box, field, group } from "../../forms/form.js";
import { union } from "../../forms/generated.js";
import { count, number } from "../../lib/numbers.js";
import { distributionSchema, openapi } from "../../lib/schema.js";
import { isWhole, sum } from "../../model/priors.js";
import { button, hint, table } from "../../ui/elements.js";
import { scaleRows } from "./edits.js";
import { chancesIn, combinations, parentsOf, UNMEASURED } from "./nodes.js";
import { work } from "./work.js";

const ROWS_AT_ONCE = 32;

const namesOf = (named) => named.map(({ name }) => name);
const within = (slot, ids, positions) => slot.at(...ids).sentAs(slot.at(...positions).pointer);

function chanceGrid(node, rows, heading) {
  const read = rows.map((row) => chancesIn(row.slot.value, node.states));
  const totals = read.map((chances) => (chances.every(Number.isFinite) ? sum(chances) : undefined));
  const isOff = totals.some((total) => total !== undefined && !isWhole(total) && !isWhole(total, 100));
  const cells = ({ label, slot }, row) => [
    label,
    ...node.states.map(
      ({ id, name }, column) =>
        html`<${PriorInput} key=${slot.at(id).path.join()} slot=${within(slot, [id], [column])} aria-label="Chance: ${label}, ${name}"
          placeholder=${Number.isFinite(read[row][column]) ? number(read[row][column]) : ""} />`,
    ),
    ...(isOff ? [number(totals[row])] : []),
  ];
  return [
    hint("Shares, percentages or counts. Leave one in a row empty, and it takes the rest."),
    table("Chances", [heading, ...namesOf(node.states), ...(isOff ? ["Total"] : [])], rows.map(cells)),
    isOff && html`<div>${button("Scale each row to add up to 1", () => scaleRows(node), { class: "quiet" })}</div>`,
  ];
}

/** The last parent's states are the columns. */
function gainGrid(last, rows, heading) {
  const note = hint(
    last ? "What each outcome gains. A cost is negative." : "Link to it from what the gain depends on.",
  );
  if (!last) return [note, field("Gain", NumberInput, rows[0].slot)];
  const cells = ({ label, slot }) => [
    label,
    ...last.states.map(
      ({ id, name }, column) =>
        html`<${NumberInput} key=${slot.at(id).path.join()} slot=${within(slot, [id], [column])} aria-label="Gain: ${label}, ${name}" />`,
    ),
  ];
  return [note, table("Gains", [heading, ...namesOf(last.states)], rows.map(cells))];
}

function Spread({ label, slot }) {
  const isMeasured = slot.value !== UNMEASURED;
  // Ticking the box again brings the distribution back.
  const aside = useRef();
  const toggle = (on) => {
    if (!on) aside.current = slot.value;
    slot.set(on ? aside.current : UNMEASURED);
  };
  return html`<${Box} class="class" role="group" aria-label="Spread: ${label}" slot=${slot}>
    <div class="toolbar"><strong>${label}</strong>${checkbox("Measured", isMeasured, toggle)}</div>
    ${isMeasured && openapi.value && union(distributionSchema(), slot, "Distribution")}
  <//>`;
}

export function Table({ node, slot }) {
  const shown = useSignal(ROWS_AT_ONCE);
  const parents = parentsOf(node, work.state.nodes);
  const down = node.type === "utility" ? parents.slice(0, -1) : parents;
  const all = combinations(down);
  const rows = all.slice(0, shown.value).map(({ ids, positions }) => ({
    label: positions.map((position, axis) => down[axis].states[position].name).join(" · ") || "Overall",
    slot: within(slot, ids, positions),
  }));
  const heading = namesOf(down).join(" · ");
  const showMore = () => {
    shown.value *= 2;
  };
  const further =
    all.length > rows.length && button(`Show more of the ${count(all.length)} rows`, showMore, { class: "quiet" });
  if (node.type === "observation") {
    const note = hint(heading ? `By ${heading}.` : "Link to it from what moves the reading.");
    const spreads = rows.map((row) => html`<${Spread} key=${row.slot.path.join()} ...${row} />`);
    return group("How the reading is spread", slot, note, spreads, further);
  }
  const isChance = node.type === "chance";
  const grid = isChance ? chanceGrid(node, rows, heading) : gainGrid(parents.at(-1), rows, heading);
  return group(isChance ? "Chances" : "Gains", slot, html`<div class="entries">${grid}</div>`, further);
}
