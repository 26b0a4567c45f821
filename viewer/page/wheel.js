// The keyboard and a gamepad as a car's controls.

const DEAD_ZONE = 0.15;
const KEYS = {
  left: ["ArrowLeft", "KeyA"],
  right: ["ArrowRight", "KeyD"],
  throttle: ["ArrowUp", "KeyW"],
  brake: ["ArrowDown", "KeyS"],
  jump: ["Space"],
  boost: ["ShiftLeft", "ShiftRight", "KeyB"],
};
/** In the standard layout: the cross, the triggers, A, and B or X. */
const BUTTONS = {
  left: [14],
  right: [15],
  throttle: [7, 12],
  brake: [6, 13],
  jump: [0],
  boost: [1, 2],
};

export class Wheel {
  /** @type {Set<string>} */
  held = new Set();
  /** A tap may be over before the next frame. @type {Set<string>} */
  tapped = new Set();

  constructor() {
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  /** Returns whether the key is one of the controls. @param {string} code */
  press(code) {
    if (!Object.values(KEYS).flat().includes(code)) return false;
    this.held.add(code);
    this.tapped.add(code);
    return true;
  }

  /** @returns {Action} */
  read() {
    // In any other layout a resting pedal or trigger can read as a turned wheel.
    const pads = (navigator.getGamepads?.() ?? [])
      .filter((pad) => pad !== null)
      .filter((pad) => pad.mapping === "standard");
    /** @param {keyof KEYS} control */
    const down = (control) =>
      Math.max(
        Number(KEYS[control].some((key) => this.held.has(key) || this.tapped.has(key))),
        ...pads.flatMap((pad) => BUTTONS[control].map((index) => pad.buttons[index]?.value ?? 0)),
      );
    let steer = down("right") - down("left");
    for (const { axes } of pads) {
      const lean = axes[0] ?? 0;
      steer += (Math.sign(lean) * Math.max(Math.abs(lean) - DEAD_ZONE, 0)) / (1 - DEAD_ZONE);
    }
    return [steer, down("throttle") - down("brake"), down("jump"), down("boost")];
  }
}
