"""TorchRL, skrl, Tianshou and OmegaConf, each the real library."""

import textwrap

import pytest
from helpers import environment, run

pytestmark = pytest.mark.slow


def run_with_learners(code, cwd):
    code = "import gymnasium as gym, numpy as np, torch, xworld\n" + textwrap.dedent(code)
    run(environment("learners") / "bin/python", "-c", code, cwd=cwd, timeout=600)


def test_omegaconf(tmp_path):
    code = """
        from omegaconf import OmegaConf
        camera = {"channels": ["grey", "depth"]}
        world = {"rivals": "${n}", "observation": "pixels", "camera": camera}
        given = OmegaConf.create(dict(n=2, config=["rain", world], seeds=[3, 4], info=["tag"]))
        envs = xworld.VectorEnv(2, given.config, info_keys=given.info)
        plain = xworld.VectorEnv(2, ["rain", world | {"rivals": 2}])
        assert envs.batch_spec.config == plain.batch_spec.config
        assert np.array_equal(envs.reset(seed=given.seeds)[0], plain.reset(seed=[3, 4])[0])
    """
    run_with_learners(code, tmp_path)


def test_pandas_and_tensordict(tmp_path):
    code = """
        import pandas as pd
        from tensordict import TensorDict
        config = pd.Series({"max_frames": 40, "action": "continuous"})
        envs = xworld.VectorEnv(2, config, reconnect_seconds=torch.tensor(3.0))
        assert envs.max_episode_steps == 10
        envs.reset(seed=torch.tensor(2**63 + 1, dtype=torch.uint64))
        envs.step(pd.DataFrame({"steer": [0.0, 1.0], "pedal": 1.0, "jump": False, "boost": True}))
        envs.configure(tag=5, games=pd.DataFrame({"a": [False, True]}, dtype=object))
        info = envs.reset(options=TensorDict({"reset_mask": torch.tensor([False, True])}, [2]))[1]
        assert info["tag"].tolist() == [0, 5]
    """
    run_with_learners(code, tmp_path)


@pytest.mark.parametrize("mode", ["Disabled", "SameStep"])
def test_torchrl_collects_whole_episodes(tmp_path, mode):
    code = f"""
        from torchrl.envs import GymWrapper
        from torchrl.envs.utils import check_env_specs
        def make(mode):
            return gym.make_vec("XWorld-v0", 4, config={{"max_frames": 20}}, autoreset_mode=mode,
                                info_keys=["score"])
        check_env_specs(GymWrapper(make({mode!r}), categorical_action_encoding=True))
        env = GymWrapper(make({mode!r}), categorical_action_encoding=True)
        env.set_seed(0)
        rollout = env.rollout(12, break_when_any_done=False)
        assert rollout["next", "truncated"][0, :, 0].nonzero().flatten().tolist() == [4, 9]

        plain = make("Disabled")
        plain.reset(seed=0)
        plain.reset()  # Seeding has used up an episode.
        for step in range(12):
            seen, rewards, _, ended, _ = plain.step(rollout["action"][:, step])
            assert np.array_equal(seen, rollout["next", "observation"][:, step])
            # When all end at once, TorchRL resets them even after an autoreset.
            for _ in range(ended.any() * (1 + ({mode!r} == "SameStep"))):
                plain.reset(options={{"reset_mask": ended}})
    """
    run_with_learners(code, tmp_path)


def test_skrl_steps_and_renders(tmp_path):
    code = """
        from skrl.envs.wrappers.torch import wrap_env
        env = wrap_env(gym.make_vec("XWorld-v0", 3, autoreset_mode="SameStep",
                                    render_mode="rgb_array", render_size=(32, 16)))
        env.reset()
        *_, info = env.step(torch.full((3, 1), 7))
        assert info["frame"].tolist() == [4] * 3
        assert np.shape(env.render()) == (3, 16, 32, 3)
        env.close()
    """
    run_with_learners(code, tmp_path)


@pytest.mark.parametrize("observation", ["state", "both"])
def test_tianshou_collects_what_it_would_from_single_envs(tmp_path, observation):
    code = f"""
        from tianshou.algorithm.algorithm_base import Policy
        from tianshou.data import Batch, Collector, VectorReplayBuffer
        from tianshou.env import DummyVectorEnv

        class Throttle(Policy):
            def forward(self, batch, state=None, **_):
                return Batch(act=np.full(len(batch.obs), 7))

        config = {{"observation": {observation!r}, "camera": {{"width": 16, "height": 16}}}}
        found = []
        singles = DummyVectorEnv([lambda: xworld.Env(config)] * 3)
        for envs in (xworld.tianshou.VectorEnv(3, config), singles):
            envs.seed([5, 6, 7])
            if envs is not singles:
                envs.reset()  # Seeding those has used up an episode.
            buffer = VectorReplayBuffer(6000, 3)
            collector = Collector(Throttle(envs.action_space[0]), envs, buffer)
            collector.reset()
            stats = collector.collect(n_episode=7)
            kept = buffer.sample(0)[0]
            seen = kept.obs_next if {observation!r} == "state" else kept.obs_next.pixels
            found.append((stats.lens.tolist(), seen.tobytes(), kept.info.score.tolist()))
            assert collector.collect(n_step=30, random=True).n_collected_steps == 30
            collector.close()
        assert found[0] == found[1]
        assert len(set(found[0][0])) > 3
    """
    run_with_learners(code, tmp_path)
