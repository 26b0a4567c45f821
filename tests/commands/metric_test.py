"""Comparisons by any metric, the files for a paper, and agents that sample."""

import csv
import json
import shutil

import numpy as np
import pytest
from helpers import XWORLD, evaluate, run

import xworld

SHORT = {"episodes": 32, "config": {"max_frames": 1500}}
VALUES = {
    "score": lambda record: record.score,
    "survival": lambda record: record.ending == xworld.Ending.TIME_LIMIT,
    "contacts": lambda record: record.contacts,
}
ODD_NAMES = [
    "a_b & 50% #1 {$x^2$}",
    '[\\input x] ~<|>"`--',
    "=Q(λ) é 中 😀\x01\n\n",
    "*" + "W" * 4000,
]


@pytest.fixture(scope="module")
def reports():
    return {
        name: xworld.evaluate(name, **SHORT)
        for name in ("trained", "throttle", "scripted", "random")
    }


def values_of(report, metric):
    return np.array([VALUES[metric](record) for record in report.summary.records], float)


@pytest.mark.parametrize(("metric", "sense"), [("score", 1), ("survival", 1), ("contacts", -1)])
def test_the_better_agent_wins_by_every_metric(reports, tmp_path, metric, sense):
    good, bad = reports["trained"], reports["throttle"]
    leads = values_of(good, metric) - values_of(bad, metric)
    found = xworld.compare(good, bad, metric=metric)
    assert found.difference == pytest.approx(leads.mean())
    assert found.probability_of_improvement == (np.sign(sense * leads).mean() + 1) / 2 > 0.5
    assert found.difference_interval.low < found.difference <= found.difference_interval.high

    both = xworld.aggregate({"bad": bad, "good": good}, metric=metric, out=tmp_path)
    mean = values_of(good, metric).mean() / (77700 if metric == "score" else 1)
    assert (both.metric, both.methods["good"].iqm) == (metric, pytest.approx(mean))
    assert both.comparisons[0].probability_of_improvement == 1
    assert np.isnan(both.methods["good"].optimality_gap) == (metric == "contacts")
    areas = {name: sum(point.y for point in each.profile) for name, each in both.methods.items()}
    assert areas["good"] > areas["bad"]
    rows = (tmp_path / "table.tex").read_text().splitlines()
    assert [row[:6] for row in rows if "textbf" in row] == ["{good}"]


def test_two_agents_that_never_survive_might_still_differ():
    never = xworld.evaluate("throttle", episodes=16)
    interval = xworld.compare(never, never, metric="survival").difference_interval
    assert interval.low < 0 < interval.high
    with pytest.raises(xworld.RequestError, match="the metrics are score, survival, contacts"):
        xworld.compare(never, never, metric="speed")


def test_a_changed_count_in_a_report_is_not_aggregated(tmp_path):
    xworld.evaluate("throttle", episodes=4, out=tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    report["agents"][0]["endings"]["time_limit"] = 4
    (tmp_path / "report.json").write_text(json.dumps(report))
    said = run(XWORLD, "aggregate", tmp_path, "--metric=survival", ok=False).stderr
    assert "a mean survival of 1, but its records give 0" in said


def test_the_csv_has_a_row_for_each_method_run_and_task(tmp_path):
    runs = [
        xworld.evaluate(name, **SHORT, sweep={"rivals": [0, 7]}) for name in ("random", "throttle")
    ]
    xworld.aggregate({"=m": runs}, metric="contacts", out=tmp_path)
    with (tmp_path / "scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["method"], row["run"], row["task"][-8:], float(row["value"])) for row in rows] == [
        ("'=m", str(number), task, values_of(report, "contacts").mean())
        for number, tasks in enumerate(runs)
        for task, report in tasks.items()
    ]


def test_the_table_is_plain_tex_whatever_the_methods_are_called(reports, tmp_path):
    xworld.aggregate(dict(zip(ODD_NAMES, reports.values(), strict=True)), out=tmp_path)
    rows = (tmp_path / "table.tex").read_text("ascii").splitlines()
    assert [row.partition(" & 1 & ")[0] for row in rows[5:-2]] == [
        r"{a\_b \& 50\% \#1 \{\$x\texttt{\char94}2\$\}}",
        r"{[\texttt{\char92}input x] \texttt{\char126}\texttt{\char60}\texttt{\char124}"
        r"\texttt{\char62}\texttt{\char34}\texttt{\char96}-{}-{}}",
        r"{=Q($\lambda$) \'{e} [U+4E2D] [U+1F600]   }",
        "{*" + "W" * 199 + r"\dots}",
    ]
    if shutil.which("pdflatex"):
        paper = r"\documentclass{article}\begin{document}\input{table}\end{document}"
        run("pdflatex", "-halt-on-error", "-interaction=batchmode", paper, cwd=tmp_path)


def test_a_temperature_is_part_of_the_plan_and_samples_the_same_in_any_batch(reports, tmp_path):
    flags = ["--agent=trained", "--episodes=32", "--set=max_frames=1500", "--out", tmp_path]
    printed = evaluate(*flags, "--temperature=2", "--num-envs=5")
    warm = xworld.evaluate("trained", **SHORT, temperature=2)
    assert printed["agents"][0]["score"]["mean"] == warm.summary.score.mean
    assert (warm.scores != reports["trained"].scores).all()
    assert "temperature 2" in str(warm)
    assert "agree with the replays" in run(XWORLD, "replay", tmp_path).stdout
    assert (
        "temperature is 2 in plan.json" in run(XWORLD, "eval", *flags, "--resume", ok=False).stderr
    )

    assert len(xworld.aggregate({"warm": warm, "cold": reports["trained"]}).methods) == 2
    with pytest.raises(xworld.RequestError, match="its temperature is not"):
        xworld.aggregate({"mixed": [warm, reports["trained"]]})
    for policy, temperature, cause in [
        ("trained", -1, "temperature must be between"),
        ("trained", "hot", "must be a number"),
        (np.zeros_like, 1, "draws for itself"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            xworld.evaluate(policy, temperature=temperature)
