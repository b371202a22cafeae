// What the server says of the file: its columns, and the rule that it fits.

import { Answer } from "../../core/answer.js";
import { same } from "../../core/json.js";
import { effect, untracked } from "../../core/preact.js";
import { Rule } from "../../core/rule.js";
import { ApiError, upload } from "../../lib/api.js";
import { sendFile } from "../../panels/files.js";
import { carriedOver } from "./carry.js";
import { chosen } from "./file.js";
import { measurements, namesOf, strongest, suitability, valuesIn } from "./guess.js";
import { isMixture, readingOf, withClassesOf, work } from "./work.js";

const SHEETS_TRIED = 12;
// Beyond these, ranking would hold up the first result.
const RANKED_UNASKED = { columns: 40, cells: 200_000 };

const quoted = (names) => names.map((name) => `“${name}”`).join(", ");

const isAbout = (error, pointer) => error.faults?.some((fault) => fault.pointer === pointer);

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
    const other = await read(name).catch((error) => (error.isRefusal ? best : Promise.reject(error)));
    if (score(other) > score(best)) best = other;
  }
  return { ...best, isFirst: best === first };
}

/** The strongest measurement, and how many were ranked. Undefined where they cannot be ranked quickly. */
async function rankUnasked(file, found, state, outdated) {
  const columns = measurements(found, state).filter(({ missing }) => missing < found.rows / 2);
  const size = columns.length;
  const isQuick = size <= RANKED_UNASKED.columns && size * found.rows <= RANKED_UNASKED.cells;
  if (!state.label || isMixture(state) || size < 2 || !isQuick || !columns.every(({ numeric }) => numeric)) return;
  const form = upload(file, { ...readingOf(state), label: state.label, features: namesOf(columns) });
  try {
    const { markers } = (await sendFile("v1/compare/file", form, "Ranking", outdated)).json();
    const { name, passedOver } = strongest(found, markers);
    return name && { name, passedOver, size };
  } catch (error) {
    // The fit can do without the ranking. If the file is at fault, it will say so.
    if (!(error instanceof ApiError && error.status)) throw error;
  }
}

async function readColumns({ file, reading }, outdated) {
  const read = async (sheet) =>
    (await sendFile("v1/columns/file", upload(file, { ...reading, sheet }), "Reading the columns", outdated)).json();
  const found = await readBestSheet(read, reading.sheet);
  const carried = () => carriedOver({ ...work.state, sheet: found.isFirst ? undefined : found.sheet }, found);
  const first = carried();
  const ranked = first.isGuessed && (await rankUnasked(file, found, first.state, outdated));
  if (file !== chosen.value || !same(reading, readingOf(work.state))) return found;
  const { state, lost, isGuessed } = carried();
  const picked = (isGuessed && ranked) || undefined;
  work.amend(picked ? { ...state, features: [picked.name] } : state);
  const notes = [
    lost.length && `This file has no ${quoted(lost)}. Check the columns, or undo to go back to the earlier file.`,
    picked &&
      `“${picked.name}” was picked by ranking ${picked.size} measurements, which flatters its figures a little.`,
    picked?.passedOver.length && `Passed over as the class under another name: ${quoted(picked.passedOver)}.`,
  ].filter(Boolean);
  if (notes.length) work.message.value = notes.join(" ");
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
  return { ...fitted, level: request.level ?? 0.95, columns: { segment: request.segment, stake: request.stake } };
}

export const contents = new Answer(
  () => chosen.value && { file: chosen.value, reading: readingOf(work.state) },
  readColumns,
);
const fit = new Answer(() => chosen.value && { file: chosen.value, request: work.request.value }, fitFile, contents);
export const rule = new Rule(work, fit);

effect(() => {
  if (fit.isCurrent && fit.value && !work.state.classes.length) untracked(() => takeClassesOf(fit.value));
});
