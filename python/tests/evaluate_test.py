"""xworld.evaluate and xworld.compare."""

import json
import threading
from concurrent import futures
from unittest.mock import Mock

import gymnasium as gym
import numpy as np
import pytest
from helpers import ROOT, THROTTLE, XWORLD, evaluate, run, running_server, wait_until

import xworld
from xworld._client.connection import Connection


def throttle(observations):
    return np.full(len(observations), THROTTLE)


def swerve(observations):
    return THROTTLE - np.sign(observations[:, 0]).astype(int)


def test_the_report_and_its_files_are_those_of_the_command(tmp_path):
    report = xworld.evaluate(throttle, episodes=50, seed=3, config="storm", out=tmp_path / "python")
    flags = ["--agent=throttle", "--episodes=50", "--seed=3", "--config=storm"]
    run(XWORLD, "eval", *flags, "--out", tmp_path / "command")
    for file in (tmp_path / "command").rglob("*.*"):
        ours = (tmp_path / "python" / file.relative_to(tmp_path / "command")).read_bytes()
        # Only the fingerprint tells the policy from the built-in agent of its name.
        expected = file.read_bytes().replace(b'"fingerprint": ""', b'"fingerprint": "client"')
        assert ours == expected, file
    stored = xworld.Report.load(tmp_path / "command")
    assert stored.summary.score == report.summary.score
    assert report.scores.tolist() == stored.scores.tolist()
    assert report.summary.score.mean == pytest.approx(report.scores.mean())
    assert "50 episodes each of storm" in str(report)
    assert "data:image/png" in (tmp_path / "python/report.html").read_text()


def test_a_policy_is_not_taken_for_the_built_in_agent_of_its_name(tmp_path):
    runs = [tmp_path / "throttle", tmp_path / "swerve"]
    for policy, out in zip((throttle, swerve), runs, strict=True):
        xworld.evaluate(policy, name="scripted", episodes=8, out=out)
    assert xworld.aggregate({"mine": runs}).methods["mine"].runs == 2
    with pytest.raises(xworld.RequestError, match="another run"):
        xworld.evaluate("scripted", episodes=8, out=runs[0], resume=True)


def test_the_report_is_the_same_at_any_batch_size():
    config = {"max_frames": 120, "frame_skip": 20}
    reports = [
        xworld.evaluate(swerve, episodes=150, num_envs=games, config=config)
        for games in (1, 100, 4096)
    ]
    for report in reports:
        report.summary.ClearField("steps_per_second")
    assert reports[0].summary == reports[1].summary == reports[2].summary


def test_a_policy_with_memory_is_told_of_each_start_and_keeps_its_rows():
    class Counting:
        """Brakes after 30 steps of an episode."""

        def __init__(self, games):
            self.steps = np.zeros(games, int)
            self.starts = 0

        def reset(self, mask):
            self.steps[mask] = 0
            self.starts += mask.sum()

        def __call__(self, observations):
            assert len(observations) == len(self.steps)
            self.steps += 1
            return np.where(self.steps > 30, 1, THROTTLE + self.steps % 3 - 1)

    scores = []
    for games in (1, 7, 40):
        policy = Counting(games)
        report = xworld.evaluate(policy, episodes=20, num_envs=games, config={"max_frames": 200})
        scores.append(report.scores.tolist())
        assert policy.starts == 20
    assert scores[0] == scores[1] == scores[2]


def test_idle_slots_are_not_stepped():
    with running_server() as server:
        report = xworld.evaluate(throttle, episodes=20, num_envs=500, address=server.address)
        status = json.loads(run(XWORLD, "status", "--json", "--address", server.address).stdout)
    assert status["steps"] == sum(-(-each.last_frame // 4) for each in report.summary.records)


def test_wrappers_and_other_spaces():
    def mirrored(envs):
        return gym.wrappers.vector.TransformObservation(envs, np.negative)

    wrappers = [mirrored, gym.wrappers.vector.RecordEpisodeStatistics]
    arguments = {"episodes": 12, "num_envs": 5, "config": {"max_frames": 400}}
    wrapped = xworld.evaluate(lambda seen: swerve(-seen), wrappers=wrappers, **arguments)
    assert wrapped.scores.tolist() == xworld.evaluate(swerve, **arguments).scores.tolist()

    def both(seen):
        assert seen["pixels"].shape == (3, 64, 64, 3)
        return np.tile([0, 1, 0, 0], (3, 1))

    config = {"observation": "both", "action": "continuous"}
    report = xworld.evaluate(both, episodes=4, num_envs=3, config=config)
    assert report.scores.tolist() == xworld.evaluate(throttle, episodes=4).scores.tolist()


def test_an_interrupted_run_resumes_and_a_finished_one_is_kept(tmp_path):
    calls = 0

    def failing(observations):
        nonlocal calls
        if (calls := calls + 1) == 400:
            raise KeyboardInterrupt
        return throttle(observations)

    arguments = {"episodes": 30, "num_envs": 4, "name": "mine", "out": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        xworld.evaluate(failing, **arguments)
    damaged, *kept = sorted(tmp_path.rglob("*.xwr"))
    assert 1 < len(kept) < 29
    damaged.write_bytes(damaged.read_bytes()[:50])
    inodes = [file.stat().st_ino for file in kept]
    for changes, cause in [({}, "not empty"), ({"resume": True, "seed": 1}, "another run")]:
        with pytest.raises(xworld.RequestError, match=cause):
            xworld.evaluate(throttle, **arguments, **changes)
    with pytest.raises(xworld.RequestError, match="not finished"):
        xworld.Report.load(tmp_path)

    expected = xworld.evaluate(throttle, episodes=30).scores.tolist()
    assert xworld.evaluate(throttle, resume=True, **arguments).scores.tolist() == expected
    assert [file.stat().st_ino for file in kept] == inodes
    assert "30 of 30 replays verified" in run(XWORLD, "replay", tmp_path).stdout
    inode = (tmp_path / "report.json").stat().st_ino
    assert xworld.evaluate(throttle, resume=True, **arguments).scores.tolist() == expected
    assert (tmp_path / "report.json").stat().st_ino == inode


def test_a_policy_that_fails_at_once_leaves_the_folder_free(tmp_path):
    for out in (tmp_path, tmp_path / "new"):
        with pytest.raises(ZeroDivisionError):
            xworld.evaluate(lambda seen: 1 / 0, episodes=2, out=out)
        assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("agent", ["scripted", "planner", str(ROOT / "agents/trained.xww")])
def test_an_agent_plays_as_it_does_for_the_command(tmp_path, agent):
    (config := tmp_path / "c.json").write_text('{"max_frames": 200, "observation": "pixels"}')
    report = xworld.evaluate(agent, episodes=20, num_envs=7, config=config, out=tmp_path / "run")
    flags = ["--agent", agent, "--episodes=20", "--config", config]
    assert report.summary.score.mean == evaluate(*flags)["agents"][0]["score"]["mean"]
    (tmp_path / "run/report.json").unlink()
    evaluate(*flags, "--out", tmp_path / "run", "--resume")  # The plans are the same.
    assert "20 of 20 replays verified" in run(XWORLD, "replay", tmp_path / "run").stdout


def test_an_agents_bytes_play_and_a_bad_agent_is_refused_before_its_folder_is_made(tmp_path):
    file = (ROOT / "agents/trained.xww").read_bytes()
    reports = [xworld.evaluate(each, episodes=3, config="storm") for each in (file, "trained")]
    assert reports[0].scores.tolist() == reports[1].scores.tolist()
    for agent, arguments, cause in [
        ("scriptd", {}, "unknown agent 'scriptd'"),
        (file[:-1], {}, "policy: the file is truncated"),
        ("scripted", {"wrappers": [lambda envs: envs]}, "wrappers run here"),
        (7, {}, "an agent, or a callable"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            xworld.evaluate(agent, out=tmp_path / "run", **arguments)
    assert list(tmp_path.iterdir()) == []


def test_a_policy_costs_one_call_a_step_and_an_agent_hardly_any(monkeypatch, tmp_path):
    sent = []
    send = Connection.send
    monkeypatch.setattr(Connection, "send", lambda *given: sent.append(given[1]) or send(*given))
    policy = Mock(side_effect=throttle, spec=[])
    xworld.evaluate(policy, episodes=40, num_envs=8, out=tmp_path)
    # How many calls continue the job depends on how long it takes.
    others = [request for request in sent if not request.HasField("continue_job")]
    assert 500 < policy.call_count < len(others) < policy.call_count + 10
    sent.clear()
    xworld.evaluate("throttle", episodes=40, num_envs=8)
    assert {request.WhichOneof("call") for request in sent} == {"start_job", "continue_job"}


def test_compare_takes_reports_and_folders(tmp_path):
    run(XWORLD, "eval", "--agent=random,throttle", "--episodes=40", "--out", tmp_path / "two")
    report = xworld.evaluate(throttle, episodes=40, out=tmp_path / "one")
    expected = json.loads((tmp_path / "two/report.json").read_text())["comparisons"][0]
    found = xworld.compare(tmp_path / "one", xworld.Report.load(tmp_path / "two", agent="random"))
    assert found.difference == expected["difference"]
    assert found.probability_interval == tuple(expected["probability_interval"].values())
    assert "against random" in str(found)
    with pytest.raises(xworld.RequestError, match=r"choose one of \['random', 'throttle'\]"):
        xworld.compare(report, tmp_path / "two")
    with pytest.raises(xworld.RequestError, match="seed 0 cannot be paired with 40 episodes"):
        xworld.compare(report, xworld.evaluate(throttle, episodes=40, seed=1))


def test_the_suite_gives_a_report_for_each_preset():
    reports = xworld.evaluate(throttle, suite="standard-v0")
    expected = evaluate("--suite=standard-v0", "--agent=throttle")["reports"]
    assert {name: report.summary.score.mean for name, report in reports.items()} == {
        each["config_name"]: each["agents"][0]["score"]["mean"] for each in expected
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"episodes": 0}, "episodes must be between 1"),
        ({"num_envs": 0}, "num_envs must be at least 1"),
        ({"suite": "standard-v0", "seed": 1}, "a suite fixes"),
        ({"suite": "standard-v0", "config": {"rivals": 0}}, "may set only"),
        ({"suite": "standard"}, "unknown suite"),
        ({"resume": True}, "needs the run's out"),
        ({"config": {"wether": "rain"}}, "wether"),
        ({"name": ""}, "length of a name"),
    ],
)
def test_mistakes_are_refused_before_anything_is_played(arguments, cause):
    with pytest.raises(xworld.RequestError, match=cause):
        xworld.evaluate(pytest.fail, **arguments)


def test_compare_pairs_the_episodes_that_two_runs_share():
    short, long = (xworld.evaluate(throttle, episodes=count) for count in (8, 40))
    found = xworld.compare(long, short)
    assert (found.episodes, found.difference, found.difference_interval) == (
        8,
        0,
        (-np.inf, np.inf),
    )
    assert "40 and 8 episodes, so only the first 8" in str(found)
    assert "[" not in str(short).splitlines()[3]


@pytest.mark.parametrize("resume", [False, True])
def test_of_several_runs_on_one_folder_only_one_goes_on(tmp_path, resume):
    start = threading.Barrier(4)
    refusals = []

    def patient(observations):
        wait_until(lambda: len(refusals) == 3)
        return throttle(observations)

    def attempt():
        start.wait()
        try:
            return xworld.evaluate(patient, episodes=2, out=tmp_path / "run", resume=resume)
        except xworld.RequestError as error:
            refusals.append(str(error))

    with futures.ThreadPoolExecutor(4) as pool:
        assert (
            sum(each.result() is not None for each in [pool.submit(attempt) for _ in range(4)]) == 1
        )
    assert all("another run is writing" in refusal for refusal in refusals)
    assert "agree with the replays" in run(XWORLD, "replay", tmp_path).stdout
