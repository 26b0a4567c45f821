// The boards of `xworld ranking`.

import {
  ask,
  causeOf,
  cell,
  clock,
  endingWords,
  follow,
  grouped,
  make,
  numberCell,
  part,
} from "../../viewer/page/dom.js";

/**
 * These are as in ranking.proto.
 * @typedef {{score: number, score_interval?: {low: number, high: number}}} Scored
 * @typedef {Scored & {id: number, rank: number, name: string, state: string, submitted: string,
 *   ending: string, last_frame: number, tasks: (Scored & {preset: string})[], problem: string}} Entry
 * @typedef {{entries: Entry[], total: number, unranked: Entry[]}} Board
 */

const ROWS = 100;
const query = new URLSearchParams(location.search);
const board = query.get("board")?.match(/^(agents|drivers\/\w+)$/)?.[0] ?? "drivers/normal";
const offset = Number(query.get("offset"));
const ofAgents = board === "agents";

/** @param {Scored} scored */
function scoreCell({ score, score_interval: interval }) {
  const bracket = interval ? `[${grouped(interval.low)}, ${grouped(interval.high)}]` : "";
  return numberCell(grouped(score), make("div", { className: "dim" }, bracket));
}

/** @param {Entry} entry */
function entryRow(entry) {
  const name = make("bdi", {}, entry.name);
  const watch = (/** @type {Node | string} */ text) =>
    ofAgents ? text : make("a", { href: `play?entry=${entry.id}`, title: "Watch" }, text);
  const details = ofAgents
    ? entry.tasks.map(scoreCell)
    : [numberCell(endingWords(entry.ending)), numberCell(clock(entry.last_frame))];
  return make(
    "tr",
    {},
    cell(`${entry.rank}`),
    cell(watch(name)),
    scoreCell(entry),
    ...details,
    numberCell(entry.submitted.slice(0, 10)),
    numberCell(watch(`${entry.id}`)),
  );
}

/** @param {Entry} entry */
function unrankedItem({ id, name, state, problem }) {
  const what = state === "QUEUED" ? "is in the queue" : `failed: ${problem}`;
  return make("li", {}, make("bdi", {}, name), ` (entry ${id}) ${what}`);
}

/** @param {Board} answer */
function show({ entries, total, unranked }) {
  const details = ofAgents ? entries[0]?.tasks.map(({ preset }) => preset) : ["Ending", "Length"];
  part("headings").replaceChildren(
    ...["Rank", "Name", "Score", ...(details ?? []), "Submitted", "Entry"].map((heading, i) =>
      make("th", { className: i < 2 ? "" : "number" }, heading),
    ),
  );
  part("entries").replaceChildren(...entries.map(entryRow));
  part("unranked").replaceChildren(...unranked.map(unrankedItem));
  part("count").textContent = total === 1 ? "1 entry" : `${grouped(total)} entries`;
  for (const [id, to] of Object.entries({ earlier: offset - ROWS, later: offset + ROWS })) {
    Object.assign(part(id), {
      href: `?board=${board}&offset=${to}`,
      hidden: to < 0 || to >= total,
    });
  }
}

async function showBoards() {
  /** @type {{presets: string[], episodes: number}} */
  const { presets, episodes } = await ask("api/ranking");
  for (const each of ["agents", ...presets.map((preset) => `drivers/${preset}`)]) {
    const link = { href: `?board=${each}`, ariaCurrent: `${each === board}` };
    if (each === `drivers/${presets[0]}`) part("boards").append("Drivers:");
    part("boards").append(
      make("a", link, each.replace("drivers/", "").replace("agents", "Agents")),
    );
  }
  part("episodes").textContent = grouped(episodes);
}

const [, preset = "normal"] = board.split("/");
part("board").textContent = ofAgents ? "Agents" : `Drivers on ${preset}`;
part(ofAgents ? "of-agents" : "of-drivers").hidden = false;
part("drive").setAttribute("href", `play?preset=${preset}`);
part("command").textContent = `xworld submit FILE --to ${new URL(".", location.href)} --name NAME`;
follow(() => `api/boards/${board}?offset=${offset}`, show);
showBoards().catch((error) => {
  part("problem").textContent = causeOf(error);
});
