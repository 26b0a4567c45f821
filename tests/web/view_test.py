"""The server of xworld view."""

import json
import os
import re
import shutil
import signal
import urllib.error
import urllib.parse
import urllib.request

import pytest
from helpers import ROOT, XWORLD, altered, evaluate, fetch, run, running_server, wait_until

import xworld

SAMPLE = ROOT / "tests/fixtures/scripted.xwr"


def viewing(folder):
    return running_server(folder, kind="view")


def listing(server, **query):
    found = {}

    def is_whole():
        status, answer = fetch(server, "/api/episodes", **query)
        assert status == 200, answer
        found.update(answer)
        return not answer["reading"]

    wait_until(is_whole)
    return found


def showing(server, **query):
    status, page = fetch(server, "/play", **query)
    assert status == 200, page
    return json.loads(re.search(rb'application/json">(.*?)</script>', page, re.DOTALL)[1])


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    evaluate("--agent=throttle,random", "--episodes=130", "--out", folder / "a/b c")
    flags = ["--agent=throttle,random,scripted", "--races=6", "--players=2", "--set=max_frames=300"]
    run(XWORLD, "race", *flags, "--out", folder / "race")
    return folder


@pytest.fixture(scope="module")
def server(runs):
    with viewing(runs) as server:
        yield server


def test_episodes_are_filtered_sorted_and_paged_as_their_report_has_them(server, runs):
    throttle, _ = json.loads((runs / "a/b c/report.json").read_text())["agents"]
    scores = sorted(record["score"] for record in throttle["records"])
    query = {"run": "a/b c", "agent": "throttle", "sort": "score"}
    pages = [listing(server, **query, order="rising", offset=at) for at in (0, 100, 999)]
    assert [row["score"] for page in pages for row in page["episodes"]] == scores
    assert listing(server, **query)["episodes"][0]["score"] == scores[-1]
    (summed,) = pages[0]["runs"]
    assert summed["mean_score"] == pytest.approx(throttle["score"]["mean"])
    assert pages[0]["endings"] == {k.upper(): n for k, n in throttle["endings"].items() if n}
    assert (pages[0]["total"], pages[0]["agents"]) == (272, ["random", "throttle"])
    in_order = [record["score"] for record in throttle["records"]]
    assert [point["mean_score"] for point in pages[0]["curve"][:3]] == in_order[:3]

    rows = listing(server, **query, ending="rival", least=500, most=2000)["episodes"]
    wanted = [
        r for r in throttle["records"] if r["ending"] == "RIVAL" and 500 <= r["score"] <= 2000
    ]
    assert {row["seed"] for row in rows} == {record["episode_seed"] for record in wanted} != set()
    assert listing(server, run="a/b c", seed=rows[0]["seed"])["matching"] == 2
    for key in ("agent", "ending", "frames", "path", "time"):
        values = [row[key] for row in listing(server, sort=key, order="rising")["episodes"]]
        assert values == sorted(values)


def test_a_race_has_a_row_for_each_player_with_its_agent(server, runs):
    rows = listing(server, run="race", sort="path", order="rising")["episodes"]
    lines = [line.split(",") for line in (runs / "race/races.csv").read_text().splitlines()[1:]]
    assert [(row["agent"], row["place"]) for row in rows] == [
        (cells[3].strip('"'), int(cells[5])) for cells in lines
    ]
    shown = showing(server, path=rows[0]["path"], beside=rows[2]["path"])["replays"]
    assert fetch(server, "/play", path=rows[0]["path"], player=2)[0] == 400
    assert [name for each in shown for name in each["drivers"]] == [r["agent"] for r in rows[:4]]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"sort": "luck"}, "sort must be"),
        ({"offset": -1}, "offset must be"),
        ({"least": "nan"}, "least must be"),
        ({"seed": 2**64}, "seed must be"),
        ({"ending": b"\xff"}, "there is no ending"),
    ],
)
def test_a_bad_query_is_refused_by_name(server, query, cause):
    status, answer = fetch(server, "/api/episodes", **query)
    assert (status, cause in answer["error"]) == (400, True)


def test_a_replay_is_explained_by_its_own_agent_while_that_is_unchanged(tmp_path):
    policy, folder = tmp_path / "policy.xww", tmp_path / "runs"
    shutil.copy(ROOT / "agents/trained.xww", policy)
    flags = ["--config=storm", "--episodes=1", "--set=max_frames=3000"]
    evaluate(f"--agent=throttle,{policy}", *flags, "--out", folder / "eval")
    xworld.evaluate(lambda seen: [7] * len(seen), episodes=1, out=folder / "python")
    xworld.evaluate(lambda seen: [7] * len(seen), episodes=1, out=folder / "own", name="scripted")
    xworld.train(steps=20_000, checkpoints=1, out=folder / "train")

    def shown(pattern):
        path = max(folder.glob(pattern)).relative_to(folder)
        return showing(server, path=str(path))["replays"][0]

    with viewing(folder) as server:
        assert shown("eval/*/throttle/*")["crash"]["last_chance_frame"] > 0
        assert shown("eval/*/throttle/*")["explanation"]["agent"] == "throttle"
        assert shown("eval/*/*policy*/*")["explanation"]["agent"] == str(policy)
        assert shown("train/replays/*")["explanation"]["agent"].startswith("checkpoints/")
        assert "ran in the client" in shown("python/*/*/*")["why_unexplained"]
        assert "ran in the client" in shown("own/*/*/*")["why_unexplained"]
        shutil.copy(folder / "train/policy.xww", policy)
        assert "has changed" in shown("eval/*/*policy*/*")["why_unexplained"]
        policy.unlink()
        assert "no such file" in shown("eval/*/*policy*/*")["why_unexplained"]


def test_only_this_machines_names_and_its_own_pages_are_answered(server):
    assert fetch(server, "/", headers={"Host": "localhost:9000"})[0] == 200
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80"):
        assert fetch(server, "/", headers={"Host": host})[0] == 403
    assert fetch(server, "/api/episodes", headers={"Origin": server.address})[0] == 200
    for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
        assert fetch(server, "/api/episodes", headers={"Origin": origin})[0] == 403


def test_nothing_is_served_without_the_secret(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?secret=[0-9a-f]{32}", server.url)
    for path in ("/", "/api/episodes", "/play", "/report", "/absent"):
        for secret in ("", server.secret[:-1], "0" * 32):
            assert fetch(server, path, run="race", secret=secret)[0] == 403


def test_a_report_runs_no_script_and_its_address_opens_nothing_else(server, runs):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{server.address}/report?run=a/b%20c&secret={server.secret}") as report:
        assert report.read() == (runs / "a/b c/report.html").read_bytes()
        assert report.headers["Content-Security-Policy"].startswith("sandbox;")
    assert server.secret not in report.url
    key = report.url.partition("&pass=")[2]
    for other in ("/report?run=race", "/api/episodes?run=race"):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            direct.open(f"{server.address}{other}&pass={key}")


def test_it_follows_a_recording_and_files_that_come_change_and_go(tmp_path, make):
    with viewing(tmp_path) as server:
        assert listing(server)["total"] == 0
        envs = make(4, {"max_frames": 8})
        envs.reset(seed=0)
        recording = envs.record(tmp_path / "new/replays")
        for _ in range(3):
            for _ in range(3):
                envs.step([7] * 4)
            wait_until(lambda: listing(server)["total"] == recording.saved > 0)
        assert listing(server)["curve"][-1]["episodes"] == recording.saved
        envs.stop_recording()

        (tmp_path / "Copied.XWR").write_bytes(SAMPLE.read_bytes()[:99])
        wait_until(lambda: "truncated" in "".join(listing(server)["problems"]))
        (tmp_path / "Copied.XWR").write_bytes(SAMPLE.read_bytes())
        wait_until(lambda: listing(server)["episodes"][0]["path"] == "Copied.XWR")
        assert listing(server)["curve"] == []
        assert listing(server, run=".")["curve"][0]["mean_score"] == xworld.Replay(SAMPLE).score
        shutil.rmtree(tmp_path / "new")
        wait_until(lambda: listing(server)["total"] == 1)
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0


def test_it_reads_only_below_its_folder_and_writes_nothing(tmp_path):
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    for folder in (inside, outside):
        folder.mkdir()
        shutil.copy(SAMPLE, folder / "a.xwr")
    (outside / "report.html").write_text("a secret")
    for name in ("a.xwr", "report.html"):
        (inside / name.replace("a.", "link.")).symlink_to(outside / name)
    (inside / "door").symlink_to(outside)
    (inside / "loop").symlink_to(inside)
    os.mkfifo(inside / "pipe.xwr")
    (tmp_path / "given").symlink_to(inside)
    before = {path: path.lstat().st_mtime_ns for path in [inside, *inside.iterdir()]}
    with viewing(tmp_path / "given") as server:
        assert [row["path"] for row in listing(server)["episodes"]] == ["a.xwr"]
        assert listing(server)["links"] == 4
        for path in ("link.xwr", "door/a.xwr", "../outside/a.xwr", outside / "a.xwr", "pipe.xwr"):
            assert fetch(server, "/play", path=path)[0] == 404
        for folder in (".", "door", "../outside", outside, "a.xwr\0"):
            assert fetch(server, "/report", run=folder)[0] == 404
    assert {path: path.lstat().st_mtime_ns for path in [inside, *inside.iterdir()]} == before


def test_odd_names_and_claims_stay_harmless(tmp_path):
    name = b"<script>&x=1 +%41\xff.xwr"
    shutil.copy(SAMPLE, tmp_path / os.fsdecode(name))
    claim = altered(SAMPLE.read_bytes(), lambda replay: setattr(replay.outcome, "score", -1e300))
    (tmp_path / "claim.xwr").write_bytes(claim)
    (tmp_path / "plan.json").write_text('{"config": {"players": 99}, "agents": [{}]}')
    with viewing(tmp_path) as server:
        odd, claimed = listing(server, sort="score")["episodes"]
        assert (odd["path"], claimed["score"]) == ("<script>&x=1 +%41?.xwr", 0)
        assert showing(server, path=name)["replays"][0]["title"] == odd["path"]
        assert fetch(server, "/play", path=urllib.parse.unquote_to_bytes(odd["link"]))[0] == 200


def test_it_refuses_to_start_where_it_should_not(server, tmp_path):
    for words, cause in [
        ([tmp_path / "absent"], "cannot open the folder"),
        ([SAMPLE], "Not a directory"),
        ([tmp_path, "--listen=0.0.0.0:0"], "only on loopback"),
        ([tmp_path, "--listen=nonsense"], "HOST:PORT"),
        ([tmp_path, "--listen", server.address[7:]], "in use"),
    ]:
        assert cause in run(XWORLD, "view", *words, ok=False, timeout=60).stderr
