// The diagram, on which nodes are chosen, moved and linked.

import { useWidth } from "../../charts/chart.js";
import { useSlow } from "../../core/answer.js";
import { html, useLayoutEffect, useMemo, useRef, useSignal } from "../../core/preact.js";
import { inPageWords } from "../../lib/words.js";
import { button } from "../../ui/elements.js";
import { beliefs, faults } from "./answers.js";
import { Bars } from "./bars.js";
import { revealEditor } from "./editor.js";
import { change, link, refusal, removeNode, unlink } from "./edits.js";
import { boxOf, MARGIN, WIDTH } from "./layout.js";
import { Arrows, route } from "./links.js";
import { byId, KINDS } from "./nodes.js";
import { selection, work } from "./work.js";

const STEPS = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };
const SLACK_PIXELS = 4;
const SMALLEST_FIT = 0.62;
const [LEAST_HEIGHT, ROOM_BELOW] = [320, 60];

const moved = (at, by) => at.map((value, axis) => Math.max(0, Math.round(value + by[axis])));

/** Follows a press until it ends. Neither function is called for a mere click. `onEnd` gets no event if it is cancelled. */
function follow(press, onMove, onEnd) {
  if (press.button) return;
  const listening = new AbortController();
  let hasMoved = false;
  const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
  const end = (event) => {
    listening.abort();
    if (hasMoved) onEnd(event);
  };
  on("pointermove", ({ pageX, pageY }) => {
    const by = [pageX - press.pageX, pageY - press.pageY];
    hasMoved ||= Math.hypot(...by) > SLACK_PIXELS;
    if (hasMoved) onMove(by);
  });
  on("pointerup", end);
  on("pointercancel", () => end(undefined));
}

/** `gesture` holds what is under way: {moving, to}, {linking, to}, or the chosen {arrow}. */
function Node({ node, index, box, scale, gesture, fault }) {
  const { linking } = gesture.value;
  const during = (fields) => {
    gesture.value = fields;
  };
  const shifted = (at, by) => moved(at, [by[0] / scale, by[1] / scale]);
  const move = (press) =>
    follow(
      press,
      (by) => during({ moving: node.id, to: shifted(node.at, by) }),
      (release) => {
        if (release) change(node, { at: gesture.value.to });
        during({});
      },
    );
  const draw = (press) =>
    follow(
      press,
      (by) => during({ linking: node.id, to: shifted([box.x + WIDTH - 14, box.y + 14], by) }),
      (release) => {
        const under = release && document.elementFromPoint(release.clientX, release.clientY)?.closest("[data-node]");
        const child = byId(work.state.nodes).get(under?.dataset.node);
        if (child && child.id !== node.id) link(node, child);
        during({});
      },
    );
  const endLink = (click) => {
    if (!linking) return;
    click.stopPropagation();
    if (linking !== node.id) link(byId(work.state.nodes).get(linking), node);
    during({});
  };
  const choose = () => {
    selection.set(node.id);
    revealEditor(false);
    during({});
  };
  const onKeyDown = (event) => {
    if (event.key === "Delete") removeNode(node);
    if (event.key === "Enter" && !linking) revealEditor(true);
    if (!STEPS[event.key]) return;
    event.preventDefault();
    change(node, { at: moved(node.at, STEPS[event.key]) }, `move ${node.id}`);
  };
  const isChosen = selection.value === node.id;
  const kind = ["node", node.type, isChosen && "chosen", fault && "faulty"].filter(Boolean).join(" ");
  return html`<div class=${kind} role="group" aria-label="${KINDS[node.type]} node ${node.name}" data-node=${node.id}
      style=${{ left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` }} onClickCapture=${endLink}>
    <div class="head">
      ${button(node.name, choose, { title: node.name, "aria-label": `Edit ${node.name}`, onPointerDown: move, onKeyDown })}
      ${
        node.type !== "utility" &&
        button("→", () => during({ linking: node.id }), {
          class: "port",
          title: "Drag to another node, or click and then choose one",
          "aria-label": `Link from ${node.name}`,
          "aria-pressed": linking === node.id,
          onPointerDown: draw,
        })
      }
    </div>
    <${Bars} node=${node} slot=${work.root.at("nodes", index)} />
    ${fault && html`<p class="balloon" role="status">${inPageWords(fault)}</p>`}
  </div>`;
}

/** Unless `isFullSize`, it shrinks to fit, as far as its text stays legible. */
export function Diagram({ isFullSize }) {
  const frame = useRef(/** @type {any} */ (null));
  const gesture = useSignal(/** @type {any} */ ({}));
  const { nodes } = work.state;
  const { moving, linking, to, arrow } = gesture.value;
  const room = useWidth(frame);
  const boxes = new Map(nodes.map((node) => [node.id, boxOf(node, node.id === moving ? to : node.at)]));
  // From the places before a drag, so that the scale holds still under the pointer.
  const needed = Math.max(0, ...nodes.map(({ at }) => at[0])) + WIDTH + MARGIN;
  const scale = isFullSize ? 1 : Math.min(1, Math.max(SMALLEST_FIT, room / needed));
  const width = Math.max(needed, Math.floor(room / scale));
  const height = Math.max(LEAST_HEIGHT, ...[...boxes.values()].map((box) => box.y + box.height + ROOM_BELOW));

  const known = byId(nodes);
  const links = nodes.flatMap((child) =>
    child.parents.map((id) => ({ key: `${id} ${child.id}`, parent: known.get(id), child })),
  );
  const routes = useMemo(() => {
    const all = [...boxes.values()];
    return links.map(({ parent, child }) => route(boxes.get(parent.id), boxes.get(child.id), all, width));
  }, [JSON.stringify([width, [...boxes], links.map(({ key }) => key)])]);
  const arrows = links.map(({ key, parent, child }, index) => {
    const isLit = arrow ? key === arrow : [parent.id, child.id].includes(selection.value);
    const kind = `${child.type === "decision" ? "informs" : ""} ${isLit ? "lit" : ""}`;
    const onClick = () => {
      gesture.value = { arrow: key };
    };
    return { ...routes[index], key, kind, label: `${parent.name} → ${child.name}`, onClick, parent, child };
  });
  const isDrawing = known.has(linking) && to;
  const drawn = isDrawing && {
    ...route(boxes.get(linking), { x: to[0], y: to[1], width: 0, height: 0 }),
    kind: "lit drawn",
  };
  const chosen = arrows.find(({ key }) => key === arrow);
  const remover = ({ at, label, parent, child }) =>
    button("Remove link", () => unlink(parent, child), {
      class: "unlink",
      title: label,
      style: { left: `${at(0.5)[0]}px`, top: `${at(0.5)[1]}px` },
    });

  const refused =
    refusal.value?.state === work.state && refusal.value.id === selection.value ? refusal.value : undefined;
  const faultAt = (node) =>
    (refused?.id === node.id ? refused : faults.value.find((each) => each.node === node))?.detail;
  const rest = () => {
    gesture.value = {};
    refusal.value = undefined;
  };
  useLayoutEffect(() => {
    if (linking && !known.has(linking)) rest();
  });
  return html`<div ref=${frame} class="diagram ${linking ? "linking" : ""} ${useSlow(beliefs) ? "behind" : ""}" role="group" aria-label="Diagram"
      onKeyDown=${({ key }) => key === "Escape" && rest()} onPointerDown=${({ target }) => target.matches(".arrows") && rest()}>
    <div class="sheet" style=${{ width: `${width * scale}px`, height: `${height * scale}px` }}>
      <div style=${{ width: `${width}px`, height: `${height}px`, scale: String(scale) }}>
        <${Arrows} arrows=${drawn ? [...arrows, drawn] : arrows} />
        ${nodes.map(
          (node, index) =>
            html`<${Node} key=${node.id} node=${node} index=${index} box=${boxes.get(node.id)} scale=${scale} gesture=${gesture} fault=${faultAt(node)} />`,
        )}
        ${chosen && remover(chosen)}
      </div>
    </div>
    ${!nodes.length && html`<p class="hint blank">Start with a chance node for what you cannot see, such as whether a part is sound.</p>`}
  </div>`;
}
