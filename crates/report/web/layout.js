// Rearranges what is too wide for the screen or for paper.

/** The pixels across A4, within its margins. */
export const PAPER_WIDTH = 680;
/** A picture may shrink to this share of its size before its text is hard to read. */
const LEAST_SCALE = 0.75;

/**
 * Gives `element` the class `stacked` whenever it has less room than it needs.
 * @param {Element} element @param {number} needed In pixels.
 */
function stackBelow(element, needed) {
  const fit = (room = element.parentElement?.clientWidth ?? 0) =>
    element.classList.toggle("stacked", room < needed);
  // Printing resizes the page too, but reports the width of the screen.
  const refit = () => fit(matchMedia("print").matches ? PAPER_WIDTH : undefined);
  refit();
  addEventListener("resize", refit);
  addEventListener("beforeprint", () => fit(PAPER_WIDTH));
  addEventListener("afterprint", () => fit());
}

/**
 * Shows the narrow panels of a figure in the place of its `whole` picture.
 * @param {Element} figure @param {SVGSVGElement} whole
 */
export function fitFigure(figure, whole) {
  stackBelow(figure, LEAST_SCALE * whole.width.baseVal.value);
}

/** Shows each row as a block of named values. @param {Element} holder @param {HTMLTableElement} table */
export function fitTable(holder, table) {
  const [header, ...rows] = table.rows;
  for (const cell of rows.flatMap((row) => [...row.cells]))
    cell.dataset.heading = header.cells[cell.cellIndex]?.textContent ?? "";
  table.style.width = "min-content";
  const needed = table.offsetWidth;
  table.style.width = "";
  stackBelow(holder, needed);
}
