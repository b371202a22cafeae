// Building elements. Strings always become text nodes, so a user's words can never be markup.

export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name === "class" ? "className" : name] = value;
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

let idCount = 0;

export function freshId() {
  return `id${++idCount}`;
}

export function button(label, onclick, properties = {}) {
  return h("button", { type: "button", onclick, ...properties }, label);
}

export function labelled(label, control, properties = {}) {
  control.id ||= freshId();
  return h("div", { class: "field", ...properties }, h("label", { htmlFor: control.id }, label), control);
}

export function card(title, ...children) {
  const heading = h("h2", { id: freshId() }, title);
  return h("section", { class: "card", "aria-labelledby": heading.id }, heading, children);
}

export function hint(...text) {
  return h("p", { class: "hint" }, text);
}

function cell(tag, content, properties = {}) {
  const isUnwieldy = typeof content === "string" && /\S{30}|.{80}/su.test(content);
  return h(tag, properties, isUnwieldy ? h("span", { class: "clipped", title: content }, content) : content);
}

/** A table whose first column holds the rows' headings. */
export function table(label, headings, rows) {
  const head = headings.map((heading) => cell("th", heading, { scope: "col" }));
  const row = ([first, ...rest]) => [cell("th", first, { scope: "row" }), rest.map((each) => cell("td", each))];
  const body = rows.map((each) => h("tr", {}, row(each)));
  const whole = h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
  return h("div", { class: "scroller" }, whole);
}

/** Headline numbers, each given as [label, value, note]. */
export function figures(...entries) {
  const figure = ([label, value, note]) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, h("output", { "aria-label": label }, value), h("small", {}, note)));
  return h("dl", { class: "figures" }, entries.filter(Boolean).map(figure));
}

export function notices(warnings) {
  return warnings.map((warning) => h("p", { class: "notice" }, warning.detail));
}

export function failure(error) {
  return h("p", { class: "fault", role: "alert" }, error.message);
}

/** A row of buttons, one of them pressed. `choices` holds [value, label] pairs. */
export function switcher(label, choices, chosen, onChoose) {
  const buttons = choices.map(([value, text]) => {
    const press = ({ currentTarget }) => {
      for (const other of buttons) other.ariaPressed = String(other === currentTarget);
      onChoose(value);
    };
    return button(text, press, { ariaPressed: String(value === chosen) });
  });
  return h("div", { class: "switcher", role: "group", "aria-label": label }, buttons);
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
