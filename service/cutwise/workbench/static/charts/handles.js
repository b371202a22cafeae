// A slider over each threshold of a chart, moved by pointer or by keyboard.

import { h } from "../lib/dom.js";

const PIXELS_PER_KEY = { ArrowLeft: -4, ArrowDown: -4, ArrowRight: 4, ArrowUp: 4, PageDown: -40, PageUp: 40 };

export class Handles {
  #sliders = [];
  #ghosts = h("div");
  #thresholds = [];

  /** `onMove` gets all the thresholds, or null to go back to the solved ones. */
  constructor(chart, onMove) {
    Object.assign(this, { chart, onMove });
    chart.overlay.append(this.#ghosts);
  }

  /** `solved` marks where the thresholds were before they were moved. */
  place(thresholds, solved = []) {
    this.#thresholds = thresholds;
    while (this.#sliders.length > thresholds.length) this.#sliders.pop().remove();
    while (this.#sliders.length < thresholds.length) this.#sliders.push(this.#slider(this.#sliders.length));
    this.#ghosts.replaceChildren(...solved.map((value) => this.#stand(h("div", { class: "ghost" }), value)));
    this.#sliders.forEach((slider, index) => {
      [slider.ariaValueMin, slider.ariaValueMax] = this.#room(index);
      slider.ariaValueNow = thresholds[index];
      this.#stand(slider, thresholds[index]);
    });
  }

  #stand(element, value) {
    const { domain, top, height, toPixel } = this.chart.geometry;
    element.hidden = value < domain[0] || value > domain[1];
    Object.assign(element.style, { left: `${toPixel(value)}px`, top: `${top}px`, height: `${height}px` });
    return element;
  }

  #room(index) {
    const [lower, upper] = this.chart.geometry.domain;
    return [
      Math.max(lower, this.#thresholds[index - 1] ?? lower),
      Math.min(upper, this.#thresholds[index + 1] ?? upper),
    ];
  }

  /** Stops short of the neighbours, on a number with no more digits than a pixel can show. */
  #move(index, pixel) {
    const { toPixel, toValue } = this.chart.geometry;
    const [least, most] = this.#room(index).map(toPixel);
    if (most - least < 4) return;
    const kept = Math.min(most - 2, Math.max(least + 2, pixel));
    const step = 10 ** Math.floor(Math.log10(toValue(kept + 1) - toValue(kept)));
    const value = Number((Math.round(toValue(kept) / step) * step).toPrecision(15));
    this.onMove(this.#thresholds.with(index, value));
  }

  #slider(index) {
    const slider = h("div", { class: "handle", role: "slider", tabIndex: 0, "aria-label": `Threshold ${index + 1}` });
    const pointerAt = (event) => event.clientX - this.chart.overlay.getBoundingClientRect().left;
    const standsAt = () => this.chart.geometry.toPixel(this.#thresholds[index]);
    let grip = 0;
    slider.onpointerdown = (event) => {
      slider.setPointerCapture(event.pointerId);
      grip = pointerAt(event) - standsAt();
    };
    slider.onpointermove = (event) => {
      if (slider.hasPointerCapture(event.pointerId)) this.#move(index, pointerAt(event) - grip);
    };
    slider.onkeydown = (event) => {
      const pixels = { ...PIXELS_PER_KEY, Home: -Infinity, End: Infinity }[event.key];
      if (pixels) this.#move(index, standsAt() + pixels);
      else if (event.key === "Escape") this.onMove(null);
      else return;
      event.preventDefault();
    };
    this.chart.overlay.append(slider);
    return slider;
  }
}
