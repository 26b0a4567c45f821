"""The pages in a real Chromium."""

import base64
import io
import json
import re
import shutil
import signal

import chromium
import numpy as np
import pytest
from helpers import (
    ROOT,
    TOKEN,
    XWORLD,
    altered,
    evaluate,
    fetch,
    run,
    running_server,
    served_page,
    wait_until,
)
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import xworld

pytestmark = pytest.mark.slow

FIXTURES = ROOT / "tests/fixtures"
SAMPLE = FIXTURES / "scripted.xwr"
HOSTILE = "<img src=x onerror=document.title=1><b>&amp;"


class Page:
    def __init__(self, browser, folder):
        self.browser = browser
        self.folder = folder

    def __getitem__(self, selector):
        wait_until(lambda: self.all(selector))
        return self.all(selector)[0]

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def text(self, selector="body"):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        return self.browser.execute_script(script, selector)

    def expect(self, pattern, selector="body"):
        wait_until(lambda: re.search(pattern, self.text(selector)))

    def open(self, *words):
        run(XWORLD, "replay", *words, "--html", self.folder / "page.html")
        self.browser.get((self.folder / "page.html").as_uri())
        self.expect("Verified")
        self.expect("frame", "#position")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def frame(self):
        return int(self["#position"].get_property("textContent").split()[-1])

    def hold(self, *keys, frames):
        """Drives for that long, or to the end."""
        until = self.frame() + frames
        for key in keys:
            ActionChains(self.browser).key_down(key).perform()
        wait_until(lambda: self.frame() >= until or self["#watching"].is_displayed())
        for key in keys:
            ActionChains(self.browser).key_up(key).perform()

    def pictures(self):
        """Each canvas, just after a change of view has had it painted."""
        script = """const done = arguments[0];
            document.querySelector("#view").selectedIndex = 0;
            requestAnimationFrame(() =>
              done([...document.querySelectorAll("canvas")].map((each) => each.toDataURL())));"""
        self.browser.execute_script('document.querySelector("#view").selectedIndex = 1')
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        files = [
            base64.b64decode(url.split(",")[1]) for url in self.browser.execute_async_script(script)
        ]
        return [np.array(Image.open(io.BytesIO(file)).convert("RGB"), float) for file in files]

    def download(self):
        self.expect("Verified")
        self["#download"].click()
        wait_until(lambda: list(self.folder.glob("downloads/*.xwr")))
        (file,) = self.folder.glob("downloads/*.xwr")
        file = file.rename(self.folder / file.name)
        run(XWORLD, "replay", file)
        return xworld.Replay(file)


@pytest.fixture
def page(tmp_path):
    with chromium.start(tmp_path / "downloads") as browser:
        yield Page(browser, tmp_path)
        logged = [entry["message"] for entry in browser.get_log("browser")]
        assert [
            line for line in logged if not re.search("status of 40|GPU stall|api/.*net::ERR_", line)
        ] == []


def png(folder, replay, *flags):
    run(XWORLD, "replay", replay, "--png", folder / "frame.png", *flags)
    return np.array(Image.open(folder / "frame.png"), float)


def test_replays_of_each_preset_and_of_the_first_release_verify(page, tmp_path):
    page.open(SAMPLE)
    presets = [option.text for option in Select(page["#preset"]).options]
    assert len(presets) == 12
    for preset in presets:
        evaluate("--agent=scripted", "--episodes=1", "--config", preset, "--out", tmp_path / preset)
    for file in [*tmp_path.rglob("*.xwr"), *FIXTURES.glob("*.xwr")]:
        page.open(file)
        page.expect(f"Score {round(xworld.Replay(file).score):,}")
    assert page.download().path.read_bytes() == file.read_bytes()


def test_it_plays_steps_seeks_and_shows_the_commands_picture_and_events(page, tmp_path):
    page.open(SAMPLE)
    wait_until(lambda: page.frame() > 10)
    for keys, frame in [
        ([" ", Keys.HOME], 0),
        (["...,"], 2),
        ([Keys.RIGHT, Keys.RIGHT, Keys.LEFT], 302),
        ([Keys.END], 18000),
        ([Keys.LEFT] * 20, 12000),
    ]:
        page.press(*keys)
        page.expect(f"frame {frame}$", "#position")
    (shown,) = page.pictures()
    errors = [
        np.abs(shown - png(tmp_path, SAMPLE, f"--frame={at}"))[:235].mean() for at in (12000, 12001)
    ]
    assert errors[0] < min(2, errors[1] / 1.5)

    (verdict,) = json.loads(run(XWORLD, "replay", SAMPLE, "--json").stdout)["replays"]
    for name in ("boost", "contact"):
        frames = [event["frame"] for event in verdict["timeline"] if name.upper() in event["kind"]]
        assert page[f"path.{name}"].get_attribute("d").count("M") == len(frames) > 0
        wanted = next((frame for frame in frames if frame > page.frame()), frames[0])
        page[f"button[name={name}]"].click()
        page.expect(f"frame {wanted}$", "#position")
    page.press(Keys.HOME, *[Keys.UP] * 3, " ")
    wait_until(lambda: page.frame() > 3000, 20)


def test_it_explains_two_agents_marks_the_last_chance_and_plays_the_rescue(page, tmp_path):
    evaluate("--agent=scripted", "--config=storm", "--episodes=1", "--out", tmp_path / "run")
    replay = xworld.Replay(next(tmp_path.rglob("*.xwr")))
    step = replay.last_chance()
    agent = shutil.copy(FIXTURES / "policy.xww", tmp_path / f"{HOSTILE}.xww")
    page.open(replay.path, replay.path, f"--frame={4 * step}")
    plain = page.pictures()[0]
    page.open(replay.path, f"--explain=trained,{agent}")
    assert page.frame() == 4 * step
    page.expect(f"Last chance: .*frame {4 * step}", "#crash")
    assert page["path.chance"].get_attribute("d")
    assert HOSTILE in page.all(".agent")[1].text
    three_rows, one_row = (np.abs(each - plain).any(2).mean() for each in page.pictures())
    assert 0.2 > three_rows > one_row > 0.005

    for keys, at in [("", step), ("....", step + 1), ("l", step)]:
        page.press(keys)
        page.expect(f"frame {4 * at}$", "#position")
        bars = page.all("figure:first-child [role=meter]")
        steering = replay.probabilities("trained")[at].reshape(-1, 3).sum(0)
        shown = [float(bar.get_attribute("aria-valuenow")) for bar in bars[:3]]
        np.testing.assert_allclose(shown, 100 * steering, atol=1.5)
        assert "taken" in bars[replay.actions[at] % 3].get_attribute("class")

    page.press("r")
    page.expect("Verified planner.*the rescue", "figure")
    assert page.download().state(-1).frame >= replay.state(-1).frame + 300
    page["#rescue"].click()
    page.expect("What trained prefers", "figure")


def test_a_person_takes_the_wheel_and_the_drive_verifies_in_the_command(page):
    for file, frame in [(SAMPLE, 4000), (FIXTURES / "staged.xwr", None)]:
        original = xworld.Replay(file)
        frame = frame or original.state(3).frame
        page.open(file, f"--frame={frame}")
        page.press("t")
        page.expect("Press a control")
        assert page.frame() == frame
        page.hold(Keys.UP, "d", frames=2000)
        drive = page.download()
        first = original.state(0).frame
        expected = original.state((frame - first) // original.config.frame_skip)
        expected.config.frame_skip = 1
        assert drive.state(frame - first) == expected
        assert (drive.actions[-1], drive.ending != xworld.Ending.RUNNING) == (8, True)
        page["#take"].click()
        page.expect("has ended by now")
        page["#original"].click()
        page.expect(file.name)
        page["#original"].click()
        page.expect("You:? this drive")


def test_a_drive_pauses_with_the_throttle_held(page):
    page.open(SAMPLE, "--frame=100")
    ActionChains(page.browser).send_keys("t").key_down("w").perform()
    wait_until(lambda: page.frame() > 110)
    page.press("p")
    page.expect("Press a control")
    paused = page.frame()
    page.browser.execute_async_script("setTimeout(arguments[0], 500)")
    assert page.frame() == paused
    ActionChains(page.browser).key_up("w").pause(0.5).perform()
    page.hold("w", frames=10)


def test_a_gamepad_drives_a_new_varied_game(page):
    page.open(SAMPLE)
    page.browser.execute_script("""
        const buttons = Array.from({length: 17}, (_, i) => ({value: i === 7 ? 0.5 : 0}));
        window.pad = {axes: [0.1, 0], buttons, mapping: "standard"};
        window.pedals = {axes: [-1, -1], buttons: [{value: 1}], mapping: ""};""")
    Select(page["#preset"]).select_by_visible_text("varied")
    page["#seed"].send_keys(str(2**64), Keys.ENTER)
    page.expect("A seed is")
    page["#seed"].send_keys(Keys.BACKSPACE, "5", Keys.ENTER)
    page.expect("Press a control")
    # Headless Chromium has no way to plug one in.
    page.browser.execute_script("navigator.getGamepads = () => [null, pedals, pad]")
    wait_until(lambda: page.frame() > 20)
    page.browser.execute_script("pad.axes[0] = -0.575")
    page.hold(frames=10)
    page.press(Keys.ESCAPE)
    drive = page.download()
    assert (drive.episode_seed, drive.staged) == (2**64 - 1, False)
    assert drive.config.physics.grip != [1]
    np.testing.assert_allclose(drive.actions[[0, -1], :2], [[0, 0.5], [-0.5, 0.5]], atol=0.01)


def test_a_race_verifies_follows_any_player_and_can_be_joined(page, tmp_path):
    flags = ["--agent=trained,scripted,racer", "--races=3", "--set=max_frames=1200"]
    run(XWORLD, "race", *flags, "--out", tmp_path / "race")
    file = tmp_path / "race/replays/000000.xwr"
    page.open(file, "--frame=120", "--player=1")
    page.press("n")
    (shown,) = page.pictures()
    views = [png(tmp_path, file, "--frame=120", f"--player={player}") for player in range(3)]
    assert np.argmin([np.abs(shown - view).mean() for view in views]) == 2
    page.press("t")
    page.expect("scripted drives the other")
    page.hold(Keys.LEFT, Keys.UP, frames=2000)
    drive = page.download()
    assert (drive.actions[-1][2], drive.players[2].place) == (6, 3)
    assert drive.players[0].score > xworld.Replay(file).state(30).players[0].score


def test_play_races_agents_to_the_end_and_the_page_then_has_the_saved_replay(page, tmp_path):
    shutil.copy(ROOT / "agents/trained.xww", tmp_path / f"{HOSTILE}.xww")
    flags = ["--opponents", f"planner,{HOSTILE}.xww", "--episode-seed=7", "--out=race.xwr"]
    with served_page("play", *flags, cwd=tmp_path) as command:
        page.browser.get(command.url)
        page.expect("Press a control")
        assert "scripted" not in page.text()
        page.expect("frame 0$", "#position")
        # Both keys go down before the first frame, so the race is the same each time.
        page.browser.execute_script("""for (const code of ["ArrowUp", "ArrowRight"])
            dispatchEvent(new KeyboardEvent("keydown", {code}));""")
        page.expect("saved as race.xwr")
        assert command.wait(30) == 0
    replay = xworld.Replay(tmp_path / "race.xwr")
    assert (set(replay.actions[:, 0]), replay.players[0].place) == ({8}, 3)
    assert min(player.score for player in replay.players[1:]) > 0
    saved = replay.path.read_bytes()
    assert page.download().path.read_bytes() == saved
    assert HOSTILE in page.text("#player")
    assert page.all("img") == []


def test_play_takes_a_tap_and_saves_on_escape(page, tmp_path):
    out = tmp_path / "on.xwr"
    with served_page("play", "--replay", SAMPLE, "--frame=4000", "--out", out) as command:
        page.browser.get(command.url)
        page.expect("frame 4000$", "#position")
        page.press("w")
        wait_until(lambda: page.frame() > 4000)
        page.press(Keys.ESCAPE)
        page.expect("saved as")
        assert command.wait(30) == 0
    assert xworld.Replay(out).actions[0] == 7


def test_play_shows_the_frame_that_it_saves_when_the_tab_is_closed(page, tmp_path):
    with served_page("play", "--episode-seed=7", "--out=a.xwr", cwd=tmp_path) as command:
        for _ in range(2):
            fetch(command, "/api/drive", b"", action=7, frames=50)
        first_tab = page.browser.current_window_handle
        page.browser.switch_to.new_window("tab")
        page.browser.get(command.url)
        page.expect("frame 100$", "#position")
        (shown,) = page.pictures()
        page.browser.close()
        page.browser.switch_to.window(first_tab)
        assert command.wait(30) == 0
    frames = [png(tmp_path, tmp_path / "a.xwr", f"--frame={frame}") for frame in (99, 100)]
    assert np.argmin([np.abs(shown - frame)[:235].mean() for frame in frames]) == 1


def test_the_page_of_play_says_when_its_command_has_ended(page, tmp_path):
    with served_page("play", cwd=tmp_path) as command:
        page.browser.get(command.url)
        page.expect("Press a control")
        command.send_signal(signal.SIGINT)
        assert command.wait(30) == 0
        page.press("w")
        page.expect("The command has ended", "#problem")


def test_the_window_shows_the_commands_picture_until_it_is_left(page, tmp_path):
    flags = ["--frame=9000", "--size=300x240"]
    with served_page("replay", SAMPLE, "--window", *flags, "--view=top") as command:
        page.browser.get(command.url)
        page.expect("Verified")
        page.expect("frame 9000$", "#position")
        assert Select(page["#view"]).first_selected_option.text == "Top"
        (shown,) = page.pictures()
        assert np.abs(shown - png(tmp_path, SAMPLE, *flags))[:140].mean() < 3
        page.browser.get("about:blank")
        assert command.wait(30) == 0


def test_the_report_shows_by_itself_and_a_name_stays_text(page, tmp_path):
    name = f"={HOSTILE}.xww"
    shutil.copy(ROOT / "agents/trained.xww", tmp_path / name)
    flags = ["--agent", f"throttle,{name}", "--episodes=16", "--config=storm", "--out=run"]
    run(XWORLD, "eval", *flags, cwd=tmp_path)
    page.browser.get((tmp_path / "run/report.html").rename(tmp_path / "alone.html").as_uri())
    assert name in page.text("table")
    assert page.all("td b, th b, h2 b, img[src=x], script") == []
    widths = [image.get_property("naturalWidth") for image in page.all("img")]
    assert len(widths) >= 6
    assert min(widths) > 100
    plots = page.all("svg")
    assert len(plots) >= 2
    assert all(plot.size["height"] > 50 for plot in plots)


def test_view_sorts_filters_follows_compares_and_opens(page, tmp_path):
    shutil.copy(ROOT / "agents/trained.xww", tmp_path / f"{HOSTILE}.xww")
    flags = ["--agent", f"throttle,{HOSTILE}.xww", "--episodes=8", "--set=max_frames=900"]
    report = evaluate(*flags, "--out=runs/a", cwd=tmp_path)["agents"][0]
    with running_server(tmp_path / "runs", kind="view") as server:
        page.browser.get(server.url)
        page.expect("1 to 16 of 16")
        assert HOSTILE in page.text("#runs")
        assert page.all("img, td b") == []
        lie = altered(SAMPLE.read_bytes(), lambda replay: setattr(replay, "episode_seed", 5))
        (tmp_path / "runs/lie.xwr").write_bytes(lie)
        page.expect("lie.xwr", "#episodes tr")
        page["#episodes td:nth-child(3)"].click()
        page.expect("It diverges after frame 0")
        assert "Verified" not in page.text()
        page["#home"].click()

        page.expect("of 17")
        Select(page["[name=agent]"]).select_by_value("throttle")
        page.expect("of 8")
        for _ in range(2):
            page["[data-sort=score]"].click()
            page.expect("Score", "[aria-sort]")
        page.expect(f"^{round(report['score']['min']):,}$", "#episodes td:nth-child(2)")
        page["#episodes a[href*=seed]"].click()
        page.expect("1 to 2 of 2")
        for box in page.all("#episodes input"):
            box.click()
        page["#compare"].click()
        page.expect("(?s)Verified.*Verified")
        assert HOSTILE in page.text("#screens")
        page.press(" ", Keys.HOME)
        page.expect("frame 0$", "#position")
        # Each agent's own lanes are drawn on the road, so only the sky and the score are the same.
        assert np.array_equal(*(each[: len(each) // 4] for each in page.pictures()))
        page.press(Keys.RIGHT)
        page.expect("frame 300$", "#position")
        left, right = page.pictures()
        assert not np.array_equal(left, right)
        page["#swap"].click()
        assert np.array_equal(page.pictures()[1], left)


def test_views_links_keep_the_secret_and_a_reports_address_lacks_it(page, tmp_path):
    evaluate("--agent=throttle", "--episodes=2", "--out", tmp_path / "runs/Ada's é")
    (tmp_path / "runs/Ada's é/report.html").write_text(
        "<p>calm</p><script>document.write(1)</script>"
    )
    with running_server(tmp_path / "runs", kind="view") as server:
        page.browser.get(server.url)
        for link, text in [
            ("#runs a", "Only the run"),
            ("#clear", "1 to 2 of 2"),
            ("#drive", "Press a control"),
            ("#home", "1 to 2 of 2"),
            ("#runs a[href^=report]", "^calm$"),
        ]:
            page[link].click()
            page.expect(text)
        known = page.browser.execute_script("return location.href + document.referrer")
        assert server.secret not in known
        assert "Blocked script" in str(page.browser.get_log("browser"))


def test_the_file_that_a_browser_gets_leads_to_the_page(page, tmp_path):
    with served_page("replay", SAMPLE, "--window", BROWSER="true", TMPDIR=str(tmp_path)) as command:
        assert fetch(command, "/")[0] == 200  # It answers only once it has written the file.
        page.browser.get(next(tmp_path.glob("xworld-*.html")).as_uri())
        page.expect("Verified")


def test_the_games_page_submits_with_a_click_and_anyone_watches(page, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    flags = ["--db", tmp_path / "db", "--token-file", tmp_path / "token", "--episodes=32"]
    with running_server(*flags, kind="ranking") as server:
        page.browser.get(f"{server.address}/?board=drivers/varied")
        page.expect("does not prove who chose")
        page["#drive"].click()
        page.expect("Press a control")
        page.hold("w", "a", frames=2000)
        page["#name"].send_keys(HOSTILE)
        page["#submit"].click()
        page.expect("needs the ranking's token")
        page["#token"].send_keys(TOKEN)
        pretend = "Object.defineProperty(window, 'isSecureContext', {value: arguments[0]})"
        page.browser.execute_script(pretend, False)  # So it is on plain HTTP beyond loopback.
        page["#submit"].click()
        page.expect("not sent over plain HTTP")
        page.browser.execute_script(pretend, True)
        page["#submit"].click()
        page.expect("has rank 1")
        (entry,) = fetch(server, "/api/boards/drivers/varied")[1]["entries"]
        assert entry["score"] == page.download().score
        page["#submitted a"].click()
        page.expect(re.escape(HOSTILE), "#entries")
        page["#entries a"].click()
        page.expect("Verified " + re.escape(HOSTILE))

        agent = [ROOT / "agents/racer.xww", "--name=Net", "--token-file", tmp_path / "token"]
        run(XWORLD, "submit", *agent, "--to", server.address)
        page.browser.get(f"{server.address}/?board=agents")
        page.expect(r"(?s)1\sNet(.*\[[\d,]+, [\d,]+\]){5}", "#entries")
        page.browser.get("about:blank")
