// Something that the user sets off and that takes a while, such as saving.

import { ApiError } from "../lib/api.js";
import { useSignal } from "./preact.js";

/** Runs one task at a time, and drops any that is set off meanwhile. Holds the last one's result or refusal. */
export function useAction() {
  const state = useSignal(/** @type {{isRunning?: boolean, result?: any, error?: ApiError}} */ ({}));
  const run = async (/** @type {() => Promise<any>} */ task) => {
    if (state.value.isRunning) return;
    state.value = { isRunning: true };
    try {
      state.value = { result: await task() };
    } catch (error) {
      state.value = { error: ApiError.from(error) };
    }
  };
  return { ...state.value, run };
}
