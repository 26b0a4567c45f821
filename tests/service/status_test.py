"""`xworld status` lists a shared server's batches and jobs, and frees one."""

import concurrent.futures
import contextlib
import json
import re
import subprocess

import pytest
from helpers import THROTTLE, XWORLD, run, running_server, status_of, wait_until

import xworld

ENDLESS = ["eval", "--agent=planner", "--episodes=100000", "--num-envs=24"]


def status(server, *flags, ok=True):
    return run(XWORLD, "status", "--address", server.address, *flags, ok=ok)


@contextlib.contextmanager
def endless_job(server):
    command = [XWORLD, *ENDLESS, "--address", server.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as client:
        try:
            wait_until(lambda: status_of(server)["steps"] > 0)
            yield client
        finally:
            client.kill()


def test_it_lists_batches_and_jobs_oldest_first_without_their_ids(tmp_path):
    with running_server("--threads=1") as server:
        assert status_of(server)["hosted"] == []
        small = xworld.VectorEnv(5, address=server.address)
        xworld.Env(address=server.address).close()
        large = xworld.VectorEnv(2000, address=server.address)
        large.record(tmp_path)
        with endless_job(server):
            whole, text = status_of(server), status(server).stdout
        hosted = whole["hosted"]
        assert [(each["number"], each["kind"]) for each in hosted] == [
            (1, "batch"),
            (3, "batch"),
            (4, "evaluation"),
        ]
        assert [each["games"] for each in hosted] == [5, 2000, 24]
        memory = [each["reserved_bytes"] for each in hosted]
        assert 0 < memory[0] < memory[1]
        assert sum(memory) == whole["reserved_bytes"]
        ages = [each["age_seconds"] for each in hosted]
        assert ages[0] > ages[1] > ages[2] > 0
        assert re.search(r"^3 +batch +2,000 +\d+ +\d+$", text, re.MULTILINE)
        assert not re.search("[0-9a-f]{32}", text + json.dumps(whole))
        small.close()
        large.close()


def test_a_freed_batch_tells_its_owner_and_leaves_the_others_alone():
    with running_server("--max-streams=2") as server:  # So no stream is left for the command.
        freed, other = (xworld.VectorEnv(games, address=server.address) for games in (7, 1))
        freed.reset()
        other.reset()
        after = json.loads(status(server, "--free=1", "--json").stdout)
        assert [each["number"] for each in after["hosted"]] == [2]
        assert (after["batches"], after["games"]) == (1, 1)
        assert after["reserved_bytes"] == after["hosted"][0]["reserved_bytes"]
        for _ in range(2):
            with pytest.raises(xworld.ServerError, match=r"batch 1 was freed .*status --free"):
                freed.step([THROTTLE] * 7)
        for number in (1, 3):
            said = status(server, f"--free={number}", ok=False).stderr
            assert f"no batch or job number {number}" in said
        for number in (0, -2, 2**32 + 2, "two"):
            assert "--free" in status(server, f"--free={number}", ok=False).stderr
        assert other.step([THROTTLE])[4]["frame"] == 4
        freed.close()
        other.close()


def test_freeing_a_batch_ends_the_call_that_its_owner_waits_for():
    with concurrent.futures.ThreadPoolExecutor() as pool, running_server("--threads=1") as server:
        envs = xworld.VectorEnv(50, {"frame_skip": 1000}, address=server.address)
        envs.reset()
        rollout = pool.submit(envs.rollout, "planner", 20_000)  # It would take hours.
        wait_until(lambda: status_of(server)["steps"] > 0)
        status(server, "--free=1")
        with pytest.raises(xworld.ServerError, match="batch 1 was freed"):
            rollout.result(120)
        assert status_of(server)["reserved_bytes"] == 0
        envs.close()


def test_a_freed_job_stops_and_tells_its_owner():
    with running_server("--threads=1") as server, endless_job(server) as client:
        status(server, "--free=1")
        assert client.wait(120) == 1
        assert "job 1 was freed" in client.stderr.read()
        after = status_of(server)
        assert [after[key] for key in ("batches", "games", "reserved_bytes")] == [0, 0, 0]
