// What can be done with the rule on show: try it, save it, copy it.

import { card, h } from "../lib/dom.js";
import { Saving } from "./saving.js";
import { Snippets } from "./snippets.js";
import { Trial } from "./trial.js";

export class Usage {
  #trial = new Trial();
  #snippets = new Snippets();
  #shown = "";
  saving = new Saving(
    () => this.isCurrent(),
    (rule) => this.#snippets.show(rule),
  );
  element = h(
    "div",
    { class: "pair", hidden: true },
    card("Try it", this.#trial.element),
    card("Save it and use it", this.saving.element, this.#snippets.element),
  );

  /** `isCurrent` resolves once the rule on show has caught up with the last edit, to whether it could. */
  constructor(isCurrent) {
    this.isCurrent = isCurrent;
  }

  show(rule) {
    const text = JSON.stringify(rule.problem);
    if (text === this.#shown) return;
    this.#shown = text;
    this.element.hidden = false;
    for (const part of [this.saving, this.#trial, this.#snippets]) part.show(rule);
  }
}
