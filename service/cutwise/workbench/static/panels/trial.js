// Trying a rule: on typed observations, or on a whole file.

import { coalesced, onRefusal, post, upload } from "../lib/api.js";
import { download, failure, fill, h, hint, labelled, table } from "../lib/dom.js";
import { parseNumbers, percent } from "../lib/numbers.js";
import { select } from "../forms/controls.js";
import { Transfer, dropZone } from "./files.js";
import { target } from "./snippets.js";

const ROWS_SHOWN = 200;

export class Trial {
  #input = h("textarea", { rows: 1, class: "number", spellcheck: false, oninput: () => this.#classify() });
  #answers = h("div", { "aria-live": "polite" });
  #transfer = new Transfer();
  #fileStep = h("div", { class: "stack" });
  #rule = null;
  #classify = coalesced(() => this.#ask().catch(onRefusal((error) => fill(this.#answers, failure(error)))));
  element = h(
    "div",
    { class: "stack" },
    labelled("Observations", this.#input, { class: "field whole" }),
    this.#answers,
    dropZone("Classify a whole file", (file) => this.#open(file)),
    this.#transfer.element,
    this.#fileStep,
  );

  show(rule) {
    this.#rule = rule;
    const { features } = rule.problem;
    this.#input.placeholder =
      features?.length > 1 ? `One case to a line: ${features.join(", ")}` : "Such as 2.5, 4, 7.1";
    this.#classify();
  }

  async #ask() {
    const { problem } = this.#rule;
    const text = this.#input.value.trim();
    if (!text) return void fill(this.#answers);
    const observations = problem.features?.length > 1 ? text.split(/\n+/).map(parseNumbers) : parseNumbers(text);
    const { path, fields } = target(this.#rule, "classify");
    const { actions, posteriors, outliers } = await post(path, { ...fields, observations });
    const classes = problem.classes.map((member) => member.name);
    const rows = observations.slice(0, ROWS_SHOWN).map((observation, index) => [
      [observation]
        .flat()
        .map((value) => value ?? "missing")
        .join(", "),
      [
        h("strong", {}, actions[index] ?? "no action"),
        outliers.includes(index) && h("small", {}, " (unlike any class)"),
      ],
      ...classes.map((name) => percent(posteriors[name][index])),
    ]);
    fill(
      this.#answers,
      table("Classified observations", ["Observation", "Action", ...classes.map((name) => `Chance of ${name}`)], rows),
      observations.length > ROWS_SHOWN && hint(`The first ${ROWS_SHOWN} are shown. For all of them, classify a file.`),
    );
  }

  /** Asks which sheet and column to read, unless the file leaves no doubt. */
  #open(file, sheet) {
    const refused = onRefusal((error) => this.#fileStep.append(failure(error)));
    const choose = async () => {
      const reply = await this.#transfer.send("v1/columns/file", upload(file, { sheet }), "Reading the columns");
      const { sheets, columns } = reply.json();
      const names = columns.map((column) => column.name);
      const { features = [] } = this.#rule.problem;
      const numeric = columns.filter((column) => column.numeric).map((column) => column.name);
      const pairs = (values) => values.map((value) => [value, value]);
      const own = features.length > 1 || names.includes(features[0]) ? features : numeric.length === 1 && numeric;
      const column = select(pairs(names), own?.[0], (name) => this.#send(file, sheet, [name]).catch(refused));
      fill(
        this.#fileStep,
        h(
          "div",
          { class: "fields" },
          sheets.length > 1 &&
            labelled(
              "Sheet",
              select(pairs(sheets), sheet ?? sheets[0], (name) => this.#open(file, name)),
            ),
          features.length < 2 && labelled("Column of readings", column, { class: "field wide" }),
        ),
      );
      if (own) await this.#send(file, sheet, own);
      else column.focus();
    };
    if (!sheet) fill(this.#fileStep);
    choose().catch(refused);
  }

  async #send(file, sheet, features) {
    for (const old of this.#fileStep.querySelectorAll("p")) old.remove();
    const { path, fields } = target(this.#rule, "classify/file");
    const answer = (
      await this.#transfer.send(path, upload(file, { ...fields, sheet, features }), "Classifying")
    ).blob();
    const [, stem, ending = ""] = file.name.match(/^(.*?)(\.[^.]*)?$/s);
    const name = `${stem}-classified${answer.type.startsWith("text/") ? ".csv" : ending}`;
    download(name, answer);
    this.#fileStep.append(
      h("p", { class: "done", role: "status" }, `Downloaded ${name}, with an action for each row.`),
    );
  }
}
