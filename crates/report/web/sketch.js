// Shapes and texts that can be painted on a canvas or written as SVG.

import { FONT, INK, write } from "./dom.js";

/** @typedef {{fill?: string, stroke?: string, width?: number, opacity?: number}} Look */
/** @typedef {import("./dom.js").Point & {size: number}} Placement */

const TEXT_ANCHORS = { left: "start", center: "middle", right: "end" };

/**
 * Makes an element of SVG.
 * @param {string} tag @param {Record<string, string | number>} attributes
 */
export function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * A white picture of a `box`, in the page's font.
 * @param {import("./dom.js").Box} box @param {Record<string, string | number>} attributes
 */
export function blankSvg(box, attributes) {
  const [size, ...family] = FONT.split(" ");
  const font = { "font-size": size, "font-family": family.join(" ") };
  const svg = svgElement("svg", { width: box.width, height: box.height, ...font, ...attributes });
  svg.append(svgElement("rect", { ...box, fill: "white" }));
  return svg;
}

/**
 * @param {string} text @param {import("./dom.js").Point} at @param {keyof TEXT_ANCHORS} align
 * @param {Record<string, string | number>} look
 */
export function svgText(text, { x, y }, align, look) {
  const attributes = { x, y, dy: "0.35em", "text-anchor": TEXT_ANCHORS[align], ...look };
  return Object.assign(svgElement("text", attributes), { textContent: text });
}

export class Sketch {
  /** @type {{paint: (pen: import("./dom.js").Pen) => void, element: () => Element}[]} */
  #items = [];

  /** @param {string} d The data of an SVG path. @param {Look} look @param {Placement} placement */
  shape(
    d,
    { fill = "none", stroke = INK, width = 1, opacity = 1 },
    { x, y, size } = { x: 0, y: 0, size: 1 },
  ) {
    const transform = `translate(${x} ${y}) scale(${size})`;
    this.#items.push({
      paint(pen) {
        const path = new Path2D(d);
        pen.save();
        pen.transform(size, 0, 0, size, x, y);
        Object.assign(pen, { strokeStyle: stroke, lineWidth: width, globalAlpha: opacity });
        if (fill !== "none") Object.assign(pen, { fillStyle: fill }).fill(path);
        pen.stroke(path);
        pen.restore();
      },
      element: () => svgElement("path", { d, fill, stroke, "stroke-width": width, opacity, transform }),
    });
  }

  /** It is closed if it has a fill. @param {import("./dom.js").Point[]} points @param {Look} look */
  line(points, look) {
    const corners = points.map(({ x, y }) => `${x.toFixed(2)} ${y.toFixed(2)}`);
    this.shape(`M${corners.join("L")}${look.fill ? "Z" : ""}`, look);
  }

  /** @param {string} text @param {import("./dom.js").Point} at @param {keyof TEXT_ANCHORS} align */
  text(text, { x, y }, align, fill = INK) {
    this.#items.push({
      paint: (pen) => write(pen, text, { x, y }, align, fill),
      element: () => svgText(text, { x, y }, align, { fill }),
    });
  }

  /** @param {import("./dom.js").Pen} pen */
  paint(pen) {
    for (const { paint } of this.#items) paint(pen);
  }

  /** @param {number} width @param {number} height */
  svg(width, height) {
    const svg = blankSvg({ x: 0, y: 0, width, height }, { "stroke-linejoin": "round" });
    for (const { element } of this.#items) svg.append(element());
    return svg;
  }
}
