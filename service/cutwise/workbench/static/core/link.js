// Links that carry a view's state: `#view=state`. The part after # is never sent to a server.

const LONGEST = 60_000;
const HOLDS_ROWS = /"family":"(empirical|kde|multivariate_empirical)"|"(readings|cases)":\[/;

/** @param {string} view */
export function linkTo(view, state) {
  const bytes = new TextEncoder().encode(JSON.stringify(state));
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#${view}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Why a state cannot go in a link, if it cannot. */
export function whyNoLink(state) {
  const text = JSON.stringify(state);
  if (HOLDS_ROWS.test(text)) return "This work holds rows of data, which a link never carries. Download it instead.";
  return text.length > LONGEST ? "This work is too large for a link. Download it instead." : undefined;
}

/** The state in a link's part after `=`. Throws if that is damaged. */
export function stateIn(/** @type {string} */ carried) {
  const binary = atob(carried.replaceAll("-", "+").replaceAll("_", "/"));
  return JSON.parse(new TextDecoder().decode(Uint8Array.from(binary, (letter) => letter.charCodeAt(0))));
}
