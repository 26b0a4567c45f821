"""RaceEnv, in which the caller drives every player."""

import copy

import numpy as np
import pytest
from helpers import THROTTLE, XWORLD, assert_same, run
from relay import Relay

import xworld
from xworld import Car, Ending, GameState, Player, Vec3

SHORT = {"max_frames": 400}


@pytest.fixture
def race(make):
    return lambda *args, **kwargs: make(*args, kind=xworld.RaceEnv, **kwargs)


def wild(envs, dice):
    """Mostly what `scripted` does, so that players go out at different times."""
    actions = envs.advise("scripted")
    envs.action_space.seed(int(dice.integers(2**31)))
    mad = dice.random(actions.shape[:2]) < np.linspace(0, 0.9, envs.players)
    actions[mad] = envs.action_space.sample()[mad]
    return actions


def play(envs, steps, seed=0):
    dice = np.random.default_rng(seed)
    return [envs.step(wild(envs, dice)) for _ in range(steps)]


def test_a_player_ends_once_and_waits_for_the_last(race):
    reward = {"progress": 0, "fall": -10, "place": 3}
    envs = race(8, SHORT | {"reward": reward}, players=4)
    seen, info = envs.reset(seed=0)
    assert seen in envs.observation_space
    assert envs.player_observation_space.shape == (104,)
    assert envs.player_action_space.n == 36
    races = waited = 0
    for after, rewards, terminated, truncated, now in play(envs, 250):
        over, ended = ~info["running"].any(axis=1), terminated | truncated
        assert_same(now["frame"][:, 0] == 0, over)
        assert_same(ended, info["running"] & ~now["running"])
        assert_same(now["place"] == 0, now["running"])
        paid = ended * (3 - 2 * (now["place"] - 1)) - 10 * terminated
        assert_same(rewards, paid.astype(np.float32) + 0)
        out = ~info["running"] & ~over[:, None]
        assert_same(after[out], seen[out])
        assert_same(now["score"][out], info["score"][out])
        for places in now["place"][~now["running"].any(axis=1)]:
            assert sorted(places) == [1, 2, 3, 4]
            races += 1
        seen, info, waited = after, now, waited + out.sum()
    assert races >= 16
    assert waited > 100


def test_one_player_is_the_solo_game(race, make):
    envs, solo = race(5, ["varied", SHORT], players=1), make(5, ["varied", SHORT])
    assert_same(envs.reset(seed=3)[0][:, 0], solo.reset(seed=3)[0])
    for _ in range(120):
        *columns, info = envs.step(solo.advise()[:, None])
        *expected, solo_info = solo.step(solo.advise())
        assert_same([column[:, 0] for column in columns], expected)
        assert_same(info["score"][:, 0], solo_info["score"])
        assert_same(info["place"][:, 0] == 1, expected[2] | expected[3])
    assert envs.get_state() == solo.get_state()


@pytest.mark.parametrize(
    "config", [{}, {"action": "continuous", "physics": {"action_delay": [0, 5]}}]
)
def test_states_forks_checkpoints_and_copies_go_on_alike(race, config, tmp_path):
    envs, loaded, staged = (race(6, [SHORT, config], players=5) for _ in range(3))
    envs.reset(seed=1)
    seen, *_, info = play(envs, 60)[-1]
    assert 0 < info["running"].mean() < 1
    envs.save_checkpoint(tmp_path / "races.xwb")
    assert_same(loaded.load_checkpoint(tmp_path / "races.xwb")[0], seen)
    staged.reset(seed=1)
    assert_same(staged.set_state(envs.get_state()), seen)
    twin = copy.deepcopy(envs)
    expected = play(envs, 60)
    for other in (loaded, staged, twin):
        assert_same(play(other, 60), expected)
    twin.close()
    forked = envs.fork(2)
    assert_same(forked[0], forked[2])
    with pytest.raises(xworld.RequestError, match=r"players is fixed at 2 .* cannot become 5"):
        race(6, config).load_checkpoint(tmp_path / "races.xwb")


@pytest.mark.parametrize("agent", ["trained", "random", "planner"])
def test_a_rollout_is_its_steps(race, agent):
    config = {"max_frames": 100, "observation_dtype": "float16"}
    envs, twin = race(3, config, players=3), race(3, config, players=3)
    envs.reset(seed=0)
    rollout = envs.rollout(agent, 60, temperature=3)
    assert_same(rollout.observations[0], twin.reset(seed=0)[0])
    assert rollout.log_probs.shape == rollout.actions.shape == (60, 3, 3)
    assert (rollout.actions[..., 0] != rollout.actions[..., 1]).any()
    for step, actions in enumerate(rollout.actions):
        seen, rewards, terminated, _, info = twin.step(actions)
        assert_same(rollout.observations[step + 1], seen)
        assert_same((rollout.rewards[step], rollout.terminated[step]), (rewards, terminated))
        assert_same(rollout.info["place"][step], info["place"])
    over = ~rollout.info["running"].any(axis=2)
    places = [[player.place for player in each.players] for each in rollout.episodes]
    assert places == rollout.info["place"][over].tolist() != []


def test_steps_happen_once_on_a_bad_line(address, race):
    with Relay(address, faults=12) as relay:
        envs, calm = xworld.RaceEnv(4, SHORT, address=relay.address), race(4, SHORT)
        assert_same(envs.reset(seed=0), calm.reset(seed=0))
        while relay.done.total() < 12:
            assert_same(play(envs, 10), play(calm, 10))
        envs.close()


def test_a_private_server_gives_the_same(race):
    envs, remote = xworld.RaceEnv(200, players=2), race(200, players=2)
    assert_same(envs.reset(seed=0), remote.reset(seed=0))
    assert_same(play(envs, 8), play(remote, 8))
    options = {"reset_mask": np.arange(200) % 7 == 0}
    assert_same(envs.reset(options=options), remote.reset(options=options))
    envs.close()


@pytest.mark.parametrize("renderer", ["cpu", "gl"])
def test_each_player_sees_from_its_own_car(race, make, renderer):
    camera = {"channels": ["segmentation"], "renderer": renderer}
    config = ["practice", {"observation": "pixels", "camera": camera}]
    cars = [Car(position=Vec3(x=-5, z=-300)), Car(position=Vec3(x=6, z=-260)), Car()]
    out = [Player(), Player(), Player(), Player(ending=Ending.EDGE)]
    envs, solo = race(1, config, players=4), make(1, config)
    seen = envs.set_state([GameState(cars=[*cars, Car()], players=out)])[0]
    assert not seen[3].any()
    for player in (0, 1):
        alone = solo.set_state([GameState(cars=[cars[player], cars[1 - player], cars[2]])])[0]
        # A player behind the leader has more road ahead of it.
        assert (seen[player] == alone)[16:].mean() > 0.995
    assert (seen[0] != seen[1]).mean() > 0.02


def test_pictures_follow_any_player_and_then_the_leader(race):
    envs = race(1, "practice", players=3, render_size=(160, 90))
    cars = [Car(), Car(position=Vec3(x=6, z=40)), Car(position=Vec3(x=-6, z=20))]
    envs.set_state([GameState(cars=cars, players=[Player(ending=Ending.HOLE)])])
    first, second, third = (envs.render_games(player=p)[0].astype(int) for p in range(3))
    assert_same(first, second)
    car = np.s_[55:75, 70:90]
    blue, yellow = (np.median(picture[car], axis=(0, 1)) for picture in (second, third))
    assert blue[2] - blue[0] > yellow[2] - yellow[0] + 20
    with pytest.raises(xworld.RequestError, match="player must be between 0 and 2"):
        envs.render_games(player=3)


@pytest.mark.parametrize("action", ["discrete", "continuous"])
def test_a_replay_holds_every_players_actions(race, action, tmp_path):
    envs = race(1, ["varied", SHORT, {"action": action}], players=3, autoreset_mode="Disabled")
    _, info = envs.reset(seed=4)
    envs.record(tmp_path)
    dice, given = np.random.default_rng(0), []
    while info["running"].any():
        given.append((wild(envs, dice)[0], info["running"][0]))
        *_, info = envs.step(given[-1][0][None])
    with pytest.raises(xworld.RequestError, match="has ended"):
        envs.step(given[-1][0][None])
    envs.stop_recording()
    replay = xworld.Replay(*tmp_path.glob("*.xwr"))
    actions, running = map(np.array, zip(*given, strict=True))
    assert not running.all()
    assert np.abs(replay.actions - actions)[running][..., :2].max() < 0.005
    assert [player.place for player in replay.players] == info["place"][0].tolist()
    assert replay.state(-1) == envs.get_state()[0]
    ends = {event.player: event.frame for event in replay.timeline if event.kind == event.END}
    assert ends == {p: player.last_frame for p, player in enumerate(replay.players)}
    assert "player 2 ends its race" in run(XWORLD, "replay", replay.path).stdout
    with pytest.raises(xworld.RequestError, match="cannot be made of a race"):
        replay.transitions()


def test_what_does_not_fit_a_race_is_refused_by_name(race, make):
    envs = race(2, {"players": 3})
    envs.reset()
    actions = np.full((2, 3), THROTTLE)
    actions[1, 2] = 36
    for call, cause in [
        (lambda: envs.step(actions), "game 1, player 2: action"),
        (lambda: envs.step(actions[:, 0]), r"shape \(2, 3\)"),
        (lambda: envs.configure({"players": 2}), "players is fixed at 3"),
        (lambda: envs.set_opponents(["trained"] * 2), "without opponents"),
        (lambda: envs.set_state({0: make(1).get_state()[0]}), "the state has players 1"),
        (lambda: race(1, players=9), "players must be between 1 and 8"),
        (lambda: race(1, {"max_frames": 1_000_001}), "max_frames, in a race,"),
        (lambda: race(1, autoreset_mode="SameStep"), "NEXT_STEP"),
        (lambda: race(1, opponents=["trained"]), "no opponents"),
        (lambda: make(1, {"players": 2}), "RaceEnv"),
        (lambda: xworld.FrameStack(envs, 2), "no RaceEnv"),
        (lambda: xworld.evaluate("random", config={"players": 2}), "xworld race"),
        (lambda: xworld.evaluate("random", sweep={"players": [1, 2]}), "xworld race"),
    ]:
        with pytest.raises(xworld.RequestError, match=cause):
            call()
    assert envs.get_state()[0].frame == 0
