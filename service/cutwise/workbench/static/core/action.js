// Something that the user sets off and that takes a while, such as saving.

import { ApiError } from "../lib/api.js";
import { same } from "./json.js";
import { useSignal } from "./preact.js";

/**
 * Runs one task at a time, and drops any that is set off meanwhile. Holds the last one's result or refusal.
 * @param {() => any} [subject] Reads what the tasks act on. A refusal holds only for as long as that stays the same.
 */
export function useAction(subject) {
  const state = useSignal(/** @type {{isRunning?: boolean, result?: any, error?: ApiError, refused?: any}} */ ({}));
  const run = async (/** @type {() => Promise<any>} */ task) => {
    if (state.value.isRunning) return;
    state.value = { isRunning: true };
    try {
      state.value = { result: await task() };
    } catch (error) {
      state.value = { error: ApiError.from(error), refused: subject?.() };
    }
  };
  const { isRunning, result, error, refused } = state.value;
  return { isRunning, result, error: error && same(refused, subject?.()) ? error : undefined, run };
}
