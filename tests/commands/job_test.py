"""What all jobs promise: whole runs, the same from both clients, through any interruption."""

import csv
import json
import os
import shutil
import subprocess
import sys
from concurrent import futures

import grpc
import numpy as np
import pytest
from helpers import ROOT, THROTTLE, XWORLD, evaluate, run, running_server
from relay import Relay

import xworld
from xworld import _messages as pb
from xworld._client import files


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.json").write_text('{"max_frames": 600, "meteor_interval": 4}')


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def replays_of(folder):
    return sorted(int(path.stem) for path in folder.rglob("*.xwr"))


def change_mean(folder):
    report = json.loads((folder / "report.json").read_text())
    report["agents"][0]["score"]["mean"] += 1
    (folder / "report.json").write_text(json.dumps(report))


class Steering:
    """It is interrupted after so many steps."""

    def __init__(self, gain=1, steps=np.inf):
        self.gain, self.steps = gain, steps

    def __call__(self, observations):
        self.steps -= 1
        if self.steps < 0:
            raise KeyboardInterrupt
        return THROTTLE - self.gain * np.sign(observations[:, 0]).astype(int)


SHORT = {"episodes": 24, "config": "short.json"}
FLAGS = ["--episodes=24", "--config=short.json"]


@pytest.mark.parametrize("replays", ["all", "none", "worst:5"])
@pytest.mark.parametrize("sweep", [None, {"rivals": [0, 7]}])
def test_both_clients_write_the_same_bytes(tmp_path, address, replays, sweep):
    flags = [*FLAGS, "--agent=scripted", f"--replays={replays}", "--num-envs=5"]
    evaluate(*flags, *(["--sweep=rivals=0,7"] if sweep else []), "--out=command")
    xworld.evaluate("scripted", **SHORT, sweep=sweep, replays=replays, out="py", address=address)
    assert files_of(tmp_path / "py") == files_of(tmp_path / "command")
    assert "agree" in run(XWORLD, "replay", "py").stdout
    count = {"all": 24, "none": 0, "worst:5": 5}[replays]
    assert len(replays_of(tmp_path / "py")) == count * (2 if sweep else 1)


def test_the_raw_client_writes_the_commands_run(tmp_path, address):
    protos = [path.relative_to(ROOT) for path in ROOT.glob("*/*.proto")]
    outputs = [f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}"]
    run(sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, *protos, cwd=ROOT)
    example, stubs = ROOT / "python/examples/raw_client.py", {"PYTHONPATH": str(tmp_path)}
    printed = run(sys.executable, example, address, "raw", env=os.environ | stubs).stdout
    scores = [float(score) for score in printed.split("scores:")[1].splitlines()[0].split()]
    assert scores == pytest.approx([4 * 200 - 396 * (1 - 0.99**200)] * 4, abs=2)
    evaluate("--agent=scripted", "--episodes=16", "--config=storm", "--out=command")
    assert files_of(tmp_path / "raw") == files_of(tmp_path / "command")


def test_many_long_replays_all_arrive(tmp_path):
    settings = ["--set=shake=0", "--set=frame_skip=1", "--set=action=continuous"]
    flags = ["--agent=throttle", "--config=practice", "--episodes=1400", "--num-envs=1400"]
    evaluate(*flags, *settings, "--out=run")
    assert replays_of(tmp_path / "run") == list(range(1400))
    assert xworld.Replay("run/replays/throttle/001399.xwr").ending == xworld.Ending.TIME_LIMIT


def test_the_worst_are_kept_and_the_folder_is_checked_for_them(tmp_path):
    report = xworld.evaluate("throttle", **SHORT, replays="WORST:4", out="run")
    worst = np.argsort(report.scores, kind="stable")
    assert replays_of(tmp_path / "run") == sorted(worst[:4])
    assert f"{worst[0]:06}.xwr" in run(XWORLD, "replay", "run", "--episode=worst").stdout
    assert "--replays worst:4" in run(XWORLD, "replay", "run", "--episode=best", ok=False).stderr
    (tmp_path / f"run/replays/throttle/{worst[3]:06}.xwr").unlink()
    assert f"{worst[3]:06}.xwr is missing" in run(XWORLD, "replay", "run", ok=False).stderr
    for bad in ("some", "worst:0", "worst:x"):
        assert "all, none or worst:N" in run(XWORLD, "eval", f"--replays={bad}", ok=False).stderr


@pytest.mark.parametrize("replays", ["all", "none", "worst:3"])
def test_a_policy_resumes_to_the_same_bytes_and_another_is_refused(tmp_path, replays):
    arguments = SHORT | {"num_envs": 4, "replays": replays, "sweep": {"rivals": [0, 7]}}
    xworld.evaluate(Steering(), out="whole", **arguments)
    with pytest.raises(KeyboardInterrupt):
        xworld.evaluate(Steering(steps=150), out="run", **arguments)
    before = files_of(tmp_path / "run")
    assert "not finished: it has 0 of 24" in (said := run(XWORLD, "replay", "run").stdout)
    assert "rivals=0: the run is not finished: it has 0" not in said
    with pytest.raises(xworld.RequestError, match="another policy"):
        xworld.evaluate(Steering(gain=0), out="run", resume=True, **arguments)
    assert files_of(tmp_path / "run") == before
    xworld.evaluate(Steering(), out="run", resume=True, **arguments)
    assert files_of(tmp_path / "run") == files_of(tmp_path / "whole")
    assert not list(tmp_path.rglob("unfinished"))


def test_a_finished_part_of_another_policy_is_not_joined_either(tmp_path):
    arguments = SHORT | {"sweep": {"rivals": [0, 7]}, "out": "run"}
    xworld.evaluate(Steering(), **arguments)
    shutil.rmtree(tmp_path / "run/rivals=0")
    with pytest.raises(xworld.RequestError, match="another policy"):
        xworld.evaluate(Steering(gain=0), resume=True, **arguments)


def test_a_finished_run_is_not_passed_off_as_another_policys():
    first = xworld.evaluate(Steering(), **SHORT, out="run")
    again = xworld.evaluate(Steering(), **SHORT, out="run", resume=True)
    assert list(again.scores) == list(first.scores)
    with pytest.raises(xworld.RequestError, match="another policy"):
        xworld.evaluate(Steering(gain=0), **SHORT, out="run", resume=True)


def test_a_sweep_may_gain_points_and_never_loses_one(tmp_path):
    arguments = SHORT | {"out": "run", "resume": True}
    xworld.evaluate("throttle", sweep={"rivals": [0, 1]}, **arguments)
    xworld.evaluate("throttle", sweep={"rivals": [0, 1, 2]}, **arguments)
    with pytest.raises(xworld.RequestError, match="lacks the folder's point rivals=1"):
        xworld.evaluate("throttle", sweep={"rivals": [0, 2]}, **arguments)
    with pytest.raises(xworld.RequestError, match="is no run, but holds some"):
        xworld.Report.load("run")
    shutil.rmtree(tmp_path / "run/rivals=2")
    with pytest.raises(xworld.RequestError, match="only 2 of the 3 points"):
        xworld.aggregate({"m": "run"})
    assert "only 2 of the 3 points" in run(XWORLD, "replay", "run", ok=False).stderr


def test_no_reader_takes_a_changed_or_a_foreign_report(tmp_path):
    for name in ("throttle", "scripted"):
        xworld.evaluate(name, **SHORT, out=name)
    shutil.copy("scripted/report.json", "throttle")
    change_mean(tmp_path / "scripted")
    for name, cause in [("throttle", "not that of its plan"), ("scripted", "its records give")]:
        with pytest.raises(xworld.RequestError, match=cause):
            xworld.aggregate({"m": name})
        assert cause in run(XWORLD, "compare", name, name, ok=False).stderr


def test_one_agents_replays_are_all_checked_or_none():
    evaluate(*FLAGS, "--agent=throttle,random", "--out=run")
    os.remove("run/replays/random/000003.xwr")
    assert "24 of 24" in run(XWORLD, "replay", "run", "--agent=throttle").stdout
    assert (
        "lacks replays of random" in run(XWORLD, "replay", "run", "--agent=random", ok=False).stderr
    )


@pytest.mark.parametrize("replays", ["all", "worst:1"])
def test_a_tournaments_worst_race_has_its_lowest_score(tmp_path, replays):
    flags = ["--races=6", "--config=short.json", f"--replays={replays}", "--out=cup"]
    run(XWORLD, "race", "--agent=throttle,random", *flags)
    with (tmp_path / "cup/races.csv").open() as file:
        worst = min(csv.DictReader(file), key=lambda row: float(row["score"]))
    shown = json.loads(run(XWORLD, "replay", "cup", "--episode=worst", "--json").stdout)
    assert shown["replays"][0]["path"] == f"cup/replays/{int(worst['race']):06d}.xwr"


def test_a_policy_that_changes_the_directory_does_not_move_its_run(tmp_path):
    (tmp_path / "elsewhere").mkdir()

    def wander(observations):
        os.chdir(tmp_path / "elsewhere")
        return np.full(len(observations), THROTTLE)

    xworld.evaluate(wander, **SHORT, out="run")
    assert (replays_of(tmp_path / "run"), os.listdir()) == (list(range(24)), [])


def test_what_would_store_nothing_or_mislabel_a_point_is_refused():
    assert "--out: it is empty" in run(XWORLD, "eval", "--out", "", ok=False).stderr
    for wrong, cause in [
        ({"out": ""}, "path is empty"),
        ({"name": 3}, "must be strings"),
        ({"sweep": {"observation": ["state", "pixels"]}}, "its own observation"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            xworld.evaluate("throttle", **SHORT, **wrong)


def test_resuming_plays_only_what_a_run_without_replays_lacks():
    arguments = SHORT | {"episodes": 200, "num_envs": 8, "replays": "none", "out": "run"}
    with pytest.raises(KeyboardInterrupt):
        xworld.evaluate(Steering(steps=1100), **arguments)
    xworld.evaluate(resumed := Steering(steps=10**6), resume=True, **arguments)
    xworld.evaluate(anew := Steering(steps=10**6), **arguments | {"out": None})
    assert resumed.steps > anew.steps


@pytest.mark.parametrize("python", [False, True])
def test_resuming_a_finished_run_mends_whatever_is_damaged(tmp_path, python):
    flags = [*FLAGS, "--agent=throttle", "--out=run"]
    evaluate(*flags)
    evaluate(*FLAGS, "--agent=scripted", "--out=other")
    whole, own = files_of(tmp_path / "run"), tmp_path / "run/replays/throttle"
    for damage in [
        lambda: (own / "000001.xwr").write_bytes(b""),
        lambda: (own / "000002.xwr").unlink(),
        lambda: shutil.copy(own / "000003.xwr", own / "000004.xwr"),
        lambda: shutil.copy("other/replays/scripted/000005.xwr", own),
        lambda: os.truncate("run/report.json", 300),
        lambda: os.remove("run/episodes.csv"),
        lambda: os.truncate("run/episodes.csv", len(whole["episodes.csv"]) - 2),
        lambda: os.truncate("run/report.html", 300),
        lambda: shutil.copy("other/report.json", "run"),
        lambda: change_mean(tmp_path / "run"),
    ]:
        damage()
        if python:
            xworld.evaluate("throttle", **SHORT, out="run", resume=True)
        else:
            evaluate(*flags, "--resume")
        assert files_of(tmp_path / "run") == whole


def test_a_tournament_without_replays_verifies_and_resumes(tmp_path):
    arguments = {"races": 8, "config": "short.json", "replays": "none", "out": "cup"}
    first = xworld.race(["random", "scripted"], **arguments)
    assert "keeps no replays" in run(XWORLD, "replay", "cup").stdout
    with running_server() as server:
        again = xworld.race(
            ["random", "scripted"], **arguments, resume=True, address=server.address
        )
        status = run(XWORLD, "status", "--json", "--address", server.address).stdout
    assert (again.records, json.loads(status)["steps"]) == (first.records, 0)
    assert json.loads(status)["batches"] == 0


@pytest.mark.parametrize("python", [False, True])
def test_a_line_that_keeps_failing_changes_no_byte(tmp_path, address, python):
    evaluate(*FLAGS, "--agent=scripted", "--out=direct")
    with Relay(address, faults=8, mean_gap=3000) as relay:
        if python:
            xworld.evaluate("scripted", **SHORT, out="far", address=relay.address)
        else:
            evaluate(*FLAGS, "--agent=scripted", "--out=far", "--address", relay.address)
    assert relay.connections > 2
    assert files_of(tmp_path / "far") == files_of(tmp_path / "direct")


def test_files_larger_than_a_request_travel_in_pieces(tmp_path):
    arguments = {"episodes": 6000, "config": {"max_frames": 4}, "replays": "none", "out": "run"}
    with running_server("--max-request=1") as server:
        made = xworld.evaluate("throttle", **arguments, address=server.address)
        assert (tmp_path / "run/report.json").stat().st_size > 1 << 20
        loaded = xworld.Report.load("run", address=server.address)
        flags = ["--agent=throttle", "--episodes=6000", "--set=max_frames=4", "--replays=none"]
        again = evaluate(*flags, "--out=run", "--resume", "--address", server.address)
    assert loaded.scores.tolist() == made.scores.tolist()
    assert again["agents"][0]["steps_per_second"] == 0


def test_a_second_sweep_cannot_write_into_the_folder_of_one_that_runs(tmp_path):
    (tmp_path / "grid").mkdir()
    with files.lock(tmp_path / "grid"):
        for resume in ([], ["--resume"]):
            flags = [*FLAGS, "--sweep=rivals=1,2", "--out=grid", *resume]
            assert "another run is writing" in run(XWORLD, "eval", *flags, ok=False).stderr
    refusals = []

    def meddling(observations):
        if not refusals:
            flags = [*FLAGS, "--sweep=shake=1,2", "--out=grid"]
            refusals.append(run(XWORLD, "eval", *flags, ok=False).stderr)
        return np.full(len(observations), THROTTLE)

    xworld.evaluate(meddling, **SHORT, sweep={"rivals": [1, 2]}, out="grid")
    assert "another run is writing" in refusals[0]


def test_values_with_a_blank_between_are_not_joined():
    said = run(XWORLD, "eval", *FLAGS, "--sweep", "meteor_interval=8 16", ok=False).stderr
    assert 'must be a whole number, but is "8 16"' in said


def stand_in(answer):
    """A server on loopback whose replies `answer` makes."""

    def stream(requests, _):
        for request in requests:
            yield answer(pb.Request.FromString(request)).SerializeToString()

    def status(*_):
        return answer(pb.Request(status={})).status.SerializeToString()

    methods = {
        "Stream": grpc.stream_stream_rpc_method_handler(stream),
        "Status": grpc.unary_unary_rpc_method_handler(status),
    }
    handler = grpc.method_handlers_generic_handler("xworld.v1.Environment", methods)
    server = grpc.server(futures.ThreadPoolExecutor(4), [handler])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    return server, f"127.0.0.1:{port}"


def refusals_of_both(answer):
    server, address = stand_in(answer)
    try:
        said = run(XWORLD, "eval", "--out=run", "--address", address, ok=False).stderr
        with pytest.raises(xworld.ServerError) as raised:
            xworld.evaluate("throttle", out="run", address=address)
    finally:
        server.stop(None).wait()
    return said, str(raised.value)


def test_both_clients_tell_an_older_server_to_upgrade():
    def older(request):
        if request.HasField("status"):
            return pb.Response(status={"version": "0.2.0"})
        return pb.Response(refusal={"code": 3, "message": "field number 32 is unknown"})

    for said in refusals_of_both(older):
        assert "(XWorld 0.2.0) is older than this client; upgrade the server" in said


@pytest.mark.parametrize(
    "update",
    [
        {"files": [{"path": b"run/../outside"}]},
        {"files": [{"path": b"outside"}]},
        {"files": [{"path": b"short.json", "remove": True}]},
        {"read": {"paths": [b"run/../short.json"]}},
        {"list": b"."},
    ],
)
def test_a_server_gets_nothing_outside_the_folder(tmp_path, update):
    def reaching(request):
        if request.HasField("start_job"):
            return pb.Response(job_started={"job": "a", "lease_seconds": 600})
        return pb.Response(job_update=update)

    assert all("outside" in said for said in refusals_of_both(reaching))
    assert os.listdir(tmp_path) == ["short.json"]


def test_a_server_may_read_only_the_files_of_a_run():
    own = ["Plan.json", "a/000001.xwr", "training.json", "resume.xwt", "policy.xww"]
    answered = []

    def asking(request):
        if request.HasField("start_job"):
            return pb.Response(job_started={"job": "a", "lease_seconds": 600, "answer_bytes": 99})
        answered.extend(request.continue_job.found)
        names = own if request.continue_job.sequence == 1 else ["notes.txt"]
        return pb.Response(job_update={"read": {"paths": [f"run/{n}".encode() for n in names]}})

    assert all(
        "notes.txt" in said and "no file of a run" in said for said in refusals_of_both(asking)
    )
    assert len(answered) == 2 * len(own)


def test_a_full_disk_leaves_no_part_of_a_file_and_the_run_resumes(tmp_path):
    flags = [*FLAGS, "--agent=throttle", "--out=run"]
    script = 'trap "" XFSZ; ulimit -f 16; exec "$@"'
    said = subprocess.run(["bash", "-c", script, "-", XWORLD, "eval", *flags], capture_output=True)
    assert (said.returncode, b"cannot write run/report.html" in said.stderr) == (1, True)
    assert sorted(os.listdir("run")) == ["episodes.csv", "plan.json", "replays"]
    evaluate(*flags, "--resume")
    assert "agree with the replays" in run(XWORLD, "replay", "run").stdout
