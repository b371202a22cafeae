// Which of a file's measurements is best, under the terms in the form.

import { Chart } from "../../charts/chart.js";
import { Answer } from "../../core/answer.js";
import { same } from "../../core/json.js";
import { html, useEffect, useRef } from "../../core/preact.js";
import { checkbox } from "../../forms/controls.js";
import { more } from "../../forms/form.js";
import { upload } from "../../lib/api.js";
import { count, interval, number, percent } from "../../lib/numbers.js";
import { sendFile } from "../../panels/files.js";
import { button, Card, Derived, hint, table } from "../../ui/elements.js";
import { notices, unanswered } from "../../ui/messages.js";
import { contents } from "./answers.js";
import { withColumns } from "./carry.js";
import { chosen } from "./file.js";
import { columnNamed, measurements, namesOf } from "./guess.js";
import { rankingTakeaway } from "./takeaway.js";
import { isMixture, textFields, work } from "./work.js";

const TOGETHER = "All together";

export const isRanking = work.notes.at("isRanking");
const leftOut = work.notes.at("unranked");

/** The columns that have an order: numbers, and text that has been graded. */
function markersIn(read) {
  const { texts = [] } = work.state;
  const numbers = namesOf(measurements(read, work.state).filter((column) => column.numeric));
  const graded = texts.filter((text) => text.isOrdered && columnNamed(read.columns, text.column));
  const isNumber = (name) => texts.every((text) => text.column !== name);
  return [...numbers.filter(isNumber), ...graded.map((text) => text.column)];
}

export const canRank = () => Boolean(contents.value) && !isMixture(work.state) && markersIn(contents.value).length > 1;

export const isRanked = () => Boolean(isRanking.value && chosen.value && work.state.classes.length && canRank());

function question() {
  if (!isRanked()) return undefined;
  const features = markersIn(contents.value).filter((name) => !leftOut.value?.includes(name));
  const { segment, stake, costs_per_stake, bootstrap, categories, criterion, ...request } = work.request.value;
  const limits = criterion.limits?.filter((limit) => limit.segment === undefined && limit.max_gap === undefined);
  const { grades } = textFields(work.state, features);
  return { file: chosen.value, request: { ...request, features, grades, criterion: { ...criterion, limits } } };
}

async function compare({ file, request }, outdated) {
  const compared = (await sendFile("v1/compare/file", upload(file, request), "Ranking", outdated)).json();
  const isByCost = request.criterion.type === "expected_utility";
  return { ...compared, rows: rowsOf(compared, isByCost) };
}

const ranking = new Answer(question, compare, contents);

/** A row for each marker, the best first, and one for them all. `p` is that of its AUC's being the best one's. */
function rowsOf({ markers, best, pairs, combined }, isByCost) {
  const row = (name, own, { auc, validation, intervals }, p) => ({
    name,
    features: own,
    auc,
    bounds: intervals?.auc,
    cost: validation?.expected_cost,
    errors: validation?.error_rate,
    p,
  });
  const alone = Object.entries(markers).map(([name, marker]) => {
    const pair =
      name === best ? undefined : pairs.find((each) => each.features.includes(name) && each.features.includes(best));
    return row(name, [name], marker, pair?.adjusted_p_value);
  });
  const loss = ({ name, cost, auc }) =>
    name === best ? -Number.MAX_VALUE : ((isByCost || !auc ? cost : -auc) ?? Number.MAX_VALUE);
  alone.sort((a, b) => loss(a) - loss(b));
  return combined ? [...alone, row(TOGETHER, namesOf(alone), combined, combined.p_value)] : alone;
}

const chance = (p) => (p < 0.001 ? "<0.001" : number(p, 2));

function Ranked({ compared: { rows, best, p_value: p, curves, dropped, warnings } }) {
  const use = ({ name, features }) => {
    const act = () => work.set(withColumns(work.state, { ...work.state, features }, contents.value));
    if (same(features.toSorted(), work.state.features?.toSorted())) return html`<strong class="line">in use</strong>`;
    return button("Use", act, { class: "quiet", "aria-label": `Use ${name}` });
  };
  const area = (value) => number(value, 3);
  const columns = [
    ["Measurement", (row) => row.name],
    ["Rule", use],
    ["Cost on unseen rows", (row) => number(row.cost, 3)],
    ["Errors on unseen rows", (row) => percent(row.errors)],
    curves && [
      "Area under the curve",
      (row) => [area(row.auc), row.bounds && html`<small class="line">${interval(row.bounds, area)}</small>`],
    ],
    curves && ["p against the best", (row) => (Number.isFinite(row.p) ? chance(row.p) : "")],
  ].filter(Boolean);
  const verdict = p < 0.05 ? "It beats not measuring" : "The rows cannot show that it beats not measuring";
  return html`<p role="status">
      <strong>${best}</strong> does best alone. ${verdict} (p ${p < 0.001 ? "< 0.001" : `= ${chance(p)}`}, allowing for the choice).
    </p>
    ${table(
      "Ranking",
      columns.map(([heading]) => heading),
      rows.map((row) => columns.map(([, cell]) => cell(row))),
    )}
    ${hint(
      curves && "A small p says that an area differs from the best one’s. ",
      "The winner of many looks better than it is: confirm it on new rows.",
      dropped > 0 && ` ${count(dropped)} rows that lack a value are left out for all.`,
      (work.state.segment || work.state.stake) && " Segments and stakes play no part in the ranking.",
    )}
    ${curves && html`<${Chart} kind="roc_curves" request=${{ curves }} />`}
    ${notices(warnings.filter(({ code }) => code !== "priors_from_sample"))}`;
}

export function Ranking() {
  const without = leftOut.value ?? [];
  const choice = (name) =>
    checkbox(`Rank ${name}`, !without.includes(name), (on) =>
      leftOut.set(on ? without.filter((each) => each !== name) : [...without, name]),
    );
  const choices = markersIn(contents.value).map(choice);
  const top = useRef(/** @type {any} */ (null));
  useEffect(() => void top.current.closest(".card").scrollIntoView({ block: "nearest" }), [Boolean(ranking.value)]);
  return html`<${Card} title="Which measurement is best">
    ${unanswered(ranking.error)}
    <${Derived} from=${ranking}>${ranking.value ? html`<${Ranked} compared=${ranking.value} />` : !ranking.error && hint("Ranking…")}<//>
    ${more("Columns to rank", ranking.error, html`<div class="checks">${choices}</div>`)}
    <div ref=${top}>${rankingTakeaway(ranking)}</div>
  <//>`;
}
