// The list of `xworld view`. The page's own query is the server's, so any state has an address.

import {
  cell,
  clock,
  endingWords,
  find,
  follow,
  grouped,
  make,
  numberCell,
  part,
  withSecret,
} from "../../viewer/page/dom.js";

/**
 * These are as in listing.proto.
 * @typedef {{path: string, link: string, agent: string, player: number, place: number,
 *   score: number, ending: string, frames: number, seed: string, time: number}} Episode
 * @typedef {{path: string, link: string, agent: string, episodes: number, mean_score: number,
 *   has_report: boolean, planned_episodes: number}} Run
 * @typedef {{episodes: number, mean_score: number}} Point
 * @typedef {{folder: string, reading: boolean, total: number, matching: number,
 *   episodes: Episode[], runs: Run[], agents: string[], endings: Record<string, number>,
 *   curve: Point[], unreadable: number, problems: string[], links: number}} Listing
 */

const ROWS = 100;
const query = () => new URLSearchParams(location.search);
/** @type {Episode[]} */
let ticked = [];

/** @param {Record<string, string>} changes */
function change(changes) {
  const next = query();
  for (const [key, value] of Object.entries({ offset: "", ...changes })) {
    value ? next.set(key, value) : next.delete(key);
  }
  history.pushState(null, "", `?${next}`);
  refresh();
}

/**
 * @param {string} address
 * @param {string} text
 */
const link = (address, text) => make("a", { href: withSecret(address) }, text);

/** @param {Episode} episode */
function tickBox(episode) {
  const same = (/** @type {Episode} */ other) =>
    other.link === episode.link && other.player === episode.player;
  const box = make("input", { type: "checkbox", checked: ticked.some(same), ariaLabel: "Compare" });
  box.onchange = () => {
    ticked = [...ticked.filter((other) => !same(other)), ...(box.checked ? [episode] : [])];
    find("#compare", HTMLButtonElement).disabled = ticked.length !== 2;
  };
  return box;
}

/** @param {Episode} episode */
function episodeRow(episode) {
  const href = withSecret(`play?path=${episode.link}&player=${episode.player}`);
  const place = episode.place ? ` (player ${episode.player}, place ${episode.place})` : "";
  const brief = episode.path.replace(/(^|\/)replays\/[^/]+\//, "$1…/"); // The agent has a column.
  const row = make(
    "tr",
    {},
    cell(tickBox(episode)),
    numberCell(grouped(episode.score)),
    cell(endingWords(episode.ending)),
    cell(make("bdi", {}, episode.agent), place),
    numberCell(clock(episode.frames)),
    cell(make("a", { href, title: episode.path }, brief)),
    numberCell(link(`?seed=${episode.seed}`, episode.seed)),
    cell(new Date(1000 * episode.time).toLocaleString("sv")),
  );
  row.onclick = ({ target }) => {
    if (target instanceof Element && !target.closest("a, td:first-child")) location.href = href;
  };
  return row;
}

/** @param {Run} run */
function runRow(run) {
  const partial = run.planned_episodes > 0;
  return make(
    "tr",
    {},
    cell(link(`?run=${run.link}&agent=${encodeURIComponent(run.agent)}`, run.path)),
    // The mean of some replays, such as the worst, is not the run's.
    numberCell(partial ? "" : grouped(run.mean_score)),
    numberCell(grouped(run.episodes) + (partial ? ` of ${grouped(run.planned_episodes)}` : "")),
    cell(run.has_report ? link(`report?run=${run.link}`, "report") : ""),
    cell(run.agent === run.path ? "" : run.agent),
  );
}

/** @param {Point[]} curve */
function showCurve(curve) {
  part("plot").hidden = curve.length === 0;
  part("no-plot").hidden = curve.length > 0;
  const highest = Math.max(1, ...curve.map((point) => point.mean_score));
  const last = Math.max(curve.length - 1, 1);
  const points = curve.map((point, i) => `${i / last},${1 - point.mean_score / highest}`);
  find("polyline", SVGPolylineElement).setAttribute("points", [points[0], ...points].join(" "));
  part("highest").textContent = grouped(highest);
}

/**
 * @param {string} name
 * @param {string[][]} choices Each a value and its label.
 */
function offer(name, choices) {
  const select = find(`[name=${name}]`, HTMLSelectElement);
  if (select === document.activeElement && select.length > 0) return; // It may be open.
  const chosen = query().get(name) ?? "";
  const all = new Map([["", `Any ${name}`]]);
  if (chosen) all.set(chosen, chosen);
  for (const [value, label] of choices) all.set(value, label);
  select.replaceChildren(...[...all].map(([value, label]) => make("option", { value }, label)));
  select.value = chosen;
}

/** @param {Listing} listing */
function showFilters({ agents, endings }) {
  offer(
    "agent",
    agents.map((agent) => [agent, agent]),
  );
  const commonest = Object.entries(endings).sort(([, a], [, b]) => b - a);
  offer(
    "ending",
    commonest.map(([name, count]) => [name, `${endingWords(name)} (${grouped(count)})`]),
  );
  for (const name of ["least", "most"]) {
    const input = find(`[name=${name}]`, HTMLInputElement);
    if (input !== document.activeElement) input.value = query().get(name) ?? "";
  }
  part("narrowed").textContent = ["run", "seed"]
    .filter((key) => query().has(key))
    .map((key) => `Only the ${key} ${query().get(key)}.`)
    .join(" ");
  const order = query().get("order") === "rising" ? "ascending" : "descending";
  for (const heading of document.querySelectorAll("[data-sort]")) {
    const sorted = heading.getAttribute("data-sort") === (query().get("sort") ?? "time");
    heading.ariaSort = sorted ? order : null;
  }
}

/** @param {Listing} listing */
function show(listing) {
  const { episodes, matching, total, unreadable } = listing;
  const offset = Number(query().get("offset"));
  part("folder").textContent = listing.folder;
  showFilters(listing);
  part("runs").replaceChildren(...listing.runs.map(runRow));
  showCurve(listing.curve);
  part("episodes").replaceChildren(...episodes.map(episodeRow));
  const range = `${grouped(offset + 1)} to ${grouped(offset + episodes.length)} of ${grouped(matching)}`;
  const none = total > 0 ? "None match" : "There are no replays here yet";
  part("count").textContent =
    (episodes.length > 0 ? range : none) + (listing.reading ? ", and still reading" : "");
  find("#earlier", HTMLButtonElement).disabled = offset === 0;
  find("#later", HTMLButtonElement).disabled = offset + ROWS >= matching;
  part("links").textContent = listing.links ? `Links that are not followed: ${listing.links}` : "";
  part("unreadable").textContent = unreadable
    ? [`Files that cannot be read: ${grouped(unreadable)}`, ...listing.problems].join("\n")
    : "";
}

part("drive").setAttribute("href", withSecret("play"));
part("clear").setAttribute("href", withSecret("./"));
const refresh = follow(() => `api/episodes${location.search}`, show);
addEventListener("popstate", refresh);
part("filters").onchange = ({ target }) => {
  if (target instanceof HTMLSelectElement) target.blur();
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
    change({ [target.name]: target.value });
  }
};
for (const heading of document.querySelectorAll("[data-sort]")) {
  heading.addEventListener("click", () => {
    const order = heading.ariaSort === "descending" ? "rising" : "";
    change({ sort: heading.getAttribute("data-sort") ?? "", order });
  });
}
for (const [id, by] of Object.entries({ earlier: -ROWS, later: ROWS })) {
  part(id).onclick = () => change({ offset: `${Math.max(Number(query().get("offset")) + by, 0)}` });
}
part("compare").onclick = () => {
  const [one, other] = ticked;
  location.href = withSecret(
    `play?path=${one.link}&player=${one.player}&beside=${other.link}&beside_player=${other.player}`,
  );
};
