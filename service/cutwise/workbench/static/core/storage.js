// What outlasts a reload. A tab finds its own work again, and a new tab the latest of any.

/** Raise it when a state's shape changes so that older ones would be misread. */
const FORMAT = 1;
const AREAS = /** @type {const} */ (["sessionStorage", "localStorage"]);

// Servers behind different prefixes of one host share the browser's storage.
const keyOf = (name) => `cutwise-${FORMAT}:${location.pathname}:${name}`;

/** @param {string} name */
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(name)) ?? localStorage.getItem(keyOf(name)) ?? "null");
  } catch {
    return null;
  }
}

/** Says whether the value could be kept: storage may be full, or turned off. */
export function keep(/** @type {string} */ name, value) {
  const text = JSON.stringify(value);
  try {
    for (const area of AREAS) window[area].setItem(keyOf(name), text);
    return true;
  } catch {
    return false;
  }
}
