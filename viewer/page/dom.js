// What all the pages use. Text only ever enters a page as text.

/** By their numbers in the protos. */
export const ENDINGS = [
  "running",
  "time_limit",
  "rival",
  "meteor",
  "edge",
  "hole",
  "player",
  "left_behind",
];

/** @param {string} name In either letter case. */
export function endingWords(name) {
  return name.toLowerCase().replace("running", "unfinished").replace("_", " ");
}

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @param {ParentNode} within
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page lacks ${selector}`);
}

/** @param {string} id */
export const part = (id) => find(`#${id}`, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {(Node | string)[]} children */
export const cell = (...children) => make("td", {}, ...children);

/** @param {(Node | string)[]} children */
export const numberCell = (...children) => make("td", { className: "number" }, ...children);

/** @param {number} value */
export const grouped = (value) => Math.round(value).toLocaleString("en-US");

/** @param {number} frames */
export function clock(frames) {
  return `${Math.floor(frames / 3600)}:${(Math.floor(((frames % 3600) * 100) / 60) / 100).toFixed(2).padStart(5, "0")}`;
}

/**
 * Gives an address on this page's server the secret that this page's own address has, if any.
 * @param {string} address
 */
export function withSecret(address) {
  const secret = new URLSearchParams(location.search).get("secret");
  if (secret === null) return address;
  return `${address}${address.includes("?") ? "&" : "?"}${new URLSearchParams({ secret })}`;
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Fails with the server's cause.
 * @param {string} url
 * @param {RequestInit} options
 */
export async function ask(url, options = {}) {
  const response = await fetch(url, options);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/**
 * Shows what the server says now, and whenever that changes while the page is in view.
 * @template Answer
 * @param {() => string} url
 * @param {(answer: Answer) => void} show
 * @returns {() => Promise<void>} Asks again at once.
 */
export function follow(url, show) {
  let shown = "";
  let timer = 0;
  let latest = 0;
  async function refresh() {
    clearTimeout(timer);
    const mine = ++latest;
    try {
      if (!document.hidden || !shown) {
        const asked = url();
        const answer = await ask(asked);
        if (mine !== latest) return;
        const text = asked + JSON.stringify(answer);
        if (text !== shown) show(answer);
        shown = text;
        part("problem").textContent = "";
      }
    } catch (error) {
      part("problem").textContent = causeOf(error);
    }
    if (mine === latest) timer = setTimeout(refresh, 2000);
  }
  refresh();
  return refresh;
}
