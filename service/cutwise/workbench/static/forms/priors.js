// The fields of a problem's priors, which may be shares, percentages or counts.

import { h } from "../lib/dom.js";
import { percent } from "../lib/numbers.js";
import { shareInput } from "./controls.js";

/** An input for each slot, and a note of the shares that they come to, where that is not what they seem to say. */
export function priorInputs(names, slots, properties) {
  const note = h("p", { class: "hint", role: "status", "aria-label": "Shares of the classes" });
  const inputs = slots.map((slot) => shareInput(slot, { title: "A share, a percentage or a count", ...properties }));
  const explain = () => {
    const total = slots.reduce((sum, slot) => sum + slot.value, 0);
    note.hidden = !(total > 0) || [1, 100].some((whole) => Math.abs(total - whole) < whole / 1000);
    const shares = slots.map((slot, index) => `${percent(slot.value / total)} ${names[index]}`);
    note.textContent = note.hidden ? "" : `These priors mean ${shares.join(", ")}.`;
  };
  inputs.forEach((input, index) => {
    const write = input.oninput;
    input.oninput = (event) => {
      const [own, other] = [slots[index], slots[1 - index]];
      const areShares = slots.length === 2 && ((other.value ?? 0) < 1 || other.value + own.value === 1);
      write(event);
      // Two shares are kept adding up to 1. Counts and percentages need no such care.
      if (areShares && own.value >= 0 && own.value < 1) {
        other.set(Number((1 - own.value).toFixed(15)));
        const asPercentage = `${Number((100 * other.value).toFixed(13))}%`;
        inputs[1 - index].value = input.value.includes("%") ? asPercentage : other.value;
        inputs[1 - index].setCustomValidity("");
      }
      explain();
    };
  });
  explain();
  return { inputs, note };
}
