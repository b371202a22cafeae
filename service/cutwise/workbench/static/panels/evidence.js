// How far a fitted rule can be trusted: its intervals, its validation and its ROC curve.

import { Chart } from "../charts/chart.js";
import { card, figures, fill, h, hint, notices, table } from "../lib/dom.js";
import { count, cutoffWriter, interval, number, percent } from "../lib/numbers.js";
import { chartKinds, hasSeveralFeatures } from "../lib/rules.js";
import { inBrief } from "./outcomes.js";

const DIAGNOSTICS = [
  ["sensitivity", "Sensitivity"],
  ["specificity", "Specificity"],
  ["ppv", "Right when it says yes (PPV)"],
  ["npv", "Right when it says no (NPV)"],
];

export class Evidence {
  #roc = new Chart();
  #headline = h("div", { class: "stack" });
  #tables = h("div", { class: "stack" });
  #warnings = h("div", { class: "stack" });
  element = card(
    "What the data say",
    this.#headline,
    h("div", { class: "details" }, this.#roc.element, this.#tables),
    this.#warnings,
  );

  async show(fit, positive) {
    const { problem, solution, counts, dropped, auc, intervals, validation } = fit;
    const bounds = intervals?.thresholds ?? [];
    const write = cutoffWriter([...solution.thresholds, ...bounds.flatMap((each) => [each?.lower, each?.upper])]);
    const within = (ends, writer) => (ends ? `95% interval ${interval(ends, writer)}` : "no interval");
    const combined = hasSeveralFeatures(problem);
    const modelled = problem.classes[0].distribution.family !== "empirical";
    const name = (index) => (solution.thresholds.length > 1 ? `Cutoff ${index + 1}` : "Cutoff");
    const rows = solution.classes.map((each) => `${count(counts[each])} ${each}`).join(", ");
    fill(
      this.#headline,
      figures(
        ...solution.thresholds.map((value, index) => [
          name(index),
          write(value),
          combined ? `on a score of ${problem.features.join(", ")}` : within(bounds[index], write),
        ]),
        validation && [
          "Errors on unseen rows",
          percent(validation.error_rate),
          within(validation.intervals?.error_rate, percent),
        ],
        auc !== null && [
          "Area under the ROC curve",
          number(Math.max(auc, 1 - auc), 3),
          within(areaBounds(fit), (end) => number(end, 3)),
        ],
      ),
      hint(
        solution.regions.length > 0 && `${inBrief(solution.regions, write)}. `,
        `From ${rows}`,
        dropped > 0 && `; ${count(dropped)} with a gap left out`,
        ".",
        modelled && " The charts show the fitted model, not the rows.",
      ),
    );
    fill(this.#tables, validation && validationTable(solution, validation), diagnosticsTable(fit, positive));
    fill(
      this.#warnings,
      notices([
        ...fit.warnings.filter(({ code }) => !solution.warnings.some((own) => own.code === code)),
        ...(validation?.warnings ?? []),
      ]),
    );
    this.#roc.element.hidden = !chartKinds(problem).some(([kind]) => kind === "roc");
    if (!this.#roc.element.hidden) await this.#roc.show("roc", { problem, positive });
  }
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
    hint("Each row was classified by a rule fitted without it."),
  ];
}

function diagnosticsTable({ diagnostics, intervals }, positive) {
  const row = ([key, label]) => [label, percent(diagnostics[key]), interval(intervals?.diagnostics?.[key], percent)];
  return (
    diagnostics && [
      table("Diagnostics", [`Detecting ${positive}`, "Estimate", "95% interval"], DIAGNOSTICS.map(row)),
      hint("These come from the rows that the rule was fitted to, so they flatter it a little."),
    ]
  );
}
