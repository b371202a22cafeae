// What the server says of the file: its columns, and the rule that it fits.

import { Answer } from "../../core/answer.js";
import { same } from "../../core/json.js";
import { Rule } from "../../core/rule.js";
import { ApiError, upload } from "../../lib/api.js";
import { sendFile } from "../../panels/files.js";
import { chosen } from "./file.js";
import { carriedOver, suitability, valuesIn } from "./guess.js";
import { readingOf, withClassesOf, work } from "./work.js";

const SHEETS_TRIED = 12;

const quoted = (names) => names.map((name) => `“${name}”`).join(", ");

const isAbout = (error, pointer) => ApiError.from(error).faults.some((fault) => fault.pointer === pointer);

/** Unless the chosen sheet is there, the first that suits the state best: a workbook often opens with notes. */
async function readBestSheet(read, sheet) {
  const asked =
    sheet && (await read(sheet).catch((error) => (isAbout(error, "/sheet") ? undefined : Promise.reject(error))));
  if (asked) return asked;
  const score = (contents) => suitability(contents, work.state);
  const enough = work.state.features?.length ? 2 : 1;
  const first = await read(undefined);
  let best = first;
  for (const name of first.sheets.filter((each) => each !== first.sheet).slice(0, SHEETS_TRIED)) {
    if (score(best) >= enough) break;
    const other = await read(name).catch((error) => (error.status === 422 ? best : Promise.reject(error)));
    if (score(other) > score(best)) best = other;
  }
  return { ...best, isFirst: best === first };
}

async function readColumns({ file, reading }, outdated) {
  const read = async (sheet) =>
    (await sendFile("v1/columns/file", upload(file, { ...reading, sheet }), "Reading the columns", outdated)).json();
  const found = await readBestSheet(read, reading.sheet);
  if (file === chosen.value && same(reading, readingOf(work.state))) {
    const { state, lost } = carriedOver({ ...work.state, sheet: found.isFirst ? undefined : found.sheet }, found);
    work.amend(state);
    if (lost.length) work.message.value = `This file has no ${quoted(lost)}. Check the columns.`;
  }
  return found;
}

function takeClassesOf(fitted) {
  const before = work.state.$before?.classes;
  work.amend(withClassesOf(fitted, work.state, valuesIn(contents.value, work.state.label)));
  const added = fitted.solution.classes.filter((name) => !before?.some((each) => each.name === name));
  if (added.length && added.length < fitted.solution.classes.length) {
    work.message.value = `This file also has the class ${quoted(added)}. Check its costs.`;
  }
}

async function fitFile({ file, request }, outdated) {
  // Left to itself, the server would take the only other column, even one of dates.
  const gap = !request.features?.length ? "/features" : !request.label && !request.classes && "/label";
  if (gap) throw new ApiError({ status: 422, detail: "", errors: [{ pointer: gap, detail: "Choose the columns." }] });
  const fitted = (await sendFile("v1/fit/file", upload(file, request), "Fitting and resampling", outdated)).json();
  if (file === chosen.value && same(request, work.request.value) && !work.state.classes.length) takeClassesOf(fitted);
  return { ...fitted, level: request.level ?? 0.95, columns: { segment: request.segment, stake: request.stake } };
}

export const contents = new Answer(
  () => chosen.value && { file: chosen.value, reading: readingOf(work.state) },
  readColumns,
);
const fit = new Answer(() => chosen.value && { file: chosen.value, request: work.request.value }, fitFile, contents);
export const rule = new Rule(work, fit);
