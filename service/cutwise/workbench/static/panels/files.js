// Choosing a file, and showing how its upload is getting on.

import { html, signal, useSignal } from "../core/preact.js";
import { ApiError, call, upload } from "../lib/api.js";
import { button } from "../ui/elements.js";

// Ending a call costs the server a worker, and starting another takes longer than most fits.
const LEFT_TO_FINISH_MS = 3000;

export const DECIMAL_MARKS = [
  [undefined, "Detect"],
  [".", "Point"],
  [",", "Comma"],
];

/** The same file can be chosen twice running. */
export function fileInput(label, onFile) {
  const onChange = ({ target }) => {
    if (target.files[0]) onFile(target.files[0]);
    target.value = "";
  };
  return html`<input type="file" aria-label=${label} onChange=${onChange} />`;
}

export function DropZone({ label, onFile, note = "CSV, Excel, Parquet or Arrow" }) {
  const isOver = useSignal(false);
  const hover = (event) => {
    isOver.value = event.type === "dragover";
  };
  const onDrop = (event) => {
    hover(event);
    if (event.dataTransfer.files[0]) onFile(event.dataTransfer.files[0]);
  };
  return html`<label class="drop ${isOver.value ? "over" : ""}" onDrop=${onDrop} onDragOver=${hover} onDragLeave=${hover}>
    ${fileInput(label, onFile)}<strong>${label}</strong><small>${note}</small>
  </label>`;
}

/** @type {import("../core/preact.js").Signal<{control: AbortController, working: string, share: number}[]>} */
const uploads = signal([]);

/**
 * Posts a form with a file, which the user can watch and cancel. `working` says what the server does with it.
 * @param {AbortSignal} [outdated]
 */
export async function sendFile(path, body, working, outdated) {
  const control = new AbortController();
  const others = () => uploads.peek().filter((each) => each.control !== control);
  const onProgress = (share) => {
    uploads.value = [...others(), { control, working, share }];
  };
  const patience = new Promise((resolve) => setTimeout(resolve, LEFT_TO_FINISH_MS));
  outdated?.addEventListener("abort", () => patience.then(() => control.abort(outdated.reason)));
  onProgress(0);
  try {
    return await call("POST", path, { body, signal: control.signal, onProgress });
  } finally {
    uploads.value = others();
  }
}

/**
 * A file's columns and sheets. A sheet that it lacks, as a newer copy may, gives way to its first.
 * @param {any} asked
 * @param {AbortSignal} [outdated]
 */
export async function readColumns({ file, ...reading }, outdated) {
  try {
    return (await sendFile("v1/columns/file", upload(file, reading), "Reading the columns", outdated)).json();
  } catch (error) {
    if (!reading.sheet || !(error instanceof ApiError) || error.faults[0].pointer !== "/sheet") throw error;
    return readColumns({ file, ...reading, sheet: undefined }, outdated);
  }
}

/** The sheet that was asked for, unless the file's `contents` show that it has none of that name. */
export const sheetIn = (contents, sheet) => (contents?.sheets?.includes(sheet) === false ? undefined : sheet);

export function Transfer() {
  if (!uploads.value.length) return null;
  const [{ control, working, share }] = uploads.value;
  return html`<div class="toast transfer">
    <span role="status">${share < 1 ? `Sending the file: ${Math.round(100 * share)}%` : working}</span>
    <progress key=${share < 1} aria-label="Progress" ...${share < 1 && { value: share }} />
    ${button("Cancel", () => control.abort(new ApiError({ detail: "Cancelled." })))}
  </div>`;
}
