// Rectangles and texts, on a canvas or as SVG.

import { FONT, INK, SOFT_INK, freshPen, strokeLine, write } from "./dom.js";
import { blankSvg, svgElement, svgText } from "./sketch.js";

/** A colour, or null for hatching. @typedef {string | null} Fill */
/** @typedef {{align: "left" | "center" | "right", colour?: string, isBold?: boolean}} Lettering */
/** @typedef {CanvasBrush | SvgBrush} Brush */

const HATCH_GROUND = "#ececec";
const HATCH_PITCH = 5;

/** Only for measuring. */
export const gauge = freshPen(document.createElement("canvas"), 1, 1);

export class CanvasBrush {
  /** @type {Fill | undefined} */
  #fill;

  /** Clears the canvas. @param {HTMLCanvasElement} canvas @param {{width: number, height: number}} size */
  constructor(canvas, { width, height }) {
    this.pen = freshPen(canvas, width, height);
    const tile = freshPen(document.createElement("canvas"), HATCH_PITCH, HATCH_PITCH, 1);
    Object.assign(tile, { fillStyle: HATCH_GROUND }).fillRect(0, 0, HATCH_PITCH, HATCH_PITCH);
    const diagonal = [0, HATCH_PITCH].map((x) => ({ x, y: HATCH_PITCH - x }));
    strokeLine(tile, diagonal, SOFT_INK);
    this.hatching = this.pen.createPattern(tile.canvas, "repeat") ?? SOFT_INK;
  }

  /** @param {Fill} fill @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(fill, x, y, width, height) {
    if (fill !== this.#fill) this.pen.fillStyle = (this.#fill = fill) ?? this.hatching;
    this.pen.fillRect(x, y, width, height);
  }

  /** @param {string} text @param {import("./dom.js").Point} at @param {Lettering} lettering */
  text(text, at, { align, colour, isBold }) {
    this.#fill = undefined;
    if (isBold) this.pen.font = `600 ${FONT}`;
    write(this.pen, text, at, align, colour);
    if (isBold) this.pen.font = FONT;
  }
}

export class SvgBrush {
  /** Rectangles of one fill that follow each other make one path. @type {({fill: Fill, d: string[]} | Element)[]} */
  #items = [];

  /** @param {Fill} fill @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(fill, x, y, width, height) {
    const [left, top, across, down] = [x, y, width, height].map((px) => Math.round(px * 100) / 100);
    if (across === 0 || down === 0) return;
    const [last, d] = [this.#items.at(-1), `M${left} ${top}h${across}v${down}h${-across}z`];
    if (last && !(last instanceof Element) && last.fill === fill) last.d.push(d);
    else this.#items.push({ fill, d: [d] });
  }

  /** @param {string} text @param {import("./dom.js").Point} at @param {Lettering} lettering */
  text(text, at, { align, colour = INK, isBold }) {
    this.#items.push(svgText(text, at, align, { fill: colour, "font-weight": isBold ? 600 : 400 }));
  }

  /** Adds a picture of its own. @param {Element} svg @param {import("./dom.js").Point} at */
  inset(svg, { x, y }) {
    const group = svgElement("g", { transform: `translate(${x} ${y})` });
    group.append(svg.cloneNode(true));
    this.#items.push(group);
  }

  /** The picture that shows what lies within `box`. @param {import("./dom.js").Box} box */
  picture({ x, y, width, height }) {
    const svg = blankSvg({ x, y, width, height }, { viewBox: `${x} ${y} ${width} ${height}` });
    const tile = { width: HATCH_PITCH, height: HATCH_PITCH };
    const pattern = svgElement("pattern", { id: "lost", patternUnits: "userSpaceOnUse", ...tile });
    const diagonal = svgElement("path", { d: `M0 ${HATCH_PITCH}L${HATCH_PITCH} 0`, stroke: SOFT_INK });
    pattern.append(svgElement("rect", { ...tile, fill: HATCH_GROUND }), diagonal);
    svg.append(pattern);
    for (const item of this.#items) {
      if (item instanceof Element) svg.append(item);
      else svg.append(svgElement("path", { d: item.d.join(""), fill: item.fill ?? "url(#lost)" }));
    }
    return svg;
  }
}
