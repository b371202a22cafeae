// Taking a file, or pasted cells.

import { filesOf } from "../../core/files.js";
import { batch } from "../../core/preact.js";
import { readingOf, work } from "./work.js";

export const { chosen, caption, isRestoring, hold } = filesOf(work);

/** The settings stay for as far as they fit the file. Only one of the same name is read in the same way. */
export function open(/** @type {File} */ file, reading = {}) {
  const { state } = work;
  const isNamesake = file.name === (state.$file?.name ?? file.name);
  batch(() => {
    // Other rows have another best threshold. These may be the very rows that a link or a reload left behind.
    const moved = !chosen.value && isNamesake ? state.$moved : undefined;
    work.set({
      ...state,
      ...(!isNamesake && readingOf({})),
      ...reading,
      $moved: moved,
      $file: hold(file),
    });
  });
}

/** Takes cells that were copied from a spreadsheet, which puts a picture of them beside their text, or a copied file. */
export function openPasted(/** @type {ClipboardEvent} */ event) {
  const { clipboardData: held, target } = event;
  if (!held || /** @type {Element} */ (target).matches("input:not([type=file], [type=checkbox]), textarea")) return;
  const text = held.getData("text/plain");
  const file = [...held.files].find(({ type }) => !type.startsWith("image/"));
  // One column of cells has no tab to show that its commas are decimal marks.
  const areCells = text.includes("\t") || /<table/i.test(held.getData("text/html"));
  if (file) open(file);
  else if (text.trim().includes("\n"))
    open(new File([text], "Pasted rows"), { separator: areCells ? "tab" : undefined });
}
