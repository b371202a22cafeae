// One place in a state. A state is JSON, and is never changed in place.

/** @typedef {{state: any, set(state: any, gesture?: string): void}} Store */

export class Slot {
  /**
   * @param {Store} store
   * @param {(string | number)[]} path
   * @param {string} pointer Where the server's errors about this place point.
   */
  constructor(store, path = [], pointer = "") {
    this.store = store;
    this.path = path;
    this.pointer = pointer;
  }

  /** @param {(string | number)[]} keys */
  at(...keys) {
    const steps = keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`);
    return new Slot(this.store, [...this.path, ...keys], this.pointer + steps.join(""));
  }

  /** The same place, for a value that the request holds elsewhere. */
  sentAs(/** @type {string} */ pointer) {
    return new Slot(this.store, this.path, pointer);
  }

  get value() {
    // A key may be the user's own word, such as "constructor".
    const inner = (owner, key) => (Object.hasOwn(owner ?? {}, key) ? owner[key] : undefined);
    return this.path.reduce(inner, this.store.state) ?? undefined;
  }

  /** Setting undefined removes the field, and with it an object that is left empty. */
  set(value) {
    this.store.set(written(this.store.state, this.path, value) ?? {});
  }

  /** The same, for a keystroke or a step of a drag. A run of them is undone as one. */
  adjust(value) {
    this.store.set(written(this.store.state, this.path, value) ?? {}, this.path.join("/"));
  }
}

function written(owner, path, value) {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  const inner = written(owner?.[key], rest, value);
  if (Array.isArray(owner)) return owner.with(key, inner ?? null);
  const copy = { ...owner, [key]: inner };
  if (inner === undefined) delete copy[key];
  return Object.keys(copy).length ? copy : undefined;
}
