// The marks on the timeline, the buttons that lead from one to the next, and the last chance.

import { clock, make, part } from "./dom.js";
import { controlsOf } from "./explanation.js";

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

/**
 * @param {Crash | undefined} crash
 * @param {boolean} rescuing The rescue is being shown in place of the crash.
 * @param {{min: number, max: number}} span
 */
export function showCrash(crash, rescuing, { min, max }) {
  const chance = crash?.last_chance_frame;
  part("crash").hidden = !crash;
  part("rescue").hidden = part("to-chance").hidden = chance === undefined;
  part("rescue").textContent = rescuing ? "Back to the crash (R)" : "Play the rescue (R)";
  const mark = chance === undefined ? "" : `M${(1000 * (chance - min)) / (max - min)} -0.4v3.8`;
  document.querySelector("path.chance")?.setAttribute("d", mark);
  if (!crash || chance === undefined) {
    part("chance").textContent =
      "No last chance: the planner cannot save this car from any step in its last 30 seconds.";
    return;
  }
  const words = rescuing
    ? "The planner takes the wheel there, and keeps the car on the road."
    : `From there the planner still saves the car. It begins with: ${controlsOf(crash.first_action).join(", ")}.`;
  const heading = `${rescuing ? "Rescue from" : "Last chance:"} ${clock(chance)}, frame ${chance}. `;
  part("chance").replaceChildren(make("b", { className: "chance" }, heading), words);
}
