"""Evaluation's statistics, against SciPy's; its folders; and comparing runs."""

import csv
import json
import os
import shutil
import statistics
import subprocess

import numpy as np
import pytest
from helpers import ROOT, XWORLD, evaluate, run, wait_until
from scipy import stats

import xworld

EPISODES = 403
FLAGS = ["--episodes", EPISODES, "--config", "storm"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "a"
    run(XWORLD, "eval", *FLAGS, "--agent=random,throttle", "--out", out)
    return out


def stored(folder):
    return json.loads((folder / "report.json").read_text())


def scores_of(agent):
    return np.array([record["score"] for record in agent["records"]])


def assert_interval(interval, sample, statistic):
    result = stats.bootstrap([sample], statistic, method="percentile", rng=0)
    low, high = result.confidence_interval
    # Both are estimates from random resamples.
    assert [interval["low"], interval["high"]] == pytest.approx([low, high], abs=0.1 * (high - low))


@pytest.mark.parametrize(
    ("name", "statistic"),
    [
        ("mean", np.mean),
        ("iqm", lambda x, axis=0: stats.trim_mean(x, 0.25, axis)),
        ("median", np.median),
        ("q10", lambda x, axis=0: np.quantile(x, 0.1, axis)),
        ("q01", lambda x, axis=0: np.quantile(x, 0.01, axis)),
    ],
)
def test_statistics_agree_with_scipy(folder, name, statistic):
    agent = stored(folder)["agents"][1]
    assert agent["score"][name] == pytest.approx(statistic(scores_of(agent)), rel=1e-12)
    interval = agent["score"][f"{name}_interval"]
    if share := {"median": 0.5, "q10": 0.1, "q01": 0.01}.get(name):
        exact = stats.quantile_test(scores_of(agent), p=share).confidence_interval()
        assert (interval["low"], interval["high"]) == tuple(exact)
    else:
        assert_interval(interval, scores_of(agent), statistic)


def test_survival_contacts_and_the_paired_comparison(folder):
    report = stored(folder)
    baseline, agent = report["agents"]
    assert any(0 < point["share"] < 1 for point in agent["survival"])
    for point in agent["survival"]:
        assert point["share"] == pytest.approx(np.mean(scores_of(agent) >= point["distance"]))
    contacts = np.mean([record["contacts"] for record in agent["records"]])
    assert agent["contacts_per_episode"] == pytest.approx(contacts)
    (comparison,) = report["comparisons"]
    differences = scores_of(agent) - scores_of(baseline)
    assert (comparison["agent"], comparison["baseline"]) == ("throttle", "random")
    assert comparison["difference"] == pytest.approx(differences.mean())
    assert comparison["probability_of_improvement"] == pytest.approx(np.mean(differences > 0))
    assert_interval(comparison["difference_interval"], differences, np.mean)
    wilson = stats.binomtest(sum(differences > 0), EPISODES).proportion_ci(method="wilsoncc")
    assert tuple(comparison["probability_interval"].values()) == pytest.approx(tuple(wilson))


def test_the_report_is_the_same_at_any_batch_size(tmp_path):
    reports = []
    for games in (1, 100, 4096):
        (tmp_path / "short.json").write_text('{"max_frames": 300, "frame_skip": 150}')
        flags = [
            "--agent=random,throttle",
            "--config=short.json",
            f"--num-envs={games}",
            f"--out={games}",
        ]
        run(XWORLD, "eval", *flags, cwd=tmp_path)
        reports.append(stored(tmp_path / str(games)))
        for agent in reports[-1]["agents"]:
            del agent["steps_per_second"]
    assert reports[0] == reports[1] == reports[2]


def test_the_csv_has_each_episode(folder):
    with (folder / "episodes.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["agent"] == "throttle"]
    assert len(rows) == EPISODES
    for row, record in zip(rows, stored(folder)["agents"][1]["records"], strict=True):
        assert (row["episode_seed"], float(row["score"])) == (
            record["episode_seed"],
            record["score"],
        )
        assert (row["contacts"] == "0") == (row["last_contact"] == "")
        if row["ending"] in {"rival", "meteor"}:
            assert row["last_contact"] == row["ending"]
            assert 0 <= int(row["last_frame"]) - int(row["last_contact_frame"]) <= 240


def test_a_name_stays_text_in_the_csv(tmp_path):
    name = '=1+"2",b.xww'
    shutil.copy(ROOT / "agents/trained.xww", tmp_path / name)
    run(XWORLD, "eval", "--agent", f"{name},random", "--episodes=1", "--out=run", cwd=tmp_path)
    with (tmp_path / "run/episodes.csv").open(newline="") as file:
        assert next(csv.DictReader(file))["agent"] == "'" + name


def test_an_earlier_run_is_never_overwritten(folder):
    before = stored(folder)
    assert "is not empty" in run(XWORLD, "eval", "--out", folder, ok=False).stderr
    assert stored(folder) == before


def test_a_killed_run_resumes_with_the_same_weights_only(tmp_path):
    weights = tmp_path / "policy.xww"
    shutil.copy(ROOT / "agents/trained.xww", weights)
    flags = ["--agent", weights, "--config=storm", "--episodes=200"]
    out = ["--out", tmp_path / "run"]
    with subprocess.Popen([XWORLD, "eval", *flags, *out, "--num-envs=1"]) as first:
        wait_until(lambda: len(list(tmp_path.rglob("*.xwr"))) >= 3)
        first.kill()
    kept = {file: file.stat().st_ino for file in tmp_path.rglob("*.xwr")}
    assert "not finished" in run(XWORLD, "compare", out[1], out[1], ok=False).stderr

    env = xworld.Env()
    layer = (np.zeros((36, *env.observation_space.shape)), np.zeros(36))
    xworld.save_weights(weights, [layer], env.batch_spec)
    env.close()
    assert "fingerprint" in run(XWORLD, "eval", *flags, *out, "--resume", ok=False).stderr

    shutil.copy(ROOT / "agents/trained.xww", weights)
    resumed = evaluate(*flags, *out, "--resume")
    assert resumed["agents"][0]["score"] == evaluate(*flags)["agents"][0]["score"]
    assert kept == {file: file.stat().st_ino for file in kept}
    assert len(list(tmp_path.rglob("*.xwr"))) == 200


def test_the_planner_is_labelled_and_plays_the_same_at_any_batch_size(tmp_path):
    (tmp_path / "short.json").write_text('{"max_frames": 1200, "meteor_interval": 5}')
    flags = ["--agent=planner,scripted", "--episodes=12", "--config", tmp_path / "short.json"]
    planner, scripted = evaluate(*flags)["agents"]
    assert (planner["sees_true_state"], scripted["sees_true_state"]) == (True, False)
    assert planner["contacts_per_episode"] < scripted["contacts_per_episode"]
    assert evaluate(*flags, "--num-envs=5")["agents"][0]["score"] == planner["score"]
    assert "planner (sees the true state)" in run(XWORLD, "eval", *flags).stdout


def test_compare_pairs_two_runs_and_refuses_unlike_or_damaged_ones(folder, tmp_path):
    def play(name, *flags):
        run(XWORLD, "eval", "--agent=throttle", *flags, "--out", tmp_path / name)
        return tmp_path / name

    def refusal(other):
        return run(XWORLD, "compare", other, folder, ok=False).stderr

    same = play("same", *FLAGS)
    better, equal = json.loads(run(XWORLD, "compare", same, folder, "--json").stdout)["comparisons"]
    assert better["difference_interval"] == stored(folder)["comparisons"][0]["difference_interval"]
    assert (equal["difference"], equal["probability_of_improvement"]) == (0, 0.5)

    assert "the seeds differ" in refusal(play("seed", *FLAGS, "--seed=1"))
    assert "weather is cycle in the run, but rain in the baseline" in refusal(
        play("config", "--episodes", EPISODES)
    )
    assert "No such file" in refusal(tmp_path / "absent")
    assert "is no run, but holds some" in refusal(tmp_path)
    text = (same / "report.json").read_text()
    for damaged, cause in [
        (text[: len(text) // 2], "it is damaged"),
        ("{}", "not a run's report"),
        (text.replace('"format_version": 0', '"format_version": 1'), "upgrade XWorld"),
    ]:
        (same / "report.json").write_text(damaged)
        assert cause in refusal(same)


def test_the_suite_plays_four_presets_on_fixed_seeds(tmp_path):
    suite = evaluate("--suite=standard-v0", "--agent=throttle", "--out", tmp_path)
    assert [report["config_name"] for report in suite["reports"]] == [
        "normal",
        "extra",
        "rain",
        "storm",
    ]
    alone = evaluate("--config=rain", "--seed=2001", "--episodes=1024", "--agent=throttle")
    assert suite["reports"][2]["agents"][0]["score"] == alone["agents"][0]["score"]
    assert stored(tmp_path / "rain")["agents"][0]["score"] == alone["agents"][0]["score"]
    assert (
        "fixes the config"
        in run(XWORLD, "eval", "--suite=standard-v0", "--seed=0", ok=False).stderr
    )
    assert "unknown suite" in run(XWORLD, "eval", "--suite=standard", ok=False).stderr


def test_the_bars_of_the_endings_name_their_counts(tmp_path):
    flags = ["--agent=throttle", "--episodes=3", "--set=max_frames=8", "--out", tmp_path]
    run(XWORLD, "eval", *flags)
    assert "<title>time_limit: 3</title>" in (tmp_path / "report.html").read_text()


def test_a_run_keeps_its_results_when_its_pictures_cannot_be_drawn(tmp_path):
    env = os.environ | {"XWORLD_EGL_DEVICE": "none"}
    run(XWORLD, "eval", "--agent=random", "--episodes=2", "--out", tmp_path, env=env)
    assert "There are no pictures: XWORLD_EGL_DEVICE" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "report.json").exists()


def test_the_report_shows_the_median_episode_of_each_ending(tmp_path):
    evaluate("--agent=throttle", "--episodes=64", "--config=storm", "--out", tmp_path)
    (agent,) = json.loads((tmp_path / "report.json").read_text())["agents"]
    by_ending = {}
    for record in agent["records"]:
        by_ending.setdefault(record["ending"], []).append(record["score"])
    typical = [agent["records"][episode] for episode in agent["typical_episodes"]]
    assert len(by_ending) > 2
    assert {each["ending"]: each["score"] for each in typical} == {
        ending: statistics.median_low(scores) for ending, scores in by_ending.items()
    }
    counts = [len(by_ending[each["ending"]]) for each in typical]
    assert counts == sorted(counts, reverse=True)
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<img"), "<script" in page) == (4 * (len(typical) + 3), False)
