// The page's plain parts.

import { useSlow } from "../core/answer.js";
import { html, useId } from "../core/preact.js";

/** `aside` stands beside the title. */
export function Card({ title, kind = "", aside, children }) {
  const id = useId();
  const heading = html`<h2 id=${id}>${title}</h2>`;
  return html`<section class="card ${kind}" aria-labelledby=${id}>
    ${aside ? html`<div class="toolbar">${heading}${aside}</div>` : heading}${children}
  </section>`;
}

export const hint = (...text) => html`<p class="hint">${text}</p>`;

function clipped(content) {
  const isUnwieldy = typeof content === "string" && /\S{30}|.{80}/su.test(content);
  return isUnwieldy ? html`<span class="clipped" title=${content}>${content}</span>` : content;
}

/** A table whose first column holds the rows' headings. */
export function table(label, headings, rows) {
  const row = ([first, ...rest]) =>
    html`<tr><th scope="row">${clipped(first)}</th>${rest.map((cell) => html`<td>${clipped(cell)}</td>`)}</tr>`;
  return html`<div class="scroller">
    <table aria-label=${label}>
      <thead><tr>${headings.map((heading) => html`<th scope="col">${clipped(heading)}</th>`)}</tr></thead>
      <tbody>${rows.map(row)}</tbody>
    </table>
  </div>`;
}

/** Headline numbers, each given as [label, value, note]. */
export function figures(...entries) {
  const figure = ([label, value, note]) =>
    html`<div><dt>${label}</dt><dd><output aria-label=${label}>${value}</output><small>${note}</small></dd></div>`;
  return html`<dl class="figures">${entries.filter(Boolean).map(figure)}</dl>`;
}

/** A double click acts once: its second half could land on whatever has taken the button's place. */
export function button(label, act, properties = {}) {
  const onClick = (event) => (event.detail > 1 ? event.preventDefault() : act?.());
  return html`<button type="button" onClick=${onClick} ...${properties}>${label}</button>`;
}

/** A row of buttons, one of them pressed. `choices` holds [value, label] pairs. */
export function switcher(label, choices, chosen, onChoose, kind = "switcher") {
  const choice = ([value, text]) => button(text, () => onChoose(value), { "aria-pressed": value === chosen });
  return html`<div class=${kind} role="group" aria-label=${label}>${choices.map(choice)}</div>`;
}

/** What is derived from an answer. It fades while that is out of date, and is out of reach once it is refused. */
export function Derived({ from: answer, children }) {
  return html`<div class="stack derived" aria-busy=${useSlow(answer)} inert=${Boolean(answer.error)}>${children}</div>`;
}
