// What the views share: elements, canvases, the tooltip and input.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Box */
/** @typedef {CanvasRenderingContext2D} Pen */

export const INK = "#222222";
export const SOFT_INK = "#5a5a5a";
export const GRID_LINE = "#e2e2e2";
export const BACKDROP = "#f6f6f6";
export const FONT = "12px system-ui, sans-serif";
export const LINE_HEIGHT = 14;

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(parent, selector, type) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {Box} box @param {Point} point */
export function contains(box, { x, y }, slack = 0) {
  return x >= box.x - slack && x <= box.x + box.width + slack && y >= box.y && y <= box.y + box.height;
}

/** @param {HTMLElement} element @param {Box | undefined} box Without one, the element is hidden. */
export function placeAt(element, box) {
  element.hidden = !box;
  if (!box) return;
  const [left, top, width, height] = [box.x, box.y, box.width, box.height].map((px) => `${px}px`);
  Object.assign(element.style, { left, top, width, height });
}

/**
 * Clears a canvas, and gives it a size in CSS pixels at the screen's resolution.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function freshPen(canvas, width, height, ratio = devicePixelRatio) {
  canvas.width = Math.max(1, Math.round(width * ratio));
  canvas.height = Math.max(1, Math.round(height * ratio));
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("the browser cannot draw");
  pen.scale(ratio, ratio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return pen;
}

/** @param {Pen} pen @param {Point[]} points */
export function trace(pen, points) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
}

/** @param {Pen} pen @param {Point[]} points @param {string} colour */
export function strokeLine(pen, points, colour, width = 1) {
  trace(pen, points);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** @param {Pen} pen @param {string} text @param {Point} at @param {CanvasTextAlign} align */
export function write(pen, text, at, align, colour = INK) {
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(text, at.x, at.y);
}

/**
 * Cuts out the middle of a text that is too wide, since names differ at the end.
 * @param {Pen} pen @param {string} text @param {number} room
 */
export function elide(pen, text, room) {
  const letters = [...text];
  let short = text;
  for (let half = Math.min(letters.length >> 1, 60); half > 0; half--) {
    if (pen.measureText(short).width <= room) break;
    short = `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
  }
  return short;
}

const tooltip = document.createElement("div");
tooltip.className = "tooltip";
tooltip.role = "status";
document.body.append(tooltip);
addEventListener("scroll", hideTooltip);

/** @param {string[]} lines @param {Element} element @param {Point} point Within the element. */
export function showTooltip(lines, element, point) {
  const line = (/** @type {string} */ textContent) =>
    Object.assign(document.createElement("div"), { textContent });
  tooltip.replaceChildren(...lines.map(line));
  // In the corner, it has room to take its full width.
  Object.assign(tooltip.style, { left: "0", top: "0" });
  const corner = element.getBoundingClientRect();
  /** @param {number} at @param {number} size @param {number} room */
  const beside = (at, size, room) => `${Math.max(0, at + 16 + size < room ? at + 16 : at - 16 - size)}px`;
  const left = beside(corner.x + point.x, tooltip.offsetWidth, document.documentElement.clientWidth);
  const top = beside(corner.y + point.y, tooltip.offsetHeight, innerHeight);
  Object.assign(tooltip.style, { left, top });
}

export function hideTooltip() {
  tooltip.replaceChildren();
}

/** @param {Element} element @param {MouseEvent} event @returns {Point} */
export function pointIn(element, event) {
  const corner = element.getBoundingClientRect();
  return { x: event.clientX - corner.x, y: event.clientY - corner.y };
}

/**
 * @param {HTMLElement} element
 * @param {{hover: (point: Point) => void, leave: () => void, drag?: (by: Point) => void}} handlers
 */
export function onPointer(element, { hover, leave, drag }) {
  let last = { x: 0, y: 0 };
  element.addEventListener("pointerdown", (event) => {
    last = pointIn(element, event);
    hover(last);
    if (drag && event.button === 0) element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    const point = pointIn(element, event);
    if (drag && element.hasPointerCapture(event.pointerId))
      drag({ x: point.x - last.x, y: point.y - last.y });
    else hover(point);
    last = point;
  });
  element.addEventListener("pointerleave", (event) => {
    // A finger leaves as soon as it lifts, which would leave no time to read.
    if (event.pointerType !== "touch") leave();
  });
  element.addEventListener("blur", leave);
  onKeys(element, { Escape: leave });
}

/** @param {HTMLElement} element @param {Record<string, () => void>} actions By the name of the key. */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    // Some keyboards type brackets with Ctrl and Alt together.
    if (event.metaKey || event.ctrlKey !== event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** @param {(right: number, down: number) => void} move */
export function arrowKeys(move) {
  return {
    ArrowLeft: () => move(-1, 0),
    ArrowRight: () => move(1, 0),
    ArrowUp: () => move(0, -1),
    ArrowDown: () => move(0, 1),
  };
}

/** Calls `draw` now, and whenever the element's width changes. @param {Element} element @param {() => void} draw */
export function onWidth(element, draw) {
  let width = element.clientWidth;
  draw();
  addEventListener("resize", () => {
    if (element.clientWidth !== width) draw();
    width = element.clientWidth;
  });
}
