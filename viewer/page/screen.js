// One replay on one canvas, with an instance of the rules of its own.

import { ENDINGS, endingWords, find, grouped, make, part } from "./dom.js";
import { ExplanationPanel } from "./explanation.js";

const CHECKING = 0;
const VERIFIED = 1;
const DIVERGES = 2;
/** This is one of sight.h's Senses. */
const UNEXPLAINED = 5;
const SOFTWARE_WIDTH = 640;

/** Without a graphics card, each pixel and sample counts. */
function isSoftware() {
  const gl = make("canvas").getContext("webgl2");
  if (!gl) throw new Error("This browser has no WebGL 2, or has it switched off.");
  const about = gl.getExtension("WEBGL_debug_renderer_info");
  const name = about ? gl.getParameter(about.UNMASKED_RENDERER_WEBGL) : "";
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

/** @param {string} base64 */
export const decode = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

export class Screen {
  /** @param {Size} size */
  static async create(size) {
    return new Screen(await createRules(), size);
  }

  /**
   * @param {Rules} rules
   * @param {Size} size
   */
  constructor(rules, size) {
    this.rules = rules;
    this.size = size;
    const template = find("#screen", HTMLTemplateElement);
    this.figure = find("figure", HTMLElement, document.importNode(template.content, true));
    this.canvas = find("canvas", HTMLCanvasElement, this.figure);
    this.software = isSoftware();
    if (this.software) this.figure.style.maxWidth = `${SOFTWARE_WIDTH}px`;
    if (size.width) {
      this.figure.style.maxWidth = `${size.width}px`;
      this.canvas.style.aspectRatio = `${size.width} / ${size.height}`;
    }
    /** @type {Shown} */
    this.shown = { title: "", drivers: [], player: 0 };
    /** @type {Description} */
    this.about = { seed: "", frames: [0, 0, 0], verdict: CHECKING, players: [], events: [] };
    this.painted = "";
    /** In a race the screen may follow another player than the one that `shown` is about. */
    this.player = 0;
    this.panel = new ExplanationPanel(this.figure);
    /** @type {Explanation | undefined} */
    this.explanation = undefined;
    this.prepare();
    this.canvas.addEventListener("webglcontextlost", () => {
      part("problem").textContent = "The browser has taken its graphics away. Reload the page.";
    });
    part("screens").append(this.figure);
  }

  prepare() {
    const options = { majorVersion: 2, alpha: false, depth: true, antialias: !this.software };
    this.rules.GL.makeContextCurrent(this.rules.GL.createContext(this.canvas, options));
    const problem = new TextDecoder().decode(this.take(this.rules._Prepare()));
    if (problem) throw new Error(problem);
  }

  /** @param {number} size Of the bytes that the rules have sent. */
  take(size) {
    const at = this.rules._Buffer(size);
    return this.rules.HEAPU8.slice(at, at + size);
  }

  /**
   * @param {Uint8Array} packed
   * @param {Shown} shown
   */
  load(packed, shown) {
    const at = this.rules._Buffer(packed.length);
    this.rules.HEAPU8.set(packed, at);
    this.rules._Load();
    this.shown = shown;
    this.player = shown.player;
    this.figure.hidden = false;
    this.painted = "";
    this.describe();
  }

  describe() {
    this.about = JSON.parse(new TextDecoder().decode(this.take(this.rules._Describe())));
  }

  /** Checks on for a moment. False if there was nothing left to check. */
  check() {
    if (this.about.verdict !== CHECKING) return false;
    const until = performance.now() + 100;
    while (this.rules._Check() && performance.now() < until);
    this.describe();
    return true;
  }

  outcome() {
    const [score, ending, place] = this.about.players[this.player];
    const placed = this.about.players.length > 1 && place > 0 ? `, place ${place}` : "";
    if (this.shown.crash && this.player === this.shown.player && ending <= 1)
      return `Score ${grouped(score)}, still on the road`;
    return `Score ${grouped(score)}, ending: ${endingWords(ENDINGS[ending])}${placed}`;
  }

  /** @param {boolean} driven */
  caption(driven) {
    const { title, drivers, why_unexplained } = this.shown;
    const { verdict, frames, seed } = this.about;
    const [first, checked, last] = frames;
    const mark = find(".verdict", HTMLElement, this.figure);
    mark.className = `verdict ${["dim", "good", "bad", "bad"][verdict]}`;
    mark.textContent = "It does not have the outcome that it claims";
    if (verdict === DIVERGES) mark.textContent = `It diverges after frame ${checked}`;
    if (verdict === VERIFIED) mark.textContent = "Verified";
    if (verdict === CHECKING) {
      mark.textContent = `Checking ${Math.floor((100 * (checked - first)) / (last - first))}%`;
    }
    mark.hidden = driven;
    const outcome = verdict === VERIFIED && !driven ? `${this.outcome()}. ` : "";
    find(".driver", HTMLElement, this.figure).textContent = driven ? "You" : drivers[this.player];
    find(".title", HTMLElement, this.figure).textContent = title;
    find(".outcome", HTMLElement, this.figure).textContent = `${outcome}Seed ${seed}.`;
    const own = !driven && this.player === this.shown.player;
    const why = own && why_unexplained ? `Not explained: ${why_unexplained}.` : "";
    find(".unexplained", HTMLElement, this.figure).textContent = why;
    this.explanation = own ? this.shown.explanation : undefined;
    this.panel.load(this.explanation, decode(this.explanation?.preferences ?? ""));
    this.painted = "";
  }

  /**
   * @param {number} frame
   * @param {number} view
   */
  paint(frame, view) {
    const { player, explanation } = this;
    const sharp = 16 * Math.ceil((this.canvas.clientWidth * devicePixelRatio) / 16);
    const fitting = Math.max(Math.min(sharp, this.software ? SOFTWARE_WIDTH : 1920), 16);
    const width = this.size.width || fitting;
    const height = this.size.height || (fitting / 16) * 9;
    const wanted = [frame, player, view, width].join();
    if (wanted === this.painted) return;
    this.painted = wanted;
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    const { senses = UNEXPLAINED, max_objects = 0 } = explanation ?? {};
    this.rules._Paint(frame, player, view, width, height, senses, max_objects);
    if (explanation) {
      this.panel.show(Math.floor((frame - this.about.frames[0]) / explanation.frame_skip));
    }
  }

  file() {
    return new Blob([this.take(this.rules._File())], { type: "application/octet-stream" });
  }
}
