// Still pictures and tables: saving them, fitting them in, and values on hover.

import { arrowKeys, clamp, find, hideTooltip, onKeys, onPointer, showTooltip } from "./dom.js";
import { fitFigure, fitTable } from "./layout.js";
import { offerPicture, offerTable } from "./save.js";

/** How near to a point the pointer must be, in pixels. */
const TIP_REACH = 40;

/** @param {HTMLElement} figure @param {number} index */
export function startFigure(figure, index) {
  const whole = find(figure, ":scope > svg", SVGSVGElement);
  if (figure.querySelector(".stack")) fitFigure(figure, whole);
  offerPicture(figure, `figure ${index + 1}`, () => whole);
  if (figure.querySelector(".tip")) showTips(figure);
}

/** @param {Element} holder @param {number} index */
export function startTable(holder, index) {
  const table = find(holder, "table", HTMLTableElement);
  const rows = () => [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent ?? ""));
  fitTable(holder, table);
  if (holder.classList.contains("cut"))
    offerTable(holder, `first rows of table ${index + 1}`, rows, "Save these rows as");
  else offerTable(holder, `table ${index + 1}`, rows);
}

/** The points that have something to tell, in the form of the figure that is on view. @param {Element} figure */
function tipsOf(figure) {
  const corner = figure.getBoundingClientRect();
  const pictures = figure.classList.contains("stacked") ? ".stack" : ":scope > svg";
  return [...figure.querySelectorAll(`${pictures} .tip`)].map((tip) => {
    const { x, y, width, height } = tip.getBoundingClientRect();
    return { x: x + width / 2 - corner.x, y: y + height / 2 - corner.y, text: tip.textContent ?? "" };
  });
}

/** @param {HTMLElement} figure */
function showTips(figure) {
  /**
   * Points that lie on one another are told together.
   * @param {ReturnType<typeof tipsOf>} tips @param {import("./dom.js").Point} at
   */
  const tell = (tips, at) => {
    const here = tips.filter(({ x, y }) => Math.hypot(x - at.x, y - at.y) < 1);
    const more = here.length > 3 ? [`${here.length - 3} more lie here`] : [];
    showTooltip([...here.slice(0, 3).flatMap(({ text }) => text.split("\n")), ...more], figure, at);
  };
  onPointer(figure, {
    hover(point) {
      const tips = tipsOf(figure);
      const distance = (/** @type {typeof point} */ { x, y }) => Math.hypot(x - point.x, y - point.y);
      const nearest = tips.reduce((near, tip) => (distance(tip) < distance(near) ? tip : near));
      if (distance(nearest) < TIP_REACH) tell(tips, nearest);
      else hideTooltip();
    },
    leave: hideTooltip,
  });
  let chosen = -1;
  const { ArrowLeft, ArrowRight } = arrowKeys((right) => {
    const tips = tipsOf(figure);
    chosen = clamp(chosen + right, 0, tips.length - 1);
    tell([tips[chosen]], tips[chosen]);
  });
  figure.tabIndex = 0;
  onKeys(figure, { ArrowLeft, ArrowRight });
}
