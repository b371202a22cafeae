// The layout that the views share: a form, and beside it the results, which follow each edit.

import { Form } from "../forms/form.js";
import { coalesced, onRefusal } from "../lib/api.js";
import { card, h, hint } from "../lib/dom.js";
import { loadSchema } from "../lib/schema.js";

export class Workspace {
  #results;
  #opened = false;
  #refusal = null;
  #latest = null;
  #stale = h("p", { class: "toast notice", hidden: true });

  /** `answer` shows a request's results and resolves to its solution, if any, or rejects with the server's refusal. */
  constructor({ title, purpose, request, build, answer, above = [], results }) {
    const refused = onRefusal((error) => this.#settle(error));
    const answered = (solution) => {
      this.form.solution = solution;
      this.#settle();
    };
    const run = coalesced(() => answer(structuredClone(this.form.request)).then(answered, refused));
    this.refresh = () => (this.#latest = run());
    this.form = new Form(request, build, this.refresh);
    this.#results = h("div", { class: "stack" }, results);
    this.element = h(
      "div",
      { class: "workspace" },
      card(title, hint(purpose), above, this.form.element),
      h("div", { class: "results stack" }, this.#stale, this.#results),
    );
  }

  /** The results do not wait for the schema, which only the form needs. Coming back to a view disturbs nothing. */
  async show() {
    if (this.#opened && !this.#refusal) return;
    this.#opened = true;
    await this.refresh();
    await loadSchema();
    this.form.redraw();
    this.#settle(this.#refusal);
  }

  /** Waits for the results to catch up with the form, and says whether they could. */
  async isCurrent() {
    await this.#latest;
    return !this.#refusal;
  }

  /** Starts afresh from another request. */
  replace(request) {
    this.form.request = request;
    this.#opened = false;
  }

  #settle(refusal) {
    this.#refusal = refusal;
    this.form.clearError();
    const [message] = refusal ? this.form.showError(refusal) : [];
    this.#results.inert = Boolean(refusal);
    this.#stale.hidden = !refusal;
    this.#stale.textContent = refusal ? `The results are not up to date. ${message}` : "";
  }
}
