// A report to take away: one HTML page, which the server writes.

import { useAction } from "../core/action.js";
import { call, upload } from "../lib/api.js";
import { download } from "../lib/browser.js";
import { button } from "../ui/elements.js";
import { failure } from "../ui/messages.js";
import { sendFile } from "./files.js";

/** `request` makes the report's fields, and its `file` if any, from the value of `answer` once that is current. */
export function Report({ answer, name, request }) {
  const writing = useAction(() => answer.value);
  const write = async () => {
    const current = await answer.current();
    if (!current) return;
    const { file, ...body } = request(current);
    const reply = await (file
      ? sendFile("v1/report/file", upload(file, body), "Writing the report")
      : call("POST", "v1/report", { body }));
    download(`${name}-report.html`, reply.blob());
  };
  const label = writing.isRunning ? "Writing the report…" : "Download a report";
  return [button(label, () => writing.run(write), { class: "quiet" }), failure(writing.error)];
}
