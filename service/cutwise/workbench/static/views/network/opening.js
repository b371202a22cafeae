// Opening a network's file, and what its reader had to say.

import { html, signal } from "../../core/preact.js";
import { stateInFile } from "../../forms/json.js";
import { ApiError, upload } from "../../lib/api.js";
import { DropZone, sendFile } from "../../panels/files.js";
import { failure, notices } from "../../ui/messages.js";
import { selection, work } from "./work.js";

/** @type {import("../../core/preact.js").Signal<{file?: File, error?: ApiError, state?: any}>} The last file that was chosen. */
const latest = signal({});

function stateInJson(text) {
  if (!text.includes('"nodes"')) throw new ApiError({ detail: "This file holds no network. Open it in its own view." });
  if (text.includes("\ufffd"))
    throw new ApiError({ detail: "Some of this file’s letters cannot be read. Save it as UTF-8." });
  return stateInFile(work, text);
}

async function stateIn(file, equations) {
  if ((await file.slice(0, 1024).text()).trimStart().startsWith("{")) return stateInJson(await file.text());
  const reply = await sendFile("v1/networks/read/file", upload(file, { equations }), "Reading the network");
  const { network, warnings } = reply.json();
  return { ...work.fromRequest(network), $warnings: warnings, $file: file.name };
}

export async function takeFile(file, equations = "use") {
  const attempt = { file };
  latest.value = attempt;
  try {
    const state = await stateIn(file, equations);
    if (latest.value !== attempt) return;
    work.replace(state);
    selection.set(undefined);
  } catch (error) {
    if (latest.value === attempt) latest.value = { error: ApiError.from(error), state: work.state };
  }
}

/** The server's last sentence names the field to set. Here a button or a click does that. */
function inOwnWords({ code, detail }) {
  const told = detail.replace(/\. [^.]*(equations to ignore|evidence)[^.]*\.$/, ".");
  return { code, detail: code === "findings_left_out" ? `${told} Click their states to enter them again.` : told };
}

export function Opener() {
  const { file, error, state } = latest.value;
  const remedies = ({ code }) =>
    file?.name === work.state.$file &&
    /^equation_(used|differs)$/.test(code) && { label: "Use the bins instead", act: () => takeFile(file, "ignore") };
  return html`<${DropZone} label="Drop a network here, or choose one" note="Netica, GeNIe, XMLBIF or JSON" onFile=${takeFile} />
    ${state === work.state && failure(error)}${notices(work.state.$warnings?.map(inOwnWords), remedies)}`;
}
