// The editor of the chosen node: its name, states, links and table.

import { html, useMemo } from "../../core/preact.js";
import { addButton, namedChoices, removeButton, Select, TextInput } from "../../forms/controls.js";
import { Form, field, fields, group } from "../../forms/form.js";
import { JsonEditor } from "../../forms/json.js";
import { ApiError } from "../../lib/api.js";
import { openapi } from "../../lib/schema.js";
import { button, hint } from "../../ui/elements.js";
import { faults, solved } from "./answers.js";
import { addState, link, removeNode, removeState, stateWord, unlink } from "./edits.js";
import { byId, KINDS, parentsOf } from "./nodes.js";
import { Table } from "./tables.js";
import { selection, work } from "./work.js";

const NAME = { required: true, blank: "" };

/** Brings the chosen node's name into sight, once it is drawn. If `isToType`, what is typed next replaces it. */
export function revealEditor(isToType) {
  requestAnimationFrame(() => {
    const name = /** @type {HTMLInputElement | null} */ (document.querySelector("input[name=node]"));
    name?.scrollIntoView({ block: "nearest" });
    if (isToType) name?.select();
  });
}

function stateFields(node, slot) {
  const word = stateWord(node.type);
  const item = ({ id }, index) =>
    html`<div key=${id} class="item">
      <${TextInput} slot=${slot.at(index, "name").sentAs(slot.at(index).pointer)} aria-label="Name of ${word} ${index + 1}" ...${NAME} />
      ${node.states.length > 1 && removeButton(`Remove ${word} ${index + 1}`, () => removeState(node, id))}
    </div>`;
  return group(
    node.type === "decision" ? "Actions" : "States",
    slot,
    html`<div class="states">${node.states.map(item)}${addButton(`Add ${word}`, () => addState(node))}</div>`,
  );
}

function parentFields(node, slot) {
  const { nodes } = work.state;
  const others = nodes.filter(({ id, type }) => id !== node.id && type !== "utility" && !node.parents.includes(id));
  const chip = (parent) =>
    html`<span key=${parent.id} class="chip">${parent.name}${removeButton(`Remove the link from ${parent.name}`, () => unlink(parent, node))}</span>`;
  // A button confirms the choice: the arrow keys would otherwise link each node that they pass.
  const pick = work.notes.at("parent");
  const picked = byId(others).get(pick.value) ?? others[0];
  return group(
    node.type === "decision" ? "Known when deciding" : "Depends on",
    slot,
    html`<div class="chips">
      ${parentsOf(node, nodes).map(chip)}
      ${
        picked &&
        html`<span class="adding">
          <${Select} slot=${pick} choices=${namedChoices(others)} chosen=${picked.id} aria-label="Node to link from" />
          ${addButton("Link", () => link(picked, node))}
        </span>`
      }
    </div>`,
  );
}

function nodeFields(node, slot) {
  return [
    group(
      `${KINDS[node.type]} node`,
      slot,
      fields(
        field("Name", TextInput, slot.at("name"), { ...NAME, width: "wide", name: "node" }),
        button("Remove node", () => removeNode(node)),
      ),
    ),
    node.states && stateFields(node, slot.at("states")),
    parentFields(node, slot.at("parents")),
    node.type !== "decision" && html`<${Table} key=${node.id} node=${node} slot=${slot.at("table")} />`,
  ];
}

export function Editor() {
  const index = work.state.nodes.findIndex(({ id }) => id === selection.value);
  const node = work.state.nodes[index];
  // The other nodes' faults stand on the diagram.
  const own = faults.value.filter((fault) => !fault.node || fault.node === node);
  const error = useMemo(
    () => (own.length ? new ApiError({ status: solved.error?.status, detail: "", errors: own }) : undefined),
    [solved.error, node?.id],
  );
  return html`<${Form} error=${openapi.error ?? error} remedies=${(fault) => fault.remedy}>
    ${node ? nodeFields(node, work.root.at("nodes", index)) : hint("Click a node’s name to edit it here.")}
    <${JsonEditor} work=${work} />
  <//>`;
}
