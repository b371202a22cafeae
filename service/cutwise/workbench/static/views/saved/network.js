// Trying a stored network on one case.

import { useAnswer } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { NumberInput, Select, textChoices } from "../../forms/controls.js";
import { field } from "../../forms/form.js";
import { ApiError, post } from "../../lib/api.js";
import { whyNotANumber } from "../../lib/numbers.js";
import { target } from "../../lib/rules.js";
import { Derived, figures, hint } from "../../ui/elements.js";
import { failure } from "../../ui/messages.js";

async function nextAction({ path, known, stray }) {
  if (stray) throw new ApiError({ detail: whyNotANumber(stray) });
  const { decisions, actions } = await post(path, { observations: [known] });
  return { decision: decisions[0], action: actions[0] };
}

/** `slot` holds what is known of the case, by node. */
export function NetworkTrial({ stored, slot }) {
  const { states, usual, stages } = stored.solution.policy;
  const isReading = (node) => Object.hasOwn(usual, node);
  const typed = (node) => slot.at(node).value;
  const value = (node) => (isReading(node) || states[node].includes(typed(node)) ? typed(node) : undefined);
  const isDecision = (node) => stages.some(({ decision }) => decision === node);
  const nodes = stored.problem.nodes
    .map(({ name }) => name)
    .filter((node) => (isReading(node) || Object.hasOwn(states, node)) && node !== stages.at(-1).decision);
  // A decision that is left out is the one to be made. Anything else must be sent, if only as unknown.
  const known = Object.fromEntries(nodes.map((node) => [node, value(node) ?? (isDecision(node) ? undefined : null)]));
  const stray = nodes.map((node) => isReading(node) && typed(node)).find((each) => typeof each === "string");
  const answer = useAnswer({ path: target(stored, "classify").path, known, stray }, nextAction);
  const control = (node) => {
    if (isReading(node)) return field(node, NumberInput, slot.at(node), { width: "wide" });
    const choices = [[undefined, isDecision(node) ? "Not decided" : "Not known"], ...textChoices(states[node])];
    return field(node, Select, slot.at(node), { choices, chosen: value(node), width: "wide" });
  };
  const verdict = ({ decision, action }) =>
    action
      ? figures(["Next action", action, `for “${decision}”`])
      : hint(`Fill in what is known before “${decision}” is decided.`);
  return html`<div class="fields">${nodes.map(control)}</div>
    ${failure(answer.error)}<${Derived} from=${answer}>${answer.value && verdict(answer.value)}<//>`;
}
