// A decision network: its diagram, its best policy, and what information would be worth.

import { Chart } from "../../charts/chart.js";
import { useAction } from "../../core/action.js";
import { Answer } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { post, upload } from "../../lib/api.js";
import { number, percent } from "../../lib/numbers.js";
import { DropZone } from "../../panels/files.js";
import { inBrief } from "../../panels/outcomes.js";
import { Workspace } from "../../panels/workspace.js";
import { button, Card, figures, hint, table } from "../../ui/elements.js";
import { failure, notices } from "../../ui/messages.js";
import { openAsProblem } from "../problem/work.js";
import { Fields } from "./form.js";
import { work } from "./work.js";

export { work };

const answer = new Answer(
  () => work.request.value,
  async (network) => ({ network, solved: await post("v1/networks/solve", network) }),
);
const charted = work.notes.at("context");

const known = (entry) =>
  Object.entries(entry.given)
    .map(([node, state]) => `${node}: ${state}`)
    .join(", ") || "Always";

const hasAxis = (entry) => Boolean(entry.problem && entry.regions?.length);

function policyTable([decision, entries]) {
  const rows = entries.map((entry) => [
    known(entry),
    entry.action ?? [
      entry.regions?.length ? inBrief(entry.regions) : `Depends on ${entry.readings.join(" and ")} together`,
      " ",
      hasAxis(entry) && button("Chart", () => charted.set(known(entry)), { class: "quiet" }),
    ],
    percent(entry.probability),
  ]);
  return table(`Policy for ${decision}`, ["When you know", `Choose for “${decision}”`, "How often"], rows);
}

function worthFigures({ expected_utility, value_of_information, value_of_observation }) {
  const worth = (values, label, note) =>
    Object.entries(values).map(([node, value]) => [label(node), number(value), note]);
  return figures(
    ["Expected gain", number(expected_utility), "per case, under the best policy"],
    ...worth(value_of_information, (node) => `Knowing “${node}” first`, "would add this per case"),
    ...worth(value_of_observation, (node) => `Reading “${node}”`, "would be lost per case without it"),
  );
}

function Reading({ entry }) {
  const properties = { class: "quiet", disabled: !answer.isCurrent };
  return html`<${Card} title="The cutoff on the reading">
    ${hint(
      `${known(entry)}. `,
      button("Open as a problem, to try or save it", () => openAsProblem(entry.problem), properties),
    )}
    <${Chart} kind="densities" request=${{ problem: entry.problem }} />
  <//>`;
}

function Results({ network, solved }) {
  const measured = Object.values(solved.policies).flat().filter(hasAxis);
  const entry = measured.find((each) => known(each) === charted.value) ?? measured[0];
  return html`<${Card} title="The best policy">
      ${worthFigures(solved)}
      <${Chart} kind="network" request=${{ network }} />
      <div class="stack policies">${notices(solved.warnings)}${Object.entries(solved.policies).map(policyTable)}</div>
    <//>
    ${entry && html`<${Reading} entry=${entry} />`}`;
}

function Opener() {
  const opening = useAction();
  const open = (file) =>
    opening.run(async () => {
      const { network, warnings } = await post("v1/networks/read/file", upload(file, {}));
      work.replace(work.fromRequest(network));
      return warnings;
    });
  return html`<${DropZone} label="Drop a network here, or choose one" note="Netica, GeNIe or XMLBIF" onFile=${open} />
    ${failure(opening.error)}${notices(opening.result)}`;
}

export function View() {
  return html`<${Workspace} title="Several decisions in a row" work=${work} answer=${answer} Fields=${Fields}
    purpose="The example asks whether a weld is worth scanning, and then whether to ship it." above=${html`<${Opener} />`}>
    ${answer.value && html`<${Results} ...${answer.value} />`}
  <//>`;
}
