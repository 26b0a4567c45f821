"""Episodes that start from scenarios: their files, their runs, and limits on their results."""

import csv
import json
import os
import shutil

import numpy as np
import pytest
from helpers import ROOT, THROTTLE, XWORLD, environment, evaluate, run
from job_test import Steering, files_of

import xworld
from xworld import _messages as pb

SHIPPED = sorted(path.stem for path in (ROOT / "scenarios").glob("*.textproto"))
WET = {
    "cars": [
        {"position": {"x": 3}, "velocity": {"z": 3}, "yaw_rate": 0.01},
        {"position": {"z": 90}, "velocity": {"z": 2}, "cruise": 2},
    ],
    "slabs": [{"index": 9, "broken_frames": 100}],
    "config": {"max_frames": 300, "weather": "RAIN", "physics": {"grip": [0.5, 1.5]}},
}
FLAGS = ["--scenario=set", "--scenario=gap", "--episodes=12"]
ARGUMENTS = {"starts": ["set", "gap"], "episodes": 12}


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    (tmp_path / "set/wet.json").write_text(json.dumps(WET, indent=1))
    (tmp_path / "set/grid.textproto").write_text("config { max_frames: 500 }")
    (tmp_path / "set/notes.txt").write_text("This is no scenario.")


def refusal(*flags):
    return run(XWORLD, "eval", "--agent=throttle", "--episodes=2", *flags, ok=False).stderr


def test_each_episode_is_that_of_setting_the_state_with_its_seed():
    report = xworld.evaluate(Steering(), **ARGUMENTS, num_envs=5)["wet"]
    assert len(set(report.scores)) == 12
    with xworld.Env() as env:
        env.reset(seed=0)
        for seed, score in zip(report.episode_seeds, report.scores, strict=True):
            seen = env.set_state(xworld.GameState(**WET, episode_seed=int(seed)))
            ended = False
            while not ended:
                seen, _, fell, timed_out, info = env.step(Steering()(seen[None])[0])
                ended = fell or timed_out
            assert info["score"] == score


@pytest.mark.parametrize("replays", ["all", "worst:2"])
def test_both_clients_write_the_same_run_and_it_verifies(tmp_path, address, replays):
    printed = evaluate(
        *FLAGS, "--agent=scripted", f"--replays={replays}", "--num-envs=7", "--out=a"
    )
    reports = xworld.evaluate("scripted", **ARGUMENTS, replays=replays, out="b", address=address)
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b")
    names = [report["scenario"]["name"] for report in printed["reports"]]
    assert names == list(reports) == ["grid", "wet", "gap"]
    assert run(XWORLD, "replay", "a").stdout.count("agree with the replays") == 3
    alone = xworld.evaluate("scripted", starts="set/wet.json", episodes=12)["wet"]
    assert list(alone.scores) == list(xworld.Report.load("a/wet").scores)
    with open("a/scenarios.csv") as file:
        assert float(list(csv.DictReader(file))[1]["score"]) == alone.summary.score.mean


def test_the_planner_survives_every_shipped_scenario_and_scripted_does_not():
    flags = ["--scenario=all", "--episodes=64", "--fail-below=survival=1"]
    reports = evaluate(*flags, "--agent=planner")["reports"]
    assert [report["scenario"]["name"] for report in reports] == SHIPPED
    failed = run(XWORLD, "eval", *flags, "--agent", "scripted", "throttle", ok=False)
    assert "scripted on meteor-row: survival is 0." in failed.stderr
    rows = [line.split() for line in failed.stdout.splitlines() if line.endswith("%")]
    shares = np.array([[float(cell[:-1]) for cell in row[-2:]] for row in rows])
    assert rows[-1][:2] == ["all", "scenarios"]
    assert shares[-1] == pytest.approx(shares[:-1].mean(axis=0), abs=0.1)
    for report in xworld.evaluate("throttle", starts=ROOT / "scenarios", episodes=64).values():
        assert report.summary.endings.time_limit < 40, "it teaches nothing"


def test_a_limit_fails_a_run_that_is_written_whole():
    flags = [*FLAGS, "--agent=throttle", "--json", "--out=run", "--resume"]
    failed = run(XWORLD, "eval", *flags, "--fail-below", "Survival=0.01", ok=False)
    assert (failed.returncode, len(json.loads(failed.stdout)["reports"])) == (1, 3)
    assert "throttle on gap: survival is 0, below 0.01" in failed.stderr
    assert run(XWORLD, "replay", "run").stdout.count("agree with the replays") == 3
    run(XWORLD, "eval", *flags, "--fail-below=survival=0", "--fail-above=contacts=50")
    assert "score is" in run(XWORLD, "eval", *flags, "--fail-above=score=1", ok=False).stderr
    assert "the metrics are score, survival" in refusal("--fail-below=speed=1")
    assert "between 0 and 1" in refusal("--fail-below=survival=95")
    for bad in ("survival", "score=nan"):
        assert "METRIC=VALUE" in refusal(f"--fail-below={bad}")


def test_a_replay_at_a_frame_goes_on_with_other_futures():
    xworld.evaluate("scripted", episodes=1, config=["varied", {"max_frames": 900}], out="first")
    shutil.copy("first/replays/scripted/000000.xwr", "crash.xwr")
    (name, report), *_ = xworld.evaluate(
        "scripted", starts="crash.xwr@100", episodes=8, out="run"
    ).items()
    assert (name, len(set(report.scores)) > 1) == ("crash@100", True)
    before = xworld.Replay("crash.xwr").state(25)
    after = xworld.Replay("run/crash@100/replays/scripted/000003.xwr").state(0)
    assert after.episode_seed == report.episode_seeds[3]
    after.episode_seed = before.episode_seed
    assert after == before
    assert "the frame must be between 0 and" in refusal("--scenario=crash.xwr@900")
    assert "a frame must follow" in refusal("--scenario=crash.xwr@end")


def test_the_keys_that_a_user_gives_win_over_the_scenarios():
    def config(*flags):
        flags = ["--scenario=set/wet.json", "--agent=throttle", "--episodes=1", *flags]
        keys = evaluate(*flags)["reports"][0]["config"]
        return keys["weather"], keys["max_frames"], keys["rivals"], "physics" in keys

    assert config() == ("RAIN", 300, 1, True)
    assert config("--set=max_frames=9") == ("RAIN", 9, 1, True)
    assert config("--config=extra") == ("CYCLE", 300, 1, False)


def test_every_way_to_write_a_scenario_gives_the_same_one(tmp_path):
    text = json.dumps(WET, indent=1)
    (tmp_path / "windows.JSON").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "camel.json").write_text(
        "\ufeff"
        + text.replace("yaw_rate", "yawRate").replace("RAIN", "rain").replace("300", "300.0")
    )
    (tmp_path / "text.txtpb").write_text(f"# It's wet.\n{xworld.GameState(**WET)}")
    starts = ["set/wet.json", "windows.JSON", "camel.json", "text.txtpb", "set/wet.json", WET]
    reports = xworld.evaluate("throttle", starts=[*starts, xworld.GameState(**WET)], episodes=3)
    assert list(reports) == ["wet", "windows", "camel", "text", "wet (2)", "start-5", "start-6"]
    assert len({tuple(report.scores) for report in reports.values()}) == 1
    assert list(xworld.evaluate("throttle", starts={"mine": WET}, episodes=1)) == ["mine"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "a.json",
            '{"cars": [\n{},\n{"position":\n{"z": 1,\n"x": 1e9}}]}',
            "line 5: cars[1]: position.x must be between",
        ),
        (
            "a.json",
            '{"slabs": [\n{"index": 1},\n{"index": 1}]}',
            "line 3: slabs[1]: slab 1 is given",
        ),
        ("a.json", '{\n"cars": [\n{"speed": 1}]}', 'line 3: Message type "xworld.v1.Car" has no'),
        ("a.json", '{"cars": [{"heading": 1}', "line 1: "),
        ("a.json", "[]", "a JSON scenario is one whole object"),
        ("a.textproto", "cars {}\n\ncars { cruise: 9 }", "line 3: cars[1]: cruise must be"),
        ("a.textproto", "\ncars { heading: nan }", "line 2: cars[0]: heading must be"),
        ("a.textproto", "config {\nphysics {\ngrip: 9 } }", "line 3: config: physics.grip"),
        ("a.textproto", "config { max_frames: 9 }\nframe: 9", "line 2: frame must be"),
        ("a.textproto", "\nending: hole", "line 2: ending must be running"),
        ("a.textproto", "\nconfig { players: 2 }", "line 2: config: players must be 1"),
        ("a.textproto", "cars {}" * 9, "line 1: the number of cars must be between 1 and 8"),
        ("a.textproto", " \n", "the file is empty"),
        ("a.textproto", "#" * (1 << 20) + "\n", "the file is over the 1 MiB limit"),
        ("a.yaml", "cars: []", "a scenario is a .json, .textproto or .xwr file"),
        ("replays.json", "{}", "its folder cannot be called 'replays'"),
    ],
    ids=range(16),
)
def test_an_impossible_scenario_is_refused_by_field_and_line(tmp_path, address, name, text, cause):
    (tmp_path / name).write_text(text)
    assert f"{name}: {cause}" in refusal("--scenario=gap", f"--scenario={name}", "--out=run")
    with pytest.raises(xworld.RequestError) as raised:
        xworld.evaluate("throttle", starts=name, out="run", address=address)
    assert f"{name}: {cause}" in str(raised.value)
    assert not (tmp_path / "run").exists()


def test_what_names_no_scenario_is_refused(tmp_path):
    (tmp_path / "empty").mkdir()
    assert "empty holds no .json" in refusal("--scenario=empty")
    assert "built-in scenarios are crumbling, " in refusal("--scenario=gpa")
    assert "no suite and no sweep" in refusal("--scenario=gap", "--sweep=shake=0,1")
    for starts, cause in [
        ([], "no scenario"),
        (WET, "One is"),
        ({"../up": "gap"}, "cannot be called"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            xworld.evaluate("throttle", starts=starts)


@pytest.mark.parametrize(
    ("starts", "cause"),
    [
        ({"states": [{"cars": [{}]}], "of_seeds": [0]}, "of 1 seeds for 2"),
        ({"states": [{"cars": [{}]}], "of_seeds": [0, 1]}, "a seed's start must be"),
        ({"states": [{}], "of_seeds": [0, 0]}, "the number of cars"),
    ],
)
def test_a_list_with_bad_starts_leaves_its_batch_as_it_was(make, starts, cause):
    envs = make(2)
    envs.reset(seed=0)
    before = envs.get_state()
    with pytest.raises(xworld.RequestError, match=cause):
        envs._batch.start_list(pb.EpisodeList(seeds=[1, 2], starts=starts))
    assert envs.get_state() == before
    envs.step(np.full(2, THROTTLE))


@pytest.mark.parametrize("replays", ["all", "none"])
def test_a_policy_resumes_scenarios_to_the_same_bytes(tmp_path, replays):
    arguments = ARGUMENTS | {"num_envs": 4, "replays": replays}
    xworld.evaluate(Steering(), **arguments, out="whole")
    with pytest.raises(KeyboardInterrupt):
        xworld.evaluate(Steering(steps=300), **arguments, out="run")
    with pytest.raises(xworld.RequestError, match="not finished"):
        xworld.aggregate({"m": "run"})
    with pytest.raises(xworld.RequestError, match="another policy"):
        xworld.evaluate(Steering(gain=0), **arguments, out="run", resume=True)
    xworld.evaluate(Steering(), **arguments, out="run", resume=True)
    assert files_of(tmp_path / "run") == files_of(tmp_path / "whole")


def test_a_folder_may_gain_scenarios_but_no_part_passes_for_the_whole(tmp_path):
    flags = ["--agent=throttle", "--episodes=2", "--out=run", "--resume", "--scenario=set"]
    evaluate(*flags)
    evaluate(*flags, "--scenario=gap")
    assert "lacks the folder's scenario gap" in run(XWORLD, "eval", *flags, ok=False).stderr
    shutil.rmtree("run/gap")
    assert "only 2 of the 3 scenarios" in run(XWORLD, "aggregate", "run", ok=False).stderr
    (tmp_path / "set/wet.json").write_text(json.dumps(WET).replace("90", "91"))
    said = run(XWORLD, "eval", *flags, ok=False).stderr
    assert "scenario.state.cars[1].position.z is 90 in plan.json, but 91" in said

    evaluate("--agent=throttle", "--episodes=2", "--out=moved", "--scenario=set")
    shutil.copy("moved/wet/replays/throttle/000001.xwr", "run/wet/replays/throttle")
    said = run(XWORLD, "replay", "run/wet", ok=False).stderr
    assert "does not start from the plan's scenario" in said
    assert "the scenarios differ" in run(XWORLD, "compare", "run/wet", "moved/wet", ok=False).stderr


def test_each_scenario_is_a_task_in_a_comparison_and_an_aggregate():
    for agent in ("scripted", "throttle"):
        evaluate(*FLAGS, f"--agent={agent}", "--replays=none", f"--out={agent}")
    words = ["scripted", "throttle", "--metric=survival", "--json"]
    gap, *others = json.loads(run(XWORLD, "compare", *words).stdout)["comparisons"]
    assert (gap["run"], gap["difference"], len(others)) == ("scripted/gap", 1, 2)
    found = json.loads(run(XWORLD, "aggregate", *words).stdout)
    assert found["tasks"] == ["gap", "grid", "wet"]
    assert [method["task_means"][0] for method in found["methods"]] == [1, 0]
    evaluate("--scenario=gap", "--agent=random", "--episodes=2", "--out=one")
    assert "only one folder has grid" in run(XWORLD, "compare", "one", "scripted", ok=False).stderr


def test_more_scenarios_than_are_played_at_once_each_get_their_own_episodes():
    starts = [{"score": number, "config": {"max_frames": 4}} for number in range(1, 1100)]
    reports = xworld.evaluate("throttle", starts=starts, episodes=2)
    assert [list(each.scores) for each in reports.values()] == [[n, n] for n in range(1, 1100)]


@pytest.mark.slow
def test_ray_workers_share_scenarios_and_a_temperature(tmp_path):
    code = """if True:
        import ray, xworld
        ray.init(address="local", num_cpus=2, include_dashboard=False)
        arguments = {"starts": ["set", "gap"], "episodes": 12, "num_envs": 2, "temperature": 1}
        xworld.evaluate("trained", ray_workers=2, out="cluster", **arguments)
        xworld.evaluate("trained", out="alone", **arguments)
    """
    run(
        environment("ray") / "bin/python",
        "-c",
        code,
        env=os.environ | {"RAY_USAGE_STATS_ENABLED": "0"},
    )
    assert files_of(tmp_path / "cluster") == files_of(tmp_path / "alone")
