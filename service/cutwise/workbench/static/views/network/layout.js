// Where nodes stand on the diagram: a layered (Sugiyama) layout, with causes above their effects.

import { shownStates } from "./nodes.js";

export const WIDTH = 172;
export const MARGIN = 16;
// These agree with network.css.
const [HEAD, ROW, FIELD, FOOT, MOST_ROWS] = [28, 20, 28, 6, 12];
const [COLUMN, ROW_GAP] = [WIDTH + 26, 50];
const FEWEST_COLUMNS = 3;
// In columns. It leaves a lane for links, in the rows that can spare one.
const ROOMY = 1.45;
const SWEEPS = 12;

export function heightOf(node) {
  const own = { observation: FIELD, utility: ROW }[node.type] ?? 0;
  return HEAD + own + ROW * Math.min(MOST_ROWS, shownStates(node).length) + FOOT;
}

export const boxOf = (node, [x, y] = node.at) => ({ x, y, width: WIDTH, height: heightOf(node) });

const columnsFor = (nodes) => Math.max(FEWEST_COLUMNS, Math.round(Math.sqrt(nodes.length)));

/** Rows of at most `columns` ids. Each node is below its parents, and as near its children as there is room for. */
function layers(nodes, children, columns) {
  const waiting = new Map(nodes.map((node) => [node.id, node.parents.length]));
  const order = nodes.filter((node) => !node.parents.length);
  const [level, counts] = [new Map(), /** @type {number[]} */ ([])];
  const put = (id, row) => {
    if (level.has(id)) counts[level.get(id)]--;
    level.set(id, row);
    counts[row] = (counts[row] ?? 0) + 1;
  };
  for (const { id, parents } of order) {
    let row = Math.max(0, ...parents.map((parent) => level.get(parent) + 1));
    while (counts[row] >= columns) row++;
    put(id, row);
    for (const child of children.get(id)) {
      waiting.set(child.id, waiting.get(child.id) - 1);
      if (!waiting.get(child.id)) order.push(child);
    }
  }
  if (order.length < nodes.length) throw new Error("A network with a cycle has no layers.");
  for (const { id, parents } of order.toReversed()) {
    if (children.get(id).length <= parents.length) continue;
    let row = Math.min(...children.get(id).map((child) => level.get(child.id))) - 1;
    while (row > level.get(id) && counts[row] >= columns) row--;
    put(id, row);
  }
  const rows = counts.map(() => /** @type {any[]} */ ([]));
  for (const node of order) rows[level.get(node.id)].push(node);
  return rows.filter((row) => row.length);
}

/** The places nearest to those `wanted`, which are in order, that are a column or more apart and between 0 and `last`. */
function spread(wanted, last) {
  const gap = Math.min(ROOMY, last / (wanted.length - 1));
  // Less the gaps before each, this is isotonic regression: pool adjacent violators.
  const pools = [];
  wanted.forEach((place, rank) => {
    const pool = { mean: place - gap * rank, count: 1 };
    while (pools.length && pools.at(-1).mean > pool.mean) {
      const { mean, count } = pools.pop();
      pool.mean = (pool.mean * pool.count + mean * count) / (pool.count + count);
      pool.count += count;
    }
    pools.push(pool);
  });
  const starts = pools.flatMap(({ mean, count }) => Array(count).fill(mean));
  return starts.map((start, rank) => gap * rank + Math.min(Math.max(start, 0), last - gap * (wanted.length - 1)));
}

/** The nodes with new places. Each is drawn towards the mean of its neighbours, so that few links cross. */
export function laidOut(nodes) {
  const children = new Map(nodes.map(({ id }) => [id, /** @type {any[]} */ ([])]));
  for (const node of nodes) for (const parent of node.parents) children.get(parent).push(node);
  const columns = columnsFor(nodes);
  const rows = layers(nodes, children, columns);
  /** @type {Map<string, any>} */
  const across = new Map(
    rows.flatMap((row) => row.map(({ id }, at) => [id, (columns * (at + 0.5)) / row.length - 0.5])),
  );
  const pull = ({ id, parents }) => {
    const around = [id, ...parents, ...children.get(id).map((child) => child.id)];
    return around.reduce((total, other) => total + across.get(other), 0) / around.length;
  };
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of sweep % 2 ? rows : rows.toReversed()) {
      const pulled = row.map((node) => ({ id: node.id, to: pull(node) })).sort((a, b) => a.to - b.to);
      // Stretched about the middle, or the means would gather every row there.
      const wanted = pulled.map(({ to }) => to + 0.25 * (to - (columns - 1) / 2));
      for (const [rank, place] of spread(wanted, columns - 1).entries()) across.set(pulled[rank].id, place);
    }
  }
  const [places, left] = [new Map(), Math.min(...across.values())];
  let y = MARGIN;
  for (const row of rows) {
    for (const { id } of row) places.set(id, [Math.round(MARGIN + COLUMN * (across.get(id) - left)), y]);
    y += Math.max(...row.map(heightOf)) + ROW_GAP;
  }
  return nodes.map((node) => ({ ...node, at: places.get(node.id) }));
}

/** The first place, row by row, with room for one more node. */
export function freePlace(nodes) {
  const [boxes, columns] = [nodes.map((node) => boxOf(node)), columnsFor(nodes)];
  const step = HEAD + 2 * ROW + FOOT + ROW_GAP;
  for (let cell = 0; ; cell++) {
    const [x, y] = [MARGIN + (COLUMN + 40) * (cell % columns), MARGIN + (step + 20) * Math.floor(cell / columns)];
    const isInTheWay = (box) => Math.abs(box.x - x) < COLUMN && box.y < y + step && y < box.y + box.height + ROW_GAP;
    if (!boxes.some(isInTheWay)) return [x, y];
  }
}
