// The state of a separator's trial: a row for each sieve, as a laboratory's sheet has them.
//
// `rows` is [{id, size, feed, fines, coarse}], in either order. With masses, a row holds what lies on its sieve, the
// pan's size is 0, and `top` is the size that all of it passes, if that is known. Empty rows and streams are not sent.

import { Work } from "../../core/work.js";
import { isWhole, sum } from "../../model/priors.js";
import { freshId } from "../../model/terms.js";

export const STREAMS = ["feed", "fines", "coarse"];
export const COLUMNS = ["size", ...STREAMS];
const EXAMPLE = {
  edges: [192, 128, 96, 64, 48, 32, 24, 16, 8, 0],
  feed: [5, 7, 13, 12, 16, 10, 11, 12, 14],
  fines: [0, 0.2, 1.3, 3.8, 12.3, 12.7, 18.1, 23.1, 28.5],
  coarse: [8.8, 12.2, 21.9, 18.2, 18.8, 7.9, 5.6, 3.6, 3],
};

export const holdsMasses = ({ basis = "mass" }) => basis === "mass";
export const filledRows = (rows) => rows.filter((row) => COLUMNS.some((key) => row[key] !== undefined));
export const streamsIn = (rows) => STREAMS.filter((stream) => rows.some((row) => row[stream] !== undefined));
export const emptyRow = () => ({ id: freshId() });

function descends(rows) {
  const sizes = rows.map((row) => row.size).filter(Number.isFinite);
  return !(sizes[0] < sizes.at(-1));
}

/** How many edges the request has before the first row's. */
export const edgesBefore = (state) => Number(holdsMasses(state) && descends(state.rows));

function fromRequest(request) {
  const { edges, feed, fines, coarse, ...facts } = Object.fromEntries(
    Object.entries(request).filter(([, value]) => value !== null),
  );
  const isDescending = (edges[0] ?? Infinity) > (edges.at(-1) ?? Infinity);
  const sizes = [...edges];
  const top = holdsMasses(facts) ? (isDescending ? sizes.shift() : sizes.pop()) : undefined;
  const rows = sizes
    .map((size, at) => ({ id: `r${at}`, size, feed: feed?.[at], fines: fines?.[at], coarse: coarse?.[at] }))
    .filter((row) => row.size !== null);
  const fromTheTop = (values) => (isDescending ? values : values?.toReversed());
  return { ...facts, sizes: fromTheTop(facts.sizes), top: top ?? undefined, rows: fromTheTop(rows) };
}

function toRequest({ rows: all, top = null, ...facts }) {
  const rows = filledRows(all);
  // A gap is sent as text, so that it is refused in its place.
  const column = (key) => rows.map((row) => row[key] ?? "");
  const sizes = column("size");
  const edges = holdsMasses(facts) ? (descends(rows) ? [top, ...sizes] : [...sizes, top]) : sizes;
  return { edges, ...Object.fromEntries(streamsIn(rows).map((stream) => [stream, column(stream)])), ...facts };
}

export const work = new Work({
  name: "separator",
  example: EXAMPLE,
  endpoint: "v1/separation",
  fromRequest,
  toRequest,
});

export const sorted = (state) => ({ ...state, rows: filledRows(state.rows).toSorted((a, b) => b.size - a.size) });

/** A flow that is its column's total was read from that column, and goes with it. */
export function swapped({ rows, flows, ...state }) {
  const turned = (streams) => ({ ...streams, fines: streams.coarse, coarse: streams.fines });
  const isTotal = (stream) => isWhole(sum(rows.map((row) => row[stream])), flows?.[stream] ?? NaN);
  return { ...state, rows: rows.map(turned), flows: isTotal("fines") || isTotal("coarse") ? turned(flows) : flows };
}

/** The state with a block of cells written in from one cell on, with further rows if it needs them. */
export function withCells(state, id, key, block) {
  const [first, keys] = [state.rows.findIndex((row) => row.id === id), COLUMNS.slice(COLUMNS.indexOf(key))];
  const added = Array.from({ length: Math.max(0, first + block.length - state.rows.length) }, emptyRow);
  const cells = (values = []) => Object.fromEntries(values.map((value, at) => [keys[at], value]));
  return { ...state, rows: [...state.rows, ...added].map((row, at) => ({ ...row, ...cells(block[at - first]) })) };
}
