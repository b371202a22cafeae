// What the server says to a question that is derived from the state. It knows which question it answers.

import { ApiError } from "../lib/api.js";
import { computed, effect, signal, untracked, useEffect, useLayoutEffect, useMemo, useSignal } from "./preact.js";

const SLOW_MS = 300;

/** @type {Set<Answer<any, any>>} */
const living = new Set();
const fileNumbers = new WeakMap();
let fileCount = 0;

/** Equal questions have equal keys. A question is JSON, whose field `file` may hold a File. */
function keyOf(question) {
  const file = question?.file;
  if (file && !fileNumbers.has(file)) fileNumbers.set(file, ++fileCount);
  return JSON.stringify(file ? { ...question, file: fileNumbers.get(file) } : question);
}

/**
 * One call runs at a time. Changes made meanwhile become one more call, so the last edit always wins.
 * @template Question, Value
 */
export class Answer {
  /** @type {import("./preact.js").Signal<{key?: string, value?: Value, error?: ApiError}>} */
  #latest = signal({});
  /** @type {AbortController | undefined} */
  #running;
  #question;
  #key;
  #ask;
  #after;

  /**
   * @param {() => Question | undefined} question Reads signals. Undefined asks nothing, and has no value.
   * @param {(question: Question, signal: AbortSignal) => Promise<Value>} ask Its signal says that the question is old.
   * @param {Answer<any, any>} [after] An answer that must be current first. Its waits and errors are this one's too.
   */
  constructor(question, ask, after) {
    this.#question = computed(question);
    this.#key = computed(() => keyOf(this.#question.value));
    this.#ask = ask;
    this.#after = after;
    const wanted = computed(() => this.#mayAsk && this.#key.value);
    const stop = effect(() => {
      wanted.value;
      untracked(() => this.#follow());
    });
    living.add(this);
    this.dispose = () => {
      stop();
      living.delete(this);
    };
  }

  get question() {
    return this.#question.value;
  }

  /** The last value that came, which is of an older question unless `isCurrent`. */
  get value() {
    return this.#latest.value.value;
  }

  /** @returns {ApiError | undefined} The refusal of the present question. */
  get error() {
    if (!this.#mayAsk) return this.#after?.error;
    return this.#isAnswered ? this.#latest.value.error : undefined;
  }

  /** @returns {boolean} */
  get isCurrent() {
    return this.#mayAsk && this.#isAnswered && !this.error;
  }

  get isPending() {
    return !this.isCurrent && !this.error;
  }

  /** Waits for the last edit. Resolves to its value, or to undefined if it is refused. Whatever acts uses this. */
  async current() {
    while (this.isPending) {
      let stop = () => {};
      await new Promise((resolve) => {
        stop = effect(() => void (this.isPending || resolve(undefined)));
      });
      stop();
    }
    return this.isCurrent ? this.value : undefined;
  }

  /** Asks the same question again. */
  refresh() {
    this.#latest.value = { key: "", value: this.#latest.value.value };
    this.#follow();
  }

  get #mayAsk() {
    return this.#after?.isCurrent ?? true;
  }

  get #isAnswered() {
    return this.#latest.value.key === this.#key.value;
  }

  async #follow() {
    if (this.#running) return this.#running.abort();
    while (this.#mayAsk && !this.#isAnswered) {
      const [question, key] = [this.#question.value, this.#key.value];
      this.#running = new AbortController();
      try {
        const value = question === undefined ? undefined : await this.#ask(question, this.#running.signal);
        this.#take({ key, value });
      } catch (error) {
        if (error !== this.#running.signal.reason) {
          this.#take({ key, value: this.#latest.value.value, error: ApiError.from(error) });
        }
      }
      this.#running = undefined;
    }
  }

  /** An edit may have been taken back while its answer was on the way. What is on show is then right, and stays. */
  #take(reply) {
    if (!this.#isAnswered) this.#latest.value = reply;
  }
}

/** Asks again whatever has failed, as when the server is back or a key has been given. */
export function retryAll() {
  for (const answer of living) if (answer.error) answer.refresh();
}

/**
 * An answer that lives as long as its component. `ask` must take all that it needs from the question.
 * @template Question, Value
 * @param {Question | undefined} question
 * @param {(question: Question, signal: AbortSignal) => Promise<Value>} ask
 */
export function useAnswer(question, ask) {
  const asked = useSignal(question);
  const answer = useMemo(() => new Answer(() => asked.value, ask), []);
  useLayoutEffect(() => {
    asked.value = question;
  }, [keyOf(question)]);
  useEffect(() => answer.dispose, []);
  return answer;
}

/** Whether an answer has been out of date for long enough to show it. A quick one should make no flicker. */
export function useSlow(/** @type {Answer<any, any>} */ answer) {
  const isSlow = useSignal(false);
  useLayoutEffect(() => {
    const isPending = computed(() => answer.isPending);
    return effect(() => {
      isSlow.value = false;
      if (!isPending.value) return;
      const timer = setTimeout(() => {
        isSlow.value = true;
      }, SLOW_MS);
      return () => clearTimeout(timer);
    });
  }, [answer]);
  return isSlow.value;
}
