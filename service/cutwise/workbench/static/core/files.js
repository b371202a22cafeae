// The file that a state names in `$file`. A view's latest is kept in the browser's database, to outlast a reload.

import { freshId } from "../model/terms.js";
import { computed, effect, signal } from "./preact.js";

const LARGEST_KEPT = 100 * 2 ** 20;

const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function inDatabase(/** @type {(shelf: IDBObjectStore) => IDBRequest} */ act) {
  const opening = indexedDB.open("cutwise");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await outcome(opening);
  return outcome(act(database.transaction("files", "readwrite").objectStore("files"))).finally(() => database.close());
}

/** It keeps the bytes, since a File only points at the disk, where it may change. */
async function store(key, id, file) {
  await inDatabase((shelf) => shelf.delete(key));
  if (!file || file.size > LARGEST_KEPT) return;
  const bytes = await file.arrayBuffer();
  await inDatabase((shelf) => shelf.put({ id, name: file.name, bytes }, key));
}

// Where the browser keeps nothing, the view asks for the file again.
const ignore = () => {};

/** @param {import("./work.js").Work} work */
export function filesOf(work) {
  const key = `${location.pathname}:${work.name}`;
  /** @type {import("./preact.js").Signal<Record<string, File>>} By id. Undo can go back to any of them. */
  const files = signal({});
  const chosen = computed(() => files.value[work.state.$file?.id]);
  const isRestoring = signal(true);
  let [stored, restored] = /** @type {(File | undefined)[]} */ ([]);

  /** Returns the state's `$file` for it. */
  const hold = (/** @type {File} */ file, id = freshId()) => {
    files.value = { ...files.value, [id]: file };
    return { id, name: file.name };
  };
  const restore = (kept) => {
    if (!kept || kept.id !== work.state.$file?.id) return;
    stored = restored = new File([kept.bytes], kept.name);
    hold(restored, kept.id);
  };
  let queue = inDatabase((shelf) => shelf.get(key))
    .then(restore)
    .catch(ignore)
    .then(() => {
      isRestoring.value = false;
    });
  effect(() => {
    const [file, id] = [chosen.value, work.state.$file?.id];
    if (file === stored) return;
    stored = file;
    queue = queue.then(() => store(key, id, file)).catch(ignore);
  });

  // The browser's copy is older than the disk's if that has been edited since.
  const age = () => (chosen.value === restored ? ", as it was when you chose it" : "");
  const caption = computed(() => chosen.value && chosen.value.name + age());
  return { chosen, caption, isRestoring, hold };
}
