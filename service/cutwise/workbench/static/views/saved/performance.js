// What a rule has really cost, and whether to move it.

import { Chart } from "../../charts/chart.js";
import { useAnswer } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { get } from "../../lib/api.js";
import { count, interval, number, percent } from "../../lib/numbers.js";
import { when } from "../../panels/toolbar.js";
import { button, Card, Derived, figures, hint, table } from "../../ui/elements.js";
import { notices, unanswered, worded } from "../../ui/messages.js";
import { Confirmed, TAKES_EFFECT } from "./changing.js";
import { NONE_RECORDED } from "./decisions.js";
import { DifferenceTable } from "./differences.js";
import { reopen, reopening } from "./reopen.js";
import { address, change, changes, readVersion, work } from "./work.js";

const VERDICTS = { keep: "Keep the rule", move: "Move the rule", too_few: "Too few outcomes to say" };
const UPLOAD = { label: "Upload outcomes", act: () => work.notes.at("part").set("decisions") };

async function assessed({ name }) {
  const performance = await get(address(name, "/performance"));
  return { ...performance, stored: await readVersion({ name, version: performance.version }) };
}

const chartOf = (_, { name, width, height }) =>
  get(address(name, "/performance", { format: "vega-lite", width, height }));

function remediesFor(stored) {
  const refit = { label: "Fit it again", act: () => location.assign("#spreadsheet") };
  const edit = { label: reopening(stored).label, act: () => reopen(stored) };
  const byCode = {
    action_without_outcomes: UPLOAD,
    partly_labelled: UPLOAD,
    cases_without_action: edit,
    limit_broken: refit,
  };
  return ({ code }) => byCode[code];
}

function segmentTable(segments) {
  const row = ([name, own]) => [
    name,
    count(own.decisions),
    count(own.labelled),
    number(own.expected_cost),
    number(own.promised_cost),
  ];
  return table(
    "By segment",
    ["Segment", "Cases", "Outcomes", "Real cost", "Promised"],
    Object.entries(segments).map(row),
  );
}

function Figures({ name, shown }) {
  const { decisions, labelled, expected_cost: cost, promised_cost: promise, intervals, error_areas: errors } = shown;
  const range = cost === null ? "unknown until each action has outcomes" : interval(intervals.expected_cost, number);
  const row = ([member, share]) => [member, percent(share), interval(intervals.error_areas[member], percent)];
  return html`${figures(
    ["Real cost", number(cost), cost === null ? range : `per case; ${range}`],
    ["Promised cost", number(promise), "per case"],
    ["Outcomes", count(labelled), `of ${count(decisions)} cases, from every version`],
  )}
    ${cost !== null && html`<${Chart} kind="performance" request=${{ name, changes: changes.value }} specOf=${chartOf} />`}
    <div class="details">
      ${notices(shown.warnings, remediesFor(shown.stored))}
      ${cost !== null && table("Real errors", ["True class", "Got a wrong action", "95% interval"], Object.entries(errors).map(row))}
      ${shown.segments && segmentTable(shown.segments)}
    </div>`;
}

function Advice({ history, shown: { advice, stored, drift } }) {
  const report = (version) => `Version ${version} is in use, and is fitted to the outcomes.`;
  // If the advice is on another version than the latest, it is refused.
  const move = (comment) =>
    change({ ...history, latest: stored.version }, "PUT", "", { body: advice.problem, comment }, report);
  return html`<${Card} title="Advice on version ${stored.version}">
    <p><strong>${VERDICTS[advice.verdict]}.</strong> ${worded(advice)}</p>
    ${advice.since && hint(`This rests on the cases since ${when(advice.since)}.`)}
    ${advice.verdict === "too_few" && html`<div>${button(UPLOAD.label, UPLOAD.act)}</div>`}
    ${
      advice.problem &&
      html`<${DifferenceTable} before=${stored} after=${advice} headings=${["Now", "Advised"]} />
        <div>
          <${Confirmed} label="Move the rule" kind="primary" title="Move “${history.name}”?" confirm="Put it in use" asksWhy act=${move}>
            <p>The advised rule is saved as version ${history.latest + 1}. ${TAKES_EFFECT}</p>
          <//>
        </div>`
    }
    ${notices(
      drift?.warnings.filter(({ code }) => code === "distribution_changed" && !advice.problem),
      () => UPLOAD,
    )}
  <//>`;
}

export function Performance({ history }) {
  const { name } = history;
  const answer = useAnswer({ name, changes: changes.value }, assessed);
  const shown = answer.value;
  const body = () => (shown.decisions ? html`<${Figures} name=${name} shown=${shown} />` : hint(NONE_RECORDED));
  return html`<${Card} title="Performance">
      ${unanswered(answer.error)}${!shown && !answer.error && hint("Counting the outcomes…")}
      <${Derived} from=${answer}>${shown && body()}<//>
    <//>
    <${Derived} from=${answer}>${shown?.decisions > 0 && html`<${Advice} history=${history} shown=${shown} />`}<//>`;
}
