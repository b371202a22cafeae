// The state, which says what is on show, and the calls that read and change the store.

import { batch, signal } from "../../core/preact.js";
import { Work } from "../../core/work.js";
import { call, get } from "../../lib/api.js";
import { storedPath } from "../../lib/rules.js";

export const work = new Work({ name: "saved", example: {}, keepsEarlier: false });

/** How many changes this page has sent. A question that holds it is asked again after each. */
export const changes = signal(0);

/** Has all read again. A rule that was on show only as the first of the list stays on show meanwhile. */
export function noteChange(name) {
  batch(() => {
    if (name && !work.state.name) work.amend({ name });
    changes.value++;
  });
}

/** A rule's address, with those of the parameters that have a value. */
export function address(name, rest, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return storedPath(name, query.size ? `${rest}?${query}` : rest);
}

export const readVersion = ({ name, version }) => get(address(name, "", { version }));

/** Every page of a list. */
export async function readPages({ path }) {
  const items = [];
  let next = "";
  while (next !== null) {
    const further = await get(`${path}?limit=1000${next && `&after=${encodeURIComponent(next)}`}`);
    items.push(...further.items);
    next = further.next;
  }
  return { items };
}

/** A name's `versions`, the newest first, the number of the `latest`, and whether the name `isDeleted`. */
export async function readHistory({ name }) {
  const probe = call("GET", storedPath(name), { headers: { "If-None-Match": "*" } }).then(
    () => false,
    (error) => error.status === 404 || Promise.reject(error),
  );
  const listing = readPages({ path: storedPath(name, "/versions") });
  const [{ items }, isDeleted] = await Promise.all([listing, probe]);
  return { name, versions: items.toReversed(), latest: items.at(-1).version, isDeleted };
}

/** Changes a rule, unless someone else has done so since its `history` was read. Then shows the outcome. */
export async function change(history, method, rest, /** @type {any} */ { body, ...parameters }, report) {
  const { name, latest, isDeleted } = history;
  const headers = isDeleted ? { "If-None-Match": "*" } : { "If-Match": `"${latest}"` };
  try {
    const reply = await call(method, address(name, rest, parameters), { body, headers });
    const isGone = method === "DELETE";
    work.set(isGone ? (parameters.purge ? {} : { name }) : { name, version: reply.json().version });
    work.message.value = report(work.state.version);
    noteChange();
  } catch (error) {
    noteChange(name);
    throw error;
  }
}
