// How far a fitted rule can be trusted: its intervals, its validation and its ROC curve.

import { Chart } from "../../charts/chart.js";
import { html } from "../../core/preact.js";
import { count, interval, number, percent, roundedWriter } from "../../lib/numbers.js";
import { chartKinds, hasSeveralFeatures } from "../../lib/rules.js";
import { inWords } from "../../lib/words.js";
import { inBrief, worthFigure } from "../../panels/outcomes.js";
import { Card, figures, hint, table } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";

const CUTOFFS_SHOWN = 8;
const PLAIN_RATES = [
  ["sensitivity", "Sensitivity"],
  ["specificity", "Specificity"],
];
const GREY_ZONE_RATES = [
  ["rule_out_sensitivity", "Rule-out sensitivity"],
  ["rule_in_specificity", "Rule-in specificity"],
  ["share_between", "Share between"],
];
const PREDICTIVE_VALUES = [
  ["ppv", "Right when it says yes (PPV)"],
  ["npv", "Right when it says no (NPV)"],
];

export function Evidence({ rule }) {
  const [fit, shown] = [rule.best.value, rule.value];
  const { solution, intervals, validation } = fit;
  const ends = (intervals?.thresholds ?? []).flatMap((each) => [each?.lower, each?.upper]);
  const write = roundedWriter([...solution.thresholds, ...ends], fit);
  const isShownBelow = ({ code }) => solution.warnings.some((own) => own.code === code);
  const hasRoc = chartKinds(shown.problem).some(([kind]) => kind === "roc");
  return html`<${Card} title="What the data say">
    ${shown.moved ? ownCutoff(shown, fit) : [figures(...cutoffFigures(fit, write), ...trustFigures(fit)), summary(fit)]}
    <div class="details">
      ${hasRoc && html`<${Chart} kind="roc" request=${{ problem: shown.problem, positive: fit.positive }} />`}
      <div class="stack">${!shown.moved && [validation && validationTable(solution, validation), diagnosticsTable(fit)]}</div>
    </div>
    ${!shown.moved && notices(fit.warnings.filter((each) => !isShownBelow(each)))}
  <//>`;
}

/** The intervals, the validation and any guarantee are of the fitted cutoff, and say nothing of another. */
function ownCutoff({ solution }, fit) {
  return [
    figures(["Your cutoff", solution.thresholds.join(", "), "not checked on unseen rows"], areaFigure(fit)),
    hint(`${inBrief(solution.regions)}. Put it back to see the fitted cutoff, with its interval and its validation.`),
  ];
}

const within = (ends, write) => (ends ? `95% interval ${interval(ends, write)}` : "no interval");

function cutoffFigures({ problem, solution: { thresholds }, intervals }, write) {
  if (thresholds.length > CUTOFFS_SHOWN) return [["Cutoffs", thresholds.length, "listed under “The rule”"]];
  return thresholds.map((value, index) => [
    thresholds.length > 1 ? `Cutoff ${index + 1}` : "Cutoff",
    write(value),
    hasSeveralFeatures(problem)
      ? `on a score of ${problem.features.join(", ")}`
      : within(intervals?.thresholds?.[index], write),
  ]);
}

/** With unequal costs the best rule may err often, so its cost is the test of it. */
function trustFigures(fit) {
  const { solution, validation } = fit;
  return [
    Number.isFinite(validation?.expected_utility) && unseenWorth(solution, validation),
    validation && [
      "Errors on unseen rows",
      percent(validation.error_rate),
      within(validation.intervals?.error_rate, percent),
    ],
    areaFigure(fit),
  ];
}

function areaFigure(fit) {
  const area = (value) => number(value, 3);
  return (
    fit.auc !== null && [
      "Area under the ROC curve",
      area(Math.max(fit.auc, 1 - fit.auc)),
      within(areaBounds(fit), area),
    ]
  );
}

function unseenWorth(solution, { expected_utility: utility, intervals: { expected_cost: cost } }) {
  const [label, value, note] = worthFigure(utility, solution, (word) => `${inWords(word)} on unseen rows`);
  const bounds = cost && utility > 0 ? { lower: -cost.upper, upper: -cost.lower } : cost;
  return [label, value, `${note}; ${within(bounds, (end) => number(end, 3))}`];
}

function summary(fit) {
  const { problem, solution, counts, dropped, guarantee } = fit;
  const { classes, regions, thresholds } = solution;
  const isModelled = problem.classes[0].distribution.family !== "empirical";
  return hint(
    regions.length > 0 && thresholds.length <= CUTOFFS_SHOWN && `${inBrief(regions, fit)}. `,
    `From ${classes.map((name) => `${count(counts[name])} ${name}`).join(", ")}`,
    dropped > 0 && `; ${count(dropped)} with a gap left out`,
    ".",
    guarantee && ` ${guarantee.detail}`,
    isModelled && " “The rule” shows the fitted model, not the rows.",
  );
}

/** The API's area is below a half where the later class reads lower. The rule and its curve point the other way. */
function areaBounds({ auc, intervals }) {
  const bounds = intervals?.auc;
  return bounds && auc < 0.5 ? { lower: 1 - bounds.upper, upper: 1 - bounds.lower } : bounds;
}

function validationTable({ classes, actions }, { confusion_counts: counts }) {
  const rows = classes.map((name) => [name, ...actions.map((action) => count(counts[name]?.[action] ?? 0))]);
  return [
    table("Validation", ["Rows held back", ...actions.map((action) => `→ ${action}`)], rows),
    hint("Each row was classified by a rule fitted without it. Their error rate is for the file’s mix of classes."),
  ];
}

function diagnosticsTable({ diagnostics, intervals, positive }) {
  const row = (/** @type {string[]} */ [key, label]) => [
    label,
    percent(diagnostics[key]),
    interval(intervals?.diagnostics?.[key], percent),
  ];
  const rates = [...(diagnostics?.share_between ? GREY_ZONE_RATES : PLAIN_RATES), ...PREDICTIVE_VALUES];
  return (
    diagnostics && [
      table("Diagnostics", [`Detecting ${positive}`, "Estimate", "95% interval"], rates.map(row)),
      hint("These are counted on the rows that the rule was fitted to, so they flatter it."),
    ]
  );
}
