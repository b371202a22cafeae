// A decision network: built on its diagram, which also takes the findings of one case.

import { useSlow } from "../../core/answer.js";
import { html } from "../../core/preact.js";
import { number, percent } from "../../lib/numbers.js";
import { loadSchema } from "../../lib/schema.js";
import { Toolbar } from "../../panels/toolbar.js";
import { button, Derived, hint } from "../../ui/elements.js";
import { TRY_AGAIN, worded } from "../../ui/messages.js";
import { beliefs, faults, findingOf, solved } from "./answers.js";
import { Diagram } from "./diagram.js";
import { Editor, revealEditor } from "./editor.js";
import { addNode, clearFindings, tidy } from "./edits.js";
import { KINDS } from "./nodes.js";
import { Opener, takeFile } from "./opening.js";
import { Results } from "./results.js";
import { selection, work } from "./work.js";

export { takeFile, work };

beliefs.current().then(loadSchema);

const QUIET = { class: "quiet" };
const IMPOSSIBLE = "These findings cannot occur together. A decision takes its best action, unless you click another.";
const fullSize = work.notes.at("fullSize");

/** What keeps the bars from showing, if anything does. */
function obstacle() {
  const [atNode] = faults.value.filter(({ node }) => node);
  if (atNode) {
    const remedy = () => ({ label: "Edit it", act: () => selection.set(atNode.node.id) });
    return worded({ detail: `No results until “${atNode.node.name}” is put right.` }, remedy);
  }
  const { error } = beliefs;
  // A fault of the network itself is about to be shown at its node.
  if (!error || (solved.isPending && error.faults[0].pointer.startsWith("/network"))) return undefined;
  if (error.status !== 422 && error.status) return worded({ detail: error.message }, () => TRY_AGAIN);
  return worded({ detail: error.faults[0].pointer === "/evidence" ? IMPOSSIBLE : error.message });
}

function Findings() {
  const hasFindings = work.state.nodes.some((node) => findingOf(node) !== undefined);
  const [stop, isSlow] = [obstacle(), useSlow(beliefs)];
  const { expected_utility: gain, probability, warnings = [] } = (!beliefs.error && beliefs.value) || {};
  const outcome = html`Expected gain with these findings: <strong><output aria-label="Gain with these findings">${number(gain)}</output></strong>
    ${probability !== null && probability < 1 && `. They hold in ${percent(probability)} of cases`}. ${warnings.map((each) => worded(each))}`;
  const prompt = "Click a state or an action, or type a reading, and the bars follow.";
  return html`<div class="findings ${stop ? "stopped" : ""}" aria-busy=${isSlow}>
    <p role="status">${stop ?? (hasFindings ? outcome : prompt)}</p>
    ${hasFindings && button("Clear findings", clearFindings, QUIET)}
  </div>`;
}

/** The new node is ready for its name to be typed. */
function add(type) {
  addNode(type);
  requestAnimationFrame(() => document.querySelector(".node.chosen")?.scrollIntoView({ block: "nearest" }));
  revealEditor(true);
}

function Board() {
  const adder = ([type, label]) =>
    button(label, () => add(type), { class: `adder ${type}`, "aria-label": `Add a ${label.toLowerCase()} node` });
  return html`<section class="card board" aria-label="The network">
    <div class="toolbar">
      <div class="buttons" role="group" aria-label="Add a node">${Object.entries(KINDS).map(adder)}</div>
      <div>
        ${button("New network", () => work.replace({ nodes: [] }), QUIET)}${button("Tidy up", tidy, QUIET)}
        ${button(fullSize.value ? "Fit to width" : "Full size", () => fullSize.set(!fullSize.value), QUIET)}
      </div>
    </div>
    <${Findings} />
    <${Diagram} isFullSize=${Boolean(fullSize.value)} />
    ${hint(
      "Drag a name to move its node, and its → to draw a link. Click a link to remove it. A dashed link is what a ",
      "decision knows. Beside each action stands the expected gain of always taking it, given the findings. Its bar is how often the best policy does.",
    )}
  </section>`;
}

export function View() {
  return html`<div class="workspace network">
    <div class="intro">
      <h2>Several decisions in a row</h2>
      ${hint(work.isLikeExample ? "The example asks whether a weld is worth scanning, and then whether to ship it." : "What is uncertain, what can be measured, and what each choice gains.")}
    </div>
    <section class="card inspector" aria-label="Editor"><${Toolbar} work=${work} onFile=${takeFile} /><${Opener} /><${Editor} /></section>
    <div class="beside stack"><${Board} /><${Derived} from=${solved}><${Results} /><//></div>
  </div>`;
}
