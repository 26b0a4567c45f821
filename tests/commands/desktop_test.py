"""The windows under Xvfb, and the report in Firefox."""

import contextlib
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from helpers import ROOT, XWORLD, environment, run, virtual_screen, wait_until
from PIL import ImageGrab
from selenium import webdriver

import xworld

pytestmark = pytest.mark.slow

SAMPLE = ROOT / "tests/fixtures/scripted.xwr"


@pytest.fixture(scope="module")
def programs():
    return environment("desktop") / "bin"


class Desktop:
    def __init__(self, programs, display):
        self.programs = programs
        self.display = display
        self.env = os.environ | {"DISPLAY": display}

    def xdotool(self, *words):
        command = [self.programs / "xdotool", *words]
        return subprocess.run(
            command, env=self.env, capture_output=True, text=True, check=False
        ).stdout

    def title(self):
        return self.xdotool("search", "--name", "^XWorld: ", "getwindowname")

    def expect(self, pattern):
        wait_until(lambda: re.search(pattern, self.title()))

    def frame(self):
        return int(re.search(r"frame (\d+)", self.title())[1])

    @contextlib.contextmanager
    def window(self, *arguments):
        with subprocess.Popen([XWORLD, *arguments], env=self.env) as process:
            try:
                self.expect("frame")
                self.xdotool("search", "--name", "^XWorld: ", "windowfocus", "--sync")
                yield
                self.xdotool("key", "Escape")
                assert process.wait(30) == 0
            finally:
                process.kill()


@pytest.fixture
def desktop(programs):
    with virtual_screen() as display:
        yield Desktop(programs, display)


def test_the_viewer_pauses_steps_seeks_and_changes_speed_and_view(desktop, tmp_path):
    with desktop.window("replay", SAMPLE, "--window", "--frame=100"):
        wait_until(lambda: desktop.frame() > 110)
        for keys, title in [
            ("space Home", "frame 0, chase view, speed 1, paused"),
            ("period period period comma", "frame 2,"),
            ("Right Right Left", "frame 302,"),
            ("End", "frame 18000,"),
            ("5 Up Up Down v v", "frame 9000, top view, speed 2, paused"),
        ]:
            desktop.xdotool("key", *keys.split())
            desktop.expect(title)
        shown = ImageGrab.grab(xdisplay=desktop.display).convert("RGB")
        shown.save(tmp_path / "window.png")
        desktop.xdotool("key", "space")
        wait_until(lambda: desktop.frame() > 9010)
    run(XWORLD, "replay", SAMPLE, "--frame=9000", "--view=top", "--png", tmp_path / "frame.png")
    expected = np.array(ImageGrab.Image.open(tmp_path / "frame.png"), float)
    assert np.abs(np.array(shown)[:360] - expected).mean() < 1


def test_a_person_drives_from_the_start_and_the_replay_is_saved(desktop, tmp_path):
    with desktop.window("play", "--episode-seed=7", "--out", tmp_path / "drive.xwr"):
        desktop.expect("frame 0, .*press a key")
        desktop.xdotool("keydown", "Up", "key", "b")
        wait_until(lambda: desktop.frame() > 60)
        desktop.xdotool("keydown", "Right")
        desktop.expect("the episode is over")
    replay = xworld.Replay(tmp_path / "drive.xwr")
    assert (replay.episode_seed, replay.staged, replay.config.frame_skip) == (7, False, 1)
    assert replay.ending != xworld.Ending.RUNNING
    assert {7, 8, 25} <= set(replay.actions.tolist())
    assert "exists" in run(XWORLD, "play", "--out", replay.path, ok=False).stderr


def test_a_person_races_agents_and_watches_any_of_them(desktop, tmp_path):
    out = tmp_path / "race.xwr"
    with desktop.window("play", "--opponents=racer,trained", "--episode-seed=7", "--out", out):
        desktop.xdotool("keydown", "Up", "keydown", "Right")
        desktop.expect("the episode is over")
        desktop.xdotool("keyup", "Up", "keyup", "Right")
    replay = xworld.Replay(out)
    assert [player.place for player in replay.players] == [3, 0, 0]
    assert min(player.score for player in replay.players[1:]) > 50
    held = replay.actions[: len(replay) // 4 * 4, 1:].reshape(-1, 4, 2)
    assert (held == held[:, :1]).all()
    assert "--opponents" in run(XWORLD, "play", "--replay", out, ok=False).stderr

    run(XWORLD, "replay", out, "--frame=0", "--player=1", "--png", tmp_path / "frame.png")
    expected = np.array(ImageGrab.Image.open(tmp_path / "frame.png"), float)
    with desktop.window("replay", out, "--window"):
        desktop.xdotool("key", "space", "Home", "n")
        shown = lambda: np.array(ImageGrab.grab(xdisplay=desktop.display).convert("RGB"))  # noqa: E731
        wait_until(lambda: np.abs(shown()[:360] - expected).mean() < 0.5)


def test_a_person_takes_over_in_a_replay(desktop, tmp_path):
    with desktop.window("play", "--replay", SAMPLE, "--frame=4000", "--out", tmp_path / "on.xwr"):
        desktop.xdotool("key", "s")
        wait_until(lambda: desktop.frame() > 4005)
    start, expected = xworld.Replay(tmp_path / "on.xwr").state(0), xworld.Replay(SAMPLE).state(1000)
    expected.config.frame_skip = 1
    assert start == expected


def test_the_report_shows_in_a_browser_by_itself_and_a_name_stays_text(programs, tmp_path):
    name = "=<img src=x onerror=\"document.title='x'\"><b>&amp;.xww"
    shutil.copy(ROOT / "agents/trained.xww", tmp_path / name)
    flags = ["--agent", f"throttle,{name}", "--episodes=16", "--config=storm", "--out=run"]
    run(XWORLD, "eval", *flags, cwd=tmp_path)
    page = (tmp_path / "run/report.html").rename(tmp_path / "alone.html")

    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = str(programs / "FirefoxApp/firefox")
    libraries = {"LD_LIBRARY_PATH": str(programs.parent / "lib")}
    service = webdriver.FirefoxService(str(programs / "geckodriver"), env=os.environ | libraries)
    with webdriver.Firefox(options, service) as browser:
        browser.get(page.as_uri())
        browser.get_full_page_screenshot_as_file(str(tmp_path / "page.png"))
        assert name in browser.find_element("tag name", "table").text
        assert browser.find_elements("css selector", "td b, th b, h2 b, img[src=x], script") == []
        widths = [i.get_property("naturalWidth") for i in browser.find_elements("tag name", "img")]
        assert len(widths) >= 6
        assert min(widths) > 100
        plots = browser.find_elements("tag name", "svg")
        assert len(plots) >= 2
        assert all(plot.size["height"] > 50 for plot in plots)
