// One stored version: a plain rule, a rule for each segment, or a network.

import { Chart } from "../../charts/chart.js";
import { html, useSignal } from "../../core/preact.js";
import { roundedWriter } from "../../lib/numbers.js";
import { chartKinds, storedPath, withRule } from "../../lib/rules.js";
import { confusionTable, headline, regionTable } from "../../panels/outcomes.js";
import { Snippets } from "../../panels/snippets.js";
import { Trial } from "../../panels/trial.js";
import { button, Card, hint } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";
import { openAsProblem } from "../problem/work.js";

const CALL_ELSEWHERE = "Call or change it through the API, Python or the command line.";
const NEEDS_STAKES = "This rule needs each case's stake. Call it through the API, Python or the command line.";

/** `rule` is an answer whose value is the stored version. */
export function StoredRule({ rule, notes }) {
  const { name, version, problem } = rule.value;
  const Body = problem.segments ? Segments : problem.nodes ? Network : Plain;
  const isUsable = Body === Plain && !problem.costs_per_stake;
  const edit = button("Open in the editor", () => openAsProblem(problem, name), { disabled: !rule.isCurrent });
  return html`<section class="card">
      <div class="toolbar"><h2>${name}, version ${version}</h2>${isUsable && edit}</div>
      <${Body} ...${rule.value} />
    </section>
    ${
      isUsable &&
      html`<div class="pair">
        <${Card} title="Try it"><${Trial} rule=${rule} notes=${notes} /><//>
        <${Card} title="Use it"><${Snippets} rule=${rule} notes=${notes} /><//>
      </div>`
    }`;
}

function Plain({ problem, solution }) {
  const ends = useSignal([]);
  const [kind] = chartKinds(problem)[0] ?? [];
  const request = { problem: solution.regions.length ? withRule(problem, solution) : problem };
  return html`${headline(solution, roundedWriter([...solution.thresholds, ...ends.value]))}
    ${problem.costs_per_stake && [notices(solution.warnings), hint(NEEDS_STAKES)]}
    ${kind && html`<${Chart} kind=${kind} request=${request} ends=${ends} />`}
    <div class="details">${regionTable(solution.regions)}${confusionTable(solution)}</div>`;
}

function Network({ name, solution }) {
  return [
    hint(`This is a network, which decides: ${Object.keys(solution.policies).join(", ")}.`),
    hint(`This page cannot draw or try it. Send its cases to POST /${storedPath(name, "/classify")}.`),
  ];
}

function Segments({ problem, solution }) {
  const write = roundedWriter(Object.values(solution.segments).flatMap((own) => own.thresholds));
  const segment = ([name, own]) =>
    html`<div><h3>${name}</h3>${problem.stakes ? headline(own, write) : regionTable(own.regions)}</div>`;
  return html`${hint("This rule differs by segment. ", problem.stakes ? NEEDS_STAKES : CALL_ELSEWHERE)}
    <div class="details">${Object.entries(solution.segments).map(segment)}${confusionTable(solution)}</div>`;
}
