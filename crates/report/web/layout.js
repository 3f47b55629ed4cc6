// Rearranges what is too wide for the screen or for paper.

/** The pixels across A4, within its margins. */
export const PAPER_WIDTH = 680;
/** A picture may shrink to this share of its size before its text is hard to read. */
const LEAST_SCALE = 0.75;

/**
 * Gives `element` the class `stacked` whenever it has less room than it needs, and `on-paper` in print.
 * @param {Element} element @param {() => number} measure The pixels that it needs.
 */
function stackIfWide(element, measure) {
  const [onPaper, onScreen] = [true, false].map((isPrinted) => {
    element.classList.toggle("on-paper", isPrinted);
    return measure();
  });
  // Printing resizes the page too, but reports the width of the screen.
  const fit = (isPrinted = matchMedia("print").matches) => {
    const isWide = isPrinted ? onPaper > PAPER_WIDTH : onScreen > (element.parentElement?.clientWidth ?? 0);
    element.classList.toggle("on-paper", isPrinted);
    element.classList.toggle("stacked", isWide);
  };
  fit();
  addEventListener("resize", () => fit());
  addEventListener("beforeprint", () => fit(true));
  addEventListener("afterprint", () => fit(false));
}

/**
 * Shows the narrow panels of a figure in the place of its `whole` picture.
 * @param {Element} figure @param {SVGSVGElement} whole
 */
export function fitFigure(figure, whole) {
  stackIfWide(figure, () => LEAST_SCALE * whole.width.baseVal.value);
}

/** Shows each row as a block of named values. @param {Element} holder @param {HTMLTableElement} table */
export function fitTable(holder, table) {
  const [header, ...rows] = table.rows;
  for (const cell of rows.flatMap((row) => [...row.cells]))
    cell.dataset.heading = header.cells[cell.cellIndex]?.textContent ?? "";
  table.style.width = "min-content";
  stackIfWide(holder, () => table.offsetWidth);
  table.style.width = "";
}
