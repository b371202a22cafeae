// How a fitted rule combines its columns.

import { html } from "../../core/preact.js";
import { linearScore, weightTable } from "../../panels/weights.js";
import { button, Card, hint } from "../../ui/elements.js";
import { work } from "./work.js";

export function Weights({ fit }) {
  const score = linearScore(fit);
  const straighten = button("Fit one weight for each column", () => work.root.at("model").set("logistic_regression"));
  return html`<${Card} title="How the columns are combined">
    ${score ? weightTable(score, fit.solution.classes) : [hint("This rule is no weighted sum of its columns."), html`<div>${straighten}</div>`]}
  <//>`;
}
