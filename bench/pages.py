"""Measures the player's page in Chromium, and `xworld view` on 100,000 episodes."""

import json
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import chromium
from clients import XWORLD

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


def xworld(*words: object) -> None:
    subprocess.run([XWORLD, *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def measure_player(folder: Path) -> None:
    with chromium.start(folder) as browser:
        for preset in ("normal", "storm"):
            run, page = folder / preset, folder / f"{preset}.html"
            xworld("eval", "--agent=planner", "--episodes=1", "--config", preset, "--out", run)
            xworld("replay", run, "--html", page)
            browser.get(page.as_uri())
            time.sleep(5)
            rate, width, height = browser.execute_async_script(PICTURES)
            size = page.stat().st_size / 1000
            print(f"{preset}: {rate:.1f} pictures/s at {width} x {height}, from {size:.0f} KB")


def measure_view(folder: Path) -> None:
    xworld("eval", "--agent=throttle", "--episodes=100000", "--out", folder)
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
        measure_view(Path(scratch, "many"))
