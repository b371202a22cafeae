// One stored version: what it does, what it assumes, and a place to try it.

import { Chart } from "../../charts/chart.js";
import { useAnswer } from "../../core/answer.js";
import { html, useSignal } from "../../core/preact.js";
import { Select, textChoices } from "../../forms/controls.js";
import { field } from "../../forms/form.js";
import { post } from "../../lib/api.js";
import { roundedWriter } from "../../lib/numbers.js";
import { chartKinds, segmentsOf, withRule } from "../../lib/rules.js";
import { confusionTable, headline, regionTable } from "../../panels/outcomes.js";
import { RetestStages, RetestTrial, withClasses } from "../../panels/retest.js";
import { riskFigures } from "../../panels/risks.js";
import { Snippets } from "../../panels/snippets.js";
import { Trial } from "../../panels/trial.js";
import { hasScore, linearScore, weightTable } from "../../panels/weights.js";
import { Card, Derived } from "../../ui/elements.js";
import { unanswered } from "../../ui/messages.js";
import { factTable } from "./differences.js";
import { ROUNDED } from "./facts.js";
import { NetworkTrial } from "./network.js";
import { work } from "./work.js";

const { notes } = work;

/** `rule` is an answer whose value is the stored version. */
export function StoredRule({ rule }) {
  const stored = rule.value;
  const { problem, solution, tolerance } = stored;
  const score = !problem.nodes && hasScore(stored) && linearScore(stored);
  const Summary = problem.nodes ? !tolerance && Network : problem.segments ? Segments : Plain;
  const assumed = ROUNDED.inputs(stored).filter(([, words]) => words);
  return html`<${Card} title="What it does">
      ${tolerance && html`<${Tolerance} tolerance=${tolerance} />`}
      ${Summary && html`<${Summary} ...${stored} />`}
      ${score && weightTable(score, solution.classes)}
      <details open=${Boolean(tolerance)}>
        <summary>What it assumes</summary>
        ${factTable("What it assumes", ["What", "As saved"], assumed)}
      </details>
    <//>
    <${Use} rule=${rule} />`;
}

function Use({ rule }) {
  const { name, problem, tolerance } = rule.value;
  const trial = (content) => html`<${Card} title="Try it">${content}<//>`;
  if (problem.nodes && tolerance) return trial(html`<${RetestTrial} rule=${rule} notes=${notes} />`);
  if (problem.nodes)
    return trial(html`<${NetworkTrial} stored=${rule.value} slot=${notes.at("known", `of ${name}`)} />`);
  return html`<div class="pair">
    ${trial(html`<${Trial} rule=${rule} notes=${notes} />`)}
    <${Card} title="Use it"><${Snippets} rule=${rule} notes=${notes} /><//>
  </div>`;
}

/** `charted` replaces the chart's request, which otherwise holds the problem to its stored thresholds. */
function Plain({ problem, solution, tolerance, charted }) {
  const ends = useSignal([]);
  const [kind] = chartKinds(problem)[0] ?? [];
  const isFixed = solution.regions.length > 0 && !problem.costs_per_stake;
  const request = charted ?? {
    problem: isFixed ? withRule(problem, solution) : problem,
    specification: tolerance?.specification,
  };
  const fit = { problem, solution };
  const reading = problem.score || hasScore(fit) ? "Score" : problem.features?.[0];
  return html`${!tolerance && headline(solution, roundedWriter([...solution.thresholds, ...ends.value]), fit)}
    ${kind && html`<${Chart} kind=${kind} request=${request} ends=${ends} />`}
    <div class="details">${isFixed && regionTable(solution.regions, fit, reading)}${confusionTable(solution)}</div>`;
}

/** What the store holds of a tolerance's answer is its rule alone: no risks, and no limits on a retest's mean. */
function Tolerance({ tolerance }) {
  const answer = useAnswer(tolerance, async (asked) => withClasses(await post("v1/tolerance", asked), asked));
  const results = (shown) => html`${riskFigures(shown)}${shown.retest && html`<${RetestStages} shown=${shown} />`}`;
  return html`${unanswered(answer.error)}<${Derived} from=${answer}>${answer.value && results(answer.value)}<//>`;
}

function Network({ problem, solution }) {
  return html`<${Chart} kind="network" request=${{ network: problem }} />
    ${factTable(
      "The policy",
      ["Decision", "Action"],
      ROUNDED.outcome({ problem, solution }).filter(([, words]) => words),
    )}`;
}

function Segments({ problem, solution }) {
  const names = segmentsOf(problem);
  const slot = notes.at("segment");
  const name = names.includes(slot.value) ? slot.value : names[0];
  const { classes, share: _, name: __, ...payoffs } = problem.segments[names.indexOf(name)];
  const terms = payoffs.costs || payoffs.utilities ? { costs: undefined, utilities: undefined, ...payoffs } : {};
  const own = { ...problem, segments: undefined, classes, ...terms };
  // What is known of stakes belongs to all the segments together.
  const charted = problem.costs_per_stake && { problem, segment: name };
  return html`${factTable(
    "Every segment",
    ["What", "As saved"],
    ROUNDED.outcome({ problem, solution }).filter(([, words]) => words),
  )}
    <div class="toolbar">${field("Segment on show", Select, slot, { choices: textChoices(names), chosen: name })}</div>
    <${Plain} problem=${own} solution=${solution.segments[name]} charted=${charted} />`;
}
