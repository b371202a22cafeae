// A rule as code to copy: curl, Python or SQL.

import { textSelect } from "../forms/controls.js";
import { coalesced, onRefusal, post } from "../lib/api.js";
import { button, failure, fill, h, labelled, switcher } from "../lib/dom.js";
import { apiKey } from "../lib/key.js";
import { sampleObservations, target } from "../lib/rules.js";
import { loadSchema, namedValues, requestSchema, resolved } from "../lib/schema.js";

const LANGUAGES = ["curl", "Python", "SQL"].map((name) => [name, name]);

const shellWord = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function python(value) {
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${pythonEntries(value).join(", ")}}`;
}

function pythonEntries(object) {
  const present = Object.entries(object).filter(([, value]) => value !== undefined);
  return present.map(([key, value]) => `${python(key)}: ${python(value)}`);
}

function curl(rule) {
  const { path, fields } = target(rule, "classify");
  return [
    `curl ${shellWord(new URL(path, location).href)}`,
    apiKey() && '-H "Authorization: Bearer $CUTWISE_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${shellWord(JSON.stringify({ observations: sampleObservations(rule), ...fields }))}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

function pythonCode(rule) {
  const observations = python(sampleObservations(rule));
  if (!rule.name) {
    const problem = pythonEntries(rule.problem)
      .map((entry) => `    ${entry},\n`)
      .join("");
    const call = `answer = cutwise.classify(problem=problem, observations=${observations})`;
    return `import cutwise\n\nproblem = {\n${problem}}\n${call}\nprint(answer.actions)`;
  }
  return [
    `import json\n${apiKey() ? "import os\n" : ""}from urllib.request import Request, urlopen\n`,
    `request = Request(${python(new URL(target(rule, "classify").path, location).href)})`,
    'request.add_header("Content-Type", "application/json")',
    apiKey() && 'request.add_header("Authorization", "Bearer " + os.environ["CUTWISE_API_KEY"])',
    `with urlopen(request, json.dumps({"observations": ${observations}}).encode(), timeout=10) as answer:`,
    '    print(json.load(answer)["actions"])',
  ]
    .filter(Boolean)
    .join("\n");
}

export class Snippets {
  #code = h("pre", { class: "code", tabIndex: 0, role: "region", "aria-label": "Code" });
  #fault = h("div");
  #sqlOptions = h("div", { class: "fields", hidden: true });
  #column = h("input", { spellcheck: false, oninput: () => this.#write() });
  #copy = button("Copy", () => this.#copyCode());
  #language = "curl";
  #dialect = undefined;
  #rule = null;
  #write = coalesced(() =>
    this.#compose().then(
      (code) => this.#show(code),
      onRefusal((error) => this.#show("", error)),
    ),
  );
  #languages = switcher("Language", LANGUAGES, this.#language, (name) => {
    this.#language = name;
    this.#write();
  });
  element = h(
    "div",
    { class: "stack" },
    h("div", { class: "toolbar" }, this.#languages, this.#copy),
    this.#sqlOptions,
    this.#fault,
    this.#code,
  );

  show(rule) {
    this.#rule = rule;
    this.#write();
  }

  async #compose() {
    this.#sqlOptions.hidden = this.#language !== "SQL";
    if (this.#language !== "SQL") return (this.#language === "curl" ? curl : pythonCode)(this.#rule);
    if (!this.#dialect) await this.#offerDialects();
    const { features = ["reading"] } = this.#rule.problem;
    this.#column.placeholder = features[0];
    this.#column.parentElement.hidden = features.length > 1;
    const columns = features.length === 1 && this.#column.value ? [this.#column.value] : features;
    const { path, fields } = target(this.#rule, "export");
    return (await post(path, { ...fields, dialect: this.#dialect, features: columns })).expression;
  }

  async #offerDialects() {
    await loadSchema();
    const schema = resolved(requestSchema("/v1/export").properties.dialect);
    const dialects = namedValues(schema);
    this.#dialect = schema.default ?? dialects[0];
    const choice = textSelect(dialects, this.#dialect, (name) => {
      this.#dialect = name;
      this.#write();
    });
    fill(this.#sqlOptions, labelled("Database", choice), labelled("Column", this.#column));
  }

  #show(code, error) {
    this.#code.textContent = code;
    this.#code.hidden = this.#copy.disabled = !code;
    this.#copy.textContent = "Copy";
    fill(this.#fault, error && failure(error));
  }

  // The clipboard is closed to a page served without TLS; the text is then left selected.
  async #copyCode() {
    getSelection().selectAllChildren(this.#code);
    await navigator.clipboard?.writeText(this.#code.textContent);
    this.#copy.textContent = navigator.clipboard ? "Copied" : "Selected: press Ctrl+C";
  }
}
