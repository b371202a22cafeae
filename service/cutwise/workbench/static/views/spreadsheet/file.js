// The file that the state names. The latest one is kept in the browser's database, so that it outlasts a reload.

import { batch, computed, effect, signal } from "../../core/preact.js";
import { freshId } from "../../model/terms.js";
import { readingOf, work } from "./work.js";

const LARGEST_KEPT = 100 * 2 ** 20;

/** @type {import("../../core/preact.js").Signal<Record<string, File>>} By id. Undo can go back to any of them. */
const files = signal({});

export const chosen = computed(() => files.value[work.state.$file?.id]);
/** The browser's copy, which is older than the disk's if that has been edited since. */
export const restored = signal(/** @type {File | undefined} */ (undefined));
export const isRestoring = signal(true);

/** The settings stay for as far as they fit the file. Only one of the same name is read in the same way. */
export function open(/** @type {File} */ file, reading = {}) {
  const { state } = work;
  const [id, isNamesake] = [freshId(), file.name === (state.$file?.name ?? file.name)];
  batch(() => {
    // Other rows have another best threshold. These may be the very rows that a link or a reload left behind.
    const moved = !chosen.value && isNamesake ? state.$moved : undefined;
    files.value = { ...files.value, [id]: file };
    work.set({
      ...state,
      ...(!isNamesake && readingOf({})),
      ...reading,
      $moved: moved,
      $file: { id, name: file.name },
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

const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function inDatabase(/** @type {(store: IDBObjectStore, key: string) => IDBRequest} */ act) {
  const opening = indexedDB.open("cutwise");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await outcome(opening);
  const request = act(database.transaction("files", "readwrite").objectStore("files"), location.pathname);
  return outcome(request).finally(() => database.close());
}

/** It keeps the bytes, since a File only points at the disk, where it may change. */
async function store(id, file) {
  await inDatabase((shelf, key) => shelf.delete(key));
  if (!file || file.size > LARGEST_KEPT) return;
  const bytes = await file.arrayBuffer();
  await inDatabase((shelf, key) => shelf.put({ id, name: file.name, bytes }, key));
}

let stored;

async function restore() {
  const kept = await inDatabase((shelf, key) => shelf.get(key));
  if (!kept || kept.id !== work.state.$file?.id) return;
  stored = new File([kept.bytes], kept.name);
  restored.value = stored;
  files.value = { ...files.value, [kept.id]: stored };
}

// Where the browser keeps nothing, the view asks for the file again.
const ignore = () => {};
let queue = restore()
  .catch(ignore)
  .then(() => {
    isRestoring.value = false;
  });

effect(() => {
  const [file, id] = [chosen.value, work.state.$file?.id];
  if (file === stored) return;
  stored = file;
  queue = queue.then(() => store(id, file)).catch(ignore);
});
