// Watching and driving: the clock, the buttons and the keys.

import { causeOf, clock, find, make, part } from "./dom.js";
import { download, submit } from "./keep.js";
import { decode, Screen } from "./screen.js";
import { showMarks } from "./timeline.js";
import { Wheel } from "./wheel.js";

const FRAMES_PER_SECOND = 60;
/** In seconds. Beyond this the game slows down instead of leaping. */
const LONGEST_TICK = 0.25;
/** In seconds. To show the position with each picture would slow a software renderer. */
const TELL_PERIOD = 0.2;

/** @type {Showing} */
const showing = JSON.parse(part("showing").textContent);
const seeker = find("#seeker", HTMLInputElement);
const speed = find("#speed", HTMLSelectElement);
const view = find("#view", HTMLSelectElement);
const player = find("#player", HTMLSelectElement);
const preset = find("#preset", HTMLSelectElement);
const seed = find("#seed", HTMLInputElement);
const wheel = new Wheel();

/** The first is the one to drive in. @type {Screen[]} */
const screens = [];
/** @type {"watching" | "driving"} */
let mode = "watching";
let playing = false;
let frame = 0;
let framesDue = 0;
let sinceTold = 0;
let ownDrive = false;
/** Of the drive under way. */
let framesDriven = 0;
/** What the first screen shows between drives. @type {Parameters<Screen["load"]> | undefined} */
let watched;

function span() {
  return {
    min: Math.min(...screens.map(({ about }) => about.frames[0])),
    max: Math.max(...screens.map(({ about }) => about.frames[2])),
  };
}

/** @param {number} wanted */
function seek(wanted) {
  const { min, max } = span();
  frame = Math.max(min, Math.min(wanted, max));
  if (frame === max) playing = false;
}

/** @param {number} wanted */
function stopAt(wanted) {
  playing = false;
  seek(wanted);
}

function togglePlay() {
  if (!playing && frame === span().max) frame = span().min;
  playing = !playing;
}

/** Shows all that changes less often than the frame. */
function showState() {
  const driving = mode === "driving";
  const { about, drivers } = screens[0];
  const followed = Math.min(Math.max(player.selectedIndex, 0), about.players.length - 1);
  player.replaceChildren(
    ...about.players.map((_, p) => make("option", {}, `Player ${p} ${drivers[p] ?? ""}`)),
  );
  player.selectedIndex = followed;
  player.hidden = about.players.length === 1;
  for (const screen of screens) screen.caption(followed, driving && screen === screens[0]);
  Object.assign(seeker, span());
  showMarks(about, followed, span(), (frames) => {
    stopAt(frames.find((marked) => marked > frame) ?? frames[0]);
  });
  part("watching").hidden = driving;
  part("driving").hidden = !driving;
  part("others").hidden = player.hidden;
  part("original").hidden = !ownDrive || showing.replays.length === 0;
  part("submission").hidden = driving || !ownDrive || !showing.takes_submissions;
  part("submitted").textContent = "";
  document.title = `XWorld: ${screens[0].title}`;
}

function watch() {
  if (!watched) return;
  screens[0].load(...watched);
  mode = "watching";
  part("problem").textContent = "";
  stopAt(frame);
  showState();
}

function showOriginal() {
  const { cassette, title, drivers } = showing.replays[0];
  watched = [decode(cassette), title, drivers];
  ownDrive = false;
  watch();
}

function beginDrive() {
  mode = "driving";
  playing = false;
  framesDriven = 0;
  wheel.tapped.clear();
  part("problem").textContent = "";
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  showState();
}

function takeWheel() {
  const [first, , last] = screens[0].about.frames;
  if (screens[0].rules._TakeOver(frame, player.selectedIndex)) {
    frame = Math.max(first, Math.min(frame, last));
    beginDrive();
  } else {
    part("problem").textContent = "This player has ended by now. Go back a little first.";
  }
}

function startGame() {
  const given = seed.value.trim();
  if (!/^\d*$/.test(given) || BigInt(given) >= 2n ** 64n) {
    part("problem").textContent = "A seed is a whole number below 2⁶⁴.";
    return;
  }
  const { name, cassette } = showing.presets[preset.selectedIndex];
  const [random] = crypto.getRandomValues(new BigUint64Array(1));
  screens[0].load(decode(cassette), name, []);
  screens[0].rules._Start(given ? BigInt(given) : random);
  screens[0].describe();
  frame = 0;
  beginDrive();
}

function endDrive() {
  if (framesDriven > 0) {
    const [screen] = screens;
    const cassette = screen.take(screen.rules._Keep());
    const drivers = screen.about.players.map((_, p) =>
      p === player.selectedIndex ? "You" : "scripted",
    );
    watched = [cassette, "this drive", drivers];
    ownDrive = true;
  }
  watch();
}

/** @param {number} frames */
function drive(frames) {
  const action = wheel.read();
  playing ||= document.hasFocus() && action.some((value) => value !== 0);
  for (let i = 0; i < frames && playing; ++i) {
    wheel.tapped.clear();
    ++frame;
    ++framesDriven;
    if (!screens[0].rules._Drive(...action)) endDrive();
  }
}

/** @param {number} seconds Since the last tick. */
function tick(seconds) {
  if (mode === "watching" && screens.some((screen) => screen.check())) showState();
  const pace = mode === "driving" ? 1 : Number(speed.value);
  framesDue += Math.min(seconds, LONGEST_TICK) * FRAMES_PER_SECOND * pace;
  const frames = Math.floor(framesDue);
  framesDue -= frames;
  if (mode === "driving") drive(frames);
  else if (playing) seek(frame + frames);

  for (const screen of screens) screen.paint(frame, player.selectedIndex, view.selectedIndex);
  sinceTold += seconds;
  if (!playing || sinceTold > TELL_PERIOD) {
    sinceTold = 0;
    seeker.valueAsNumber = frame;
    setText("position", `${clock(frame)}, frame ${frame}`);
  }
  setText("play", playing ? "Pause" : "Play");
  setText("hint", playing ? "Driving." : "Press a control to go.");
}

/**
 * Even the same text would have the browser lay the page out again.
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text;
}

/**
 * @param {HTMLSelectElement} select
 * @param {number} by
 * @param {boolean} around
 */
function turn(select, by, around = false) {
  const index = select.selectedIndex + by;
  if (around || select.options[index]) select.selectedIndex = index % select.length;
  select.dispatchEvent(new Event("change"));
}

/** @type {Record<"watching" | "driving", Record<string, () => void>>} */
const COMMANDS = {
  watching: {
    " ": togglePlay,
    ",": () => stopAt(frame - 1),
    ".": () => stopAt(frame + 1),
    arrowleft: () => seek(frame - 5 * FRAMES_PER_SECOND),
    arrowright: () => seek(frame + 5 * FRAMES_PER_SECOND),
    home: () => seek(0),
    end: () => seek(Infinity),
    arrowup: () => turn(speed, 1),
    arrowdown: () => turn(speed, -1),
    v: () => turn(view, 1, true),
    n: () => turn(player, 1, true),
    t: takeWheel,
  },
  driving: { p: pause, v: () => turn(view, 1, true), escape: endDrive },
};

function pause() {
  if (mode === "driving") playing = false;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typing = event.target instanceof HTMLInputElement && event.target !== seeker;
  const choosing = event.target instanceof HTMLSelectElement;
  if (typing || choosing || event.ctrlKey || event.metaKey || event.altKey) return;
  const command = COMMANDS[mode][event.key.toLowerCase()];
  // A control that is still held when a drive ends must not work the replay.
  if (mode === "driving" ? wheel.press(event.code) : wheel.held.has(event.code)) {
    event.preventDefault();
  } else if (command) {
    event.preventDefault();
    command();
  }
}

function connect() {
  addEventListener("keydown", onKey);
  addEventListener("blur", pause);
  seeker.oninput = () => seek(seeker.valueAsNumber);
  for (const select of [speed, view, player])
    select.addEventListener("change", () => select.blur());
  player.onchange = showState;
  part("play").onclick = togglePlay;
  part("back").onclick = COMMANDS.watching[","];
  part("forward").onclick = COMMANDS.watching["."];
  part("take").onclick = takeWheel;
  part("stop").onclick = endDrive;
  part("original").onclick = showOriginal;
  part("download").onclick = () => {
    const { title, about } = screens[0];
    const name = ownDrive ? `drive-${about.seed}` : title.replace(/.*\/|\.xwr$/gi, "");
    download(screens[0].file(), `${name}.xwr`);
  };
  part("game").onsubmit = (event) => {
    event.preventDefault();
    startGame();
  };
  part("submission").onsubmit = (event) => {
    event.preventDefault();
    submit(screens[0].file());
  };
}

async function begin() {
  Object.assign(part("home"), { textContent: showing.home, hidden: !showing.home });
  part("token").hidden = !showing.needs_token;
  preset.append(...showing.presets.map(({ name }) => make("option", {}, name)));
  preset.value = new URLSearchParams(location.search).get("preset") ?? "normal";
  preset.selectedIndex = Math.max(preset.selectedIndex, 0);
  view.selectedIndex = showing.view;
  do screens.push(await Screen.create());
  while (screens.length < showing.replays.length);
  connect();
  for (const [index, { cassette, title, drivers }] of showing.replays.entries()) {
    screens[index].load(decode(cassette), title, drivers);
  }
  if (showing.replays.length > 0) {
    frame = showing.frame ?? 0;
    showOriginal();
    player.selectedIndex = showing.player;
    playing = showing.frame === undefined;
  } else {
    startGame();
  }
  let before = await new Promise(requestAnimationFrame);
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    tick((now - before) / 1000);
    before = now;
  }
}

begin().catch((error) => {
  part("problem").textContent = causeOf(error);
});
