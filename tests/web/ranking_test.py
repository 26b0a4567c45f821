"""xworld ranking and xworld submit."""

import contextlib
import json
import shutil
import sqlite3

import numpy as np
import onnx
import pytest
from helpers import ROOT, XWORLD, altered, fetch, run, running_server, wait_until

import xworld

FIXTURES = ROOT / "tests/fixtures"
SAMPLE = (FIXTURES / "scripted.xwr").read_bytes()
TRAINED = (ROOT / "agents/trained.xww").read_bytes()


@pytest.fixture
def ranking(tmp_path):
    def start(*flags, **options):
        return running_server("--db", tmp_path / "ranking.db", *flags, kind="ranking", **options)

    return start


def post(server, file, name="Ada", headers=()):
    return fetch(server, "/api/submissions", file, headers, name=name)


def board(server, name="drivers/normal"):
    return fetch(server, f"/api/boards/{name}")[1]


def scored(server, entry):
    path = f"/api/submissions/{entry['id']}"
    wait_until(lambda: fetch(server, path)[1]["state"] != "QUEUED", 120)
    return fetch(server, path)[1]


def submit(server, file, *flags, name="Ada", **options):
    return run(XWORLD, "submit", file, "--to", server.address, "--name", name, *flags, **options)


def drive(make, folder, config=None, seed=0):
    envs = make(1, config)
    envs.reset(seed=[seed])
    envs.record(folder)
    for _ in range(50):
        envs.step([7])
    envs.close()
    return next(folder.iterdir()).read_bytes()


def steady(make, outputs, config=None):
    """An agent that always gives these outputs."""
    layer = (np.zeros((len(outputs), 104), np.float32), np.array(outputs, np.float32))
    return xworld.pack_weights([layer], make(1, config).batch_spec)


def model(path, body, given="float[N, 104] x", made="int64[N] y"):
    text = f'<ir_version: 9, opset_import: ["" : 18]> driver ({given}) => ({made}) {{ {body} }}'
    onnx.save(onnx.parser.parse_model(text), path)
    return path


def test_drivers_are_ranked_on_their_presets_board_by_the_score_that_it_plays(
    ranking, make, tmp_path
):
    short = drive(make, tmp_path / "a", {"frame_skip": 1, "reward": {"fall": -1}})
    with ranking() as server:
        assert post(server, short, " <b>Zoë</b> ")[0] == 201
        entry = json.loads(
            submit(server, FIXTURES / "scripted.xwr", "--json", name="A&b=+ %").stdout
        )
        assert (entry["rank"], entry["score"]) == (
            1,
            xworld.Replay(FIXTURES / "scripted.xwr").score,
        )
        post(
            server, altered(short, lambda replay: setattr(replay.config.camera, "width", 32)), "Tie"
        )
        rows = [(row["rank"], row["name"]) for row in board(server)["entries"]]
        assert rows == [(1, "A&b=+ %"), (2, "<b>Zoë</b>"), (2, "Tie")]
        assert fetch(server, f"/api/submissions/{entry['id']}/replay") == (200, SAMPLE)
        assert b"<b>Zo" not in fetch(server, "/play", entry=1)[1]

        status, again = post(server, SAMPLE, "Thief")
        assert (status, again) == (200, entry | {"duplicate": True})
        for preset in ("storm", "varied", "lag"):
            assert post(server, drive(make, tmp_path / preset, preset))[0] == 201
            assert board(server, f"drivers/{preset.upper()}")["total"] == 1
        assert board(server)["total"] == 3
        assert fetch(server, "/api/boards/drivers/easy")[0] == 404
        assert len(fetch(server, "/api/boards/drivers/normal", offset=2)[1]["entries"]) == 1


def test_what_proves_nothing_is_refused_with_its_cause(ranking, make, tmp_path):
    def steer(replay):
        replay.actions = bytes(200) + replay.actions[200:]

    run(XWORLD, "race", "--agent=throttle,random", "--races=2", "--out", tmp_path / "race")
    refused = [
        (altered(SAMPLE, steer), "diverges"),
        (altered(SAMPLE, lambda replay: setattr(replay.outcome, "score", 9e4)), "that it claims"),
        ((FIXTURES / "staged.xwr").read_bytes(), "staged start"),
        ((tmp_path / "race/replays/000000.xwr").read_bytes(), "a race"),
        (drive(make, tmp_path / "a", {"rivals": 3}), "rivals is 3 in the replay, but 7 in normal"),
        (drive(make, tmp_path / "b", {"max_frames": 36000}), "max_frames is 36000"),
        (drive(make, tmp_path / "c", {"physics": {"road_width": 2}}), "road_width"),
        (SAMPLE[:-1], "truncated"),
        (b"", "no replay (.xwr)"),
        (b"a=b&" * 9000, "no replay (.xwr)"),
        (TRAINED[:-1], "truncated"),
        (steady(make, [0] * 36, {"frame_skip": 1}), "frame_skip"),
    ]
    with ranking() as server:
        for file, cause in refused:
            status, answer = post(server, file)
            assert (status, cause in answer["error"]) == (400, True), answer
        for name in ("", " ", "x" * 65, "a\nb", "\x1b[2J", "\x9b2J", b"\xff"):
            assert "name" in post(server, SAMPLE, name)[1]["error"]
        assert post(server, SAMPLE, headers={"Origin": "http://example.org"})[0] == 403
        assert post(server, SAMPLE, headers={"Host": "example.org"})[0] == 403
        form = {"Content-Type": "multipart/form-data; boundary=x"}
        assert "not a form" in post(server, SAMPLE, headers=form)[1]["error"]
        assert "staged start" in submit(server, FIXTURES / "staged.xwr", ok=False).stderr
        assert board(server)["total"] == board(server, "agents")["total"] == 0
        assert post(server, SAMPLE, "é" * 64)[0] == 201
    assert "cannot reach" in submit(server, FIXTURES / "scripted.xwr", ok=False).stderr


def test_an_agent_scores_as_in_an_evaluation_of_the_secret_seed(ranking, make, tmp_path):
    with ranking("--episodes=40") as server:
        status, entry = post(server, steady(make, np.eye(36)[7]))
        assert (status, entry["state"]) == (202, "QUEUED")
        entry = scored(server, entry)
        analogue = scored(
            server, post(server, steady(make, [0, 1, 0, 0], {"action": "continuous"}))[1]
        )
        assert [row["rank"] for row in board(server, "agents")["entries"]] == [1, 1]
        assert analogue["tasks"] == entry["tasks"]
        assert fetch(server, "/play", entry=entry["id"])[0] == 404
        assert fetch(server, f"/api/submissions/{entry['id']}/replay")[0] == 404
    with contextlib.closing(sqlite3.connect(tmp_path / "ranking.db")) as database:
        seed = int(database.execute("SELECT seed FROM settings").fetchone()[0], 16)
    assert (tmp_path / "ranking.db").stat().st_mode & 0o077 == 0
    assert "seed" not in json.dumps(entry)
    assert [task["preset"] for task in entry["tasks"]] == ["normal", "extra", "rain", "storm"]
    for task in entry["tasks"]:
        flags = ["--agent=throttle", "--episodes=40", f"--seed={seed}", "--config", task["preset"]]
        expected = json.loads(run(XWORLD, "eval", "--json", *flags).stdout)["agents"][0]["score"]
        assert (task["score"], task["score_interval"]) == (
            expected["mean"],
            expected["mean_interval"],
        )
    assert entry["score"] == pytest.approx(np.mean([task["score"] for task in entry["tasks"]]))
    assert entry["score_interval"]["low"] < entry["score"] < entry["score_interval"]["high"]


def test_a_model_is_played_only_if_allowed_and_one_that_fails_says_why(ranking, tmp_path):
    sees = "uint8[N, 16, 24, 3] pixels"
    flat = "f = Flatten(pixels) c = Cast<to=1>(f) z = Sub(c, c) y = ArgMax<axis=1, keepdims=0>(z)"
    blind = model(tmp_path / "blind.onnx", flat, given=sees)
    (tmp_path / "camera.json").write_text('{"camera": {"width": 24, "height": 16}}')
    (tmp_path / "easy.json").write_text('{"rivals": 0}')
    wild = model(tmp_path / "wild.onnx", "y = ArgMin<axis=1, keepdims=0, select_last_index=1>(x)")
    with ranking("--episodes=2") as server:
        assert "--allow-onnx" in submit(server, blind, ok=False).stderr
    with ranking("--allow-onnx") as server:
        assert "pixels" in submit(server, blind, ok=False).stderr
        assert "rivals" in submit(server, wild, "--config", tmp_path / "easy.json", ok=False).stderr
        for file, flags in [(wild, []), (blind, ["--config", tmp_path / "camera.json"])]:
            entry = json.loads(submit(server, file, "--json", *flags).stdout)
        assert scored(server, entry)["rank"] == 1
        (failed,) = board(server, "agents")["unranked"]
        assert (failed["state"], "action" in failed["problem"]) == ("FAILED", True)
        assert f"{server.address}?board=agents" in submit(server, wild).stdout


def test_each_limit_holds_and_is_named(ranking, make):
    with ranking("--max-file=1", "--max-queue=1", "--max-entries=2", "--max-rate=5") as server:
        answers = [
            post(server, file)
            for file in (bytes(9 << 20), TRAINED, steady(make, [0] * 36), SAMPLE, SAMPLE[:-1], b"x")
        ]
    assert [status for status, _ in answers] == [413, 202, 503, 201, 503, 429]
    errors = [answer["error"] for status, answer in answers if status >= 400]
    for error, cause in zip(errors, ["1 MiB", "queue is full", "2 entries", "5 subm"], strict=True):
        assert cause in error
    with ranking("--max-seconds=0.05") as server:
        assert "longer than" in scored(server, answers[1][1])["problem"]
        assert post(server, TRAINED)[0] == 202
        assert post(server, SAMPLE + bytes(1 << 20))[0] == 413


def test_entries_and_the_queue_survive_a_kill_and_the_operator_removes_one(ranking, tmp_path):
    remove = [XWORLD, "ranking", "--db", tmp_path / "ranking.db", "--remove"]
    with ranking("--episodes=16") as server:
        driver, agent = post(server, SAMPLE)[1], post(server, TRAINED)[1]
    with ranking() as server:
        assert board(server)["entries"] == [driver]
        assert scored(server, agent)["score"] > 20_000
        assert post(server, TRAINED)[1]["duplicate"]
        assert TRAINED[99_000:99_064] not in (tmp_path / "ranking.db").read_bytes()
        run(*remove, agent["id"])
        assert board(server, "agents")["total"] == 0
        assert "no such entry" in run(*remove, agent["id"], ok=False).stderr
        assert post(server, TRAINED)[1]["id"] > agent["id"]
        server.terminate()
        assert server.wait(30) == 0


def test_a_database_that_it_cannot_keep_is_refused_untouched(ranking, tmp_path):
    with ranking():
        pass
    shutil.copy(tmp_path / "ranking.db", tmp_path / "newer.db")
    for name, sql in [("newer.db", "PRAGMA user_version = 2"), ("other.db", "CREATE TABLE a (b)")]:
        with contextlib.closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute(sql)
    (tmp_path / "notes.txt").write_text("my notes" * 99)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for words, cause in [
        ("newer.db", "upgrade XWorld"),
        ("other.db", "not a ranking's"),
        ("notes.txt", "not a database"),
        ("absent/a.db", "cannot open"),
        ("absent.db --remove=1", "cannot open"),
        ("ranking.db --episodes=8", "1024 episodes"),
    ]:
        command = [XWORLD, "ranking", "--listen=127.0.0.1:0", "--db", *words.split()]
        assert cause in run(*command, cwd=tmp_path, ok=False, timeout=60).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
