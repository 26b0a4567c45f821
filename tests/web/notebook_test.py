"""Notebooks in a real JupyterLab, through a real Chromium."""

import json
import os
import re
import secrets
import shutil
import subprocess

import chromium
import pytest
from helpers import ROOT, environment, run, wait_until
from selenium.webdriver import ActionChains

import xworld

pytestmark = pytest.mark.slow

HOSTILE = '<img src=x onerror=document.title=1>"&amp; $a$ `${b}`'
MOST_FRAMES = 4


class Lab:
    def __init__(self, browser, folder, url):
        self.browser, self.folder, self.url = browser, folder, url
        self.script = browser.execute_script

    def write(self, name, *sources):
        blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        cells = [blank | {"id": str(i), "source": each} for i, each in enumerate(sources)]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
        (self.folder / name).write_text(json.dumps(notebook))

    def open(self, name):
        self.browser.get(self.url.replace("/?", f"/doc/tree/{name}?"))
        panel = "window.jupyterapp?.shell.currentWidget"
        idle = f"return {panel}?.sessionContext?.session?.kernel?.status == 'idle'"
        wait_until(lambda: self.script(idle))
        self.script(f"window.book = {panel}.content")

    def command(self, name):
        """Starts what a menu's item does, and does not wait for it."""
        self.script("jupyterapp.commands.execute(arguments[0])", name)

    def run_all(self):
        self.command("notebook:run-all-cells")
        last = "book.widgets.findLast((cell) => cell.model.type == 'code').model"
        wait_until(lambda: self.script(f"return {last}.executionCount") or self.errors(), 600)
        assert self.errors() == []

    def outputs(self, cell):
        return self.script("return book.widgets[arguments[0]].model.outputs.toJSON()", cell)

    def errors(self):
        outputs = "book.widgets.flatMap((cell) => cell.model.outputs?.toJSON() ?? [])"
        return self.script(f"return {outputs}.filter((each) => each.output_type == 'error')")

    def show(self, cell, selector):
        """Scrolls to the cell's output, and gives what matches in it once there is any."""
        self.script("book.scrollToItem(arguments[0], 'start')", cell)
        find = "return [...book.widgets[arguments[0]].node.querySelectorAll(arguments[1])]"
        wait_until(lambda: self.script(find, cell, f".jp-OutputArea {selector}"))
        return self.script(find, cell, f".jp-OutputArea {selector}")

    def pictures(self, cell):
        pictures = self.show(cell, "img")
        wait_until(lambda: all(each.get_property("complete") for each in pictures))
        assert all(each.get_property("naturalWidth") > 0 for each in pictures)
        return pictures

    def watch(self, cell):
        """Waits for the cell's replay to be verified and to play. Gives the page's text."""
        self.browser.switch_to.frame(self.show(cell, "iframe")[0])
        text = "return document.body?.innerText ?? ''"
        wait_until(lambda: re.search(r"(?s)Verified.*frame [1-9]", self.script(text)))
        assert not self.script(
            "return document.querySelector('canvas').getContext('webgl2').isContextLost()"
        )
        said = self.script(text)
        self.browser.switch_to.default_content()
        return said

    def frames(self):
        return self.script("return document.querySelectorAll('xworld-replay iframe').length")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    run(ROOT / "tools/build_pages")
    folder, home = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("home")
    token, programs = secrets.token_hex(), environment("notebooks") / "bin"
    flags = "--no-browser --allow-root --expose-app-in-browser --ip=127.0.0.1 --port=0"
    flags += " --LabApp.news_url=None --LabApp.extension_manager=readonly"
    flags += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    env = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}", "JUPYTER_TOKEN": token}
    env |= {f"JUPYTER_{part}_DIR": str(home) for part in ("CONFIG", "DATA", "RUNTIME")}
    env |= {"IPYTHONDIR": str(home)}
    command = [programs / "jupyter-lab", *flags.split()]
    with subprocess.Popen(command, cwd=folder, env=env) as server:
        try:
            wait_until(lambda: list(home.glob("jpserver-*.html")))
            port = json.loads(next(home.glob("jpserver-*.json")).read_text())["port"]
            with chromium.start(folder) as browser:
                yield Lab(browser, folder, f"http://127.0.0.1:{port}/?token={token}")
        finally:
            server.terminate()


def test_twenty_replays_play_in_one_notebook(lab):
    xworld.evaluate("scripted", episodes=20, config={"max_frames": 600}, out=lab.folder / "twenty")
    paths = [path.relative_to(lab.folder) for path in sorted(lab.folder.glob("twenty/**/*.xwr"))]
    lab.write("twenty.ipynb", *(f"import xworld\nxworld.Replay('{path}')" for path in paths))
    lab.open("twenty.ipynb")
    lab.run_all()
    for cell in [*range(20), 0]:
        assert paths[cell].name in lab.watch(cell)
        assert 1 <= lab.frames() <= MOST_FRAMES
    assert not any("WebGL contexts" in line["message"] for line in lab.browser.get_log("browser"))

    # With all twenty in view, most must wait for a click.
    tiny = "<style>.jp-Cell { zoom: 0.03; content-visibility: visible !important }</style>"
    lab.script("document.head.insertAdjacentHTML('beforeend', arguments[0])", tiny)
    cells = "return [...document.querySelectorAll('xworld-replay')]"
    wait_until(lambda: lab.script(f"{cells}.filter((each) => each.inView).length") == 20)
    assert lab.frames() == MOST_FRAMES
    waiting = lab.script(f"{cells}.findIndex((each) => !each.querySelector('iframe'))")
    lab.script("arguments[0].click()", lab.show(waiting, "button")[0])
    assert lab.script(f"{cells}[arguments[0]].querySelector('iframe')", waiting)
    assert lab.frames() == MOST_FRAMES


def test_an_interrupt_stops_training_and_its_server_and_the_kernel_goes_on(lab):
    lab.write(
        "interrupt.ipynb",
        "import pathlib, xworld\nxworld.train(steps='1000M', out='long', resume=True)",
        "children = pathlib.Path('/proc/self/task').glob('*/children')\n"
        "assert not any(each.read_text() for each in children)\n"
        "xworld.train(steps='100k', checkpoints=1)",
    )
    lab.open("interrupt.ipynb")
    text = "return book.widgets[0].node.innerText"
    for _ in range(2):  # The second run finds the folder free.
        lab.command("notebook:run-cell")
        wait_until(lambda: re.search(r"training: .* [1-9]\d*/1000", lab.script(text)))
        lab.command("notebook:interrupt-kernel")
        wait_until(lab.errors)
        bar, error = lab.outputs(0)
        assert (bar["data"], error["ename"]) == ({"text/plain": ""}, "KeyboardInterrupt")
    lab.command("notebook:move-cursor-down")
    lab.command("notebook:run-cell")
    assert len(lab.pictures(1)) == 4


def test_names_stay_text_and_a_notebook_without_scripts_has_its_pictures(lab):
    shutil.copy(ROOT / "tests/fixtures/scripted.xwr", lab.folder / f"{HOSTILE}.xwr")
    cells = {
        "xworld.Replay(name + '.xwr')": 4,
        "(report := xworld.evaluate('scripted', name=name, episodes=8))": 2,
        "xworld.evaluate('random', name=name, episodes=8, sweep={'rivals': [1, 2]})": 1,
        "xworld.race({name: 'scripted', 'other': 'random'}, races=4)": 3,
        "xworld.aggregate({name: report})": 4,
        "xworld.train(steps='50k', checkpoints=1, config=name + '.json')": 4,
    }
    (lab.folder / f"{HOSTILE}.json").write_text("{}")
    lab.write("names.ipynb", f"import xworld\nname = {HOSTILE!r}", *cells)
    lab.open("names.ipynb")
    lab.run_all()

    def check_cells():
        for cell, pictures in enumerate(cells.values(), 1):
            assert len(lab.pictures(cell)) >= pictures
            (output,) = lab.show(cell, ".xworld")
            assert HOSTILE in output.get_property("textContent")
            assert not output.find_elements("css selector", "mjx-container, [onerror]")

    check_cells()
    assert HOSTILE in lab.watch(1)
    lab.browser.switch_to.frame(lab.show(1, "iframe")[0])
    canvas = lab.browser.find_element("css selector", "canvas")
    ActionChains(lab.browser).click(canvas).send_keys("t").perform()
    wait_until(lambda: "Press a control to go" in lab.script("return document.body.innerText"))
    lab.browser.switch_to.default_content()

    # JupyterLab trusts only the notebooks that it has saved itself.
    saved = lab.script("return book.model.toJSON()")
    for cell in saved["cells"]:
        cell["metadata"] = {}
    (lab.folder / "stranger.ipynb").write_text(json.dumps(saved))
    lab.open("stranger.ipynb")
    check_cells()
    assert lab.script("return customElements.get('xworld-replay')") is None


def test_the_tutorial_runs(lab):
    shutil.copy(ROOT / "python/examples/tutorial.ipynb", lab.folder)
    lab.open("tutorial.ipynb")
    lab.run_all()
    sources = lab.script("return book.widgets.map((cell) => cell.model.sharedModel.source)")
    lab.watch(next(cell for cell, source in enumerate(sources) if "xworld.Replay" in source))
