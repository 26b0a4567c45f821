"""`xworld train --resume` ends with the files of a run that nothing had stopped."""

import random
import shutil
import signal
import subprocess

import pytest
from helpers import XWORLD, run, running_server, wait_until
from relay import Relay
from training_files import QUICK, curve_of, events_of, train

SEEDS = [*QUICK, "--seeds=2", "--checkpoints=8", "--set=learner.num_envs=64"]


def contents(folder):
    """Every file's bytes, or for those that hold times, what they say besides."""
    found = {}
    for path in filter(lambda each: each.is_file(), folder.rglob("*")):
        name = str(path.relative_to(folder))
        if path.name == "progress.csv":
            found[name] = [row | {"seconds": 0} for row in curve_of(path.parent)]
        elif path.parent.name == "events":
            found[str(path.parent.relative_to(folder))] = events_of(path.parent.parent, "entropy")
        else:
            found[name] = path.suffix in (".xww", ".xwr") and path.read_bytes()
    return found


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    train(*SEEDS, "--out", folder)
    return contents(folder)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_kills_at_random_points_change_no_file(whole, tmp_path, seed):
    dice = random.Random(seed)
    flags = [*SEEDS, "--out", tmp_path, "--resume"]
    for entries in sorted(dice.sample(range(1, len(whole)), 6)):
        with subprocess.Popen([XWORLD, "train", *flags], stdout=subprocess.DEVNULL) as command:
            while command.poll() is None and len(list(tmp_path.rglob("*"))) < entries:
                pass
            command.kill()
        assert command.returncode in (0, -signal.SIGKILL)
    train(*flags)
    assert contents(tmp_path) == whole


@pytest.mark.parametrize("kibibytes", [1, 16, 64])
def test_a_full_disk_is_named_and_changes_no_file(whole, tmp_path, kibibytes):
    flags = [*SEEDS, "--out", tmp_path]
    limited = ["bash", "-c", f'ulimit -f {kibibytes}; exec "$@"', "", XWORLD, "train", *flags]
    assert f"cannot write {tmp_path}" in run(*limited, ok=False).stderr
    train(*flags, "--resume")
    assert contents(tmp_path) == whole


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_to_the_same_bytes_and_repeats_no_step(tmp_path, how):
    world = "--scenario=all" if how == signal.SIGINT else "--opponents=self,scripted"
    flags = ["--steps=400k", "--mix=varied", "--set=max_frames=900", "--checkpoints=20", world]
    flags += ["--set=learner.num_envs=512", "--set=cost.steer=1", "--set=learner.cost_limit=3"]
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    train(*flags, "--out", whole)
    # The line passes the first few states and no more, so the kill comes early on any machine.
    with running_server() as server, Relay(server.address, capacity=6 << 20) as relay:
        command = [XWORLD, "train", *flags, "--out", cut, "--address", relay.address]
        with subprocess.Popen(command) as client:
            wait_until((cut / "resume.xwt").exists)
            client.send_signal(how)
    assert not (cut / "policy.xww").exists()
    assert "not finished" in run(XWORLD, "aggregate", cut, ok=False).stderr
    # A kill can leave events that are newer than the state.
    shutil.copy(max(whole.glob("events/*")), cut / "events/events.out.tfevents.00099")

    train(*flags, "--out", cut, "--resume")
    assert (cut / "policy.xww").read_bytes() == (whole / "policy.xww").read_bytes()
    assert [row | {"seconds": 0} for row in curve_of(cut)] == [
        row | {"seconds": 0} for row in curve_of(whole)
    ]
    assert events_of(cut, "entropy") == events_of(whole, "entropy")


def test_resuming_refuses_another_run_and_a_damaged_state(tmp_path):
    out = ["--out", tmp_path / "run"]
    first = train(*QUICK, *out)
    assert train(*QUICK, *out, "--resume") == first
    assert "not empty" in run(XWORLD, "train", *QUICK, *out, ok=False).stderr
    other = run(XWORLD, "train", *QUICK, *out, "--resume", "--set=learner.clip=0.5", ok=False)
    assert "learner.clip is 0.2 in training.json, but 0.5 in this one" in other.stderr
    state = tmp_path / "run/resume.xwt"
    state.write_bytes(state.read_bytes()[:-9])
    damaged = run(XWORLD, "train", *QUICK, *out, "--resume", ok=False)
    assert "resume.xwt: the file is truncated" in damaged.stderr
