// How far a fitted rule can be trusted: its intervals, its validation and its ROC curve.

import { Chart } from "../../charts/chart.js";
import { html } from "../../core/preact.js";
import { count, interval, number, percent, roundedWriter } from "../../lib/numbers.js";
import { areaOf, chartKinds } from "../../lib/rules.js";
import { inPageWords, inWords } from "../../lib/words.js";
import { gradeWriter, inBrief, worthFigure } from "../../panels/outcomes.js";
import { partsOf, varies } from "../../panels/varying.js";
import { hasScore } from "../../panels/weights.js";
import { button, Card, figures, hint, table } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";
import { contents } from "./answers.js";
import { takeUnlabelled } from "./columns.js";
import { columnNamed } from "./guess.js";
import { isMixture, work } from "./work.js";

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

export function Evidence({ rule, remedies, children }) {
  const [fit, shown] = [rule.best.value, rule.value];
  const { solution, intervals, validation } = fit;
  const ends = (intervals?.thresholds ?? []).flatMap((each) => [each?.lower, each?.upper]);
  const write = gradeWriter(fit) ?? roundedWriter([...solution.thresholds, ...ends], fit);
  const note = unlabelledNote();
  const isSaidElsewhere = ({ code, detail }) =>
    solution.warnings.some((own) => own.code === code) ||
    code === "one_sheet_read" ||
    (note && detail.includes("use_unlabelled"));
  const hasRoc = !varies(fit) && chartKinds(shown.problem).some(([kind]) => kind === "roc");
  return html`<${Card} title="What the data say">
    ${shown.moved ? ownCutoff(shown, fit) : [figures(...cutoffFigures(fit, write), ...trustFigures(fit)), summary(fit)]}
    ${note}
    <div class="details">
      ${hasRoc && html`<${Chart} kind="roc" request=${{ problem: shown.problem, positive: fit.positive }} />`}
      <div class="stack">${!shown.moved && [validation && validationTable(solution, validation), diagnosticsTable(fit)]}</div>
    </div>
    ${
      !shown.moved &&
      notices(
        fit.warnings.filter((each) => !isSaidElsewhere(each)),
        remedies,
      )
    }
    ${children}
  <//>`;
}

/** The intervals, the validation and any guarantee are of the fitted cutoff, and say nothing of another. */
function ownCutoff({ problem, solution }, fit) {
  return [
    figures(["Your cutoff", solution.thresholds.join(", "), "not checked on unseen rows"], areaFigure(fit)),
    hint(
      `${inBrief(solution.regions, { problem })}. Put it back to see the fitted cutoff, with its interval and its validation.`,
    ),
  ];
}

/** Where most rows lack a class, the few that have one were seldom picked at random. */
function unlabelledNote() {
  const { rows, columns = [] } = contents.value ?? {};
  const missing = columnNamed(columns, work.state.label)?.missing;
  if (isMixture(work.state) || !(missing > rows / 2)) return null;
  return html`<p class="notice">
    ${count(missing)} of ${count(rows)} rows have no class, and are left out. If the others were picked by their reading,
    these figures mislead. ${button("Use those rows too", () => takeUnlabelled(contents.value), { class: "quiet" })}
  </p>`;
}

const intervalName = ({ level }) => `${percent(level)} interval`;

const within = (fit, ends, write) => (ends ? `${intervalName(fit)} ${interval(ends, write)}` : "no interval");

function segmentFigures(fit) {
  const parts = partsOf(fit);
  if (parts.length > CUTOFFS_SHOWN / 2) return [["Cutoffs", "by segment", "listed under “The rule”"]];
  return parts.map((part) => {
    const { thresholds, regions } = part.solution;
    const cutoffs = thresholds.map(gradeWriter(fit) ?? roundedWriter(thresholds, part)).join(", ");
    const actions = regions.map((region) => region.action).join(" | ");
    return [`Cutoff for ${part.name}`, cutoffs || "none", hasScore(fit) ? `on the score; ${actions}` : actions];
  });
}

function cutoffFigures(fit, write) {
  const { problem, solution, intervals } = fit;
  const { thresholds } = solution;
  if (problem.costs_per_stake) return [["Cutoff", "varies", `with ${fit.columns.stake}; see “The rule”`]];
  if (problem.segments) return segmentFigures(fit);
  if (solution.regions.length === 1) return [["Cutoff", "none", `always ${solution.regions[0].action}`]];
  if (thresholds.length > CUTOFFS_SHOWN) return [["Cutoffs", thresholds.length, "listed under “The rule”"]];
  return thresholds.map((value, index) => [
    thresholds.length > 1 ? `Cutoff ${index + 1}` : "Cutoff",
    write(value),
    hasScore(fit) ? `on a score of ${problem.features.join(", ")}` : within(fit, intervals?.thresholds?.[index], write),
  ]);
}

/** With unequal costs the best rule may err often, so its cost is the test of it. */
function trustFigures(fit) {
  const { validation } = fit;
  return [
    Number.isFinite(validation?.expected_utility) && unseenWorth(fit),
    validation && [
      "Errors on unseen rows",
      percent(validation.error_rate),
      within(fit, validation.intervals?.error_rate, percent),
    ],
    areaFigure(fit),
  ];
}

function areaFigure(fit) {
  const area = (value) => number(value, 3);
  const [auc, bounds] = areaOf(fit);
  const note = `${hasScore(fit) ? "on the fitted rows; " : ""}${within(fit, bounds, area)}`;
  return auc !== null && ["Area under the ROC curve", area(auc), note];
}

function unseenWorth(fit) {
  const [utility, cost] = [fit.validation.expected_utility, fit.validation.intervals.expected_cost];
  const [label, value, note] = worthFigure(utility, fit.solution, (word) => `${inWords(word)} on unseen rows`);
  const bounds = cost && utility > 0 ? { lower: -cost.upper, upper: -cost.lower } : cost;
  return [label, value, `${note}; ${within(fit, bounds, (end) => number(end, 3))}`];
}

function summary(fit) {
  const { solution, counts, unlabelled, dropped, guarantee } = fit;
  const { classes, regions, thresholds } = solution;
  const isModelled = work.state.model !== "empirical";
  const rows = [...classes.map((name) => [counts[name], name]), [unlabelled, "rows without a class"]]
    .filter(([size]) => size > 0)
    .map(([size, name]) => `${count(size)} ${name}`);
  return hint(
    regions.length > 0 && thresholds.length <= CUTOFFS_SHOWN && `${inBrief(regions, fit)}. `,
    `From ${rows.join(", ")}`,
    dropped > 0 && `; ${count(dropped)} with a gap left out`,
    ".",
    guarantee && ` ${inPageWords(guarantee.detail)}`,
    isModelled && " “The rule” shows the fitted model, not the rows.",
  );
}

function validationTable({ classes, actions }, { confusion_counts: counts }) {
  const rows = classes.map((name) => [name, ...actions.map((action) => count(counts[name]?.[action] ?? 0))]);
  return [
    table("Validation", ["Rows held back", ...actions.map((action) => `→ ${action}`)], rows),
    hint("Each row was classified by a rule fitted without it. Their error rate is for the file’s mix of classes."),
  ];
}

function diagnosticsTable(fit) {
  const { diagnostics, intervals, positive } = fit;
  const row = (/** @type {string[]} */ [key, label]) => [
    label,
    percent(diagnostics[key]),
    interval(intervals?.diagnostics?.[key], percent),
  ];
  const rates = [...(diagnostics?.share_between ? GREY_ZONE_RATES : PLAIN_RATES), ...PREDICTIVE_VALUES];
  return (
    diagnostics && [
      table("Diagnostics", [`Detecting ${positive}`, "Estimate", intervalName(fit)], rates.map(row)),
      hint("These are counted on the rows that the rule was fitted to, so they flatter it."),
    ]
  );
}
