// A rule fitted to a file of labelled rows.

import { Answer } from "../../core/answer.js";
import { same } from "../../core/json.js";
import { batch, effect, html, signal } from "../../core/preact.js";
import { Rule } from "../../core/rule.js";
import { orderRemedy } from "../../forms/criterion.js";
import { upload } from "../../lib/api.js";
import { DropZone, sendFile } from "../../panels/files.js";
import { RuleCard } from "../../panels/rule.js";
import { Usage } from "../../panels/usage.js";
import { Workspace } from "../../panels/workspace.js";
import { hint } from "../../ui/elements.js";
import { carriedOver, labelsIn } from "./columns.js";
import { Evidence } from "./evidence.js";
import { spreadsheetFields } from "./form.js";
import { Welcome } from "./welcome.js";
import { readingOf, withClassesOf, work } from "./work.js";

export { work };

/** @type {import("../../core/preact.js").Signal<File | undefined>} */
const chosen = signal(undefined);
const fileName = work.notes.at("file");

async function readColumns({ file, reading }, outdated) {
  const read = (await sendFile("v1/columns/file", upload(file, reading), "Reading the columns", outdated)).json();
  if (file === chosen.value && same(reading, readingOf(work.state))) work.amend(carriedOver(work.state, read));
  return read;
}

async function fitFile({ file, request }, outdated) {
  const fitted = (await sendFile("v1/fit/file", upload(file, request), "Fitting and resampling", outdated)).json();
  const { state } = work;
  const isWanted = file === chosen.value && same(request, work.request.value);
  if (isWanted && !state.classes.length)
    work.amend(withClassesOf(fitted, state, labelsIn(contents.value, state.label)));
  return fitted;
}

const contents = new Answer(() => chosen.value && { file: chosen.value, reading: readingOf(work.state) }, readColumns);
const fit = new Answer(() => chosen.value && { file: chosen.value, request: work.request.value }, fitFile, contents);
const rule = new Rule(work, fit);
const warningRemedies = orderRemedy(work);

// Starting afresh, or undoing, can leave a state that has not met this file.
effect(() => {
  if (contents.value && contents.isCurrent && !work.state.features) work.amend(carriedOver(work.state, contents.value));
});

/** The settings stay for as far as they fit the file. Only one of the same name is read in the same way. */
function open(file) {
  batch(() => {
    const reading = file.name === fileName.value ? {} : readingOf(/** @type {any} */ ({}));
    // A reload must not lose a moved threshold, but other rows have another best one.
    work.set({
      ...work.state,
      ...reading,
      ...((chosen.value || file.name !== fileName.value) && { $moved: undefined }),
    });
    fileName.set(file.name);
    chosen.value = file;
  });
}

/** Takes a file that was dropped beside any drop zone, unless that would end the work on another. */
export function takeFile(file) {
  if (chosen.value) return;
  location.hash = "spreadsheet";
  open(file);
}

const Fields = () => chosen.value && spreadsheetFields(rule, contents.value);

const remedies = ({ pointer }) =>
  pointer === "/sheet" && { label: "Read its first sheet", act: () => work.root.at("sheet").set(undefined) };

export function View() {
  const { label } = work.state;
  const above = html`<${DropZone} label="Drop a spreadsheet here, or choose one" note=${chosen.value?.name} onFile=${open} />
    ${!chosen.value && label && hint(`Your settings are here, but a file is never kept. Choose ${fileName.value ?? "it"} again.`)}`;
  return html`<${Workspace} title="Find the cutoff in your data" purpose="From past cases whose true class is known."
    work=${work} answer=${rule} Fields=${Fields} above=${above} remedies=${remedies}>
    ${
      rule.value
        ? html`<${Evidence} rule=${rule} /><${RuleCard} rule=${rule} remedies=${warningRemedies} /><${Usage} rule=${rule} />`
        : html`<${Welcome} onFile=${open} />`
    }
  <//>`;
}
