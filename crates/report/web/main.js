// Brings each part of the page to life.

import { find } from "./dom.js";
import { startFigure, startTable } from "./figure.js";
import { startGrid } from "./grid.js";
import { startPlayer } from "./player.js";

document.querySelectorAll("figure").forEach(startFigure);
document.querySelectorAll("main > .table").forEach(startTable);

for (const section of document.querySelectorAll("section[aria-busy]")) {
  const data = find(section, "script", HTMLScriptElement);
  const start = section.classList.contains("player") ? startPlayer : startGrid;
  start(section, JSON.parse(data.text)).then(() => section.removeAttribute("aria-busy"));
}
