// The fields of the priors. Typing one never changes another.

import { html } from "../core/preact.js";
import { percent } from "../lib/numbers.js";
import { isWhole, priorsOf, sum } from "../model/priors.js";
import { PriorInput } from "./controls.js";
import { field } from "./form.js";

/** `slot` holds the prior of `classes[index]`. */
export function priorField(label, slot, classes, index, properties = {}) {
  const rest = priorsOf(classes)[index];
  const title = "A share, a percentage or a count. Leave one empty, and it takes the rest.";
  return field(label, PriorInput, slot, { title, ...properties, ...(rest > 0 && { placeholder: percent(rest) }) });
}

/** The shares that the priors come to, where that is not what they seem to say. */
export function priorsNote(classes) {
  const priors = priorsOf(classes);
  const total = sum(priors);
  if (!priors.every(Number.isFinite) || !(total > 0) || isWhole(total) || isWhole(total, 100)) return null;
  const shares = classes.map(({ name }, index) => `${percent(priors[index] / total)} ${name}`);
  return html`<p class="notice" role="status" aria-label="Shares of the classes">
    These priors mean ${shares.join(", ")}. Leave one empty, and it takes the rest.
  </p>`;
}
