// The server's answers about a tolerance: the columns of its file, the best limits, and the limits on show.

import { Answer } from "../../core/answer.js";
import { filesOf } from "../../core/files.js";
import { Rule } from "../../core/rule.js";
import { post, upload } from "../../lib/api.js";
import { movedTerms } from "../../lib/rules.js";
import { readColumns, sendFile, sheetIn } from "../../panels/files.js";
import { withClasses } from "../../panels/retest.js";
import { withSource, work } from "./work.js";

export const { chosen, caption, isRestoring, hold } = filesOf(work);

/** A newer copy of a file is read as the one before was. So is the first file for settings that came in a link. */
export function takeFile(file) {
  const { $file: before = file, table, $moved } = work.state;
  const kept = before.name === file.name ? { table, $moved: chosen.value ? undefined : $moved } : { table: undefined };
  work.set({ ...withSource(work.state, "file"), ...kept, $file: hold(file) });
}

function fileQuestion() {
  const { source, table: { sheet, decimal } = /** @type {any} */ ({}) } = work.state;
  return source === "file" && chosen.value ? { file: chosen.value, sheet, decimal } : undefined;
}

export const contents = new Answer(fileQuestion, readColumns);

/** The column that was chosen, or else the only one with numbers. A guess among several could be a serial number. */
export function readingsColumn() {
  const columns = contents.value?.columns ?? [];
  const numeric = columns.filter((column) => column.numeric || column.fault);
  const asked = columns.find(({ name }) => name === work.state.table?.column);
  return (asked ?? (numeric.length === 1 ? numeric[0] : undefined))?.name;
}

function question() {
  const request = work.request.value;
  if (request.process || request.readings) return request;
  const [reading, column] = [fileQuestion(), readingsColumn()];
  if (!reading || !column) return undefined;
  return { ...request, ...reading, sheet: sheetIn(contents.value, reading.sheet), features: [column] };
}

/** Beside the answer stand what was `asked` and the `tolerance`: the same, with any fitted process for its readings. */
async function answered(asked, outdated) {
  const { file, ...fields } = asked;
  const answer = file
    ? (await sendFile("v1/tolerance/file", upload(file, fields), "Fitting the process", outdated)).json()
    : await post("v1/tolerance", fields);
  const { readings, model, features, sheet, decimal, ...terms } = fields;
  const fit = answer.process_fit;
  const tolerance = { ...terms, ...(fit && { process: fit.process, sample_size: fit.n }) };
  return { ...(await withClasses(answer, tolerance)), asked };
}

const best = new Answer(question, answered, contents);

/** Moved limits keep the best ones' process and valid range. */
async function judge(problem) {
  const own = movedTerms(problem);
  const { asked, tolerance } = best.value;
  return { ...(await answered({ ...tolerance, ...own })), asked: { ...asked, ...own } };
}

export const rule = new Rule(work, best, judge);
