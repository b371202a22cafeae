// Saving a rule under a name. A name in use gets a new version only once the person has said so.

import { call, onRefusal } from "../lib/api.js";
import { button, failure, fill, h, labelled } from "../lib/dom.js";
import { storedPath } from "./snippets.js";

export class Saving {
  #name = h("input", { required: true, spellcheck: false, autocomplete: "off", placeholder: "line-4-width" });
  #outcome = h("div", { role: "status" });
  #problem = null;
  element = h(
    "form",
    { class: "stack", onsubmit: (event) => this.#submit(event) },
    h(
      "div",
      { class: "fields" },
      labelled("Name of the rule", this.#name, { class: "field wide" }),
      h("button", { class: "primary" }, "Save"),
    ),
    this.#outcome,
  );

  constructor(isCurrent, onSaved) {
    Object.assign(this, { isCurrent, onSaved });
  }

  suggest(name) {
    this.#name.value = name;
  }

  show(problem) {
    this.#problem = problem;
    fill(this.#outcome);
  }

  #submit(event) {
    event.preventDefault();
    const name = this.#name.value.trim();
    this.#save(name, { "If-None-Match": "*" });
  }

  async #offerNewVersion(name) {
    const latest = await call("GET", storedPath(name));
    const replace = () => this.#save(name, { "If-Match": latest.header("ETag") });
    const confirm = button("Save as a new version", replace);
    const text = `“${name}” is in use, at version ${latest.json().version}. `;
    fill(
      this.#outcome,
      h("p", { class: "notice" }, text, "Callers who ask for no version will get the new one at once."),
      confirm,
    );
    confirm.focus();
  }

  async #save(name, headers) {
    if (!(await this.isCurrent())) return;
    const problem = this.#problem;
    const saved = (reply) => {
      const { version } = reply.json();
      const text =
        reply.status === 201
          ? `Saved “${name}” as version ${version}. `
          : `Version ${version} of “${name}” is already this rule. `;
      fill(this.#outcome, h("p", { class: "done" }, text, h("a", { href: "#saved" }, "See its versions")));
      sessionStorage.setItem("cutwise-last-saved", name);
      if (problem === this.#problem) this.onSaved({ problem, name, version });
    };
    call("PUT", storedPath(name), { body: problem, headers })
      .then(saved, (error) => (error.status === 412 ? this.#offerNewVersion(name) : Promise.reject(error)))
      .catch(onRefusal((error) => fill(this.#outcome, failure(error))));
  }
}
