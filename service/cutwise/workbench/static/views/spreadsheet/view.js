// A rule fitted to a file's rows.

import { html, useEffect } from "../../core/preact.js";
import { orderRemedy } from "../../forms/criterion.js";
import { DropZone } from "../../panels/files.js";
import { RuleCard } from "../../panels/rule.js";
import { Usage } from "../../panels/usage.js";
import { VaryingRule, varies } from "../../panels/varying.js";
import { hasScore } from "../../panels/weights.js";
import { Workspace } from "../../panels/workspace.js";
import { hint } from "../../ui/elements.js";
import { contents, rule } from "./answers.js";
import { takeUnlabelled } from "./columns.js";
import { Evidence } from "./evidence.js";
import { caption, chosen, isRestoring, open, openPasted } from "./file.js";
import { spreadsheetFields } from "./form.js";
import { canRank, isRanked, isRanking, Ranking } from "./ranking.js";
import { ruleTakeaway } from "./takeaway.js";
import { Weights } from "./weights.js";
import { Welcome } from "./welcome.js";
import { work } from "./work.js";

export { work };

/** Takes a file that was dropped beside any drop zone, unless that would end the work on another. */
export function takeFile(file) {
  location.hash = "spreadsheet";
  if (!chosen.value) return open(file);
  work.message.value = `${file.name} was not opened. Drop it on “Drop a spreadsheet here” or on “Classify a whole file”.`;
}

const Fields = () => chosen.value && spreadsheetFields(rule, contents.value);

const warningRemedies = orderRemedy(work);

const remedies = ({ detail }) =>
  /guarantee: false/.test(detail) && { label: "Only aim at them", act: () => work.root.at("guarantee").set(false) };

function fitRemedies({ code, detail }) {
  if (detail.includes("use_unlabelled"))
    return { label: "Use those rows too", act: () => takeUnlabelled(contents.value) };
  const isWeak = ["test_set_too_small", "worse_than_not_measuring"].includes(code);
  return (
    isWeak && !isRanked() && canRank() && { label: "Look for a better measurement", act: () => isRanking.set(true) }
  );
}

function Results({ fit }) {
  return html`${isRanked() && html`<${Ranking} />`}
    <${Evidence} rule=${rule} remedies=${fitRemedies}>${ruleTakeaway()}<//>
    ${varies(fit) ? html`<${VaryingRule} fit=${fit} notes=${work.notes} remedies=${warningRemedies} />` : html`<${RuleCard} rule=${rule} remedies=${warningRemedies} />`}
    ${hasScore(fit) && html`<${Weights} fit=${fit} />`}
    <${Usage} rule=${rule} />`;
}

export function View() {
  useEffect(() => {
    addEventListener("paste", openPasted);
    return () => removeEventListener("paste", openPasted);
  }, []);
  const { features, $file: named } = work.state;
  const isMissed = features && !chosen.value && !isRestoring.value;
  const note = caption.value ?? "CSV, Excel, Parquet or Arrow. Or paste cells.";
  const above = html`<${DropZone} label="Drop a spreadsheet here, or choose one" note=${note} onFile=${open} />
    ${isMissed && hint(`The settings are here, but not the file. Choose ${named?.name ?? "it"} to go on.`)}`;
  return html`<${Workspace} title="Find the cutoff in your data" purpose="From past cases: a measurement, and what each turned out to be."
    work=${work} answer=${rule} Fields=${Fields} above=${above} remedies=${remedies}>
    ${chosen.value && rule.best.value ? html`<${Results} fit=${rule.best.value} />` : html`<${Welcome} onFile=${open} />`}
  <//>`;
}
