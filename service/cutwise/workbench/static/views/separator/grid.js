// The grid of a trial's sieves. It takes cells from a spreadsheet, and each row shows its own errors.

import { html, useEffect } from "../../core/preact.js";
import { addButton, NumberInput, removeButton } from "../../forms/controls.js";
import { Box } from "../../forms/form.js";
import { number, parseNumber } from "../../lib/numbers.js";
import { inWords } from "../../lib/words.js";
import { sum } from "../../model/priors.js";
import { PASTED, takeFile } from "./table.js";
import {
  COLUMNS,
  edgesBefore,
  emptyRow,
  filledRows,
  holdsMasses,
  STREAMS,
  streamsIn,
  withCells,
  work,
} from "./work.js";

const { root } = work;
const ROWS_PER_KEY = { ArrowUp: -1, ArrowDown: 1, Enter: 1 };

const cellValue = (text) => (/^\s*pan\s*$/i.test(text) ? 0 : parseNumber(text.replace(/%\s*$/, "")));
const isHeading = (text) => /\p{L}{2}/u.test(text) && !/^\s*(pan|nil)\s*$|^[^\p{L}]*\d/iu.test(text);

/** Sizes with their streams are a whole table. Without headings, its columns are taken to be the grid's. */
function takeTable(text, cells) {
  const width = Math.max(...cells.map((row) => row.length));
  const isHeaded = width > COLUMNS.length || cells.slice(0, 3).some((row) => row.slice(1).some(isHeading));
  if (isHeaded) return takeFile(new File([text], PASTED), {});
  const used = streamsIn(work.state.rows);
  const streams = used.length === width - 1 ? used : STREAMS.slice(1 - width);
  const headings = streams.map((_, at) => `column ${at + 2}`);
  const file = new File([["size", ...headings].join("\t"), "\n", text], PASTED);
  takeFile(file, {
    basis: work.state.basis,
    ...Object.fromEntries(streams.map((stream, at) => [stream, headings[at]])),
  });
}

function paste(event, id, key) {
  const text = event.clipboardData.getData("text/plain");
  const cells = text
    .replace(/[\r\n]+$/, "")
    .split(/\r\n?|\n/)
    .map((line) => line.split("\t"));
  const width = Math.max(...cells.map((row) => row.length));
  if (cells.length === 1 && width === 1) return;
  event.preventDefault();
  const isTable = width > COLUMNS.length - COLUMNS.indexOf(key) || (key === "size" && width > 2 && cells.length > 1);
  if (isTable) return takeTable(text, cells);
  work.set(
    withCells(
      work.state,
      id,
      key,
      cells.slice(Number(cells[0].every(isHeading))).map((row) => row.map(cellValue)),
    ),
  );
}

/** Up and down a column, as in a spreadsheet. */
function onKeyDown(event) {
  const step = ROWS_PER_KEY[event.key];
  if (!step || !event.target.matches("input")) return;
  event.preventDefault();
  const cells = [...event.currentTarget.querySelectorAll("input")];
  cells[cells.indexOf(event.target) + step * COLUMNS.length]?.select();
}

/** Outside any field, only a whole table has a place to go. */
function pasteOnPage(event) {
  const isTable = /\t.*\t/.test(event.clipboardData.getData("text/plain"));
  if (isTable && !event.defaultPrevented && !event.target.matches("input, textarea"))
    paste(event, work.state.rows[0].id, "size");
}

export function Grid() {
  useEffect(() => {
    addEventListener("paste", pasteOnPage);
    return () => removeEventListener("paste", pasteOnPage);
  }, []);
  const { rows } = work.state;
  const [sent, streams, before] = [filledRows(rows), streamsIn(rows), edgesBefore(work.state)];
  const line = (row, index) => {
    const place = sent.indexOf(row);
    const cell = (key) => {
      const pointer = key === "size" ? `/edges/${place + before}` : `/${key}/${place}`;
      return html`<${NumberInput} slot=${root.at("rows", index, key).sentAs(place < 0 ? "/unsent" : pointer)}
        aria-label="${inWords(key)}, row ${index + 1}" required=${place >= 0 && (key === "size" || streams.includes(key))}
        onPaste=${(event) => paste(event, row.id, key)} />`;
    };
    const remove = () => root.at("rows").set(rows.filter(({ id }) => id !== row.id));
    return html`<${Box} key=${row.id} role="group" aria-label="Row ${index + 1}">
      ${COLUMNS.map(cell)}${rows.length > 2 && removeButton(`Remove row ${index + 1}`, remove)}
    <//>`;
  };
  const total = (stream) => {
    const masses = sent.map((row) => row[stream] ?? 0);
    const isKnown = streams.includes(stream) && masses.every(Number.isFinite);
    return html`<output aria-label="Total ${stream}" aria-live="off">${number(isKnown ? sum(masses) : null, 6)}</output>`;
  };
  return html`<div class="sieves" onKeyDown=${onKeyDown}>
      <div class="headings">${["Sieve", ...STREAMS.map(inWords)].map((heading) => html`<span>${heading}</span>`)}</div>
      ${rows.map(line)}
      ${holdsMasses(work.state) && html`<div class="totals"><span>Total</span>${STREAMS.map(total)}</div>`}
    </div>
    ${addButton("Add row", () => root.at("rows").set([...rows, emptyRow()]))}`;
}
