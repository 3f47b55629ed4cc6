// The present view of a run's chart, as a file that explains itself.

import { drawNames, drawTimeAxis, layOut } from "./axes.js";
import { SvgBrush, gauge } from "./brush.js";
import { describeCurves, describePainting } from "./details.js";
import { SOFT_INK } from "./dom.js";
import { Painting } from "./paint.js";

const PICTURE_MARGIN = 14;
const LINE_PITCH = 18;
const SWATCH_ROOM = 25;
/** A narrow screen still saves a picture this wide. */
const LEAST_PICTURE_WIDTH = 900;

/** @param {string} text @param {number} room */
function wrapped(text, room) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const longer = `${lines[lines.length - 1]} ${word}`.trimStart();
    if (gauge.measureText(longer).width <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.filter((line) => line);
}

/** @param {import("./chart.js").Chart} chart @param {Element} legend */
export function pictureOf({ run, load, view, layout: { width: shown } }, legend) {
  const [brush, layout] = [new SvgBrush(), layOut(run, Math.max(shown, LEAST_PICTURE_WIDTH))];
  const { width } = layout;
  drawTimeAxis(brush, run, view.times, layout);
  const painting = new Painting(brush, load, view, layout);
  drawNames(brush, painting, view.rows);
  brush.text(document.title, { x: 0, y: -PICTURE_MARGIN }, { align: "left", isBold: true });

  let [x, y] = [0, layout.height + LINE_PITCH];
  for (const item of legend.children) {
    const name = item.textContent?.trim() ?? "";
    const room = SWATCH_ROOM + gauge.measureText(name).width;
    if (x > 0 && x + room > width) [x, y] = [0, y + LINE_PITCH];
    if (item.firstElementChild) brush.inset(item.firstElementChild, { x, y: y - 7 });
    brush.text(name, { x: x + SWATCH_ROOM, y }, { align: "left" });
    x += room + 16;
  }
  for (const line of [describeCurves, describePainting].flatMap((tell) => wrapped(tell(painting), width)))
    brush.text(line, { x: 0, y: (y += LINE_PITCH) }, { align: "left", colour: SOFT_INK });
  const top = -2.5 * PICTURE_MARGIN;
  const size = { width: width + 2 * PICTURE_MARGIN, height: y + 1.5 * PICTURE_MARGIN - top };
  return brush.picture({ x: -PICTURE_MARGIN, y: top, ...size });
}
