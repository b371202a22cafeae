// Acceptance limits for parts measured with a noisy gauge.

import { html } from "../../core/preact.js";
import { count, interval, number, percent, roundedWriter } from "../../lib/numbers.js";
import { confusionTable, regionTable } from "../../panels/outcomes.js";
import { Report } from "../../panels/report.js";
import { RetestStages, RetestTrial } from "../../panels/retest.js";
import { risk, riskFigures } from "../../panels/risks.js";
import { Charts, Verdict } from "../../panels/rule.js";
import { Saving } from "../../panels/saving.js";
import { Usage } from "../../panels/usage.js";
import { Workspace } from "../../panels/workspace.js";
import { Card, figures, hint } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";
import { chosen, isRestoring, rule, takeFile } from "./answers.js";
import { Fields, remedies } from "./form.js";
import { withSource, work } from "./work.js";

export { takeFile, work };

// Any other warning is about the readings, and holds wherever the limits are put.
const OF_THE_LIMITS = [
  "nothing_accepted",
  "acceptance_not_an_interval",
  "no_acceptance_limit",
  "parts_sent_on",
  "valid_range_overrules",
];
const isOfTheLimits = ({ code }) => OF_THE_LIMITS.includes(code);

function rangeFigure(label, ranges, write, note) {
  const brief = ({ lower, upper }) => {
    if (lower === null) return upper === null ? "Always" : `Up to ${write(upper)}`;
    return upper === null ? `From ${write(lower)}` : `${write(lower)} to ${write(upper)}`;
  };
  const written = ranges.filter(Boolean).map(brief).join("; ");
  return written ? [label, written, note] : [label, "Never"];
}

const acceptedRegions = (solution) => solution.regions.filter((region) => region.action === "accept");

/** The part of a region in which readings are believed, if there is any. The others get the fallback action. */
function believed(region, { valid_range: valid, fallback_action }) {
  if (!valid || fallback_action === "accept") return region;
  const inner = (end, pick) =>
    region[end] === null ? (valid[end] ?? null) : pick(region[end], valid[end] ?? region[end]);
  const [lower, upper] = [inner("lower", Math.max), inner("upper", Math.min)];
  return (lower ?? -Infinity) <= (upper ?? Infinity) && { lower, upper };
}

function oneStageFigure({ problem, solution }) {
  const ranges = acceptedRegions(solution).map((region) => believed(region, problem));
  return rangeFigure("Accept readings", ranges, rule.rounded, "rounded here");
}

function retestFigures({ acceptance, retest }) {
  if (!retest.rate) return html`<p class="notice">At this cost, no part is worth measuring again.</p>`;
  const write = roundedWriter(
    [acceptance, retest.within, retest.acceptance].flatMap((each) => [each?.lower, each?.upper]),
  );
  return figures(
    rangeFigure("Else measure again", [retest.within], write, `${percent(retest.rate)} of parts; reject the rest`),
    rangeFigure("Then accept a mean", [retest.acceptance], write, "of the two readings"),
  );
}

function guardBandFigures({ guard_bands: bands }) {
  const figure = (label, band) =>
    Number.isFinite(band) && [label, number(band, 3), `${band < 0 ? "outside" : "inside"} the specification`];
  return [figure("Lower guard band", bands?.lower), figure("Upper guard band", bands?.upper)];
}

/** Without costs, limits are judged by the target alone. */
function againstTarget({ solution, consumer_risk, moved }) {
  const { max, among } = work.state.target ?? {};
  const share = among ? (solution.confidence.accept?.nonconforming ?? 0) : consumer_risk;
  const verdict = share <= max * (1 + 1e-6) ? "keep to" : html`<strong>miss</strong>`;
  const found = `${risk(share)} of ${among ? "the accepted parts are bad" : "all parts are bad and accepted"}`;
  return (
    typeof max === "number" && html`${moved ? "Your" : "These"} limits ${verdict} the target of ${risk(max)}: ${found}.`
  );
}

function OneStage({ shown }) {
  const { solution, tolerance } = shown;
  return html`<${Charts} rule=${rule} specification=${tolerance.specification} />
    <${Verdict} rule=${rule} finding=${work.state.goal === "risk" ? againstTarget(shown) : undefined} />
    <div class="details">${notices(solution.warnings)}${regionTable(solution.regions, shown)}${confusionTable(solution)}</div>`;
}

/** @type {import("../../ui/messages.js").Remedies} */
function fitRemedies({ code }) {
  if (code !== "uncertain_process") return undefined;
  const { process, sd_interval } = rule.best.value?.process_fit ?? {};
  const state = (fields) => () =>
    work.set({ ...withSource(work.state, undefined), process: { ...process, ...fields } });
  if (process.sd) return { label: "Use the larger SD", act: state({ sd: sd_interval.upper }) };
  return { label: "State the process", act: state({}) };
}

function Limits({ shown }) {
  const { acceptance, retest } = shown;
  const accepted = retest
    ? rangeFigure("Accept at once", [acceptance], roundedWriter([acceptance?.lower, acceptance?.upper]), "rounded here")
    : oneStageFigure(shown);
  const report = html`<${Report} answer=${rule} name="tolerance" request=${({ asked }) => ({ ...asked, kind: "tolerance" })} />`;
  return html`<${Card} title="${shown.tolerance.criterion?.type === "fixed" ? "Your" : "Best"} acceptance limits" kind="limits" aside=${report}>
    ${figures(accepted, ...guardBandFigures(shown))}${retest && retestFigures(shown)}
    ${riskFigures(shown)}
    ${notices(
      rule.best.value?.warnings.filter((each) => !isOfTheLimits(each)),
      fitRemedies,
    )}${notices(shown.warnings.filter(isOfTheLimits))}
    <${retest ? RetestStages : OneStage} shown=${shown} />
  <//>`;
}

function RetestUsage() {
  return html`<div class="pair">
    <${Card} title="Try it"><${RetestTrial} rule=${rule} notes=${work.notes} /><//>
    <${Card} title="Save it and use it">
      <${Saving} rule=${rule} slot=${work.notes.at("name")} />
      ${hint("One saved rule serves both stages. A station sends the first reading and, if told to retest, then both.")}
    <//>
  </div>`;
}

function FittedProcess({ fit }) {
  const left = fit.dropped ? `${count(fit.dropped)} left out` : "none left out";
  return html`<${Card} title="What the readings show">
    ${figures(
      [
        "True SD",
        number(fit.sd),
        `95% interval ${interval(fit.sd_interval, number)}; ${number(fit.readings_sd)} as read`,
      ],
      ["Readings used", count(fit.n), left],
      [
        "Read as out of specification",
        count(fit.observed_outside),
        `the fit expects ${number(fit.expected_outside, 3)}`,
      ],
    )}
  <//>`;
}

function whatIsMissing() {
  if (work.state.source === "readings") return "Paste the readings, and the limits appear here.";
  if (chosen.value) return "Choose the column that holds the readings.";
  return `Choose ${work.state.$file?.name ?? "a file of readings"}, and the limits appear here.`;
}

export function View() {
  const shown = rule.value;
  const fit = rule.best.value?.process_fit;
  return html`<${Workspace} title="Guard bands for a noisy gauge" work=${work} answer=${rule} Fields=${Fields} remedies=${remedies}
    purpose="A part that reads just inside its specification may be outside it. Find the readings worth accepting.">
    ${shown && rule.best.value && html`<${Limits} shown=${shown} />${fit && html`<${FittedProcess} fit=${fit} />`}`}
    ${shown && (shown.retest ? html`<${RetestUsage} />` : html`<${Usage} rule=${rule} />`)}
    ${!shown && rule.isCurrent && !isRestoring.value && html`<${Card} title="No readings yet">${hint(whatIsMissing())}<//>`}
  <//>`;
}
