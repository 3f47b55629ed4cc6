// Brings each interactive section of the page to life.

import { find } from "./dom.js";
import { startGrid } from "./grid.js";
import { startPlayer } from "./player.js";

for (const section of document.querySelectorAll("section[aria-busy]")) {
  const data = find(section, "script", HTMLScriptElement);
  const start = section.classList.contains("player") ? startPlayer : startGrid;
  start(section, JSON.parse(data.text)).then(() => section.removeAttribute("aria-busy"));
}
