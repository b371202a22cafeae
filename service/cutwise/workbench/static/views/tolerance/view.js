// Acceptance limits for parts measured with a noisy gauge.

import { Answer } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { Rule } from "../../core/rule.js";
import { NumberInput } from "../../forms/controls.js";
import { criterionFields } from "../../forms/criterion.js";
import { field, fields, group } from "../../forms/form.js";
import { anyField, generated } from "../../forms/generated.js";
import { payoffFields } from "../../forms/payoffs.js";
import { post } from "../../lib/api.js";
import { number, percent, roundedWriter } from "../../lib/numbers.js";
import { requestSchema } from "../../lib/schema.js";
import { stretch } from "../../panels/outcomes.js";
import { RuleCard } from "../../panels/rule.js";
import { Usage } from "../../panels/usage.js";
import { Workspace } from "../../panels/workspace.js";
import { Card, figures } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";
import { work } from "./work.js";

export { work };

const ask = (request) => post("v1/tolerance", request);

/** Moved limits keep the valid range that the best ones were given. */
const judge = ({ criterion, valid_range, fallback_action }, request) =>
  ask({ ...request, order: undefined, criterion, valid_range, fallback_action });

const rule = new Rule(work, new Answer(() => work.request.value, ask), judge);

function Fields() {
  const { root } = work;
  const schema = requestSchema("/v1/tolerance");
  const noise = field("SD of its error", NumberInput, root.at("noise_sd"), { required: true });
  return [
    anyField("True sizes of the parts", schema.properties.process, root.at("process")),
    generated(schema, root, ["specification"]),
    group("Gauge", null, fields(noise, generated(schema, root, ["retest_cost"]))),
    payoffFields(root),
    criterionFields(schema, rule),
  ];
}

/** Ranges of readings, rounded, with their exact ends in the note. */
function rangeFigure(label, ranges, write, note = "") {
  const brief = ({ lower, upper }) => {
    if (lower === null) return upper === null ? "Always" : `Up to ${write(upper)}`;
    return upper === null ? `From ${write(lower)}` : `${write(lower)} to ${write(upper)}`;
  };
  const present = ranges.filter(Boolean);
  return [label, present.map(brief).join("; ") || "Never", note || present.map((each) => stretch(each)).join("; ")];
}

function oneStageFigure({ problem, solution }) {
  const { lower = null, upper = null } = problem.valid_range ?? {};
  const believed = (region) => ({ lower: region.lower ?? lower, upper: region.upper ?? upper });
  const accepted = solution.regions.filter((region) => region.action === "accept");
  const isCut = problem.valid_range && problem.fallback_action !== "accept";
  return rangeFigure(
    "Accept readings",
    isCut ? accepted.map(believed) : accepted,
    rule.rounded,
    "rounded; see “The rule”",
  );
}

function retestFigures({ acceptance, retest, expected_cost }) {
  const write = roundedWriter(
    [acceptance, retest.within, retest.acceptance].flatMap((each) => [each?.lower, each?.upper]),
  );
  return [
    rangeFigure("Accept at once", [acceptance], write),
    rangeFigure("Else measure again", [retest.within], write, `${percent(retest.rate)} of parts; reject the rest`),
    rangeFigure("Then accept a mean", [retest.acceptance], write),
    ["Cost", number(expected_cost), "per part, both stages together"],
  ];
}

function Results({ shown }) {
  const limits = figures(
    ...(shown.solution ? [oneStageFigure(shown)] : retestFigures(shown)),
    ["Consumer’s risk", percent(shown.consumer_risk), "of parts are bad, and accepted"],
    ["Producer’s risk", percent(shown.producer_risk), "of parts are good, and rejected"],
  );
  return html`<${Card} title="${shown.moved ? "Your" : "Best"} acceptance limits">${limits}${notices(shown.warnings)}<//>
    ${shown.solution && html`<${RuleCard} rule=${rule} /><${Usage} rule=${rule} />`}`;
}

export function View() {
  return html`<${Workspace} title="Guard bands for a noisy gauge" work=${work} answer=${rule} Fields=${Fields}
    purpose="A part that reads just inside its specification may be outside it. Find the readings worth accepting.">
    ${rule.value && html`<${Results} shown=${rule.value} />`}
  <//>`;
}
