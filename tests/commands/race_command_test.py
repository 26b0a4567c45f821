"""Tournaments, from the command and from Python."""

import collections
import csv
import json
import shutil

import numpy as np
import pytest
from helpers import ROOT, XWORLD, run
from scipy.optimize import minimize

import xworld

AGENTS = ["scripted", "trained", "throttle", "random"]
FLAGS = ["--agent", ",".join(AGENTS), "--players=3", "--races=34", "--config=short.json"]


def race(*flags, cwd):
    return json.loads(run(XWORLD, "race", "--json", *flags, cwd=cwd).stdout)


def rows_of(folder):
    with (folder / "races.csv").open() as file:
        return list(csv.DictReader(file))


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tournament")
    (folder / "short.json").write_text('{"max_frames": 800}')
    return folder, race(*FLAGS, "--out=run", cwd=folder)


@pytest.fixture
def here(stored, tmp_path, monkeypatch):
    shutil.copytree(stored[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_each_agent_of_a_field_starts_from_each_slot(stored):
    slots = collections.defaultdict(list)
    for row in rows_of(stored[0] / "run"):
        slots[row["episode_seed"], row["agent"]].append(row["grid_slot"])
    assert len(slots) == 36
    assert {"".join(sorted(each)) for each in slots.values()} == {"012"}
    assert stored[1]["races"] == 36
    assert [agent["races"] for agent in stored[1]["agents"]] == [27] * 4


def test_the_figures_are_those_of_the_races(stored):
    rows, wins = rows_of(stored[0] / "run"), np.zeros((4, 4))
    for agent in stored[1]["agents"]:
        own = [row for row in rows if row["agent"] == agent["name"]]
        places = [int(row["place"]) for row in own]
        assert agent["places"] == [places.count(place) for place in (1, 2, 3)]
        assert (agent["wins"], agent["mean_place"]) == (places.count(1), np.mean(places))
        assert +collections.Counter(agent["endings"]) == collections.Counter(
            r["ending"] for r in own
        )
        assert agent["rating_interval"]["low"] < agent["rating"] < agent["rating_interval"]["high"]
    for a in rows:
        for b in rows:
            won = a["race"] == b["race"] and a["place"] < b["place"]
            wins[AGENTS.index(a["agent"]), AGENTS.index(b["agent"])] += won
    assert len(stored[1]["head_to_head"]) == 6
    for pair in stored[1]["head_to_head"]:
        i, j = AGENTS.index(pair["agent"]), AGENTS.index(pair["opponent"])
        assert pair["share"] == wins[i, j] / pair["meetings"]
        assert wins[i, j] + wins[j, i] == pair["meetings"]
    wins += 0.5 / 3
    fitted = minimize(lambda r: (wins * np.logaddexp(0, r[None] - r[:, None])).sum(), np.zeros(4)).x
    ratings = [agent["rating"] for agent in stored[1]["agents"]]
    assert ratings == pytest.approx((fitted - fitted.mean()) * 400 / np.log(10), abs=0.2)
    assert min(ratings[:2]) > ratings[2] > ratings[3]


def test_the_named_agents_drove(here):
    rows = [row for row in rows_of(here / "run") if row["agent"] == "throttle"]
    for row in rows[:4]:
        replay = xworld.Replay(here / f"run/replays/{int(row['race']):06}.xwr")
        assert set(replay.actions[:20, int(row["player"])]) == {7}
        assert (replay.actions[:20] != 7).any(axis=0).sum() == 2


def test_any_batch_size_and_python_give_the_same(stored, here, address):
    for games in (1, 5):
        assert race(*FLAGS, f"--num-envs={games}", "--address", address, cwd=here) == stored[1]
    found = xworld.race(AGENTS, players=3, races=34, config="short.json", num_envs=7, out="python")
    assert files_of(here / "python") == files_of(here / "run")
    assert str(found) in run(XWORLD, "race", *FLAGS).stdout
    assert found.agents["trained"].rating == stored[1]["agents"][1]["rating"]
    first = rows_of(here / "run")[:3]
    assert found.seating[0] == [row["agent"] for row in first]
    assert [player.place for player in found.records[0].players] == [int(r["place"]) for r in first]


@pytest.mark.parametrize("python", [False, True])
def test_it_resumes_and_plays_only_what_is_missing(stored, here, python):
    for name in ("report.json", "races.csv", "replays/000004.xwr", "replays/000030.xwr"):
        (here / "run" / name).unlink()
    assert "it has 34 of 36" in run(XWORLD, "replay", "run").stdout
    (here / "run/replays/000005.xwr").write_bytes(b"cut off")
    kept = (here / "run/replays/000006.xwr").stat().st_ino
    assert "not empty" in run(XWORLD, "race", *FLAGS, "--out=run", ok=False).stderr
    other = run(XWORLD, "race", *FLAGS, "--seed=1", "--out=run", "--resume", ok=False)
    assert "another run" in other.stderr
    if python:
        xworld.race(AGENTS, players=3, races=34, config="short.json", out="run", resume=True)
    else:
        race(*FLAGS, "--out=run", "--resume", cwd=here)
    assert files_of(here / "run") == files_of(stored[0] / "run")
    assert (here / "run/replays/000006.xwr").stat().st_ino == kept


def test_replay_verifies_it_and_finds_what_was_changed(stored, here):
    assert "agree with the replays" in run(XWORLD, "replay", "run").stdout
    run(XWORLD, "replay", "run", "--episode=3", "--player=2", "--size=64x36", "--png=a.png")
    assert (
        "--player"
        in run(
            XWORLD, "replay", "run/replays/000003.xwr", "--player=3", "--png=a.png", ok=False
        ).stderr
    )
    report = json.loads((here / "run/report.json").read_text())
    report["agents"][3]["wins"] += 1
    for name, changed, cause in [
        ("report.json", json.dumps(report).encode(), "agents[3].wins"),
        (
            "races.csv",
            (here / "run/races.csv").read_bytes().replace(b"random", b"racer"),
            "races.csv",
        ),
        ("replays/000000.xwr", (here / "run/replays/000003.xwr").read_bytes(), "seed"),
        ("replays/000000.xwr", (here / "run/replays/000001.xwr").read_bytes(), "report.json"),
    ]:
        (here / "run" / name).write_bytes(changed)
        assert cause in run(XWORLD, "replay", "run", ok=False).stderr
        shutil.copy(stored[0] / "run" / name, here / "run" / name)


def test_fewer_agents_than_seats_drive_several_cars_and_names_stay_text(here):
    name = "=<b>&.xww"
    shutil.copy(ROOT / "agents/trained.xww", name)
    flags = ["--agent", f"{name},random,random", "--players=6", "--races=1", "--config=short.json"]
    agents = race(*flags, "--out=few", cwd=here)["agents"]
    assert [(a["name"], a["races"]) for a in agents] == [
        (name, 12),
        ("random", 12),
        ("random (2)", 12),
    ]
    assert "<b>&" not in (here / "few/report.html").read_text()
    assert "'" + name in {row["agent"] for row in rows_of(here / "few")}
    assert "agree with the replays" in run(XWORLD, "replay", "few").stdout


def test_what_is_no_tournament_is_refused_by_name(here):
    for words, cause in [
        ("race --agent trained", "the number of agents must be between 2 and 64"),
        ("race --agent trained,nobody --out new", "unknown agent 'nobody'"),
        ("race --set players=1", "players must be between 2 and 8"),
        ("race --agent random,random,random --players 2 --races 2", "races must be between 3"),
        ("compare run run", "holds a tournament"),
        ("aggregate run", "holds a tournament"),
        ("replay run --agent trained", "share its replays"),
    ]:
        assert cause in run(XWORLD, *words.split(), ok=False).stderr
    assert not (here / "new").exists()
    with pytest.raises(xworld.RequestError, match="an agent is"):
        xworld.race(len)
    with pytest.raises(xworld.RequestError, match="holds a tournament"):
        xworld.Report.load("run")
