"""Makes the pictures in docs/images. Run it with tools/python."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import xworld

IMAGES = Path(__file__).resolve().parent.parent / "docs/images"


def staged_moment() -> xworld.GameState:
    """Boosting toward a gap, with a slab about to go and a meteor that has just struck."""
    cars = [(-2, 0, 4.4), (4.5, 9, 2.6), (-9, 24, 3), (-3, 120, 2.4)]
    meteors = [(10.5, 3.9, 26, 0.24), (-8, 17, 62, -1.3), (3, 34, 135, -1.1), (-15, 60, 250, -1)]
    state = xworld.GameState(frame=1500, origin_z=5760)
    for lane, ahead, speed in cars:
        state.cars.add(position={"x": lane, "z": ahead}, velocity={"z": speed})
    state.cars[0].boost_cooldown = 290
    state.cars[0].heading = -0.06
    for x, y, z, vy in meteors:
        state.meteors.add(position={"x": x, "y": y, "z": z}, velocity={"y": vy, "z": -0.3})
    state.slabs.add(index=361, damage=1100, broken_frames=8)
    state.slabs.add(index=363, damage=3100, broken_frames=90)
    state.slabs.add(index=364, damage=1100, broken_frames=200)
    state.slabs.add(index=367, damage=800)
    return state


def draw_episode() -> None:
    command = [str(IMAGES.parent.parent / "xworld")]
    with tempfile.TemporaryDirectory() as run:
        play = ["eval", "--agent=planner", "--config=storm", "--episodes=1", "--out", run]
        subprocess.run(command + play, check=True)
        part = ["--from=1540", "--to=1660", "--size=384x216"]
        subprocess.run(
            [*command, "replay", run, *part, "--video", IMAGES / "episode.gif"], check=True
        )


def draw_page(name: str, width: int, played: list[str], shown: list[str], part: str) -> None:
    sys.path.append(str(IMAGES.parent.parent / "bench"))
    import chromium

    command = [str(IMAGES.parent.parent / "xworld")]
    with tempfile.TemporaryDirectory() as run, chromium.start(Path(run)) as browser:
        subprocess.run([*command, "eval", *played, "--out", run], check=True)
        page = Path(run, "page.html")
        subprocess.run([*command, "replay", run, *shown, "--html", page], check=True)
        browser.set_window_size(width, 1000)
        browser.get(page.as_uri())
        time.sleep(3)
        browser.find_element("tag name", part).screenshot(str(IMAGES / name))


def draw_pages() -> None:
    both = ["--agent=scripted,trained", "--config=extra", "--episodes=1"]
    draw_page("player.png", 900, both, ["--frame=1500"], "body")
    storm = ["--agent=trained", "--config=storm", "--episodes=20"]
    draw_page("explain.png", 1200, storm, ["--episode=11", "--explain=trained,scripted"], "main")


def draw_views() -> None:
    channels = ["rgb", "grey", "depth", "segmentation"]
    views = ["chase", "driver", "top"]
    figure, axes = plt.subplots(len(views), len(channels), figsize=(8, 6.2), layout="constrained")
    for view, row in zip(views, axes, strict=True):
        env = xworld.Env({"observation": "pixels", "camera": {"view": view, "channels": channels}})
        rgb, grey, depth, segments = np.split(env.set_state(staged_moment()), [3, 4, 5], axis=-1)
        env.close()
        row[0].imshow(rgb)
        row[1].imshow(grey, cmap="gray", vmin=0, vmax=255)
        row[2].imshow(depth, cmap="gray", vmin=0, vmax=255)
        row[3].imshow(segments, cmap="tab10", vmin=0, vmax=9)
        for cell, channel in zip(row, channels, strict=True):
            cell.set(xticks=[], yticks=[], title=channel if view == views[0] else "")
        row[0].set_ylabel(view, size="large")
    figure.savefig(IMAGES / "views.png", dpi=100)


def draw_lanes() -> None:
    car = {"position": {"x": -2}, "velocity": {"x": 0.15, "z": 4}}
    rivals = [(1.5, 24, 2.5), (-10, 120, 2.2)]
    meteors = [(-8, 24, 70, -1.2), (8, 2, 180, 0), (1, 100, 130, -0.6)]
    state = xworld.GameState(cars=[car])
    for x, z, speed in rivals:
        state.cars.add(position={"x": x, "z": z}, velocity={"z": speed})
    for x, y, z, vy in meteors:
        state.meteors.add(position={"x": x, "y": y, "z": z}, velocity={"y": vy})
    env = xworld.Env({"observation_version": 1})
    rows = env.set_state(state)[32:].reshape(3, 16)
    env.close()

    figure, (road, *strips) = plt.subplots(
        4, figsize=(7, 6), height_ratios=[9, 1, 1, 1], sharex=True, layout="constrained"
    )
    road.axvspan(-14, 18, color="0.92")
    road.axhline(24, color="0.5", linestyle=":")
    road.plot([0, 0.15 * 24], [0, 24], "r--", [0], [0], "r^", markersize=12)
    road.annotate("the car, and its course", (-1, 0), ha="right", va="center")
    bodies = [(x, z / (4 - speed), "bs", "rival") for x, z, speed in rivals]
    bodies += [(x, z / 4, "ko", "meteor" + ", still high" * (y > 50)) for x, y, z, _ in meteors]
    for x, frames, style, name in bodies:
        road.plot(x + 2, frames, style, markersize=12)
        road.annotate(name, (x + 3, frames), va="center")
    road.set(xlim=(-17, 19), ylim=(-5, 75), ylabel="frames until it draws level")
    for strip, (name, index, spacing) in zip(
        strips, [("far", 2, 2), ("near", 1, 1), ("threat", 0, 1.5)], strict=True
    ):
        edges = (np.arange(17) - 8) * spacing
        mesh = strip.pcolormesh(
            edges, [0, 1], [rows[index]], cmap="Reds", vmin=0, vmax=2, edgecolor="0.6", lw=0.5
        )
        strip.set_yticks([0.5], [name])
    strips[-1].set_xlabel("to the right of the car; for near, of where its course leads")
    figure.colorbar(mesh, ax=strips, aspect=8)
    figure.savefig(IMAGES / "lanes.png", dpi=100)


if __name__ == "__main__":
    draw_episode()
    draw_lanes()
    draw_pages()
    draw_views()
