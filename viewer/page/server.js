// The calls to the server of `xworld play` and `--window`. The page's query holds its secret.

import { ask } from "./dom.js";

const POST = { method: "POST" };

/** The server stops when this request's connection ends, which it does with the page. */
export function keepServerRunning() {
  const request = new AbortController();
  // A browser may keep a page that has been left, and its requests, for the Back button.
  addEventListener("pagehide", () => request.abort());
  fetch(`api/wait${location.search}`, { ...POST, signal: request.signal }).catch(() => {});
}

/**
 * The server takes discrete actions, so a stick or a trigger counts once it is halfway.
 * @param {Action} controls
 * @param {number} frames
 */
export function playOnServer(controls, frames) {
  const [steer, pedal, jump, boost] = controls.map((value) => Math.sign(Math.round(value)));
  const action = steer + 1 + 3 * (pedal + 1) + 9 * jump + 18 * boost;
  return ask(`api/drive${location.search}&action=${action}&frames=${frames}`, POST);
}

export const finishOnServer = () => ask(`api/finish${location.search}`, POST);
