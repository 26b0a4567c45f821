"""`xworld replay DIR` checks all of a run's files against each other."""

import json
import shutil

import pytest
from helpers import ROOT, XWORLD, run


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "run"
    run(XWORLD, "eval", "--agent=random,throttle", "--episodes=20", "--out", out)
    return out


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def edit(name, *path, to):
    def change(folder):
        part = whole = json.loads((folder / name).read_text())
        for key in path[:-1]:
            part = part[key]
        part[path[-1]] = to
        (folder / name).write_text(json.dumps(whole))

    return change


def edit_csv(change):
    def rewrite(folder):
        file = folder / "episodes.csv"
        file.write_text("".join(change(file.read_text().splitlines(keepends=True))))

    return rewrite


def copy_replay(source, target):
    return lambda f: shutil.copy(f / f"replays/{source}.xwr", f / f"replays/{target}.xwr")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            edit("report.json", "agents", 1, "records", 3, "score", to=9e4),
            "score is 90000 in report.json, but",
        ),
        (edit("report.json", "agents", 0, "score", "iqm", to=9e4), "agents[0].score.iqm is 90000"),
        (
            edit("report.json", "agents", 0, "score", "mean_interval", "high", to=1),
            "mean_interval.high",
        ),
        (edit("report.json", "agents", 0, "name", to="mine"), "agents[0].name"),
        (edit("report.json", "comparisons", 0, "difference", to=1), "comparisons[0].difference"),
        (
            edit("report.json", "config", "weather", to="RAIN"),
            "config.weather is rain in report.json",
        ),
        (edit("report.json", "config_name", to="storm"), "config_name"),
        (edit("report.json", "interval_method", to=0), "_interval"),
        (
            edit("plan.json", "config", "rivals", to=1),
            "000000.xwr: rivals is 7 in its config, but 1",
        ),
        (edit("plan.json", "seed", to="1"), "000000.xwr: it is of seed"),
        (
            edit("plan.json", "suite", to="standard-v0"),
            "seed is 0 in plan.json, but 2001 in standard-v0",
        ),
        (edit("plan.json", "agents", 1, "replay_folder", to="replays/random"), "replay_folder"),
        (
            edit_csv(lambda rows: [*rows[:5], rows[5].replace(",4,", ",5,", 1), *rows[6:]]),
            "episodes.csv: row 6",
        ),
        (edit_csv(lambda rows: rows[:-1]), "episodes.csv: it has 40 rows"),
        (copy_replay("random/000001", "random/000002"), "random/000002.xwr: it is of seed"),
        (copy_replay("random/000001", "random/again"), "again.xwr is not one of the plan's"),
        (copy_replay("throttle/000001", "random/000001"), "in replays/random/000001.xwr"),
        (lambda f: (f / "replays/throttle/000007.xwr").unlink(), "throttle/000007.xwr is missing"),
        (lambda f: (f / "episodes.csv").unlink(), "episodes.csv: cannot read"),
        (lambda f: [(f / n).unlink() for n in ("plan.json", "episodes.csv")], "plan.json: cannot"),
        (lambda f: [edit_csv(lambda rows: rows * 2)(f), (f / "report.json").unlink()], "82 rows"),
    ],
)
def test_the_first_mismatch_is_named(folder, change, cause):
    change(folder)
    assert cause in run(XWORLD, "replay", folder, ok=False).stderr


def test_a_run_is_found_below_a_folder_and_an_old_ones_intervals_are_checked(tmp_path):
    old = shutil.copytree(ROOT / "tests/fixtures/run", tmp_path / "a/b")
    edit("report.json", "agents", 0, "score", "q10_interval", "low", to=1)(old)
    (verdict,) = json.loads(run(XWORLD, "replay", "--json", tmp_path, ok=False).stdout)["runs"]
    assert (verdict["path"], verdict["verified"]) == (str(old), False)
    assert "q10_interval.low is 1" in verdict["finding"]


def test_files_as_other_tools_save_them_verify(folder):
    for name in ("plan.json", "report.json", "episodes.csv"):
        text = (folder / name).read_text().replace("\n", "\r\n\r\n")
        (folder / name).write_text(text.replace('"', "") if "csv" in name else text, "utf-8-sig")
    assert "agree with the replays" in run(XWORLD, "replay", f"{folder}/").stdout


def test_an_unfinished_run_says_so(folder):
    for name in ("report.json", "episodes.csv", "replays/random/000003.xwr"):
        (folder / name).unlink()
    assert "not finished: it has 39 of 40" in run(XWORLD, "replay", ".", cwd=folder).stdout


def test_a_link_to_a_run_is_no_second_run(folder):
    folder.with_name("latest").symlink_to(folder)
    assert run(XWORLD, "replay", folder.parent).stdout.count("agree with") == 1


def test_a_suite_with_a_preset_missing_or_misnamed(tmp_path):
    run(XWORLD, "eval", "--suite=standard-v0", "--agent=random", "--out", tmp_path)
    for preset in ("extra", "storm"):
        shutil.rmtree(tmp_path / preset)
    assert "it lacks extra, storm" in run(XWORLD, "replay", tmp_path).stdout
    edit("rain/plan.json", "agents", 0, "fingerprint", to="other")(tmp_path)
    assert 'fingerprint is "other" in rain' in run(XWORLD, "replay", tmp_path, ok=False).stderr
    (tmp_path / "normal").rename(tmp_path / "storm")
    assert "normal, not its storm" in run(XWORLD, "replay", tmp_path, ok=False).stderr
