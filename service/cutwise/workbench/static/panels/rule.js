// A problem's rule: its figures, its charts, and what it costs to move its thresholds.

import { Chart } from "../charts/chart.js";
import { Handles } from "../charts/handles.js";
import { html, useSignal } from "../core/preact.js";
import { Select } from "../forms/controls.js";
import { number, parseNumber, percent, whyNotANumber } from "../lib/numbers.js";
import { ALONG_THE_LINE, chartKinds, hasSeveralFeatures, unfixed } from "../lib/rules.js";
import { brokenLimits } from "../model/limits.js";
import { button, Card, hint, switcher } from "../ui/elements.js";
import { failure, notices } from "../ui/messages.js";
import { confusionTable, headline, regionTable } from "./outcomes.js";

const THRESHOLDS_TYPED = 6;
const WEIGHTINGS = [
  [undefined, "Scaled so that all show"],
  [true, "Weighted by priors"],
  ["costs", "By priors and costs"],
  [false, "Each class to itself"],
];

/** `remedies` offers buttons for the solution's warnings. `aside` stands beside the title. */
export function RuleCard({ rule, remedies, aside }) {
  const { problem, solution } = rule.value;
  const reading = problem.score || hasSeveralFeatures(problem) ? "Score" : problem.features?.[0];
  return html`<${Card} title="The rule" aside=${aside}>
    ${headline(solution, rule.rounded, rule.value)}
    <${Charts} rule=${rule} />
    <${Verdict} rule=${rule} />
    <div class="details">
      ${notices(solution.warnings, remedies)}${regionTable(solution.regions, rule.value, reading)}${confusionTable(solution)}
    </div>
  <//>`;
}

/** `specification` is a tolerance's. */
export function Charts({ rule, specification }) {
  const { problem } = rule.value;
  const [chosen, weighted] = ["chart", "weighted"].map((key) => rule.work.notes.at(key));
  const kinds = chartKinds(problem);
  if (!kinds.length) return hint("Three or more classes can be charted in two measurements at most.");
  const [kind] = kinds.find(([each]) => each === chosen.value) ?? kinds[0];
  const request = {
    // That chart is of the best threshold, wherever the user has put theirs.
    problem: kind === "sensitivity" ? unfixed(rule.best.value.problem) : (rule.comingProblem ?? problem),
    ...(ALONG_THE_LINE.includes(kind) && { x_range: rule.work.state.$moved?.range, specification }),
    weighted: kind === "densities" ? weighted.value : undefined,
  };
  const overlay = ({ line }) => line && html`<${Handles} rule=${rule} line=${line} />`;
  return html`<div class="toolbar">
      ${switcher("Chart", kinds, kind, (each) => chosen.set(each))}
      ${kind === "densities" && html`<${Select} slot=${weighted} choices=${WEIGHTINGS} aria-label="Heights of the curves" />`}
    </div>
    <${Chart} kind=${kind} request=${request} overlay=${overlay} ends=${rule.ends} isQuiet=${!rule.isCurrent} />`;
}

/** `finding` says what a move has done. By default, that is its cost and the limits that it breaks. */
export function Verdict({ rule, finding = findingOf(rule) }) {
  const { moved } = rule.value;
  const { thresholds } = rule;
  const advice = thresholds.length > 0 && hint("Drag a threshold, or type one, to see what another cutoff costs.");
  const input = (_, index) => html`<${ThresholdInput} rule=${rule} index=${index} />`;
  return html`<div class="verdict">
    <div role="status">${finding || advice}</div>
    ${thresholds.length <= THRESHOLDS_TYPED && thresholds.map(input)}
    ${moved && button("Put it back", () => rule.putBack())}
  </div>`;
}

/** It takes a number on Enter or on leaving: a half-typed one would send the chart far away. */
function ThresholdInput({ rule, index }) {
  const { thresholds } = rule;
  const draft = useSignal({ of: Number.NaN, text: "", message: "" });
  const own = thresholds[index] !== rule.best.value.solution.thresholds[index];
  const { text, message } =
    draft.value.of === thresholds[index] ? draft.value : { text: own ? thresholds[index] : "", message: "" };
  const hold = (typed, fault = "") => {
    draft.value = { of: thresholds[index], text: typed, message: fault };
  };
  const onChange = async ({ target: { value: typed } }) => {
    const value = parseNumber(typed);
    if (typeof value === "string") return hold(typed, whyNotANumber(value));
    if (!rule.best.isCurrent && !(await rule.best.current())) return;
    const { thresholds: now } = rule;
    if (index >= now.length) return;
    if (value !== undefined && (value <= now[index - 1] || value >= now[index + 1])) {
      return hold(typed, "Keep the thresholds in rising order.");
    }
    draft.value = { of: Number.NaN, text: "", message: "" };
    if (value === undefined) rule.putBack();
    else rule.move(now.with(index, value));
  };
  return html`<label>
      ${thresholds.length > 1 ? `Set threshold ${index + 1}` : "Set the threshold"}
      <input class="number" autocomplete="off" value=${text} placeholder=${rule.rounded(thresholds[index])}
        aria-invalid=${message ? true : undefined} onInput=${({ target }) => hold(target.value)} onChange=${onChange} />
    </label>
    ${message && failure({ message })}`;
}

function costOfRegret({ value: { solution, moved }, best }) {
  const isCheapest = ({ regret, expected_cost: cost }) => regret <= 1e-9 * Math.abs(cost);
  // Under limits, or by another criterion, the best rule is not the one that regret is counted from.
  const peer = isCheapest(best.value.solution) ? "the optimum" : "the cheapest rule";
  if (isCheapest(solution)) return moved && `This cutoff costs no more than ${peer}.`;
  const { regret, expected_cost: cost } = solution;
  const share = cost > regret && ` (${percent(regret / (cost - regret))} more)`;
  const subject = moved ? "Your cutoff" : "This rule";
  return html`${subject} costs <strong>${number(regret, 3)}</strong> per case above ${peer}${share}.`;
}

/** A moved threshold is held to no limit. */
function findingOf(rule) {
  const { moved, chosenFor, solution } = rule.value;
  const broken = moved ? brokenLimits(chosenFor, solution) : [];
  const cost = costOfRegret(rule);
  return broken.length ? html`${cost} It <strong>breaks a limit</strong>: ${broken.join(" ")}` : cost;
}
