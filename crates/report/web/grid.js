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
import { Surface } from "./surface.js";
import { unpackNumbers, unpackTexts } from "./unpack.js";

/** @typedef {{label: string, names: string[], reversed: boolean}} Categories `reversed` if the last ones are higher. */

/**
 * Cells are numbered along y first.
 * @typedef {object} GridData
 * @property {Categories} x
 * @property {Categories} y
 * @property {string} title Of the values, with their unit.
 * @property {[number, string][]} ticks Each with its height from 0 to 1.
 * @property {string[]} palette From low to high.
 * @property {string} levels Packed: each cell's place in the palette, or −1.
 * @property {string} values Packed: each cell's value as text.
 * @property {{name: string, outline: string, fill: string, cells: [number, number][]}[]} marks Cells come with a size.
 * @property {string} pathName
 * @property {number[]} path
 */

/** @typedef {Awaited<ReturnType<typeof readGrid>>} Grid */

/** @param {GridData} data */
async function readGrid(data) {
  const levels = await unpackNumbers(data.levels);
  const [rows, top] = [data.y.names.length, data.palette.length - 1];
  return {
    ...data,
    values: await unpackTexts(data.values),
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
    `${grid.title}: ${grid.values[cell]}`,
    `${grid.x.label}: ${grid.x.names[x]}`,
    `${grid.y.label}: ${grid.y.names[y]}`,
    ...marks.map(({ name }) => name),
    ...(step < 0 ? [] : [`${grid.pathName}: ${step === 0 ? "start" : `step ${step}`}`]),
  ];
}

/** The drawn heat map, which comes with axes and marks but without its cells. */
class HeatMap {
  /** @param {HTMLElement} holder @param {Grid} grid */
  constructor(holder, grid) {
    this.holder = holder;
    this.grid = grid;
    /** @type {SVGRectElement} */
    this.frame = find(holder, ".cells rect", SVGRectElement);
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
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    this.frame.after(element);
    return element;
  }

  /** A pixel for each cell. */
  #picture() {
    const { grid } = this;
    const pen = freshPen(document.createElement("canvas"), this.columns, this.rows, 1);
    grid.values.forEach((_, cell) => {
      const [[x, y], height] = [grid.position(cell), grid.height(cell)];
      pen.fillStyle = height === undefined ? "transparent" : grid.colour(height);
      pen.fillRect(x, this.rows - 1 - y, 1, 1);
    });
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
  if (grid.values.length === 0) return;
  const holder = find(section, ".heat-map", HTMLElement);
  const canvas = find(section, "canvas", HTMLCanvasElement);
  const heatMap = new HeatMap(holder, grid);
  const surface = new Surface(canvas, grid);
  if (surface.isThinned)
    find(section, ".caption", HTMLElement).textContent = "The surface shows a sample of the cells.";
  let chosen = -1;
  onWidth(canvas, () => surface.draw(chosen));

  /** @param {number} cell Or −1. @param {HTMLElement} element */
  const choose = (cell, element = holder, point = heatMap.pointOf(cell)) => {
    if (cell < 0) hideTooltip();
    else showTooltip(describeCell(grid, cell), element, point);
    if (cell === chosen) return;
    chosen = cell;
    heatMap.highlight(cell);
    surface.draw(cell);
  };
  const leave = () => choose(-1);
  /** @param {number} right @param {number} down */
  const rotate = (right, down) => {
    hideTooltip();
    surface.rotate(right, down);
    surface.draw(chosen);
  };
  onPointer(holder, { hover: (point) => choose(heatMap.cellAt(point), holder, point), leave });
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
        chosen < 0
          ? 0
          : grid.cell(clamp(x + right, 0, heatMap.columns - 1), clamp(y - down, 0, heatMap.rows - 1)),
      );
    }),
  );
}
