// Two fingers on a touch screen.

import { pointIn } from "./dom.js";

/** @typedef {import("./dom.js").Point} Point */

/** Fingers nearer than so many pixels give no steady ratio. */
const LEAST_SPREAD = 12;

/**
 * Calls `pinch` as two fingers move, and keeps those moves from the element's other listeners.
 * @param {HTMLElement} element
 * @param {(factor: number, before: Point, after: Point) => void} pinch Gets their middle too.
 */
export function onPinch(element, pinch) {
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  // The finger that stays behind must not drag.
  let hasPinched = false;
  const grip = () => {
    const [a, b] = fingers.values();
    const spread = Math.max(LEAST_SPREAD, Math.hypot(a.x - b.x, a.y - b.y));
    return { spread, x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
  };
  element.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") fingers.set(event.pointerId, pointIn(element, event));
    hasPinched = fingers.size > 1;
  });
  const move = (/** @type {PointerEvent} */ event) => {
    if (!fingers.has(event.pointerId)) return;
    if (hasPinched) event.stopImmediatePropagation();
    const before = fingers.size > 1 && grip();
    fingers.set(event.pointerId, pointIn(element, event));
    if (before) pinch(grip().spread / before.spread, before, grip());
  };
  element.addEventListener("pointermove", move, { capture: true });
  const lift = (/** @type {PointerEvent} */ event) => fingers.delete(event.pointerId);
  element.addEventListener("pointerup", lift);
  element.addEventListener("pointercancel", lift);
  // The browser would else take two fingers that drift up or down for a scroll.
  element.addEventListener("touchmove", (event) => hasPinched && event.cancelable && event.preventDefault(), {
    passive: false,
  });
}
