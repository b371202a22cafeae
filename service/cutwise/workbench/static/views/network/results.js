// The best policy, what information is worth, and what can be done with the network.

import { Chart } from "../../charts/chart.js";
import { html } from "../../core/preact.js";
import { count, number, percent } from "../../lib/numbers.js";
import { inBrief } from "../../panels/outcomes.js";
import { Report } from "../../panels/report.js";
import { Saving } from "../../panels/saving.js";
import { button, Card, figures, hint, table } from "../../ui/elements.js";
import { notices } from "../../ui/messages.js";
import { openAsProblem } from "../problem/work.js";
import { solved } from "./answers.js";
import { work } from "./work.js";

const ENTRIES_SHOWN = 100;
// Of the expected gain: less than this is rounding.
const NOISE = 1e-10;
const OWN_WORDS = {
  contexts_merged: "Each policy lists only what can change its action. A row holds whatever else is known.",
  information_not_valued: "Some nodes are not valued here, since that would take too much work.",
};
const charted = work.notes.at("context");

const known = (entry) =>
  Object.entries(entry.given)
    .map(([node, state]) => `${node}: ${state}`)
    .join(", ") || "Always";

const hasAxis = (entry) => Boolean(entry.problem && entry.regions?.length);

function policyTable([decision, entries]) {
  const rows = entries
    .slice(0, ENTRIES_SHOWN)
    .map((entry) => [
      html`<span>${known(entry)}</span>`,
      entry.action ?? [
        entry.regions?.length
          ? inBrief(entry.regions, { problem: entry.problem })
          : `Depends on ${entry.readings.join(" and ")} together`,
        " ",
        hasAxis(entry) && button("Chart", () => charted.set(known(entry)), { class: "quiet" }),
      ],
      percent(entry.probability),
    ]);
  return [
    table(`Policy for ${decision}`, ["When you know", `Choose for “${decision}”`, "How often"], rows),
    entries.length > rows.length &&
      hint(`These are the first ${rows.length} of ${count(entries.length)}. For any other, enter it as findings.`),
  ];
}

/** The nodes that are worth something, the most first, and then those that are not. */
function worthTable(label, headings, values, noise) {
  const ranked = Object.entries(values).sort((a, b) => b[1] - a[1]);
  const rows = ranked.filter(([, value]) => value > noise).map(([node, value]) => [node, number(value)]);
  const idle = ranked.slice(rows.length).map(([node]) => node);
  if (idle.length) rows.push([html`<span class="hint">${idle.join(", ")}</span>`, "0"]);
  return rows.length > 0 && table(label, headings, rows);
}

function Worth({ solution }) {
  const noise = NOISE * Math.abs(solution.expected_utility);
  const tables = [
    worthTable("Measurements", ["Measurement", "Lost without it"], solution.value_of_observation, noise),
    worthTable("Perfect knowledge", ["If known before deciding", "Would add"], solution.value_of_information, noise),
  ].filter(Boolean);
  if (!tables.length) return null;
  return html`<${Card} title="What information is worth">
    ${hint("Per case, with the policy adapting. No test of a node is worth more than knowing it for certain.")}
    <div class="pair worth">${tables}</div>
  <//>`;
}

function Reading({ entry }) {
  const properties = { class: "quiet", disabled: !solved.isCurrent };
  return html`<${Card} title="The cutoff on the reading">
    ${hint(
      `${known(entry)}. `,
      button("Open as a problem, to try or save it", () => openAsProblem(entry.problem), properties),
    )}
    <${Chart} kind="densities" request=${{ problem: entry.problem }} />
  <//>`;
}

export function Results() {
  const solution = solved.value?.solution;
  if (!solution) return null;
  const policies = Object.entries(solution.policies);
  const measured = Object.values(solution.policies).flat().filter(hasAxis);
  const entry = measured.find((each) => known(each) === charted.value) ?? measured[0];
  const warnings = [...solution.warnings, ...(entry?.warnings ?? [])];
  // A network takes no order of actions. The problem that one of its readings poses does.
  const remedies = ({ order }) =>
    order && entry && { label: "Open as a problem", act: () => openAsProblem(entry.problem) };
  const report = html`<${Report} answer=${solved} name="network" request=${({ problem }) => problem} />`;
  return html`<${Card} title="The best policy" aside=${report}>
      ${figures(["Expected gain", number(solution.expected_utility), "per case, over all cases, whatever findings are entered"])}
      ${!policies.length && hint("Add a decision and a utility node to get a policy.")}
      <div class="stack policies">
        ${notices(
          warnings.map((warning) => ({ ...warning, detail: OWN_WORDS[warning.code] ?? warning.detail })),
          remedies,
        )}
        ${policies.map(policyTable)}
      </div>
    <//>
    ${policies.length > 0 && html`<${Worth} solution=${solution} />`}
    ${entry && html`<${Reading} entry=${entry} />`}
    ${policies.length > 0 && html`<${Card} title="Save it"><${Saving} rule=${solved} slot=${work.notes.at("name")} /><//>`}`;
}
