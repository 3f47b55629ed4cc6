// The play button, the slider, and the moment that they point at.

import { describeMoment } from "./details.js";
import { clamp, find, placeAt } from "./dom.js";

/** The milliseconds that it takes to play what is in view. */
const PLAY_TIME = 15000;

export class Playhead {
  /** Undefined until the reader first plays or scrubs. @type {number | undefined} */
  time;
  #frame = 0;

  /** @param {Element} section @param {import("./chart.js").Chart} chart */
  constructor(section, chart) {
    this.chart = chart;
    this.button = find(section, ".play", HTMLButtonElement);
    this.gutter = find(section, ".transport span", HTMLElement);
    this.slider = find(section, "input", HTMLInputElement);
    this.line = find(section, ".playhead", HTMLElement);
    this.readout = find(section, ".moment", HTMLElement);
    this.button.addEventListener("click", () => this.toggle());
    this.slider.addEventListener("input", () => {
      this.#pause();
      this.#seek(this.slider.valueAsNumber / Number(this.slider.max));
    });
  }

  /** How far through the view it is, which may be outside 0 to 1. */
  get fraction() {
    return this.time === undefined ? 0 : this.chart.view.times.fraction(this.time);
  }

  toggle() {
    if (this.#frame) return this.#pause();
    this.button.textContent = "Pause";
    this.#seek(this.fraction < 0.999 ? this.fraction : 0);
    let last = performance.now();
    const advance = () => {
      const now = performance.now();
      const fraction = Math.max(0, this.fraction) + (now - last) / PLAY_TIME;
      last = now;
      this.#seek(fraction);
      if (fraction < 1) this.#frame = requestAnimationFrame(advance);
      else this.#pause();
    };
    this.#frame = requestAnimationFrame(advance);
  }

  #pause() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.button.textContent = "Play";
  }

  /** @param {number} fraction */
  #seek(fraction) {
    const { run, view } = this.chart;
    this.time = view.times.at(clamp(fraction, 0, 1));
    const [when, ...state] = describeMoment(run, this.time, view.times.size / 1000);
    this.readout.textContent = this.slider.ariaValueText = `${when}. ${state.join("; ")}.`;
    this.follow();
  }

  /** Keeps its place on the chart. */
  follow() {
    const { gantt, queue } = this.chart.layout;
    const { fraction } = this;
    this.gutter.style.width = `${gantt.x}px`;
    this.slider.valueAsNumber = fraction * Number(this.slider.max);
    const height = queue.y + queue.height - gantt.y;
    const box = { x: gantt.x + fraction * gantt.width - 1, y: gantt.y, width: 2, height };
    placeAt(this.line, this.time !== undefined && fraction >= 0 && fraction <= 1 ? box : undefined);
  }
}
