// Trying a rule on typed observations.

import { useAnswer, useSlow } from "../core/answer.js";
import { html } from "../core/preact.js";
import { Select, TextArea, TextInput, textChoices } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { ApiError, post } from "../lib/api.js";
import { parseNumber, parseNumbers, percent, whyNotANumber } from "../lib/numbers.js";
import { hasSeveralFeatures, sampleObservations, segmentsOf, target, textsOf } from "../lib/rules.js";
import { hint, table } from "../ui/elements.js";
import { unanswered } from "../ui/messages.js";
import { FileTrial } from "./file-trial.js";

const ROWS_SHOWN = 200;

function numberIn(parsed) {
  if (typeof parsed === "string") throw new ApiError({ status: 422, detail: whyNotANumber(parsed) });
  return parsed;
}

/** A number, or one beyond a detection limit, such as <0.05. */
function readingIn(parsed) {
  const [, sign, limit] = String(parsed).match(/^([<>]=?|[≤≥])(.+)/) ?? [];
  return sign ? sign + numberIn(parseNumber(limit)) : numberIn(parsed);
}

/** `cells` holds one case, whose `name`s are as chosen and whose other cells are as `typed`. */
function observationsIn(/** @type {any} */ { text, cells, inRows }) {
  if (cells) {
    const row = cells.map(({ name, typed }) => name ?? readingIn(parseNumber(typed)));
    return inRows ? [row] : row;
  }
  const readings = (line) => parseNumbers(line.replace(/([<>=≤≥]) +/g, "$1")).map(readingIn);
  return inRows ? text.split(/\n+/).map(readings) : readings(text);
}

async function classified({ path, fields, segment, stake, ...typed }) {
  const observations = observationsIn(typed);
  const forEach = (value) => (value === undefined ? undefined : observations.map(() => value));
  const beside = { segments: forEach(segment), stakes: forEach(stake && numberIn(parseNumber(stake))) };
  return { observations, ...(await post(path, { ...fields, observations, ...beside })) };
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

/** Any number of cases in one box. */
function listedCases(shown, slot) {
  const text = slot.value?.trim();
  const placeholder = hasSeveralFeatures(shown.problem)
    ? `One case to a line: ${shown.problem.features.join(", ")}`
    : `Such as ${sampleObservations(shown).join(", ")}`;
  return {
    typed: text && { text },
    controls: field("Observations", TextArea, slot, { placeholder, width: "whole", class: "number" }),
  };
}

/** One case, with a field for each feature: a name may hold whatever could part a list. */
function oneCase({ problem }, slot) {
  const cells = problem.features.map((feature) => {
    const [own, names] = [slot.at(feature), textsOf(problem, feature)];
    if (!names) return { typed: own.value?.trim(), control: field(feature, TextInput, own, { class: "number" }) };
    const name = chosenOf(names, own);
    return { name, control: field(feature, Select, own, { choices: textChoices(names), chosen: name }) };
  });
  const isFilled = cells.every(({ name, typed }) => name ?? typed);
  return {
    typed: isFilled && { cells: cells.map(({ control, ...cell }) => cell) },
    controls: cells.map((cell) => cell.control),
  };
}

const chosenOf = (names, slot) => (names.includes(slot.value) ? slot.value : names[0]);

/** `rule` is an answer whose value has a `problem` and a `solution`. */
export function Trial({ rule, notes }) {
  const shown = rule.value;
  const { problem } = shown;
  const { typed, controls } = problem.features?.some((feature) => textsOf(problem, feature))
    ? oneCase(shown, notes.at("case"))
    : listedCases(shown, notes.at("observations"));
  const segments = segmentsOf(problem);
  const segment = chosenOf(segments, notes.at("segment"));
  const stake = problem.costs_per_stake ? (notes.at("stake").value?.trim() ?? "") : undefined;
  const question = { ...target(shown, "classify"), ...typed, inRows: hasSeveralFeatures(problem), segment, stake };
  const answer = useAnswer(typed && stake !== "" ? question : undefined, classified);
  return html`<div class="stack">
    <div class="fields">
      ${controls}
      ${segment !== undefined && field("In the segment", Select, notes.at("segment"), { choices: textChoices(segments), chosen: segment })}
      ${stake !== undefined && field("With a stake of", TextInput, notes.at("stake"), { class: "number" })}
    </div>
    ${typed && stake === "" && hint("Fill in the stake, on which the action depends.")}
    <div aria-live="polite" aria-busy=${useSlow(answer)}>${unanswered(answer.error) ?? (answer.value && answerTable(answer.value))}</div>
    <${FileTrial} rule=${rule} />
  </div>`;
}
