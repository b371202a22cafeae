// A problem described by hand.

import { editable, problemFields } from "../forms/problem.js";
import { h } from "../lib/dom.js";
import { RulePanel } from "../panels/rule.js";
import { Usage } from "../panels/usage.js";
import { Workspace } from "../panels/workspace.js";

const EXAMPLE = {
  classes: [
    { name: "sound", prior: 0.7, distribution: { family: "normal", mean: 4, sd: 1 } },
    { name: "worn", prior: 0.3, distribution: { family: "normal", mean: 6.8, sd: 1.1 } },
  ],
  costs: [
    [0, 10],
    [40, 0],
  ],
};

const usage = new Usage(() => workspace.isCurrent());
const rule = new RulePanel((shown) => usage.show(shown));
const workspace = new Workspace({
  title: "Where should the cutoff go?",
  purpose: [
    "The example sorts bearings by how much they vibrate. Change anything, and the rule follows. Or ",
    h("a", { href: "#spreadsheet" }, "start from your own data"),
    ".",
  ],
  request: editable(EXAMPLE),
  build: problemFields,
  answer: (problem) => rule.show(problem),
  results: [rule.element, usage.element],
});

export const { element } = workspace;
export const show = () => workspace.show();

/** Takes over a problem from another view. */
export function edit(problem, name = "") {
  workspace.replace(editable(problem));
  usage.saving.suggest(name);
  location.hash = "problem";
}
