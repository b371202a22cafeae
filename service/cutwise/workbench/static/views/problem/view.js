// A problem described by hand.

import { Answer } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { Rule, solved } from "../../core/rule.js";
import { orderRemedy } from "../../forms/criterion.js";
import { Report } from "../../panels/report.js";
import { RuleCard } from "../../panels/rule.js";
import { Usage } from "../../panels/usage.js";
import { VaryingRule, varies } from "../../panels/varying.js";
import { Workspace } from "../../panels/workspace.js";
import { problemFields } from "./form.js";
import { work } from "./work.js";

export { work };

const rule = new Rule(work, new Answer(() => work.request.value, solved));
const remedies = orderRemedy(work);
const report = html`<${Report} answer=${rule} name="rule" request=${({ problem }) => problem} />`;
const Fields = () => problemFields(rule);

function ruleCard(shown) {
  return varies(shown)
    ? html`<${VaryingRule} fit=${shown} notes=${work.notes} remedies=${remedies} aside=${report} />`
    : html`<${RuleCard} rule=${rule} remedies=${remedies} aside=${report} />`;
}

export function View() {
  const purpose = [
    work.isLikeExample && "The example sorts bearings into sound and worn by how much they vibrate. ",
    "Change anything, and the rule follows. Or ",
    html`<a href="#spreadsheet">start from your own data</a>.`,
  ];
  return html`<${Workspace} title="Where should the cutoff go?" purpose=${purpose} work=${work} answer=${rule} Fields=${Fields}>
    ${rule.value && html`${ruleCard(rule.value)}<${Usage} rule=${rule} />`}
  <//>`;
}
