"""The terms of the reward, and the cost, wherever they are given out."""

import copy
import csv
import json
import shutil

import numpy as np
import pytest
from helpers import ROOT, XWORLD, altered, run

import xworld
import xworld.pettingzoo
import xworld.sb3

ASKED = ["terms", "cost"]
REWARD = {"progress": 0.5, "contact": -2, "fall": -3, "near": -0.25, "lateral": -2, "time": 0.125}
COST = {"contact": 1, "edge": 0.5, "air": 0.25, "steer": 2}
CONFIG = ["storm", {"reward": REWARD, "cost": COST, "max_frames": 500}]


def weighed(terms, names, weights):
    return terms @ np.array([weights.get(name, 0) for name in names])


def counted(state, steer):
    """The counted terms of one frame, from the state after it."""
    car, *others = state.cars

    def distance(body):
        return np.linalg.norm([getattr(body.position, a) - getattr(car.position, a) for a in "xyz"])

    gaps = [distance(each) - 2 for each in others] + [distance(m) - 3 for m in state.meteors]
    edge = abs(car.position.x) >= 14
    return [1, min(gaps) < 2, edge, not car.grounded, abs(car.velocity.x), abs(steer)]


def test_a_step_sums_what_the_states_of_its_frames_show(make):
    steps = make(16, "storm", info_keys=ASKED)
    frames = make(16, ["storm", {"frame_skip": 1}])
    assert steps.term_names[4:] == ["time", "near", "edge", "air", "lateral", "steer"]
    steps.reset(seed=1)
    frames.reset(seed=1)
    alive, seen = np.ones(16, bool), np.zeros(6)
    for step in range(200):
        actions = steps.advise("scripted" if step < 150 else "random")
        _, _, terminated, _, info = steps.step(actions)
        alive &= ~terminated
        expected = np.zeros((16, 6))
        for _ in range(4):
            frames.step(actions)
            expected += [
                counted(*pair) for pair in zip(frames.get_state(), actions % 3 - 1, strict=True)
            ]
        np.testing.assert_allclose(info["terms"][alive, 4:], expected[alive], rtol=1e-6)
        seen += expected[alive].sum(0)
    assert (seen > 0).all()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_reward_and_cost_are_the_weighted_terms_and_records_have_their_sums(make, mode):
    envs = make(40, CONFIG, info_keys=ASKED, autoreset_mode=mode)
    _, info = envs.reset(seed=0)
    assert not info["terms"].any()
    rollout = envs.rollout("throttle", 130)
    terms, names = rollout.info["terms"], envs.term_names
    assert (terms.shape, terms.dtype) == ((130, 40, 10), np.float32)
    np.testing.assert_allclose(rollout.rewards, weighed(terms, names, REWARD), atol=1e-5)
    np.testing.assert_allclose(rollout.info["cost"], weighed(terms, names, COST), atol=1e-5)
    ends = np.transpose(np.nonzero(rollout.terminated | rollout.truncated))
    firsts = {
        game: (step, record)
        for (step, game), record in reversed([*zip(ends, rollout.episodes, strict=True)])
    }
    assert len(firsts) == 40
    for game, (step, record) in firsts.items():
        sums = [*terms[: step + 1, game].sum(0), rollout.info["cost"][: step + 1, game].sum()]
        assert [getattr(record.totals, name) for name in [*names, "cost"]] == pytest.approx(
            sums, 1e-4
        )


def test_they_are_sent_only_where_asked_for_and_change_no_game(make):
    plain, weighted = make(8, "storm"), make(8, CONFIG[:1], info_keys=["score", "terms"])
    assert not set(ASKED) & set(make(8, CONFIG).reset()[1])
    results = []
    for envs in (plain, weighted):
        envs.reset(seed=2)
        results.append(envs.rollout("scripted", 100))
    assert results[0].observations.tobytes() == results[1].observations.tobytes()
    assert results[0].rewards.tobytes() == results[1].rewards.tobytes()
    assert plain.get_state() == weighted.get_state()


def test_one_game_can_be_given_a_counted_reward_and_lose_it_again(make):
    envs = make(3, {"reward": {"progress": 0}})
    envs.reset(seed=0)
    free = envs.get_state([0])[0]
    envs.configure({"reward": {"time": 1}}, [1])
    envs.reset(seed=0)
    assert envs.step([7] * 3)[1].tolist() == [0, 4, 0]
    envs.set_state({1: free})
    assert envs.step([7] * 3)[1].tolist() == [0, 4, 0]
    envs.set_state({1: free}, keep_reward=False)
    assert envs.step([7] * 3)[1].tolist() == [0, 0, 0]


def test_each_player_of_a_race_has_its_own(make):
    config = {"players": 3, "max_frames": 900, "reward": {"place": 1, "near": -1}}
    envs = make(8, config, kind=xworld.RaceEnv, info_keys=["terms"])
    envs.reset(seed=0)
    rollout = envs.rollout("random", 226)
    terms = rollout.info["terms"]
    weights = {"progress": 0.01} | config["reward"]
    np.testing.assert_allclose(rollout.rewards, weighed(terms, envs.term_names, weights), atol=1e-5)
    for race in rollout.episodes:
        assert [each.totals.time for each in race.players] == [
            each.last_frame for each in race.players
        ]
        assert sorted(each.totals.place for each in race.players) == [-1, 0, 1]


def test_a_copy_goes_on_with_the_same_totals(make):
    envs = make(8, CONFIG)
    envs.reset(seed=0)
    envs.rollout("scripted", 50)
    twin = copy.deepcopy(envs)
    episodes = envs.rollout("scripted", 80).episodes
    assert twin.rollout("scripted", 80).episodes == episodes
    assert episodes[0].totals.time == episodes[0].last_frame
    twin.close()


def test_a_run_has_them_in_its_csv_its_replays_and_its_metrics(tmp_path, address):
    common = {"config": CONFIG, "episodes": 20, "address": address}
    report = xworld.evaluate("scripted", out=tmp_path / "a", **common)
    xworld.evaluate(lambda seen: np.full(len(seen), 7), out=tmp_path / "b", **common)
    with (tmp_path / "a/episodes.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert np.mean([float(row["total_cost"]) for row in rows]) == pytest.approx(
        report.summary.totals.cost
    )
    path = next(tmp_path.glob("a/replays/*/000003.xwr"))
    replay = xworld.Replay(path, address=address)
    assert replay.totals.near == float(rows[3]["total_near"])
    assert replay.transitions().costs.sum() == pytest.approx(replay.totals.cost, 1e-5)
    assert "40 of 40 replays verified" in run(XWORLD, "replay", tmp_path).stdout
    compared = run(XWORLD, "compare", tmp_path / "b", tmp_path / "a", "--metric=steer", "--json")
    (comparison,) = json.loads(compared.stdout)["comparisons"]
    assert comparison["difference"] == pytest.approx(-report.summary.totals.steer)
    assert comparison["probability_of_improvement"] > 0.9

    path.write_bytes(
        altered(path.read_bytes(), lambda each: setattr(each.outcome.totals, "air", 1e4))
    )
    with pytest.raises(xworld.RequestError, match="outcome"):
        xworld.Replay(path, address=address)


def test_an_earlier_releases_replay_gives_them_and_its_run_says_that_it_lacks_them(
    tmp_path, address
):
    replay = xworld.Replay(ROOT / "tests/fixtures/scripted.xwr", address=address)
    assert replay.totals.progress == replay.score
    assert replay.transitions().terms[:, 4].sum() == replay.totals.time > 0
    old = shutil.copytree(ROOT / "tests/fixtures/run", tmp_path / "old")
    assert "no totals of near" in run(XWORLD, "compare", old, old, "--metric=near", ok=False).stderr


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"cost": {"nearby": 1}}, "unknown key 'nearby'"),
        ({"reward": {"air": 1e7}}, "reward.air must"),
    ],
)
def test_a_bad_weight_is_refused_by_name(make, config, cause):
    with pytest.raises(xworld.RequestError, match=cause):
        make(1, config)


def test_a_cost_that_is_configured_later_has_totals_for_whole_episodes_only(make):
    envs = make(1, {"max_frames": 12})
    envs.reset(seed=0)
    envs.step([7])
    envs.configure({"cost": {"time": 1}})
    under_way, whole = envs.rollout("scripted", 6).episodes
    assert not under_way.HasField("totals")
    assert whole.totals.cost == 12


def test_the_single_env_and_the_adapters_give_terms_that_are_the_callers_own():
    config = {"max_frames": 8, "cost": {"time": 1}}
    with xworld.Env(config, info_keys=ASKED) as env:
        env.reset(seed=0)
        first, second = (env.step(7)[4]["terms"] for _ in range(2))
    assert 0 < first[0] < second[0]
    envs = xworld.sb3.VecEnv(2, config, info_keys=ASKED)
    envs.reset()
    infos = [envs.step(np.array([7, 7]))[3][0] for _ in range(2)]
    assert [each["terms"][envs.term_names.index("time")] for each in infos] == [4, 4]
    assert (infos[1]["cost"], envs.reset_infos[0]["cost"]) == (4, 0)
    envs.close()
    race = xworld.pettingzoo.parallel_env(config=config, info_keys=ASKED)
    assert race.reset()[1]["player_1"]["terms"].shape == (len(race.term_names),)
    race.close()
