"""Measures the player's page in Chromium, the last chance, and `xworld view` on a large run."""

import json
import statistics
import subprocess
import tempfile
import time
import timeit
import urllib.request
from pathlib import Path
from typing import Any

import chromium
from clients import XWORLD

import xworld

# Counts the pictures by the clearing that begins each.
PICTURES = """
const done = arguments[0], gl = document.querySelector("canvas").getContext("webgl2");
const clear = gl.clear, start = performance.now();
let count = 0;
gl.clear = (bits) => { ++count; clear.call(gl, bits); };
setTimeout(() => {
  gl.finish();
  done([1000 * count / (performance.now() - start), gl.canvas.width, gl.canvas.height]);
}, 10000);
"""
PLAY_FROM_THE_START = """
dispatchEvent(new KeyboardEvent("keydown", {key: "Home"}));
const button = document.querySelector("#play");
if (button.textContent === "Play") button.click();
"""


def run_command(*words: object) -> None:
    subprocess.run([XWORLD, *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def measure_player(folder: Path) -> None:
    with chromium.start(folder) as browser:
        for preset in ("normal", "storm"):
            run, page = folder / preset, folder / f"{preset}.html"
            run_command("eval", "--agent=planner", "--episodes=1", "--config", preset, "--out", run)
            run_command("replay", run, "--html", page)
            measure_page(browser, preset, page)
        (replay,) = run.rglob("*.xwr")
        run_command("replay", replay, replay, "--html", page)
        plain = measure_page(browser, "storm, twice", page)
        run_command("replay", replay, "--explain=trained,racer", "--frame=0", "--html", page)
        explained = measure_page(browser, "storm, with two agents explained", page)
        print(f"explained against plain: {explained / plain:.2f} (the aim is 0.8)")


def measure_page(browser: Any, name: str, page: Path) -> float:
    browser.get(page.as_uri())
    time.sleep(5)
    browser.execute_script(PLAY_FROM_THE_START)
    rate, width, height = browser.execute_async_script(PICTURES)
    size = page.stat().st_size / 1000
    print(f"{name}: {rate:.1f} pictures/s at {width} x {height}, from {size:.0f} KB")
    return float(rate)


def measure_last_chance(folder: Path) -> None:
    """Of the longest episodes that end in a crash, against the planner's time for each of 16."""
    xworld.evaluate("trained", config="storm", episodes=64, out=folder, threads=1)
    crashed = [each for each in map(xworld.Replay, folder.rglob("*.xwr")) if len(each) < 4500]
    longest = sorted(crashed, key=len)[-5:]
    search = max(timeit.timeit(each.last_chance, number=1) for each in longest)
    start = time.perf_counter()
    xworld.evaluate("planner", config="storm", episodes=16, threads=1)
    episode = (time.perf_counter() - start) / 16
    print(f"The slowest last chance, after {len(longest[0])} steps or more: {search:.3f} s")
    print(f"That is {search / episode:.2f} of the planner's episodes (the aim is 5)")


def measure_view(folder: Path) -> None:
    run_command("eval", "--agent=throttle", "--episodes=100000", "--out", folder)
    command = [str(XWORLD), "view", str(folder), "--listen=127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        url, secret = server.stdout.readline().split()[-1].split("/?")

        def is_reading(query: str = "") -> bool:
            with urllib.request.urlopen(f"{url}/api/episodes?{secret}&{query}") as response:
                return bool(json.load(response)["reading"])

        try:
            start = time.monotonic()
            while is_reading():
                pass
            print(f"view: has read 100,000 episodes after {time.monotonic() - start:.1f} s")
            seconds = []
            for query in 5 * ["sort=score", "sort=agent&offset=50000", "ending=edge", ""]:
                start = time.monotonic()
                is_reading(query)
                seconds.append(time.monotonic() - start)
            print(f"view: answers in {1000 * statistics.median(seconds):.0f} ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure_player(Path(scratch))
        measure_last_chance(Path(scratch, "crashes"))
        measure_view(Path(scratch, "many"))
