// The diagram's arrows. One that would pass behind a node bows around it.

import { html } from "../../core/preact.js";

const BOWS = [0, 70, -70, 140, -140, 220, -220, 300, -300, 400, -400];
const STEPS = Array.from({ length: 23 }, (_, step) => (step + 1) / 24);
const CLEARANCE = 8;
// Finding the bows takes time in proportion to links × nodes.
const MOST_TO_AVOID = 100;

const centre = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

/** Where a line from the box's centre to the point leaves it, `gap` beyond its edge. */
function rim(box, /** @type {number[]} */ [x, y], gap) {
  const [left, top] = centre(box);
  const share = Math.min((box.width / 2 + gap) / Math.abs(x - left), (box.height / 2 + gap) / Math.abs(y - top), 1);
  return [left + share * (x - left), top + share * (y - top)];
}

/** A quadratic Bézier curve between two boxes, whose control point lies `bow` to the side. */
function curve(from, to, bow) {
  const [[x0, y0], [x1, y1]] = [centre(from), centre(to)];
  const side = bow / (Math.hypot(x1 - x0, y1 - y0) || 1);
  const control = [(x0 + x1) / 2 + side * (y1 - y0), (y0 + y1) / 2 - side * (x1 - x0)];
  const [start, end] = [rim(from, control, 0), rim(to, control, 3)];
  const at = (t) =>
    [0, 1].map((axis) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * control[axis] + t * t * end[axis]);
  return { path: `M${start} Q${control} ${end}`, at };
}

/** The curve that is least hidden, by the other boxes or beyond the diagram's edges. */
export function route(from, to, boxes = [], width = Infinity) {
  const others = boxes.length > MOST_TO_AVOID ? [] : boxes.filter((box) => box !== from && box !== to);
  const covers = (box, x, y) =>
    x > box.x - CLEARANCE &&
    x < box.x + box.width + CLEARANCE &&
    y > box.y - CLEARANCE &&
    y < box.y + box.height + CLEARANCE;
  const isHidden = (/** @type {number[]} */ [x, y]) =>
    x < 2 || y < 2 || x > width || others.some((box) => covers(box, x, y));
  let best = { ...curve(from, to, 0), hidden: Infinity };
  for (const bow of BOWS) {
    const tried = curve(from, to, bow);
    const hidden = STEPS.map(tried.at).filter(isHidden).length;
    if (hidden < best.hidden) best = { ...tried, hidden };
    if (!hidden) break;
  }
  return best;
}

/** `arrows` holds each one's `key`, `path`, `label`, `kind` and `onClick`. */
export function Arrows({ arrows }) {
  const head = (id) =>
    html`<marker id=${id} viewBox="0 0 10 10" refX="9" refY="5" markerWidth="10" markerHeight="10" markerUnits="userSpaceOnUse" orient="auto">
      <path d="M0,1 L10,5 L0,9 z" />
    </marker>`;
  const arrow = ({ key, path, label, kind, onClick }) =>
    html`<g key=${key} class="arrow ${kind}" onClick=${onClick}><title>${label}</title><path d=${path} /><path class="reach" d=${path} /></g>`;
  return html`<svg class="arrows" aria-hidden="true"><defs>${["head", "lit-head"].map(head)}</defs>${arrows.map(arrow)}</svg>`;
}
