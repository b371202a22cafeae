// Trying a rule on typed observations.

import { useAnswer, useSlow } from "../core/answer.js";
import { html } from "../core/preact.js";
import { TextArea } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { ApiError, post } from "../lib/api.js";
import { parseNumbers, percent, whyNotANumber } from "../lib/numbers.js";
import { hasSeveralFeatures, sampleObservations, target } from "../lib/rules.js";
import { hint, table } from "../ui/elements.js";
import { failure } from "../ui/messages.js";
import { FileTrial } from "./file-trial.js";

const ROWS_SHOWN = 200;

async function classified({ path, fields, text, inRows }) {
  const observations = inRows ? text.split(/\n+/).map(parseNumbers) : parseNumbers(text);
  const stray = observations.flat().find((value) => typeof value === "string");
  if (stray) throw new ApiError({ detail: whyNotANumber(stray) });
  return { observations, ...(await post(path, { ...fields, observations })) };
}

function answerTable({ observations, actions, posteriors, outliers }) {
  const classes = Object.keys(posteriors);
  const rows = observations.slice(0, ROWS_SHOWN).map((observation, index) => [
    [observation]
      .flat()
      .map((value) => value ?? "missing")
      .join(", "),
    html`<strong>${actions[index] ?? "no action"}</strong>${outliers.includes(index) && html`<small> (unlike any class)</small>`}`,
    ...classes.map((name) => percent(posteriors[name][index])),
  ]);
  return [
    table("Classified observations", ["Observation", "Action", ...classes.map((name) => `Chance of ${name}`)], rows),
    observations.length > ROWS_SHOWN && hint(`The first ${ROWS_SHOWN} are shown. For all of them, classify a file.`),
  ];
}

/** `rule` is an answer whose value has a `problem` and a `solution`. */
export function Trial({ rule, notes }) {
  const shown = rule.value;
  const slot = notes.at("observations");
  const [text, inRows] = [slot.value?.trim(), hasSeveralFeatures(shown.problem)];
  const answer = useAnswer(text ? { ...target(shown, "classify"), text, inRows } : undefined, classified);
  const placeholder = inRows
    ? `One case to a line: ${shown.problem.features.join(", ")}`
    : `Such as ${sampleObservations(shown).join(", ")}`;
  return html`<div class="stack">
    ${field("Observations", TextArea, slot, { placeholder, width: "whole", class: "number" })}
    <div aria-live="polite" aria-busy=${useSlow(answer)}>${failure(answer.error) ?? (answer.value && answerTable(answer.value))}</div>
    <${FileTrial} rule=${rule} />
  </div>`;
}
