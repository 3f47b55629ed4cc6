// The play button, the slider, and the moment that they point at.

import { describeMoment } from "./details.js";
import { clamp, find, placeAt } from "./dom.js";

/** The milliseconds that it takes to play what is in view. */
const PLAY_TIME = 15000;

export class Playhead {
  /** Undefined until the reader plays or scrubs, and again once it is out of view. @type {number | undefined} */
  time;
  #frame = 0;

  /** @param {Element} section @param {import("./chart.js").Chart} chart */
  constructor(section, chart) {
    this.chart = chart;
    this.button = find(section, ".play", HTMLButtonElement);
    this.gutter = find(section, ".transport span", HTMLElement);
    this.slider = find(section, ".transport input", HTMLInputElement);
    this.line = find(section, ".playhead", HTMLElement);
    this.readout = find(section, ".moment", HTMLElement);
    this.prompt = this.readout.textContent;
    this.button.addEventListener("click", () => this.toggle());
    this.slider.addEventListener("input", () => {
      this.#pause();
      this.#seek(this.slider.valueAsNumber / Number(this.slider.max));
    });
  }

  /** How far through the view it is, if it is in view. */
  get fraction() {
    const fraction = this.chart.view.times.fraction(this.time ?? NaN);
    return fraction > -1e-6 && fraction < 1 + 1e-6 ? clamp(fraction, 0, 1) : undefined;
  }

  toggle() {
    if (this.#frame) return this.#pause();
    this.button.textContent = "Pause";
    const { fraction = 0 } = this;
    this.#seek(fraction < 0.999 ? fraction : 0);
    let last = performance.now();
    const advance = () => {
      const now = performance.now();
      const fraction = (this.fraction ?? 0) + (now - last) / PLAY_TIME;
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
    this.time = this.chart.view.times.at(clamp(fraction, 0, 1));
    this.follow();
  }

  /** Keeps its place on the chart, and tells what the chart shows there. */
  follow() {
    const { load, view, layout } = this.chart;
    const { gantt, queue } = layout;
    const { fraction } = this;
    this.gutter.style.width = `${gantt.x}px`;
    this.slider.valueAsNumber = (fraction ?? 0) * Number(this.slider.max);
    if (fraction === undefined || this.time === undefined) {
      this.time = undefined;
      this.readout.textContent = this.prompt;
      this.slider.ariaValueText = null;
      return placeAt(this.line, undefined);
    }
    const [when, ...state] = describeMoment(load, this.time, view.times.size / 1000);
    this.readout.textContent = this.slider.ariaValueText = `${when}. ${state.join("; ")}.`;
    const height = queue.y + queue.height - gantt.y;
    placeAt(this.line, { x: gantt.x + fraction * gantt.width - 1, y: gantt.y, width: 2, height });
  }
}
