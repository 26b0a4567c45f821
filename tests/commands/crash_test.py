"""What tells why an agent crashed: preferences, the last chance, rescues and their scenarios."""

import json
import re

import numpy as np
import pytest
from google.protobuf import text_format
from helpers import ROOT, THROTTLE, XWORLD, altered, evaluate, run
from PIL import Image

import xworld
from xworld import _messages as pb

FIXTURES = ROOT / "tests/fixtures"
SAFE_FRAMES = 300


@pytest.fixture(scope="module")
def storm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("storm") / "run"
    flags = ["--agent=scripted", "--config=storm", "--set=max_frames=1800", "--episodes=12"]
    evaluate(*flags, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def crashes(storm, address):
    replays = [xworld.Replay(path, address=address) for path in sorted(storm.rglob("*.xwr"))]
    crashed = [each for each in replays if each.ending != xworld.Ending.TIME_LIMIT]
    assert 3 <= len(crashed) < len(replays)
    return crashed


@pytest.fixture
def replay_of(tmp_path_factory, address):
    def play(agent, config=None, **arguments):
        folder = tmp_path_factory.mktemp("run")
        config = [{"max_frames": 600}, config or {}]
        xworld.evaluate(agent, config=config, episodes=1, out=folder, address=address, **arguments)
        return xworld.Replay(next(folder.rglob("*.xwr")), address=address)

    return play


@pytest.fixture(scope="module")
def race(tmp_path_factory, address):
    folder = tmp_path_factory.mktemp("race")
    flags = ["--agent=trained,throttle,racer", "--races=3", "--players=3", "--set=max_frames=1500"]
    run(XWORLD, "race", *flags, "--config=storm", "--out", folder)
    return xworld.Replay(min(folder.rglob("*.xwr")), address=address)


def held_throttle(race):
    (player,) = [p for p in range(3) if (race.actions[:20, p] == THROTTLE).all()]
    return player


def last_frame(replay):
    return replay.state(-1).frame


def showing(page):
    return json.loads(
        re.search(r'application/json">(.*?)</script>', page.read_text(), re.DOTALL)[1]
    )


def test_probabilities_are_the_softmax_of_the_weights_on_their_own_observation(crashes):
    replay, path = crashes[0], FIXTURES / "policy.xww"
    values = replay.transitions().observations[:-1]
    for i, (weight, bias) in enumerate(xworld.load_weights(path)):
        values = (np.maximum(values, 0) if i else values) @ weight.T + bias
    odds = np.exp(values - values.max(1, keepdims=True))
    found = replay.probabilities(path)
    assert found.shape == (len(replay), 36)
    np.testing.assert_allclose(found, odds / odds.sum(1, keepdims=True), atol=1e-4)


@pytest.mark.parametrize("agent", ["trained", "scripted", "planner", "random"])
def test_a_drivers_own_actions_are_its_likeliest_and_its_take_over_changes_nothing(
    replay_of, agent
):
    replay = replay_of(agent, "storm" if agent == "random" else {"weather": "rain"})
    found = replay.probabilities(agent)
    np.testing.assert_allclose(found.sum(1), 1, atol=1e-5)
    assert (found[np.arange(len(replay)), replay.actions] == found.max(1)).all()
    again = replay.take_over(agent, len(replay) // 2)
    assert (again.actions == replay.actions).all()
    assert (again.config, again.score, again.staged) == (replay.config, replay.score, False)


def test_a_continuous_action_is_the_mean_of_its_probabilities(replay_of, address):
    config = {"action": "continuous"}
    agent = xworld.train(config=config, steps=100_000, address=address).agent
    replay = replay_of(agent, config)
    found, action = replay.probabilities(agent), np.arange(36)
    assert np.abs(replay.actions[:, 0]).min() < 0.9
    np.testing.assert_allclose(found @ (action % 3 - 1), replay.actions[:, 0], atol=1e-5)
    np.testing.assert_allclose(found @ (action // 3 % 3 - 1), replay.actions[:, 1], atol=1e-5)
    assert replay.take_over("trained", 10).actions.shape[1] == 4
    with pytest.raises(xworld.RequestError, match="continuous, but the replay's are discrete"):
        replay_of("scripted").take_over(agent, 10)


def test_weights_keep_their_own_pace_in_a_persons_drive(replay_of):
    drive = replay_of("scripted", {"frame_skip": 1})
    assert drive.probabilities("trained").shape == (600, 36)
    taken = drive.take_over("trained", 100).actions[100:].reshape(-1, 4)
    assert (taken == taken[:, :1]).all()
    assert len(set(taken[:, 0])) > 1
    with pytest.raises(xworld.RequestError, match=r"frame_skip 4, which is no multiple of .* 3"):
        replay_of("scripted", {"frame_skip": 3}).take_over("trained", 0)


def test_the_planner_survives_from_the_last_chance_and_from_no_later_step(crashes):
    for replay in crashes[:3]:
        step, safe = replay.last_chance(), min(last_frame(replay) + SAFE_FRAMES, 1800)
        rescue = replay.take_over("planner", step)
        assert (rescue.actions[:step] == replay.actions[:step]).all()
        assert last_frame(rescue) >= safe
        for later in range(step + 1, len(replay)):
            failed = replay.take_over("planner", later)
            # A car that is lost by then has yet to reach the sea.
            assert last_frame(failed) < safe + 120
            assert (
                failed.ending != xworld.Ending.TIME_LIMIT or failed.state(-1).cars[0].position.y < 0
            )


def test_there_is_no_last_chance_without_a_crash_or_a_way_out(replay_of, tmp_path):
    assert replay_of("scripted").last_chance() is None
    leaving = {"cars": [{"position": {"x": 30, "y": 5}, "velocity": {"x": 0.5, "z": 2}}]}
    doomed = replay_of("planner", starts=[leaving])
    assert doomed.ending == xworld.Ending.EDGE
    assert doomed.last_chance() is None
    run(XWORLD, "replay", doomed.path, "--explain=planner", "--html", tmp_path / "a.html")
    assert "last_chance_frame" not in showing(tmp_path / "a.html")["replays"][0]["crash"]


def test_a_rescue_is_an_ordinary_replay(crashes, tmp_path):
    rescue = crashes[0].take_over("planner", crashes[0].last_chance())
    rescue.save(tmp_path / "rescue.xwr")
    run(XWORLD, "replay", rescue.path)
    assert xworld.Replay(tmp_path / "rescue.xwr").score == rescue.score
    assert len(rescue) > len(crashes[0])


def test_in_a_race_the_others_drive_as_recorded_until_they_are_disturbed(race):
    player = held_throttle(race)
    out = race.players[player].last_frame
    found = race.probabilities("throttle", player=player)
    assert found[: out // 4, THROTTLE].all()
    assert not found[out // 4 + 1 :].any()
    assert len(found) > out // 4 + 1

    step = race.last_chance(player=player)
    rescue = race.take_over("planner", step, player=player)
    assert rescue.players[player].last_frame >= out + SAFE_FRAMES
    others = [p for p in range(3) if p != player]
    assert (rescue.actions[: step + 2, others] == race.actions[: step + 2, others]).all()
    with pytest.raises(xworld.RequestError, match=f"step must be between 0 and {(out - 1) // 4}"):
        race.take_over("planner", out // 4 + 1, player=player)


def test_bad_arguments_are_refused_by_name(crashes):
    replay = crashes[0]
    for call, cause in [
        (lambda: replay.probabilities("nobody"), "nobody"),
        (lambda: replay.probabilities("trained", player=1), "player"),
        (lambda: replay.last_chance(player=-1), "player"),
        (lambda: replay.take_over("planner", len(replay)), "step"),
        (lambda: replay.take_over("planner", None), "step"),
        (lambda: replay.take_over(b"no weights", 0), "weights"),
        (lambda: replay.frames(0, 1, view="sideways"), "view"),
        (lambda: replay.frames(0, 1, player=3), "player"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            call()

    def brake(message):
        message.actions = bytes(len(message.actions))

    replay = xworld.Replay(replay.path)
    replay._file = altered(replay._file, brake)
    with pytest.raises(xworld.RequestError, match="diverges"):
        replay.last_chance()


def test_frames_are_the_commands_pictures_of_those_steps(crashes, tmp_path):
    replay, png = crashes[0], tmp_path / "a.png"
    pictures = replay.frames(-40, -37, size=(96, 64), view="top")
    assert len(pictures) == 3
    assert (pictures[0] != pictures[1]).any()
    frame = 4 * (len(replay) + 1 - 39)
    run(XWORLD, "replay", replay.path, "--frame", frame, "--size=96x64", "--view=top", "--png", png)
    assert (pictures[1] == np.array(Image.open(png))).all()
    assert replay.frames(5, 5).shape == (0, 360, 640, 3)


def test_the_page_has_each_agents_preferences_and_opens_on_the_last_chance(crashes, tmp_path):
    replay, page = crashes[0], tmp_path / "a.html"
    run(XWORLD, "replay", replay.path, f"--explain=trained,{FIXTURES}/policy.xww", "--html", page)
    shown = showing(page)
    assert shown["frame"] == 4 * replay.last_chance()
    first, second = (each["explanation"] for each in shown["replays"])
    assert (first["agent"], second["agent"]) == ("trained", "fixtures/policy.xww")
    assert (first["senses"], second["senses"]) == (3, 2)
    assert page.stat().st_size < 1_500_000
    for flags, cause in [
        (["--explain=trained"], "needs --html"),
        (["--explain=a,b,c", "--html", page], "one agent or two"),
        (["--explain=nobody", "--html", tmp_path / "b.html"], "nobody"),
    ]:
        assert cause in run(XWORLD, "replay", replay.path, *flags, ok=False).stderr
    assert not (tmp_path / "b.html").exists()


def test_crashes_become_scenarios_for_eval_and_train(storm, crashes, race, tmp_path, address):
    folder = tmp_path / "drills"
    said = run(XWORLD, "replay", storm, "--scenarios", folder).stdout
    assert f"of 12 replays, {len(crashes)} end in a crash" in said
    files = sorted(folder.iterdir())
    assert [file.stem for file in files] == [f"crash-{each.path.stem[2:]}" for each in crashes]
    state = text_format.Parse(files[0].read_text(), pb.GameState())
    assert state.cars == crashes[0].state(crashes[0].last_chance() - 15).cars
    assert state.config.max_frames == min(last_frame(crashes[0]) + SAFE_FRAMES, 1800)

    def survival(agent):
        reports = xworld.evaluate(agent, starts=folder, episodes=8, address=address)
        return np.mean([each.summary.endings.time_limit for each in reports.values()])

    assert survival("planner") > survival("scripted")
    xworld.train(starts=folder, steps=20_000, address=address)

    assert "not empty" in run(XWORLD, "replay", storm, "--scenarios", folder, ok=False).stderr
    for source, cause in [
        (race.path, "1 are races"),
        (FIXTURES / "scripted.xwr", "0 end in a crash"),
    ]:
        assert (
            cause in run(XWORLD, "replay", source, "--scenarios", tmp_path / "x", ok=False).stderr
        )
    assert not (tmp_path / "x").exists()
