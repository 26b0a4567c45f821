// Watching and driving: the clock, the buttons and the keys.

import { causeOf, clock, find, make, part, withSecret } from "./dom.js";
import { download, submit } from "./keep.js";
import { decode, Screen } from "./screen.js";
import { finishOnServer, keepServerRunning, playOnServer } from "./server.js";
import { showCrash, showMarks } from "./timeline.js";
import { Wheel } from "./wheel.js";

const FRAMES_PER_SECOND = 60;
/** In seconds. Beyond this the game slows down instead of leaping. */
const LONGEST_TICK = 0.25;
/** In seconds. To show the position with each picture would slow a software renderer. */
const TELL_PERIOD = 0.2;
/** In milliseconds. Keys that come so soon after a drive's end were still meant for the car. */
const LAST_KEYS = 700;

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
/** Of the drive under way. */
let framesDriven = 0;
/** After a pause, the controls must be let go before they set the game going. */
let letGo = true;
let driveEnded = -Infinity;
/** @typedef {{packed: Uint8Array, shown: Shown}} Loaded */
/** @type {Loaded[]} */
const originals = showing.replays.map((shown) => ({ packed: decode(shown.packed), shown }));
/** The last one. @type {Loaded | undefined} */
let ownDrive;
/** Of the first original, once it has been asked for. @type {Loaded | undefined} */
let rescue;
/** What the first screen shows between drives. @type {Loaded | undefined} */
let watched = originals[0];
/** The server plays the drive under way, and the page only draws it. */
let served = false;
/** The next tick waits for this answer of the server's. */
let answered = Promise.resolve();

const inUse = () => screens.filter(({ figure }) => !figure.hidden);

function span() {
  return {
    min: Math.min(...inUse().map(({ about }) => about.frames[0])),
    max: Math.max(...inUse().map(({ about }) => about.frames[2])),
  };
}

/** @param {number} wanted */
function seek(wanted) {
  const { min, max } = span();
  frame = Math.max(min, Math.min(wanted, max));
  if (frame === max) playing = false;
  if (!playing) setText("problem", "");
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

/** Returns the crash that the first screen is about, or has the rescue of. */
function crashShown() {
  const { shown, player: followed } = screens[0];
  return followed === shown.player ? shown.crash : undefined;
}

function goToLastChance() {
  const chance = crashShown()?.last_chance_frame;
  if (chance !== undefined) stopAt(chance);
}

/** Plays the rescue, or the crash again, from shortly before they part. */
function toggleRescue() {
  const crash = crashShown();
  if (crash?.last_chance_frame === undefined) return;
  if (watched === rescue) {
    watch(originals[0]);
  } else {
    const { about, player: rescued } = screens[0];
    const drivers = about.players.map((_, p) => (p === rescued ? "planner" : ""));
    const shown = { title: "the rescue", drivers, player: rescued, crash };
    rescue = { packed: decode(crash.packed_rescue), shown };
    watch(rescue);
  }
  seek(crash.last_chance_frame - FRAMES_PER_SECOND);
  playing = true;
}

/** Shows all that changes less often than the frame. */
function showState() {
  const driving = mode === "driving";
  const { about, shown } = screens[0];
  player.replaceChildren(
    ...about.players.map((_, p) => make("option", {}, `Player ${p} ${shown.drivers[p] ?? ""}`)),
  );
  player.selectedIndex = screens[0].player;
  player.hidden = about.players.length === 1;
  for (const screen of inUse()) screen.caption(driving && screen === screens[0]);
  Object.assign(seeker, span());
  showCrash(crashShown(), watched === rescue, span());
  showMarks(about, screens[0].player, span(), (frames) => {
    stopAt(frames.find((marked) => marked > frame) ?? frames[0]);
  });
  const own = watched === ownDrive;
  part("watching").hidden = driving;
  part("driving").hidden = !driving;
  part("others").hidden = player.hidden || served;
  part("game").hidden = served;
  part("swap").hidden = own || watched === rescue || originals.length < 2;
  part("original").hidden = !ownDrive || originals.length === 0;
  part("original").textContent = own ? "Back to the original" : "Back to your drive";
  part("submission").hidden = driving || !own || !showing.takes_submissions;
  part("submitted").textContent = "";
  document.title = `XWorld: ${shown.title}`;
}

/** @param {Loaded | undefined} wanted */
function watch(wanted) {
  if (!wanted) return;
  watched = wanted;
  screens[0].load(wanted.packed, wanted.shown);
  if (wanted !== ownDrive) screens[1]?.load(originals[1].packed, originals[1].shown);
  mode = "watching";
  stopAt(frame);
  showState();
}

function beginDrive() {
  mode = "driving";
  playing = false;
  framesDriven = 0;
  letGo = true;
  wheel.tapped.clear();
  part("problem").textContent = part("saved").textContent = "";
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
  const { name, packed } = showing.presets[preset.selectedIndex];
  const [random] = crypto.getRandomValues(new BigUint64Array(1));
  screens[0].load(decode(packed), { title: name, drivers: [], player: 0 });
  for (const { figure } of screens.slice(1)) figure.hidden = true;
  screens[0].rules._Start(given ? BigInt(given) : random);
  screens[0].describe();
  frame = 0;
  beginDrive();
}

/** @param {ServedDrive} drive */
function showServed({ replay, finished, problem }) {
  const loaded = { packed: decode(replay.packed), shown: replay };
  served = !finished;
  if (served) {
    screens[0].load(loaded.packed, replay);
    frame = screens[0].about.frames[2];
    return;
  }
  if (replay.packed) {
    originals.push(loaded);
    frame = Infinity;
    driveEnded = performance.now();
    watch(loaded);
  } else {
    startGame();
  }
  const saved = replay.packed ? `The drive is saved as ${replay.title}.` : "Nothing was driven.";
  part("saved").textContent = `${problem || saved} The command has ended.`;
}

/** @param {Promise<ServedDrive>} answer */
async function awaitServer(answer) {
  try {
    const drive = await answer;
    if (served) showServed(drive);
  } catch {
    pause();
    if (served) setText("problem", "The command has ended. Its terminal says what it has saved.");
  }
}

function endDrive() {
  if (served) {
    awaitServer(finishOnServer());
    return;
  }
  if (framesDriven > 0) {
    const [screen] = screens;
    const packed = screen.take(screen.rules._Keep());
    const driver = screen.player;
    const drivers = screen.about.players.map((_, p) => (p === driver ? "You" : "scripted"));
    watched = ownDrive = { packed, shown: { title: "this drive", drivers, player: driver } };
  }
  driveEnded = performance.now();
  watch(watched);
}

/** @param {number} frames */
function drive(frames) {
  const action = wheel.read();
  const pressed = action.some((value) => value !== 0);
  playing ||= pressed && letGo && document.hasFocus();
  letGo ||= !pressed;
  if (!playing && !letGo) wheel.tapped.clear();
  if (served && playing && frames > 0) {
    wheel.tapped.clear();
    answered = awaitServer(playOnServer(action, frames));
  }
  for (let i = 0; i < frames && playing && !served; ++i) {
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
  // Rounding down would turn the jitter of a 60 Hz screen into ticks of no frame and of two.
  const frames = Math.round(framesDue);
  framesDue -= frames;
  if (mode === "driving") drive(frames);
  else if (playing) seek(frame + frames);

  for (const screen of inUse()) screen.paint(frame, view.selectedIndex);
  part("stop").hidden = !served && !watched && framesDriven === 0;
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
    l: goToLastChance,
    r: toggleRescue,
  },
  driving: { p: pause, v: () => turn(view, 1, true), escape: endDrive },
};

function pause() {
  if (mode === "driving") playing = letGo = false;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typing = event.target instanceof HTMLInputElement && event.target !== seeker;
  const choosing = event.target instanceof HTMLSelectElement;
  if (typing || choosing || event.ctrlKey || event.metaKey || event.altKey) return;
  const command = COMMANDS[mode][event.key.toLowerCase()];
  const late = wheel.held.has(event.code) || performance.now() - driveEnded < LAST_KEYS;
  if ((mode === "driving" || late) && wheel.press(event.code)) {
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
  part("game").addEventListener("focusin", pause);
  player.onchange = () => {
    screens[0].player = player.selectedIndex;
    showState();
  };
  part("swap").onclick = () => watch(originals.reverse()[0]);
  part("play").onclick = togglePlay;
  part("back").onclick = COMMANDS.watching[","];
  part("forward").onclick = COMMANDS.watching["."];
  part("to-chance").onclick = goToLastChance;
  part("rescue").onclick = toggleRescue;
  part("take").onclick = takeWheel;
  part("stop").onclick = endDrive;
  part("original").onclick = () => watch(watched === ownDrive ? originals[0] : ownDrive);
  part("download").onclick = () => {
    const { shown, about } = screens[0];
    const name =
      watched === ownDrive ? `drive-${about.seed}` : shown.title.replace(/.*\/|\.xwr$/gi, "");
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
  if (showing.keeps_server_running) keepServerRunning();
  Object.assign(part("home"), { textContent: showing.home, hidden: !showing.home });
  part("home").setAttribute("href", withSecret("./"));
  part("token").hidden = !showing.needs_token;
  preset.append(...showing.presets.map(({ name }) => make("option", {}, name)));
  preset.value = new URLSearchParams(location.search).get("preset") ?? "normal";
  preset.selectedIndex = Math.max(preset.selectedIndex, 0);
  view.selectedIndex = showing.view;
  do screens.push(await Screen.create(showing));
  while (screens.length < showing.replays.length);
  connect();
  if (showing.drive) {
    showServed(showing.drive);
    if (served) beginDrive();
  } else if (watched) {
    frame = showing.frame ?? 0;
    watch(watched);
    playing = showing.frame === undefined;
  } else {
    startGame();
  }
  let before = await new Promise(requestAnimationFrame);
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    tick((now - before) / 1000);
    before = now;
    await answered;
  }
}

begin().catch((error) => {
  part("problem").textContent = causeOf(error);
});
