"""Copies of an env hold its opponents and its agents' memories, and no memory outlasts its game."""

import copy

import numpy as np
import onnx
import pytest
from helpers import ROOT, THROTTLE, assert_same, running_server, status_of

import xworld
from xworld import _messages as pb
from xworld._client import files

SHORT = ["practice", {"max_frames": 120}]


def counter(values=1):
    """Its action is the number of steps that it remembers, which is at most 30 here."""
    text = f"""<ir_version: 9, opset_import: ["" : 18]>
        g (float[N, 104] state, int64[N, {values}] memory)
            => (int64[N] action, int64[N, {values}] next_memory) {{
        one = Constant<value_ints=[1]>()
        action = ReduceMax<keepdims=0>(memory, one)
        next_memory = Add(memory, one) }}"""
    return onnx.parser.parse_model(text).SerializeToString()


COUNTER = counter()


@pytest.fixture(scope="module")
def address():
    with running_server("--allow-onnx") as server:
        yield server.address


def play(envs, steps):
    """Every owner of a memory acts on every step."""
    return [(envs.advise(COUNTER), envs.rollout(COUNTER, 1).actions) for _ in range(steps)]


@pytest.mark.parametrize("way", ["pickle", "checkpoint"])
@pytest.mark.parametrize("race", [False, True])
def test_a_copy_goes_on_as_the_original_does(make, tmp_path, way, race):
    def new(opponents):
        if race:
            return make(3, SHORT, xworld.RaceEnv, players=3)
        return make(3, SHORT, opponents=opponents)

    envs = new([COUNTER, "scripted"])
    envs.reset(seed=0)
    if not race:
        envs.set_opponents([ROOT / "agents/racer.xww", COUNTER], games=[1])
    play(envs, 5)
    envs.advise(COUNTER)
    if way == "pickle":
        twin = copy.deepcopy(envs)
    else:
        envs.save_checkpoint(tmp_path / "batch.xwb")
        twin = new(["random"] * 2)
        twin.reset(seed=0)
        play(twin, 2)
        twin.load_checkpoint(tmp_path / "batch.xwb")
    assert (twin.advise(COUNTER) == 5).all()
    for steps in (10, 30):
        assert_same(play(twin, steps), play(envs, steps))
        assert twin.get_state() == envs.get_state()
    twin.close()


def test_a_fork_has_the_sources_opponents_and_memories_until_its_next_race(make):
    envs = make(3, [*SHORT, {"shake": 0}], opponents=["throttle"])
    envs.set_opponents([COUNTER], games=[0])
    envs.reset(seed=0)
    play(envs, 4)
    envs.fork(0, [0, 1])
    envs.fork(0, [2], redraw=True)
    for advice, actions in play(envs, 6):
        assert advice.tolist() == actions[0].tolist() == [advice[0]] * 3
    assert advice[0] == 9
    source, *forks = envs.get_state()
    assert forks[0] == source
    assert forks[1].cars[1].heading == source.cars[1].heading != 0
    envs.reset(seed=0)
    play(envs, 8)
    assert [state.cars[1].velocity.z > 0.5 for state in envs.get_state()] == [False, True, True]


def test_no_memory_drives_another_game_of_the_same_seed_and_frame(make, tmp_path):
    envs = make(1, SHORT)

    def replay():
        envs.reset(seed=0)
        for _ in range(3):
            envs.step([THROTTLE])

    replay()
    envs.save_checkpoint(tmp_path / "batch.xwb")
    for replace in (
        replay,
        lambda: envs.set_state(envs.get_state()),
        lambda: envs.load_checkpoint(tmp_path / "batch.xwb"),
    ):
        envs.reset(seed=0)
        play(envs, 3)
        replace()
        assert np.concatenate(play(envs, 1)[0], axis=None).tolist() == [0, 0]


def test_advice_of_an_agent_without_a_memory_leaves_that_of_another(make):
    envs = make(1, SHORT)
    envs.reset(seed=0)
    for step in range(3):
        assert envs.advise(COUNTER) == [step]
        envs.step(envs.advise("scripted"))


def test_a_checkpoints_agents_may_pass_the_size_of_a_request(tmp_path):
    large = counter(4096)
    with running_server("--allow-onnx", "--max-request=1") as server:
        envs = xworld.VectorEnv(64, SHORT, address=server.address)
        envs.reset(seed=0)
        envs.rollout(large, 3)
        envs.save_checkpoint(tmp_path / "batch.xwb")
        assert (tmp_path / "batch.xwb").stat().st_size > 2 << 20
        envs.close()
        envs = xworld.VectorEnv(64, SHORT, address=server.address)
        envs.load_checkpoint(tmp_path / "batch.xwb")
        assert status_of(server)["reserved_bytes"] > 4 << 20
        assert (envs.rollout(large, 1).actions == 3).all()
        envs.close()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"opponents": [0]}, "game 1: its opponents are corrupt"),
        ({"memories": [{"player": 2}]}, "player must be between 0 and 1"),
        ({"memories": [{"frame": -1}]}, "frame must be between"),
        ({"memories": [{"player": 0, "next": bytes(8)}]}, "does not fit"),
        ({"memories": [{"player": 1, "next": bytes(9)}]}, "does not fit"),
        ({"memories": [{"owner": "ROLLOUT", "next": bytes(9)}]}, "does not fit"),
    ],
)
def test_a_checkpoint_with_damaged_agents_changes_nothing(make, tmp_path, changes, cause):
    envs, path = make(2, SHORT, opponents=[COUNTER]), tmp_path / "batch.xwb"
    envs.reset(seed=0)
    play(envs, 2)
    envs.save_checkpoint(path)
    checkpoint = pb.Checkpoint.FromString(path.read_bytes()[files.HEADER_BYTES :])
    slot = pb.Checkpoint.Slot.FromString(checkpoint.slots[1])
    slot.agents += pb.SlotAgents(**changes).SerializeToString()
    checkpoint.slots[1] = slot.SerializeToString()
    path.write_bytes(files.wrap("batch", 0, checkpoint.SerializeToString()))
    play(envs, 2)
    twin = copy.deepcopy(envs)
    with pytest.raises(xworld.RequestError, match=cause):
        envs.load_checkpoint(path)
    assert_same(play(envs, 3), play(twin, 3))
    assert envs.get_state() == twin.get_state()
    twin.close()


def test_a_checkpoints_model_needs_leave_to_run(make, tmp_path):
    make(1, opponents=[COUNTER]).save_checkpoint(tmp_path / "batch.xwb")
    with running_server() as server:
        envs = xworld.VectorEnv(1, opponents=["random"], address=server.address)
        with pytest.raises(xworld.ServerError, match="--allow-onnx"):
            envs.load_checkpoint(tmp_path / "batch.xwb")
        envs.close()


def test_a_checkpoint_moves_between_all_players_and_opponents(make, tmp_path):
    against, whole = make(1, SHORT, opponents=[COUNTER]), make(1, SHORT, xworld.RaceEnv)
    against.reset(seed=0)
    play(against, 2)
    for source, target in ((against, whole), (whole, against)):
        source.save_checkpoint(tmp_path / "batch.xwb")
        target.load_checkpoint(tmp_path / "batch.xwb")
        assert target.get_state() == source.get_state()
        play(target, 1)
