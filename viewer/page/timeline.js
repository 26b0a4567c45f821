// The marks on the timeline, and the buttons that lead from one to the next.

import { make, part } from "./dom.js";

/** Each has a lane, and stands for these kinds of replay.proto's Event. */
const MARKS = [
  { name: "boost", plural: "boosts", kinds: [0] },
  { name: "jump", plural: "jumps", kinds: [1] },
  { name: "contact", plural: "contacts", kinds: [2, 3, 8] },
  { name: "ending", plural: "endings", kinds: [7] },
];

/**
 * @param {Description} about
 * @param {number} player
 * @param {{min: number, max: number}} span Of the timeline, in frames.
 * @param {(frames: number[]) => void} goToNext
 */
export function showMarks(about, player, { min, max }, goToNext) {
  part("legend").replaceChildren();
  for (const [lane, { name, plural, kinds }] of MARKS.entries()) {
    const frames = about.events
      .filter(([kind, , whose]) => whose === player && kinds.includes(kind))
      .map(([, frame]) => frame);
    const stroke = name === "ending" ? "0v3" : `${lane + 0.1}v0.8`;
    const path = frames.map((frame) => `M${(1000 * (frame - min)) / (max - min)} ${stroke}`);
    document.querySelector(`path.${name}`)?.setAttribute("d", path.join(""));
    const label = `${frames.length} ${frames.length === 1 ? name : plural}`;
    const button = make(
      "button",
      { title: `Go to the next ${name}`, disabled: frames.length === 0, name },
      make("span", { className: name }, "▮ "),
      label,
    );
    button.onclick = () => goToNext(frames);
    part("legend").append(button);
  }
}
