"""Statistics over training runs, against rliable's and SciPy's."""

import json
import shutil
from xml.etree import ElementTree as ET

import numpy as np
import pytest
from helpers import XWORLD, environment, run
from scipy import stats

import xworld

TASKS = ("normal", "ice", "turbo")
DICE = np.random.default_rng(0)
# Runs by tasks, with ties, and scores above a perfect one.
MATRICES = {
    "a": DICE.integers(0, 12, (6, 3)) * 8000.0,
    "<b>&\x01": DICE.integers(2, 14, (5, 3)) * 8000.0,
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """A real one for each task."""
    root = tmp_path_factory.mktemp("real")
    for task in TASKS:
        xworld.evaluate("throttle", config=task, episodes=2, out=root / task)
    return {task: json.loads((root / task / "report.json").read_text()) for task in TASKS}


def store(reports, folder, matrix, steps=None):
    for seed, scores in enumerate(matrix):
        for task, score in zip(TASKS, scores, strict=False):
            report = json.loads(json.dumps(reports[task])) | (
                {} if steps is None else {"trained_steps": steps}
            )
            report["agents"][0]["name"] = f"{folder}/{seed}.xww"
            report["agents"][0]["score"]["mean"] = score
            for record in report["agents"][0]["records"]:
                record["score"] = score
            (folder / f"seed{seed}" / task).mkdir(parents=True)
            (folder / f"seed{seed}" / task / "report.json").write_text(json.dumps(report))


@pytest.fixture(scope="module")
def methods(reports, tmp_path_factory):
    root = tmp_path_factory.mktemp("methods")
    for name, matrix in MATRICES.items():
        store(reports, root / name / "late", matrix, 2_000_000)
        store(reports, root / name / "early", matrix / 4, 500_000)
    return [root / name for name in MATRICES]


@pytest.fixture(scope="module")
def found(methods):
    return json.loads(run(XWORLD, "aggregate", *methods, "--json").stdout)


def test_point_estimates_equal_rliables(found):
    code = """if True:
        import json, sys, numpy as np
        from rliable import metrics
        a, b = (np.array(each) / 77700 for each in json.load(sys.stdin))
        names = ("iqm", "mean", "median", "optimality_gap")
        figures = [{n: getattr(metrics, "aggregate_" + n)(x) for n in names} for x in (a, b)]
        print(json.dumps([figures, metrics.probability_of_improvement(b, a)]))
    """
    given = json.dumps([matrix.tolist() for matrix in MATRICES.values()])
    figures, improvement = json.loads(
        run(environment("research") / "bin/python", "-c", code, input=given).stdout
    )
    for method, expected in zip(found["methods"], figures, strict=True):
        assert {name: method[name] for name in expected} == pytest.approx(expected, rel=1e-12)
    (compared,) = found["comparisons"]
    assert compared["probability_of_improvement"] == pytest.approx(improvement, rel=1e-12)
    assert [(method["name"], method["runs"]) for method in found["methods"]] == [
        (name, len(matrix)) for name, matrix in MATRICES.items()
    ]


def test_intervals_resample_whole_runs_and_allow_for_unseen_ones(found):
    scores, method = MATRICES["a"] / 77700, found["methods"][0]
    low, high = stats.bootstrap(
        [scores.mean(axis=1)], np.mean, method="percentile", rng=0
    ).confidence_interval
    widened = scores.mean() + 1.5 * (np.array([low, high]) - scores.mean())
    top = method["profile"][-1]["x"]
    unseen = (scores.mean() * 6 + 3 * np.array([0, top])) / 9
    expected = {"low": min(widened[0], unseen[0]), "high": max(widened[1], unseen[1])}
    assert method["mean_interval"] == pytest.approx(expected, abs=0.06 * (high - low))


def test_sixteen_methods_have_sixteen_looks(reports, tmp_path):
    for number in range(16):
        store(reports, tmp_path / str(number), [[4000 * number]])
    xworld.aggregate({path.name: path for path in tmp_path.iterdir()}, out=tmp_path / "out")
    lines = ET.parse(tmp_path / "out/profile.svg").findall(".//{*}polyline")
    assert len({line.get("stroke") for line in lines}) == 16
    assert len({line.get("stroke-dasharray") for line in lines}) == 3


def test_the_profile_and_the_learning_curve(found):
    method = found["methods"][0]
    for point in method["profile"]:
        assert point["y"] == pytest.approx((MATRICES["a"] / 77700 > point["x"]).mean())
    assert method["profile"][-1]["y"] == 0
    curve = [(point["x"], point["y"]) for point in method["learning_curve"]]
    assert curve == [(500_000, pytest.approx(method["iqm"] / 4)), (2_000_000, method["iqm"])]


def test_python_agrees_and_names_stay_text(methods, found, tmp_path):
    result = xworld.aggregate(
        {path.name: [path / "early", path / "late"] for path in methods}, out=tmp_path
    )
    assert json.loads((tmp_path / "aggregate.json").read_text()) == found
    assert result.methods["a"].iqm == found["methods"][0]["iqm"]
    assert str(result) in run(XWORLD, "aggregate", *methods).stdout
    assert "needs five runs" not in str(result)
    assert "<b>" not in (tmp_path / "aggregate.html").read_text()
    plots = list(tmp_path.glob("*.svg"))
    assert len(plots) == 7
    for plot in plots:
        assert any("<b>&" in text for text in ET.parse(plot).getroot().itertext())


def test_reports_in_memory_and_a_single_run():
    sweep = xworld.evaluate("throttle", episodes=4, sweep={"rivals": [0, 7]}, trained_steps=1e6)
    result = xworld.aggregate({"one": [sweep]})
    method = result.methods["one"]
    assert result.tasks == ["normal at rivals=0", "normal at rivals=7"]
    assert method.mean == pytest.approx(np.mean([each.scores for each in sweep.values()]) / 77700)
    assert (method.trained_steps, method.HasField("iqm_interval")) == (10**6, False)
    assert "needs five runs" in str(result)
    with pytest.raises(xworld.RequestError, match=r"one\[1\].*given twice.*one\[0\]"):
        xworld.aggregate({"one": [sweep, sweep]})


def test_what_cannot_be_compared_is_refused_by_name(reports, tmp_path):
    def refusal(*folders):
        return run(XWORLD, "aggregate", *folders, cwd=tmp_path, ok=False).stderr

    store(reports, tmp_path / "whole", np.ones((2, 3)))
    store(reports, tmp_path / "fewer", np.ones((2, 2)))
    assert "the tasks differ: fewer has no run on turbo" in refusal("whole", "fewer")
    assert "whole is given twice" in refusal("whole", "whole")
    assert "whole/seed1/ice: this run is given twice" in refusal("whole", "whole/seed1")
    assert "'nowhere' holds no run" in refusal("nowhere")
    shutil.copytree(tmp_path / "fewer/seed0", tmp_path / "fewer/seed2")
    assert "the same as fewer/seed0/ice" in refusal("fewer")
    store(reports, tmp_path / "whole/later", np.ones((2, 3)), 100)
    assert "only some runs of whole say" in refusal("whole")
    shutil.rmtree(tmp_path / "whole/later/seed1/turbo")
    assert "later after 100 steps has 2 runs on ice, but 1 on turbo" in refusal("whole/later")

    run(XWORLD, "eval", "--agent=random,throttle", "--episodes=1", "--out", tmp_path / "mixed")
    assert "random is built in" in refusal("mixed")
    (tmp_path / "mixed/report.json").unlink()
    assert "not finished" in refusal("mixed")
    with pytest.raises(xworld.RequestError, match="not finished"):
        xworld.aggregate({"mixed": tmp_path / "mixed"})


def stored_run(out, policy, **keys):
    """Every policy holds the throttle, so all have one mean."""
    with xworld.Env() as env:
        layer = (np.zeros((36, 104)), np.eye(36)[7] + policy)
        agent = xworld.pack_weights([layer], env.batch_spec)
    return xworld.evaluate(agent, episodes=4, replays="none", out=out, **keys)


def test_a_policy_is_one_run_however_often_it_is_evaluated(tmp_path):
    reports = [stored_run(tmp_path / f"{n}", policy=n) for n in (1, 2)]
    assert xworld.aggregate({"m": tmp_path}).methods["m"].runs == 2
    again = stored_run(tmp_path / "3", policy=1, seed=9)
    for runs in (tmp_path, [*reports, again]):
        with pytest.raises(xworld.RequestError, match="one policy is one training run"):
            xworld.aggregate({"m": runs})
    # A report that lacks the fingerprint has it from its plan.
    for name in "13":
        report = json.loads((tmp_path / name / "report.json").read_text())
        del report["agents"][0]["fingerprint"]
        (tmp_path / name / "report.json").write_text(json.dumps(report))
    assert "one policy" in run(XWORLD, "aggregate", tmp_path, ok=False).stderr


def test_lengths_within_a_hundredth_are_one_and_a_late_run_is_left_out(reports, tmp_path):
    for number, steps in enumerate([10_000_384, 10_000_384, 10_002_432, 20_000_000]):
        store(reports, tmp_path / f"m/{number}", [[1000 * (number + 1)]], steps)
    found = xworld.aggregate({"m": tmp_path / "m"})
    assert (found.methods["m"].runs, found.methods["m"].task_means) == (
        3,
        [pytest.approx(2 / 77.7)],
    )
    assert "m after 20,000,000 steps is left out: it has only 1 of 3 runs" in str(found)

    # One run's own checkpoints can be as close as that.
    for steps in range(1000, 1030, 5):
        store(reports, tmp_path / f"dense/{steps}", [[1], [2]], steps)
    dense = xworld.aggregate({"m": tmp_path / "dense"}).methods["m"]
    assert (dense.runs, len(dense.learning_curve)) == (2, 6)


def test_runs_that_stopped_far_apart_do_not_pass_for_one_runs_curve(reports, tmp_path):
    for number in range(5):
        store(reports, tmp_path / f"m/{number}", [[1000 * (number + 1)]], 1000 + 4 * number)
    with pytest.raises(xworld.RequestError, match="too narrow for a learning curve"):
        xworld.aggregate({"m": tmp_path / "m"})
    store(reports, tmp_path / "m/early", [[10]], 100)
    assert "count as the learning curve of one run" in str(xworld.aggregate({"m": tmp_path / "m"}))


def without(*keys):
    def change(text):
        part = whole = json.loads(text)
        for key in keys[:-1]:
            part = part[key]
        del part[keys[-1]]
        return json.dumps(whole)

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:300], "it is damaged"),
        (lambda text: "", "it is damaged"),
        (without("agents"), "not a run's report"),
        (without("agents", 0, "score", "mean"), "has no mean score"),
        (without("agents", 0, "records", 1), "1 records of 2 episodes"),
    ],
)
def test_a_damaged_report_is_never_skipped(reports, tmp_path, change, cause):
    store(reports, tmp_path, [[1], [2], [3]])
    (tmp_path / "other").mkdir()
    (tmp_path / "other/report.json").write_text('{"agents": 3, "loss": 0.1}')
    assert xworld.aggregate({"m": tmp_path}).methods["m"].runs == 3
    file = tmp_path / "seed1/normal/report.json"
    file.write_text(change(file.read_text()))
    assert cause in run(XWORLD, "aggregate", tmp_path, ok=False).stderr
    with pytest.raises(xworld.RequestError, match=cause):
        xworld.aggregate({"m": tmp_path})


def test_a_suite_that_lacks_a_preset_is_refused(tmp_path):
    xworld.evaluate("throttle", suite="standard-v0", replays="none", out=tmp_path)
    shutil.rmtree(tmp_path / "storm")
    assert "it lacks storm" in run(XWORLD, "aggregate", tmp_path, ok=False).stderr
