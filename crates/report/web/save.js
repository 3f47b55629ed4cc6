// Buttons that save a picture or a table as a file.

import { freshPen } from "./dom.js";

/** Pixels of a PNG for each of its SVG's, as in the files beside the page. */
const ZOOM = 2;
/** Without it, Excel reads "±" and "µ" as other letters. */
const BYTE_ORDER_MARK = "\ufeff";

/**
 * Offers a picture as SVG and PNG.
 * @param {Element} element The buttons follow it.
 * @param {string} name
 * @param {() => SVGElement} picture It has a `width` and a `height`.
 */
export function offerPicture(element, name, picture) {
  const text = () => new XMLSerializer().serializeToString(picture());
  offerFiles(element, name, {
    SVG: async () => new Blob([text()], { type: "image/svg+xml" }),
    PNG: () => pngOf(text()),
  });
}

/**
 * Offers a table as CSV.
 * @param {Element} element The button follows it.
 * @param {string} name
 * @param {() => (string | number)[][]} rows The header comes first.
 */
export function offerTable(element, name, rows, label = "Save as") {
  const lines = () => rows().map((row) => `${row.map(String).map(csvCell).join(",")}\n`);
  const CSV = async () => new Blob([BYTE_ORDER_MARK, ...lines()], { type: "text/csv" });
  offerFiles(element, name, { CSV }, label);
}

/** @param {Element} element @param {string} name @param {Record<string, () => Promise<Blob>>} formats */
function offerFiles(element, name, formats, label = "Save as") {
  const row = Object.assign(document.createElement("div"), { className: "save", textContent: label });
  const stem = (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["report"]).join("-");
  for (const [format, file] of Object.entries(formats)) {
    const button = Object.assign(document.createElement("button"), { textContent: format });
    button.ariaLabel = `Save ${name} as ${format}`;
    button.addEventListener("click", async () => download(await file(), `${stem}.${format.toLowerCase()}`));
    row.append(button);
  }
  element.after(row);
}

/** @param {Blob} file @param {string} name */
function download(file, name) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser reads the file after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} svg @returns {Promise<Blob>} */
async function pngOf(svg) {
  // The page's security policy allows pictures only from `data:`.
  const picture = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await picture.decode();
  const { width, height } = picture;
  const pen = freshPen(document.createElement("canvas"), width, height, ZOOM);
  Object.assign(pen, { fillStyle: "white" }).fillRect(0, 0, width, height);
  pen.drawImage(picture, 0, 0, width, height);
  return new Promise((resolve, reject) =>
    pen.canvas.toBlob((file) => (file ? resolve(file) : reject(new Error("the picture is too large")))),
  );
}

/** Text that a spreadsheet will not take for a formula. @param {string} text */
function csvCell(text) {
  const isFormula = /^[\t\r]|^\s*[=+\-@]/.test(text) && Number.isNaN(Number(text));
  const safe = isFormula ? `'${text}` : text;
  // Some spreadsheets also part cells at semicolons.
  return /[",;\n\r]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
