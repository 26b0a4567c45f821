// Where a replay goes from the page: into a file, or to the ranking.

import { ask, causeOf, find, grouped, make, part } from "./dom.js";

/**
 * @param {Blob} file
 * @param {string} name
 */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Blob} file */
export async function submit(file) {
  const name = find("#name", HTMLInputElement).value;
  const token = find("#token", HTMLInputElement).value.trim();
  const answer = part("submitted");
  try {
    if (token && !isSecureContext) throw new Error("A token is not sent over plain HTTP.");
    const entry = await ask(`api/submissions?${new URLSearchParams({ name })}`, {
      method: "POST",
      body: file,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    answer.className = "good";
    answer.replaceChildren(
      `${grouped(entry.score)} has rank ${entry.rank} on `,
      make("a", { href: `./?board=${entry.board}` }, entry.board),
    );
  } catch (error) {
    answer.className = "bad";
    answer.textContent = causeOf(error);
  }
}
