// A rule as code that calls it.

import { apiKey } from "./key.js";
import { sampleCases, target } from "./rules.js";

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

export function curlCode(rule) {
  const { path, fields } = target(rule, "classify");
  return [
    `curl ${shellWord(new URL(path, location.href).href)}`,
    apiKey() && '-H "Authorization: Bearer $CUTWISE_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${shellWord(JSON.stringify({ ...sampleCases(rule), ...fields }))}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

export function pythonCode(rule) {
  const cases = sampleCases(rule);
  if (!rule.name) {
    const problem = pythonEntries(rule.problem)
      .map((entry) => `    ${entry},\n`)
      .join("");
    const given = Object.entries(cases).flatMap(([key, value]) => (value ? `${key}=${python(value)}` : []));
    const call = `answer = cutwise.classify(problem=problem, ${given.join(", ")})`;
    return `import cutwise\n\nproblem = {\n${problem}}\n${call}\nprint(answer.actions)`;
  }
  return [
    `import json\n${apiKey() ? "import os\n" : ""}from urllib.request import Request, urlopen\n`,
    `request = Request(${python(new URL(target(rule, "classify").path, location.href).href)})`,
    'request.add_header("Content-Type", "application/json")',
    apiKey() && 'request.add_header("Authorization", "Bearer " + os.environ["CUTWISE_API_KEY"])',
    `with urlopen(request, json.dumps(${python(cases)}).encode(), timeout=10) as answer:`,
    '    print(json.load(answer)["actions"])',
  ]
    .filter(Boolean)
    .join("\n");
}
