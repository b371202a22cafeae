// The reactive library, in one import. In a template, strings always become text: a user's words are never markup.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { useEffect, useErrorBoundary, useId, useLayoutEffect, useMemo, useRef } from "../vendor/hooks.js";
export { render } from "../vendor/preact.js";
export { batch, computed, effect, signal, untracked, useSignal } from "../vendor/signals.js";

/** @type {(strings: TemplateStringsArray, ...values: any[]) => any} */
export const html = htm.bind(h);

/**
 * @template T
 * @typedef {import("../vendor/signals.js").Signal<T>} Signal
 */
