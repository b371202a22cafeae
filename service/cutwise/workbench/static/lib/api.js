// Calls to the public API.

import { apiKey, askForKey } from "./key.js";

/** A refusal: the server's, or the page's own. */
export class ApiError extends Error {
  /** @param {{detail: string, status?: number, errors?: {pointer: string, detail: string}[]}} problem */
  constructor({ status, detail, errors = [] }) {
    super(errors.length ? errors.map((fault) => fault.detail).join(" ") : detail);
    this.status = status;
    this.faults = errors.length ? errors : [{ pointer: "", detail }];
  }

  /** Whether the input is at fault, so that asking again would not help. */
  get isRefusal() {
    return this.status === 422;
  }

  /** Whatever was thrown, as something to show. A fault in the page itself also reaches the console. */
  static from(error) {
    if (error instanceof ApiError) return error;
    reportError(error);
    return new ApiError({ detail: "The page could not do that. Undo the last change, or reload the page." });
  }
}

export const get = async (path) => (await call("GET", path)).json();
export const post = async (path, body) => (await call("POST", path, { body })).json();

/** Sends `body` as JSON, or as it is if it is text or a FormData. Asks for a key when the server wants one. */
export async function call(method, path, options = {}) {
  for (;;) {
    const key = apiKey();
    const reply = await send(method, path, key, options);
    if (reply.status < 400) return reply;
    const error = new ApiError({ status: reply.status, ...problemIn(reply) });
    const wantsKey = reply.status === 401 || (reply.status === 403 && key);
    if (!wantsKey || (key === apiKey() && !(await askForKey(key ? error.message : "")))) throw error;
  }
}

/** A file and its request's other fields, as the `…/file` endpoints take them. */
export function upload(file, /** @type {any} */ { features = [], ...fields }) {
  const form = new FormData();
  for (const feature of features) form.append("features", feature);
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) form.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  form.append("file", file);
  return form;
}

// fetch cannot report an upload's progress.
function send(method, path, key, /** @type {any} */ { body, headers = {}, signal, onProgress }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    const isJson = !(body instanceof FormData) && body !== undefined;
    request.open(method, path);
    request.responseType = "arraybuffer";
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    if (isJson) request.setRequestHeader("Content-Type", "application/json");
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    if (onProgress) request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    signal?.addEventListener("abort", () => request.abort());
    request.onabort = () => reject(signal?.reason);
    const remedy = body instanceof FormData ? " If the file has changed since you chose it, choose it again." : "";
    request.onerror = () =>
      reject(new ApiError({ detail: `The server did not answer. Check that it is running.${remedy}` }));
    request.onload = () =>
      resolve({
        status: request.status,
        header: (name) => request.getResponseHeader(name),
        json: () => JSON.parse(new TextDecoder().decode(request.response)),
        blob: () => new Blob([request.response], { type: request.getResponseHeader("Content-Type") ?? "" }),
      });
    request.send(isJson && typeof body !== "string" ? JSON.stringify(body) : body);
  });
}

function problemIn(reply) {
  if (reply.header("Content-Type")?.includes("problem+json")) return reply.json();
  return { detail: `The server, or a gateway before it, answered ${reply.status}. Try again.` };
}
