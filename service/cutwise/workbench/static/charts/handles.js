// A slider over each threshold of a chart, moved by pointer or by keyboard. It lands on round numbers.

import { html, useRef } from "../core/preact.js";
import { nearestMultiple, roundest, roundStep } from "../lib/numbers.js";

const STEPS_PER_KEY = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };
const [SNAP_PIXELS, KEY_PIXELS] = [3, 8];

function standing({ domain, top, height, toPixel }, value) {
  const style = { left: `${toPixel(value)}px`, top: `${top}px`, height: `${height}px` };
  return { style, hidden: value < domain[0] || value > domain[1] };
}

export function Handles({ rule, line }) {
  const ghosts = rule.work.state.$moved ? rule.best.value.solution.thresholds : [];
  return html`<div>${ghosts.map((value) => html`<div class="ghost" ...${standing(line, value)} />`)}</div>
    ${rule.thresholds.map((_, index) => html`<${Handle} rule=${rule} line=${line} index=${index} />`)}`;
}

function Handle({ rule, line, index }) {
  const grip = useRef(0);
  const { thresholds } = rule;
  const { toPixel, toValue } = line;
  const [lower, upper] = line.domain;
  const [least, most] = [
    Math.max(lower, thresholds[index - 1] ?? lower),
    Math.min(upper, thresholds[index + 1] ?? upper),
  ];
  const span = (value, pixels) => toValue(toPixel(value) + pixels) - value;

  /** Stops short of the neighbours. */
  const move = (wanted) => {
    const [first, last] = [toValue(toPixel(least) + 2), toValue(toPixel(most) - 2)];
    if (first > last || !rule.best.isCurrent) return;
    const kept = Math.min(last, Math.max(first, wanted));
    const value = kept === wanted ? wanted : roundest(kept, span(kept, 1));
    rule.move(rule.thresholds.with(index, value), rule.work.state.$moved?.range ?? { lower, upper });
  };
  const pointerAt = (event) => event.clientX - event.target.parentElement.getBoundingClientRect().left;
  const onPointerDown = (event) => {
    event.target.setPointerCapture(event.pointerId);
    grip.current = pointerAt(event) - toPixel(thresholds[index]);
  };
  const onPointerMove = (event) => {
    if (!event.target.hasPointerCapture(event.pointerId)) return;
    const value = toValue(pointerAt(event) - grip.current);
    move(roundest(value, span(value, SNAP_PIXELS)));
  };
  const onKeyDown = (event) => {
    const value = rule.thresholds[index];
    const step = roundStep(span(value, KEY_PIXELS));
    const steps = { ...STEPS_PER_KEY, Home: -Infinity, End: Infinity }[event.key];
    if (steps) move(nearestMultiple(value + steps * step, step));
    else if (event.key === "Escape") rule.putBack();
    else return;
    event.preventDefault();
  };
  return html`<div class="handle" role="slider" tabindex="0" aria-label="Threshold ${index + 1}"
    aria-valuemin=${least} aria-valuemax=${most} aria-valuenow=${thresholds[index]}
    ...${standing(line, thresholds[index])} ...${{ onPointerDown, onPointerMove, onKeyDown }} />`;
}
