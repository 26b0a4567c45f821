// The panel below a picture, which shows what an agent preferred and says what it could see.

import { find } from "./dom.js";

/** These are in the order of sight.h's Senses. */
const SENSES = [
  { words: "It sees the true state, so nothing is hidden from it.", lanes: false, marks: false },
  { words: "It sees pictures, and has no lanes to show.", lanes: false, marks: false },
  { words: "", lanes: true, marks: true },
  {
    words: "The near row is for the next 0.4 s, and the far row for later.",
    lanes: true,
    marks: true,
  },
  { words: "", lanes: false, marks: true },
];
const VALUES_PER_STEP = 7;
const CONTROLS = ["left", "straight", "right", "brake", "coast", "throttle", "jump", "boost"];

/** @param {number} action A discrete one. */
export function controlsOf(action) {
  const [steer, pedal, buttons] = [action % 3, Math.floor(action / 3) % 3, Math.floor(action / 9)];
  const pressed = [steer, 3 + pedal, buttons & 1 ? 6 : -1, buttons & 2 ? 7 : -1];
  return CONTROLS.filter((_, i) => pressed.includes(i));
}

export class ExplanationPanel {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.panel = find(".explanation", HTMLElement, figure);
    this.bars = [...this.panel.querySelectorAll("[role=meter]")];
    this.preferences = new Uint8Array();
    this.step = -1;
  }

  /**
   * @param {Explanation | undefined} explanation
   * @param {Uint8Array<ArrayBuffer>} preferences
   */
  load(explanation, preferences) {
    this.panel.hidden = !explanation;
    this.preferences = preferences;
    this.step = -1;
    if (!explanation) return;
    const { words, lanes, marks } = SENSES[explanation.senses];
    find(".agent", HTMLElement, this.panel).textContent = explanation.agent;
    find(".senses", HTMLElement, this.panel).textContent = words;
    find(".lanes", HTMLElement, this.panel).hidden = !lanes;
    find(".unseen", HTMLElement, this.panel).hidden = !marks;
  }

  /** @param {number} wanted */
  show(wanted) {
    const step = Math.max(0, Math.min(wanted, this.preferences.length / VALUES_PER_STEP - 1));
    if (step === this.step) return;
    this.step = step;
    const [left, right, throttle, brake, jump, boost, action] = this.preferences.subarray(
      step * VALUES_PER_STEP,
      (step + 1) * VALUES_PER_STEP,
    );
    const values = [left, 255 - left - right, right, brake, 255 - brake - throttle, throttle];
    const taken = controlsOf(action);
    for (const [i, value] of [...values, jump, boost].entries()) {
      this.bars[i].classList.toggle("taken", taken.includes(CONTROLS[i]));
      const percent = `${Math.max(Math.round(value / 2.55), 0)}`;
      if (this.bars[i].ariaValueNow === percent) continue;
      this.bars[i].ariaValueNow = percent;
      this.bars[i].setAttribute("style", `background-size: ${percent}% 100%`);
    }
  }
}
