// What a node shows under its name: belief bars that take findings, a reading's field, or a utility's mean.

import { html } from "../../core/preact.js";
import { NumberInput } from "../../forms/controls.js";
import { number, percent } from "../../lib/numbers.js";
import { button } from "../../ui/elements.js";
import { beliefs } from "./answers.js";
import { change } from "./edits.js";
import { shownStates } from "./nodes.js";

// A bar has room for no more digits than these.
const brief = (share) =>
  share > 0 && share < 1e-4 ? "<0.01%" : share < 1 && share > 0.9999 ? ">99.99%" : percent(share);

export function Bars({ node, slot }) {
  const { chances, gains, utility } = (!beliefs.error && beliefs.value?.nodes[node.id]) || {};
  const most = Math.max(...Object.values(gains ?? {}));
  const bar = ({ id, name }) => {
    const isFound = node.reading === undefined && node.finding === id;
    const onClick = () => change(node, { finding: isFound ? undefined : id, reading: undefined });
    const share = chances?.[id];
    // Until all that the decision knows is entered, no one action need be the best.
    const isBest = gains?.[id] === most && share > 1 - 1e-9;
    const title = gains ? `${name}: expected gain ${number(gains[id], 7)}; chosen in ${percent(share)} of cases` : name;
    return button(
      html`<i style=${{ scale: `${share ?? 0} 1` }} /><span>${name}</span>${" "}
      <b class=${isBest ? "best" : undefined}>
        ${gains ? number(gains[id]) : brief(share)}
      </b>`,
      onClick,
      { key: id, class: "bar", "aria-pressed": isFound, title },
    );
  };
  return html`<div class="bars">
    ${node.type === "observation" && html`<${NumberInput} slot=${slot.at("reading")} aria-label="Reading of ${node.name}" placeholder="Type a reading" />`}
    ${node.type === "utility" && html`<p class="bar"><span>expected</span><b>${number(utility)}</b></p>`}
    ${shownStates(node).map(bar)}
  </div>`;
}
