"""Recording from Python, and xworld.Replay."""

import shutil

import numpy as np
import pytest
from helpers import THROTTLE, assert_same

import xworld


def replays_in(folder, **server):
    return [xworld.Replay(file, **server) for file in sorted(folder.iterdir())]


@pytest.mark.parametrize("action", ["discrete", "continuous"])
def test_a_replay_gives_back_the_states_and_transitions_that_were_played(tmp_path, action):
    env = xworld.Env({"action": action, "observation": "both", "reward": {"fall": -1}})
    env.action_space.seed(0)
    recording = env.record(tmp_path)
    seen, states, steps = [env.reset(seed=5)[0]], [env.get_state()], []
    while not steps or not (steps[-1][1] or steps[-1][2]):
        observation, *step, info = env.step(env.advise("random"))
        seen.append(observation)
        steps.append(step)
        states.append(env.get_state())
    assert recording.saved == 1
    env.close()

    (replay,) = replays_in(tmp_path)
    assert (replay.episode_seed, replay.score, replay.ending) == (5, info["score"], info["ending"])
    assert (len(replay), replay.staged) == (len(steps), False)
    assert [event.kind for event in replay.timeline[-2:]] == [xworld.Event.SINK, xworld.Event.END]
    for step in (0, 17, -1):
        assert replay.state(step) == states[step]
    with pytest.raises(xworld.RequestError, match="step must be from 0"):
        replay.state(len(replay) + 1)

    again = replay.transitions()
    assert_same(again.observations, {key: np.stack([s[key] for s in seen]) for key in seen[0]})
    assert np.column_stack([again.rewards, again.terminated, again.truncated]).tolist() == steps
    grey = replay.transitions("pixels", camera={"width": 32, "channels": ["grey"]})
    assert grey.observations.shape == (len(replay) + 1, 64, 32, 1)
    assert grey.observations.std() > 10


def test_chosen_games_are_recorded_remotely_across_set_state_and_fork(make, address, tmp_path):
    envs = make(4)
    envs.reset(seed=0)
    envs.record(tmp_path, games=[1, 2])
    with pytest.raises(xworld.RequestError, match="recorded already"):
        envs.record(tmp_path)
    for _ in range(10):
        envs.step([THROTTLE] * 4)
    envs.set_state({1: envs.get_state([3])[0]})
    envs.fork(0, [2], redraw=True)
    envs.step([THROTTLE] * 4)
    envs.stop_recording()
    replays = replays_in(tmp_path, address=address)
    assert [(len(each), each.staged) for each in replays] == [(10, False)] * 2 + [(1, True)] * 2
    assert [each.state(-1) for each in replays[2:]] == envs.get_state([1, 2])

    envs.record(tmp_path, games=[0])  # A second recording in the folder replaces nothing.
    envs.step([THROTTLE] * 4)
    envs.close()
    assert len(list(tmp_path.iterdir())) == 5


def test_a_full_buffer_drops_whole_episodes_and_says_how_many(make, tmp_path):
    envs = make(200, {"max_frames": 4})
    envs.reset(seed=0)
    recording = envs.record(tmp_path, buffer_bytes=16384)
    with pytest.warns(UserWarning, match="buffer is full"):
        envs.step([THROTTLE] * 200)
    assert recording.saved == len(replays_in(tmp_path)) > 0
    assert recording.saved + recording.dropped == 200


def test_a_folder_that_cannot_be_written_loses_neither_a_step_nor_a_replay(make, tmp_path):
    envs = make(3, {"max_frames": 4})
    envs.reset(seed=0)
    recording = envs.record(tmp_path / "replays")
    shutil.rmtree(recording.folder)
    assert envs.step([THROTTLE] * 3)[3].all()
    with pytest.raises(FileNotFoundError, match="replays"):
        envs.step([THROTTLE] * 3)
    recording.folder.mkdir()
    assert envs.step([THROTTLE] * 3)[4]["frame"].tolist() == [0, 0, 0]
    assert recording.saved == 3


def test_a_damaged_file_is_refused_with_the_cause(tmp_path):
    (tmp_path / "a.xwr").write_bytes(b"XWORLD\r\n")
    with pytest.raises(xworld.RequestError, match=r"a\.xwr: the file is truncated"):
        xworld.Replay(tmp_path / "a.xwr")
    with (tmp_path / "a.xwr").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(xworld.RequestError, match="over the 64 MiB limit"):
        xworld.Replay(tmp_path / "a.xwr")


@pytest.mark.parametrize("told_by", ["step", "stop_recording"])
def test_a_folder_that_stays_broken_is_reported_once(make, tmp_path, told_by):
    envs = make(3, {"max_frames": 4}, autoreset_mode="SameStep")
    envs.reset()
    recording = envs.record(tmp_path / "replays")
    recording.folder.rmdir()
    recording.folder.touch()
    envs.step([THROTTLE] * 3)
    with pytest.raises(NotADirectoryError, match="replays are dropped until"):
        envs.step([THROTTLE] * 3) if told_by == "step" else envs.stop_recording()
    for _ in range(3):
        envs.step([THROTTLE] * 3)
    envs.stop_recording()
    assert (recording.saved, recording.dropped) == (0, 12 if told_by == "step" else 3)
    recording = envs.record(tmp_path / "other")
    envs.step([THROTTLE] * 3)
    assert recording.saved == 3
