// A heat map and a surface of the same grid, with values on hover.

import {
  INK,
  arrowKeys,
  clamp,
  find,
  freshPen,
  hideTooltip,
  onKeys,
  onPointer,
  onWidth,
  showTooltip,
} from "./dom.js";
import { fitFigure } from "./layout.js";
import { offerPicture } from "./save.js";
import { svgElement } from "./sketch.js";
import { Surface } from "./surface.js";
import { unpackNumbers, unpackTexts } from "./unpack.js";

/** @typedef {{label: string, names: string[], reversed: boolean}} Categories `reversed` if the last ones are higher. */

/**
 * Cells are numbered along y first.
 * @typedef {object} GridData
 * @property {Categories} x
 * @property {Categories} y
 * @property {[number, string][]} ticks Each with its height from 0 to 1.
 * @property {string[]} palette From low to high.
 * @property {string} levels Packed: each cell's place in the palette, or −1.
 * @property {{label: string, values: string}[]} quantities The first is drawn. Packed: each cell's value as text.
 * @property {{name: string, outline: string, fill: string, cells: [number, number][]}[]} marks Cells come with a size.
 * @property {string} pathName
 * @property {number[]} path
 */

/** @typedef {Awaited<ReturnType<typeof readGrid>>} Grid */

/** The pixels along a side of the heat map, at least. Other programs would blur one for each cell. */
const MAP_PIXELS = 1000;

/** @param {GridData} data */
async function readGrid(data) {
  const levels = await unpackNumbers(data.levels);
  const [rows, top] = [data.y.names.length, data.palette.length - 1];
  return {
    ...data,
    size: levels.length,
    title: data.quantities[0].label,
    quantities: await Promise.all(
      data.quantities.map(async ({ label, values }) => ({ label, values: await unpackTexts(values) })),
    ),
    cell: (/** @type {number} */ x, /** @type {number} */ y) => x * rows + y,
    position: (/** @type {number} */ cell) => [Math.floor(cell / rows), cell % rows],
    height: (/** @type {number} */ cell) => (levels[cell] < 0 ? undefined : levels[cell] / top),
    colour: (/** @type {number} */ height) => data.palette[Math.round(height * top)],
  };
}

/** @param {Grid} grid @param {number} cell */
function describeCell(grid, cell) {
  const [x, y] = grid.position(cell);
  const marks = grid.marks.filter(({ cells }) => cells.some(([marked]) => marked === cell));
  const step = grid.path.indexOf(cell);
  return [
    ...grid.quantities.map(({ label, values }) => `${label}: ${values[cell]}`),
    `${grid.x.label}: ${grid.x.names[x]}`,
    `${grid.y.label}: ${grid.y.names[y]}`,
    ...marks.map(({ name }) => name),
    ...(step < 0 ? [] : [`${grid.pathName}: ${step === 0 ? "start" : `step ${step}`}`]),
  ];
}

/** The drawn heat map, which comes with axes and marks but without its cells. */
class HeatMap {
  /** @param {HTMLElement} holder @param {Element} svg @param {Grid} grid */
  constructor(holder, svg, grid) {
    this.holder = holder;
    this.grid = grid;
    /** @type {SVGRectElement} */
    this.frame = find(svg, ".cells rect", SVGRectElement);
    this.columns = grid.x.names.length;
    this.rows = grid.y.names.length;
    const [width, height] = [this.frame.width.baseVal.value, this.frame.height.baseVal.value];
    const cell = { width: width / this.columns, height: height / this.rows };
    this.cursor = this.#insert("rect", {
      ...cell,
      fill: "none",
      stroke: INK,
      "stroke-width": 2,
      visibility: "hidden",
    });
    this.#insert("image", { width, height, href: this.#picture(), preserveAspectRatio: "none" });
    this.cellSize = cell;
  }

  /** Adds an element just above the frame. @param {string} tag @param {Record<string, string | number>} attributes */
  #insert(tag, attributes) {
    const element = svgElement(tag, attributes);
    this.frame.after(element);
    return element;
  }

  /** The colours of the cells. */
  #picture() {
    const { grid, columns, rows } = this;
    const zoom = Math.ceil(MAP_PIXELS / Math.max(columns, rows));
    const pen = freshPen(document.createElement("canvas"), columns, rows, zoom);
    for (let cell = 0; cell < grid.size; cell++) {
      const [[x, y], height] = [grid.position(cell), grid.height(cell)];
      pen.fillStyle = height === undefined ? "transparent" : grid.colour(height);
      pen.fillRect(x, rows - 1 - y, 1, 1);
    }
    return pen.canvas.toDataURL();
  }

  /** The frame within the holder. */
  #box() {
    const [box, corner] = [this.frame.getBoundingClientRect(), this.holder.getBoundingClientRect()];
    return new DOMRect(box.x - corner.x, box.y - corner.y, box.width, box.height);
  }

  /** @param {import("./dom.js").Point} point */
  cellAt(point) {
    const box = this.#box();
    const x = Math.floor(((point.x - box.x) / box.width) * this.columns);
    const y = Math.floor(((box.bottom - point.y) / box.height) * this.rows);
    return x >= 0 && x < this.columns && y >= 0 && y < this.rows ? this.grid.cell(x, y) : -1;
  }

  /** @param {number} cell */
  pointOf(cell) {
    const [box, [x, y]] = [this.#box(), this.grid.position(cell)];
    return {
      x: box.x + ((x + 0.5) / this.columns) * box.width,
      y: box.bottom - ((y + 0.5) / this.rows) * box.height,
    };
  }

  /** @param {number} cell Or −1. */
  highlight(cell) {
    const [x, y] = this.grid.position(cell);
    this.cursor.setAttribute("visibility", cell < 0 ? "hidden" : "visible");
    this.cursor.setAttribute(
      "transform",
      `translate(${x * this.cellSize.width} ${(this.rows - 1 - y) * this.cellSize.height})`,
    );
  }
}

/** @param {Element} section @param {GridData} data */
export async function startGrid(section, data) {
  const grid = await readGrid(data);
  if (grid.size === 0) return;
  const holder = find(section, ".heat-map", HTMLElement);
  const canvas = find(section, "canvas", HTMLCanvasElement);
  const whole = find(holder, ":scope > svg", SVGSVGElement);
  const [wide, narrow] = [whole, find(holder, ".stack svg", SVGSVGElement)].map(
    (svg) => new HeatMap(holder, svg, grid),
  );
  const heatMap = () => (holder.classList.contains("stacked") ? narrow : wide);
  const surface = new Surface(canvas, grid);
  fitFigure(holder, whole);
  offerPicture(holder, `heat map of ${grid.title}`, () => whole);
  offerPicture(canvas, `surface of ${grid.title}`, () => surface.svg());
  if (surface.isThinned)
    find(section, ".caption", HTMLElement).textContent = "The surface shows a sample of the cells.";
  let chosen = -1;
  onWidth(canvas, () => surface.draw(chosen));

  /** @param {number} cell Or −1. @param {HTMLElement} element */
  const choose = (cell, element = holder, point = heatMap().pointOf(cell)) => {
    if (cell < 0) hideTooltip();
    else showTooltip(describeCell(grid, cell), element, point);
    if (cell === chosen) return;
    chosen = cell;
    heatMap().highlight(cell);
    surface.draw(cell);
  };
  const leave = () => choose(-1);
  /** @param {number} right @param {number} down */
  const rotate = (right, down) => {
    hideTooltip();
    surface.rotate(right, down);
    surface.draw(chosen);
  };
  onPointer(holder, { hover: (point) => choose(heatMap().cellAt(point), holder, point), leave });
  onPointer(canvas, {
    hover: (point) => choose(surface.cellAt(point), canvas, point),
    leave,
    drag: ({ x, y }) => rotate(x / 150, y / 150),
  });
  onKeys(
    canvas,
    arrowKeys((right, down) => rotate(right / 8, down / 8)),
  );
  onKeys(
    holder,
    arrowKeys((right, down) => {
      const [x, y] = grid.position(chosen);
      choose(
        chosen < 0 ? 0 : grid.cell(clamp(x + right, 0, wide.columns - 1), clamp(y - down, 0, wide.rows - 1)),
      );
    }),
  );
}
