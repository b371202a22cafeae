// A rule whose cutoffs vary: by segment, with the stake, or both.

import { Chart } from "../charts/chart.js";
import { html } from "../core/preact.js";
import { Select, textChoices } from "../forms/controls.js";
import { field } from "../forms/form.js";
import { number, percent } from "../lib/numbers.js";
import { chartKinds, segmentsOf } from "../lib/rules.js";
import { sum } from "../model/priors.js";
import { Card, figures, hint, switcher, table } from "../ui/elements.js";
import { notices } from "../ui/messages.js";
import { confusionTable, inBrief, worthFigure } from "./outcomes.js";
import { hasScore } from "./weights.js";

export const varies = ({ problem }) => Boolean(problem.segments || problem.costs_per_stake);

/** The fit as each segment has it, with its `name` and `share`; or, without segments, the fit itself. */
export function partsOf(fit) {
  const { problem, solution, validation } = fit;
  const short = [...(fit.short_thresholds ?? [])];
  const total = sum(problem.segments?.map(({ share }) => share ?? 1) ?? []);
  const part = ({ name, share, classes }) => ({
    name,
    share: (share ?? 1) / total,
    problem: { ...problem, segments: undefined, classes },
    solution: solution.segments[name],
    validation: validation?.segments?.[name],
    short_thresholds: short.splice(0, solution.segments[name].thresholds.length),
  });
  return problem.segments?.map(part) ?? [fit];
}

function segmentTable(parts, fit) {
  const row = (part) => [
    part.name,
    percent(part.share),
    ...(fit.problem.costs_per_stake
      ? []
      : [part.solution.regions.map((region) => html`<span class="line">${inBrief([region], part)}</span>`)]),
    ...fit.solution.actions.map((action) => percent(part.solution.action_rates[action])),
    percent((part.validation ?? part.solution).error_rate),
  ];
  const rule = fit.problem.costs_per_stake ? [] : [hasScore(fit) ? "Rule on the score" : "Rule"];
  const actions = fit.solution.actions.map((action) => `→ ${action}`);
  return table(
    "Segments",
    [
      fit.columns?.segment ?? "Segment",
      "Share",
      ...rule,
      ...actions,
      parts[0].validation ? "Errors on unseen rows" : "Errors",
    ],
    parts.map(row),
  );
}

function stakeTable({ solution: { rules_by_stake: rules } }, fit) {
  const inWords = ({ thresholds, actions }) =>
    thresholds.length
      ? actions.map(
          (action, at) =>
            `${action} ${at ? `from ${number(thresholds[at - 1], 3)}` : `below ${number(thresholds[0], 3)}`}`,
        )
      : [`always ${actions[0]}`];
  const rows = rules?.map((rule) => [number(rule.stake), inWords(rule).join("; ")]);
  const reading = hasScore(fit) ? "the score" : (fit.problem.features?.[0] ?? "the reading");
  return (
    rows?.length > 0 && table("Cutoffs by stake", [fit.columns?.stake ?? "Stake", `Rule on ${reading}, rounded`], rows)
  );
}

function charts({ problem, name }, fit, notes) {
  const slot = notes.at("chart");
  const kinds = chartKinds(problem).filter(([kind]) => ["densities", "posteriors", "roc", "stakes"].includes(kind));
  const [kind] = kinds.find(([each]) => each === slot.value) ?? kinds[0] ?? [];
  const choice = { choices: textChoices(segmentsOf(fit.problem)), chosen: name };
  return html`<div class="toolbar">
      ${kinds.length > 1 && switcher("Chart", kinds, kind, (each) => slot.set(each))}
      ${name !== undefined && field("Segment on show", Select, notes.at("segment"), choice)}
    </div>
    ${kind && html`<${Chart} kind=${kind} request=${{ problem: fit.problem, segment: name }} />`}`;
}

/** `fit` has a `problem` and a `solution`, and more if it was fitted. `aside` stands beside the title. */
export function VaryingRule({ fit, notes, remedies, aside }) {
  const { problem, solution } = fit;
  const parts = partsOf(fit);
  const shown = parts.find(({ name }) => name === notes.at("segment").value) ?? parts[0];
  const saved = solution.value_of_segments;
  return html`<${Card} title="The rule" aside=${aside}>
    ${figures(
      worthFigure(solution.expected_utility, solution, (word) => `Expected ${word}`),
      ["Error rate", percent(solution.error_rate), "of all cases"],
      Number.isFinite(saved) && ["Saved by the segments", number(saved, 3), "per case, by the model"],
    )}
    ${problem.segments && segmentTable(parts, fit)}${charts(shown, fit, notes)}
    ${shown.name !== undefined && hint(`In ${shown.name}:`)}
    <div class="details">${stakeTable(shown, fit)}${confusionTable(shown.solution)}</div>
    ${notices(solution.warnings, remedies)}
  <//>`;
}
