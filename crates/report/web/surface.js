// A grid in three dimensions, in parallel projection.
//
// A place in the box is `[u, v, height]`, each from 0 to 1, with `u` along x and `v` along y.

import {
  BACKDROP,
  GRID_LINE,
  INK,
  LINE_HEIGHT,
  SOFT_INK,
  clamp,
  elide,
  freshPen,
  strokeLine,
  trace,
  write,
} from "./dom.js";

/** @typedef {import("./dom.js").Pen} Pen */
/** @typedef {import("./dom.js").Point} Point */
/** @typedef {import("./grid.js").Grid} Grid */
/** @typedef {[number, number, number]} Place */

const MOST_NODES_PER_SIDE = 72;
const FLOOR = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];
const BOX_HEIGHT = 0.62;

/** The categories that get a node, each with its place. A lone one spans the floor. @param {number} count */
function nodesOf(count) {
  if (count === 1)
    return [
      { index: 0, at: 0 },
      { index: 0, at: 1 },
    ];
  const length = Math.min(count, MOST_NODES_PER_SIDE);
  const indices = Array.from({ length }, (_, node) => Math.round((node * (count - 1)) / (length - 1)));
  return indices.map((index) => ({ index, at: placeOf(index, count) }));
}

/** @param {number} index @param {number} count */
function placeOf(index, count) {
  return count > 1 ? index / (count - 1) : 0.5;
}

export class Surface {
  #tilt = 0.5;
  #size = 1;

  /** @param {HTMLCanvasElement} canvas @param {Grid} grid */
  constructor(canvas, grid) {
    this.canvas = canvas;
    this.grid = grid;
    this.xNodes = nodesOf(grid.x.names.length);
    this.yNodes = nodesOf(grid.y.names.length);
    this.isThinned = Math.max(grid.x.names.length, grid.y.names.length) > MOST_NODES_PER_SIDE;
    // The high side begins at the back, where it hides nothing.
    this.turn = Math.atan2(grid.x.reversed ? 1 : -1, grid.y.reversed ? 1 : -1) - 0.15;
  }

  /** @param {number} right @param {number} down Both in radians. */
  rotate(right, down) {
    this.turn += right;
    this.#tilt = clamp(this.#tilt + down, 0.1, 1.35);
  }

  /** @param {Place} place */
  #project([u, v, height]) {
    const [sin, cos] = [Math.sin(this.turn), Math.cos(this.turn)];
    const [across, depth] = [(u - 0.5) * cos - (v - 0.5) * sin, (u - 0.5) * sin + (v - 0.5) * cos];
    const up = depth * Math.sin(this.#tilt) + (height - 0.5) * BOX_HEIGHT * Math.cos(this.#tilt);
    return { x: this.#size * (0.51 + 0.5 * across), y: this.#size * (0.43 - 0.5 * up), depth };
  }

  /** @param {number} cell */
  #pointOf(cell) {
    const { grid } = this;
    const [x, y] = grid.position(cell);
    return this.#project([
      placeOf(x, grid.x.names.length),
      placeOf(y, grid.y.names.length),
      grid.height(cell) ?? 0,
    ]);
  }

  /** The cell whose node is nearest, if any is near. @param {Point} point */
  cellAt(point) {
    let [nearest, least] = [-1, 40];
    for (const cell of this.xNodes.flatMap((x) => this.yNodes.map((y) => this.grid.cell(x.index, y.index)))) {
      const { x, y } = this.#pointOf(cell);
      const distance = Math.hypot(x - point.x, y - point.y);
      if (distance < least) [nearest, least] = [cell, distance];
    }
    return nearest;
  }

  /** @param {number} chosen A cell to ring, or −1. */
  draw(chosen) {
    this.#size = this.canvas.clientWidth;
    const pen = freshPen(this.canvas, this.#size, 0.9 * this.#size);
    this.#drawBox(pen);
    this.#drawFacets(pen);
    this.#drawFloorAxis(pen, this.grid.x, (along, side) => [along, side, 0]);
    this.#drawFloorAxis(pen, this.grid.y, (along, side) => [side, along, 0]);
    for (const { outline, fill, cells } of this.grid.marks) {
      const shape = new Path2D(outline);
      for (const [cell, size] of cells) drawMark(pen, shape, this.#pointOf(cell), size, fill);
    }
    if (chosen >= 0)
      drawMark(
        pen,
        new Path2D("M-9 0a9 9 0 0 0 18 0a9 9 0 0 0-18 0"),
        this.#pointOf(chosen),
        1,
        "transparent",
      );
  }

  /** The floor, the two far walls, and the upright axis at their left. @param {Pen} pen */
  #drawBox(pen) {
    const at = (/** @type {number} */ corner, height = 0) =>
      this.#project([FLOOR[corner % 4][0], FLOOR[corner % 4][1], height]);
    const back = [0, 1, 2, 3].reduce((far, corner) => (at(corner).depth > at(far).depth ? corner : far));
    const [left, right] = [back + 1, back + 3];
    const wall = (/** @type {number} */ side) => [at(back), at(side), at(side, 1), at(back, 1)];
    for (const face of [[0, 1, 2, 3].map((corner) => at(corner)), wall(left), wall(right)]) {
      fillPolygon(pen, face, BACKDROP, GRID_LINE, 1);
    }
    strokeLine(pen, [at(left), at(left, 1)], SOFT_INK);
    let lastY = Infinity;
    for (const [height, label] of this.grid.ticks) {
      const { x, y } = at(left, height);
      strokeLine(
        pen,
        [left, back, right].map((corner) => at(corner, height)),
        GRID_LINE,
      );
      if (lastY - y < LINE_HEIGHT) continue;
      write(pen, label, { x: x - 6, y }, "right");
      lastY = y;
    }
    const title = elide(pen, this.grid.title, this.#size / 2);
    const top = at(left, 1);
    const x = Math.max(top.x + 8, pen.measureText(title).width);
    write(pen, title, { x, y: top.y - 24 }, "right", SOFT_INK);
  }

  /** @param {Pen} pen */
  #drawFacets(pen) {
    const { grid, xNodes, yNodes } = this;
    const facets = xNodes.slice(1).flatMap((_, i) =>
      yNodes.slice(1).map((_, j) => {
        const places = FLOOR.flatMap(([right, up]) => {
          const [x, y] = [xNodes[i + right], yNodes[j + up]];
          const height = grid.height(grid.cell(x.index, y.index));
          return height === undefined ? [] : [/** @type {Place} */ ([x.at, y.at, height])];
        });
        return { places, depth: this.#project([xNodes[i].at, yNodes[j].at, 0]).depth };
      }),
    );
    // Going from the back to the front paints near facets over far ones.
    for (const { places } of facets
      .filter(({ places }) => places.length > 0)
      .sort((a, b) => b.depth - a.depth)) {
      const fill = grid.colour(places.reduce((sum, place) => sum + place[2], 0) / places.length);
      const corners = places.map((place) => this.#project(place));
      // A facet left with two corners has no area, and shows by its outline alone.
      if (places.length < 3) fillPolygon(pen, corners, fill, fill, 2);
      else fillPolygon(pen, corners, fill, "rgb(0 0 0 / 35%)", 0.5);
    }
  }

  /**
   * Labels the nearer of the two edges that run along an axis.
   * @param {Pen} pen @param {import("./grid.js").Categories} axis @param {(along: number, side: number) => Place} place
   */
  #drawFloorAxis(pen, { names, label }, place) {
    const side = this.#project(place(0, 0)).depth < this.#project(place(0, 1)).depth ? 0 : 1;
    const onEdge = (/** @type {number} */ along, outwards = 0) =>
      this.#project(place(along, side ? 1 + outwards : -outwards));
    const [middle, outside] = [onEdge(0.5), onEdge(0.5, 1)];
    const lean = (outside.x - middle.x) / this.#size;
    const align = Math.abs(lean) < 0.15 ? "center" : lean < 0 ? "right" : "left";
    strokeLine(pen, [onEdge(0), onEdge(1)], SOFT_INK);
    let last = { x: Infinity, y: Infinity, width: 0 };
    names.forEach((name, index) => {
      const along = placeOf(index, names.length);
      const [text, { x, y }] = [elide(pen, name, 70), onEdge(along, 0.04)];
      const { width } = pen.measureText(text);
      if (Math.abs(y - last.y) < LINE_HEIGHT && Math.abs(x - last.x) < Math.max(width, last.width) + 6)
        return;
      strokeLine(pen, [onEdge(along), onEdge(along, 0.02)], SOFT_INK);
      write(pen, text, { x, y: y + 8 }, align);
      last = { x, y, width };
    });
    const title = elide(pen, label, this.#size * 0.4);
    const half = pen.measureText(title).width / 2;
    const x = clamp(middle.x + lean * (2 * half + 90), half, this.#size - half);
    write(pen, title, { x, y: Math.min(middle.y + 46, 0.9 * this.#size - 8) }, "center", SOFT_INK);
  }
}

/** @param {Pen} pen @param {Point[]} corners @param {string} fill @param {string} edge @param {number} width */
function fillPolygon(pen, corners, fill, edge, width) {
  trace(pen, corners);
  pen.closePath();
  Object.assign(pen, { fillStyle: fill, strokeStyle: edge, lineWidth: width });
  pen.fill();
  pen.stroke();
}

/**
 * Edged in white and black, to show on any colour.
 * @param {Pen} pen @param {Path2D} shape @param {Point} at @param {number} size @param {string} fill
 */
function drawMark(pen, shape, at, size, fill) {
  pen.save();
  pen.transform(size, 0, 0, size, at.x, at.y);
  Object.assign(pen, { strokeStyle: "white", lineWidth: 2.4 }).stroke(shape);
  Object.assign(pen, { fillStyle: fill }).fill(shape);
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1 }).stroke(shape);
  pen.restore();
}
