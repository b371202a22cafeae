// A view's one state, with its history. It outlasts a reload, and its request is derived from it.
//
// A field whose name starts with $ is the page's own, and is no part of the request. `$moved` holds the user's own
// thresholds. They are a change to one request's answer, so they go when the request changes.

import { isObject, same, without } from "./json.js";
import { stateIn } from "./link.js";
import { batch, computed, effect, signal } from "./preact.js";
import { Slot } from "./slot.js";
import { keep, recall } from "./storage.js";

const STEPS_KEPT = 200;
const EARLIER_KEPT = 10;
const GESTURE_MS = 1500;

/** @template T @typedef {import("./preact.js").Signal<T>} Signal */

/**
 * @typedef {object} Kind
 * @property {string} name The view's, as in its address.
 * @property {object} example The request to start from.
 * @property {string} [endpoint] Where a request is checked before it is opened. Without one, there is no JSON to edit.
 * @property {boolean} [keepsEarlier] False where the state is a mere choice, which is no loss when replaced.
 * @property {(request: any) => any} [fromRequest] Default: the state is the request itself.
 * @property {(state: any) => any} [toRequest] Throws if the state is not of this view.
 * @property {(before: any, state: any) => any} [carry] Adds to an edited request's state what no request holds.
 * @property {(state: any) => boolean} [needsFile] Whether its request is whole only with a file.
 */

/** The names by which a person knows a state. */
export const namesOf = (state) => (state.classes ?? state.nodes ?? []).map((each) => each.name);

export class Work {
  /** @type {Signal<{past: any[], now: any, future: any[]}>} */
  #history;
  #gesture = { name: "", at: 0 };
  /** @type {Signal<any>} */
  #notes = signal({});
  /** @type {Signal<{at: number, state: any}[]>} Work that other work has replaced, the latest first. */
  earlier = signal([]);
  /** What the user should know of the last thing that happened to the work as a whole. */
  message = signal("");
  /** Whether a reload would find the work again. */
  isKept = signal(true);
  root = new Slot(this);
  /** What is typed or chosen beside the request, such as the chart on show. It is kept, but not undone or linked. */
  notes = new Slot(storeOf(this.#notes));

  /** @param {Kind} kind */
  constructor({
    name,
    example,
    endpoint,
    keepsEarlier = true,
    fromRequest = (request) => request,
    toRequest = (state) => state,
    carry = (_, state) => state,
    needsFile = () => false,
  }) {
    this.name = name;
    this.endpoint = endpoint;
    this.keepsEarlier = keepsEarlier;
    this.fromRequest = fromRequest;
    this.carry = carry;
    this.needsFile = needsFile;
    this.requestOf = (state) => toRequest(without(state, (key) => key.startsWith("$")));
    this.example = fromRequest(example);

    const { state, notes, earlier } = recall(name) ?? {};
    this.#history = signal({ past: [], now: this.isSound(state) ? state : this.example, future: [] });
    if (isObject(notes)) this.#notes.value = notes;
    if (Array.isArray(earlier)) this.earlier.value = earlier.filter((each) => this.isSound(each?.state));
    this.request = computed(() => this.requestOf(this.state));
    effect(() => {
      const own = { state: this.state, notes: this.#notes.value };
      this.isKept.value = keep(name, { ...own, earlier: this.earlier.value }) || keep(name, own);
    });
  }

  get state() {
    return this.#history.value.now;
  }

  /** A step that can be undone. Steps of one `gesture` in quick succession count as one. */
  set(state, gesture = "") {
    const { past, now } = this.#history.value;
    const goesOn = gesture && gesture === this.#gesture.name && Date.now() - this.#gesture.at < GESTURE_MS;
    this.#gesture = { name: gesture, at: Date.now() };
    const outdatesMove =
      state.$moved && state.$moved === now.$moved && !same(this.requestOf(state), this.request.value);
    this.#go({
      past: goesOn ? past : [...past.slice(-STEPS_KEPT), now],
      now: outdatesMove ? { ...state, $moved: undefined } : state,
      future: [],
    });
  }

  /** Takes the state for this work's request as it was edited elsewhere. The page's own fields stay. */
  revise(state) {
    const own = Object.entries(this.state).filter(([key]) => key.startsWith("$"));
    this.set({ ...Object.fromEntries(own), ...this.carry(this.state, state) });
  }

  /** A change that the page makes by itself, and that is therefore no step of its own. */
  amend(state) {
    this.#history.value = { ...this.#history.value, now: state };
  }

  /** Whether what is said of the example still holds. */
  get isLikeExample() {
    return same(namesOf(this.state), namesOf(this.example));
  }

  get canUndo() {
    return this.#history.value.past.length > 0;
  }

  get canRedo() {
    return this.#history.value.future.length > 0;
  }

  undo() {
    const { past, now, future } = this.#history.value;
    this.#gesture.name = "";
    if (past.length) this.#go({ past: past.slice(0, -1), now: past.at(-1), future: [now, ...future] });
  }

  redo() {
    const { past, now, future } = this.#history.value;
    if (future.length) this.#go({ past: [...past, now], now: future[0], future: future.slice(1) });
  }

  /** Takes up other work. What was here goes under "Earlier work", unless it is the untouched example. */
  replace(state) {
    const before = this.state;
    const isWorthKeeping = this.keepsEarlier && !same(before, this.example) && !same(before, state);
    const others = this.earlier.value.filter((each) => !same(each.state, state) && !same(each.state, before));
    batch(() => {
      this.set(state);
      this.notes.at("json").set(undefined);
      if (!isWorthKeeping) return;
      this.earlier.value = [{ at: Date.now(), state: before }, ...others].slice(0, EARLIER_KEPT);
      this.message.value = "What you had here is kept under “Earlier work”.";
    });
  }

  /** What a link carries. */
  get linked() {
    return without(this.state, (key) => key.startsWith("$") && key !== "$moved");
  }

  /** @param {string} carried */
  openLink(carried) {
    try {
      const state = stateIn(carried);
      if (this.isSound(state)) return this.replace(state);
    } catch {
      // Said below, as for a link that can be read but is not of this view.
    }
    this.message.value = "That link is damaged or cut short, so it was not opened. Ask for it again.";
  }

  /** Leaves a state that could not be shown, for the one before it or else the example. */
  recover() {
    const before = this.#history.value.past.at(-1) ?? this.example;
    batch(() => {
      this.replace(before);
      this.#history.value = { past: [], now: before, future: [] };
      this.#notes.value = {};
      this.message.value = "That work could not be shown, and has been put aside.";
    });
  }

  #go(history) {
    batch(() => {
      this.#history.value = history;
      this.message.value = "";
    });
  }

  isSound(state) {
    try {
      return isObject(state) && isObject(this.requestOf(state));
    } catch {
      return false;
    }
  }
}

/** @returns {import("./slot.js").Store} */
function storeOf(held) {
  return {
    get state() {
      return held.value;
    },
    set(state) {
      held.value = state;
    },
  };
}
