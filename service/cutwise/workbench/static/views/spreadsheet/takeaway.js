// What the user takes away: a report to read, and tables for a spreadsheet.

import { useAction } from "../../core/action.js";
import { html } from "../../core/preact.js";
import { download } from "../../lib/browser.js";
import { csvFile } from "../../lib/csv.js";
import { shortest } from "../../lib/numbers.js";
import { areaOf } from "../../lib/rules.js";
import { inWords } from "../../lib/words.js";
import { stretch } from "../../panels/outcomes.js";
import { Report } from "../../panels/report.js";
import { partsOf } from "../../panels/varying.js";
import { hasScore, linearScore } from "../../panels/weights.js";
import { button } from "../../ui/elements.js";
import { failure } from "../../ui/messages.js";
import { rule } from "./answers.js";
import { chosen } from "./file.js";
import { work } from "./work.js";

/** Both get the answer's value, once that is current. `tables` gives each as [title, headings, rows]. */
function Takeaway({ answer, subject, report, tables }) {
  const saving = useAction();
  const name = `${work.state.$file?.name.replace(/\.[^.]*$/, "")}-${subject}`;
  const save = async () => {
    const current = await answer.current();
    if (!current) return;
    const filled = tables(current).filter(([, , rows]) => rows.length);
    download(`${name}.csv`, csvFile(filled.flatMap(([title, headings, rows]) => [[title], headings, ...rows, []])));
  };
  const request = (current) => ({ ...report(current), file: chosen.value });
  return html`<div class="tools">
    <${Report} answer=${answer} name=${name} request=${request} />
    ${button("Download the tables", () => saving.run(save), { class: "quiet" })}${failure(saving.error)}
  </div>`;
}

export function ruleTakeaway() {
  const report = ({ moved, problem }) => {
    const own = moved && { criterion: problem.criterion, order: undefined, guarantee: undefined, bootstrap: undefined };
    return { ...work.request.value, ...own, kind: "fit" };
  };
  const tables = (shown) => [...ruleTables(shown), ...(shown.moved ? [] : evidenceTables(shown))];
  return html`<${Takeaway} answer=${rule} subject="rule" report=${report} tables=${tables} />`;
}

export function rankingTakeaway(ranking) {
  const report = () => ({ ...ranking.question.request, kind: "compare" });
  const headings = [
    "Measurement",
    "Cost on unseen rows",
    "Their error rate",
    "AUC",
    "From",
    "To",
    "p against the best",
  ];
  const cells = ({ name, cost, errors, auc, bounds, p }) => [name, cost, errors, auc, bounds?.lower, bounds?.upper, p];
  const tables = ({ rows }) => [["Ranking", headings, rows.map(cells)]];
  return html`<${Takeaway} answer=${ranking} subject="ranking" report=${report} tables=${tables} />`;
}

/** A table with the rows of each segment, which it names in a first column. */
function bySegment(fit, title, headings, rowsOf) {
  if (!fit.problem.segments) return [title, headings, rowsOf(fit)];
  return [
    title,
    ["Segment", ...headings],
    partsOf(fit).flatMap((part) => rowsOf(part).map((row) => [part.name, ...row])),
  ];
}

function ruleTables(fit) {
  const { classes, actions } = fit.solution;
  const regions = (part) =>
    part.solution.regions.map((region) => [
      stretch(region, part),
      ...[region.lower, region.upper].map((end) => end && shortest(end, part)),
      region.action,
      region.probability,
    ]);
  const atStakes = ({ solution }) =>
    (solution.rules_by_stake ?? []).flatMap(({ stake, thresholds, actions: taken }) =>
      taken.map((action, at) => [stake, thresholds[at - 1], thresholds[at], action]),
    );
  const shares = ({ solution: { priors, confusion } }) =>
    classes.map((name) => [name, priors[name], ...actions.map((action) => confusion[name][action])]);
  const score = hasScore(fit) && linearScore(fit);
  return [
    bySegment(
      fit,
      "The rule",
      [hasScore(fit) ? "Score" : fit.problem.features[0], "From", "Below", "Action", "Share of cases"],
      regions,
    ),
    bySegment(fit, "Cutoffs by stake", ["Stake", "From", "Below", "Action"], atStakes),
    score && weightTable(score),
    bySegment(
      fit,
      "Share of each class that gets each action, by the model",
      ["True class", "Prior", ...actions],
      shares,
    ),
  ].filter(Boolean);
}

function weightTable({ terms, formulas }) {
  const rows = terms.map(({ name, lower, upper }, at) => [
    name,
    ...formulas.map(({ weights }) => weights[at]),
    lower,
    upper,
  ]);
  const headings = ["Term", ...formulas.map(({ heading }) => heading), "Reading held from", "To"];
  return ["Weights", headings, [...rows, ["Constant", ...formulas.map(({ constant }) => constant)]]];
}

function evidenceTables(fit) {
  const { solution, validation, intervals, diagnostics } = fit;
  const figure = (name, value, bounds) => [name, value, bounds?.lower, bounds?.upper];
  const rates = (own, bounds, where) =>
    Object.entries(own ?? {}).map(([key, value]) => figure(`${inWords(key)}, ${where}`, value, bounds?.[key]));
  const figures = [
    ...solution.thresholds.map((value, at) => figure("Cutoff", shortest(value, fit), intervals?.thresholds?.[at])),
    figure("Area under the ROC curve", ...areaOf(fit)),
    figure("Cost without measuring", -solution.baseline.expected_utility),
    figure("Cost on unseen rows", validation?.expected_cost, validation?.intervals.expected_cost),
    figure("Error rate on unseen rows", validation?.error_rate, validation?.intervals.error_rate),
    ...rates(validation?.diagnostics, validation?.intervals.diagnostics, "on unseen rows"),
    ...rates(diagnostics, intervals?.diagnostics, "on the fitted rows"),
  ];
  const counts = ({ validation: own }) =>
    Object.entries(own?.confusion_counts ?? {}).map(([name, row]) => [
      name,
      ...solution.actions.map((action) => row[action] ?? 0),
    ]);
  const title = `Figures${fit.positive ? ` for detecting ${fit.positive}` : ""}, with ${100 * fit.level}% intervals`;
  return [
    [title, ["Figure", "Estimate", "From", "To"], figures.filter(([, value]) => Number.isFinite(value))],
    bySegment(fit, "Unseen rows that got each action", ["True class", ...solution.actions], counts),
  ];
}
