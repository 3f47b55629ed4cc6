// A grid in three dimensions, in parallel projection.
//
// A place in the box is `[u, v, height]`, each from 0 to 1, with `u` along x and `v` along y.

import { BACKDROP, GRID_LINE, LINE_HEIGHT, SOFT_INK, clamp, elide, freshPen } from "./dom.js";
import { Sketch } from "./sketch.js";

/** @typedef {import("./dom.js").Pen} Pen */
/** @typedef {import("./dom.js").Point} Point */
/** @typedef {import("./grid.js").Grid} Grid */
/** @typedef {[number, number, number]} Place */
/** @typedef {{cells: number[], corners: Point[], height: number, depth: number}} Facet */

const MOST_NODES_PER_SIDE = 72;
const FLOOR = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];
const BOX_HEIGHT = 0.62;
/** The height of the picture over its width. */
const ASPECT = 0.9;
/** How near to a node the pointer must be, in pixels. */
const NODE_REACH = 40;
const RING = "M-9 0a9 9 0 0 0 18 0a9 9 0 0 0-18 0";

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
  /** As last drawn, from the back to the front. @type {Facet[]} */
  #facets = [];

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

  /** Whether a nearer part of the surface covers a cell's node. @param {number} cell */
  #isHidden(cell) {
    const node = this.#pointOf(cell);
    return this.#facets.some(
      ({ depth, corners, cells }) => depth < node.depth && !cells.includes(cell) && encloses(corners, node),
    );
  }

  /** The cell whose node is nearest of those in sight, if any is near. @param {Point} point */
  cellAt(point) {
    const cells = this.xNodes.flatMap((x) => this.yNodes.map((y) => this.grid.cell(x.index, y.index)));
    const near = cells
      .map((cell) => ({ cell, ...this.#pointOf(cell) }))
      .map(({ cell, x, y }) => ({ cell, distance: Math.hypot(x - point.x, y - point.y) }))
      .filter(({ distance }) => distance < NODE_REACH)
      .sort((a, b) => a.distance - b.distance);
    return near.find(({ cell }) => !this.#isHidden(cell))?.cell ?? -1;
  }

  /** @param {number} chosen A cell to ring, or −1. */
  draw(chosen) {
    this.#size = this.canvas.clientWidth;
    this.#facets = this.#projectFacets();
    const pen = freshPen(this.canvas, this.#size, ASPECT * this.#size);
    const sketch = this.#sketch(pen);
    if (chosen >= 0) this.#drawMark(sketch, RING, chosen, 1, "none");
    sketch.paint(pen);
  }

  /** The surface as it is turned now, with a key to its marks. */
  svg() {
    const sketch = this.#sketch(freshPen(document.createElement("canvas"), 1, 1));
    const row = (/** @type {number} */ index) => ASPECT * this.#size + (index + 1) * 1.5 * LINE_HEIGHT;
    this.grid.marks.forEach(({ name, outline, fill }, index) => {
      sketch.shape(outline, { fill }, { x: 24, y: row(index), size: 1 });
      sketch.text(name, { x: 40, y: row(index) }, "left");
    });
    return sketch.svg(this.#size, Math.ceil(row(this.grid.marks.length)));
  }

  /** @param {Pen} pen Measures the texts. */
  #sketch(pen) {
    const sketch = new Sketch();
    this.#drawBox(sketch, pen);
    for (const { corners, height } of this.#facets) {
      const fill = this.grid.colour(height);
      // A facet left with two corners has no area, and shows by its outline alone.
      const edge =
        corners.length < 3 ? { stroke: fill, width: 2 } : { stroke: "rgba(0,0,0,0.35)", width: 0.5 };
      sketch.line(corners, { fill, ...edge });
    }
    this.#drawFloorAxis(sketch, pen, this.grid.x, (along, side) => [along, side, 0]);
    this.#drawFloorAxis(sketch, pen, this.grid.y, (along, side) => [side, along, 0]);
    for (const { outline, fill, cells } of this.grid.marks)
      for (const [cell, size] of cells) this.#drawMark(sketch, outline, cell, size, fill);
    return sketch;
  }

  /**
   * Edged in white and black, to show on any colour. One behind the surface is faint.
   * @param {Sketch} sketch @param {string} outline @param {number} cell @param {number} size @param {string} fill
   */
  #drawMark(sketch, outline, cell, size, fill) {
    const [at, opacity] = [{ ...this.#pointOf(cell), size }, this.#isHidden(cell) ? 0.2 : 1];
    sketch.shape(outline, { stroke: "white", width: 2.4, opacity }, at);
    sketch.shape(outline, { fill, opacity }, at);
  }

  /** The floor, the two far walls, and the upright axis at their left. @param {Sketch} sketch @param {Pen} pen */
  #drawBox(sketch, pen) {
    const at = (/** @type {number} */ corner, height = 0) =>
      this.#project([FLOOR[corner % 4][0], FLOOR[corner % 4][1], height]);
    const back = [0, 1, 2, 3].reduce((far, corner) => (at(corner).depth > at(far).depth ? corner : far));
    const [left, right] = [back + 1, back + 3];
    const wall = (/** @type {number} */ side) => [at(back), at(side), at(side, 1), at(back, 1)];
    for (const face of [[0, 1, 2, 3].map((corner) => at(corner)), wall(left), wall(right)]) {
      sketch.line(face, { fill: BACKDROP, stroke: GRID_LINE });
    }
    sketch.line([at(left), at(left, 1)], { stroke: SOFT_INK });
    let lastY = Infinity;
    for (const [height, label] of this.grid.ticks) {
      const { x, y } = at(left, height);
      sketch.line(
        [left, back, right].map((corner) => at(corner, height)),
        { stroke: GRID_LINE },
      );
      if (lastY - y < LINE_HEIGHT) continue;
      sketch.text(label, { x: x - 6, y }, "right");
      lastY = y;
    }
    const title = elide(pen, this.grid.title, this.#size / 2);
    const top = at(left, 1);
    const x = Math.max(top.x + 8, pen.measureText(title).width);
    sketch.text(title, { x, y: top.y - 24 }, "right", SOFT_INK);
  }

  /** From the back to the front, so that near facets are painted over far ones. @returns {Facet[]} */
  #projectFacets() {
    const { grid, xNodes, yNodes } = this;
    const facets = xNodes.slice(1).flatMap((right, i) =>
      yNodes.slice(1).map((upper, j) => {
        const nodes = FLOOR.flatMap(([across, up]) => {
          const [x, y] = [xNodes[i + across], yNodes[j + up]];
          const cell = grid.cell(x.index, y.index);
          const height = grid.height(cell);
          return height === undefined ? [] : [{ cell, height, point: this.#project([x.at, y.at, height]) }];
        });
        return {
          cells: nodes.map(({ cell }) => cell),
          corners: nodes.map(({ point }) => point),
          height: nodes.reduce((sum, { height }) => sum + height, 0) / nodes.length,
          depth: this.#project([(xNodes[i].at + right.at) / 2, (yNodes[j].at + upper.at) / 2, 0]).depth,
        };
      }),
    );
    return facets.filter(({ cells }) => cells.length > 0).sort((a, b) => b.depth - a.depth);
  }

  /**
   * Labels the nearer of the two edges that run along an axis.
   * @param {Sketch} sketch @param {Pen} pen @param {import("./grid.js").Categories} axis
   * @param {(along: number, side: number) => Place} place
   */
  #drawFloorAxis(sketch, pen, { names, label }, place) {
    const side = this.#project(place(0, 0)).depth < this.#project(place(0, 1)).depth ? 0 : 1;
    const onEdge = (/** @type {number} */ along, outwards = 0) =>
      this.#project(place(along, side ? 1 + outwards : -outwards));
    const [middle, outside] = [onEdge(0.5), onEdge(0.5, 1)];
    const lean = (outside.x - middle.x) / this.#size;
    const align = Math.abs(lean) < 0.15 ? "center" : lean < 0 ? "right" : "left";
    sketch.line([onEdge(0), onEdge(1)], { stroke: SOFT_INK });
    let last = { x: Infinity, y: Infinity, width: 0 };
    names.forEach((name, index) => {
      const along = placeOf(index, names.length);
      const [text, { x, y }] = [elide(pen, name, 70), onEdge(along, 0.04)];
      const { width } = pen.measureText(text);
      if (Math.abs(y - last.y) < LINE_HEIGHT && Math.abs(x - last.x) < Math.max(width, last.width) + 6)
        return;
      sketch.line([onEdge(along), onEdge(along, 0.02)], { stroke: SOFT_INK });
      sketch.text(text, { x, y: y + 8 }, align);
      last = { x, y, width };
    });
    const title = elide(pen, label, this.#size * 0.4);
    const half = pen.measureText(title).width / 2;
    const x = clamp(middle.x + lean * (2 * half + 90), half, this.#size - half);
    sketch.text(title, { x, y: Math.min(middle.y + 46, ASPECT * this.#size - 8) }, "center", SOFT_INK);
  }
}

/** A ray from a point within crosses an odd number of edges. @param {Point[]} corners @param {Point} point */
function encloses(corners, { x, y }) {
  return corners.reduce((isInside, from, index) => {
    const to = corners[(index + 1) % corners.length];
    const crosses =
      from.y > y !== to.y > y && x < from.x + ((y - from.y) / (to.y - from.y)) * (to.x - from.x);
    return isInside !== crosses;
  }, false);
}
