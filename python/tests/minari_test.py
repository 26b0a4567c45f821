"""Datasets, written and read by the real Minari."""

import os
import textwrap

from helpers import environment, run


def run_with_minari(code, folder):
    code = "import minari, numpy as np, pathlib, xworld\n" + textwrap.dedent(code)
    variables = os.environ | {"MINARI_DATASETS_PATH": str(folder / "datasets")}
    run(environment("research") / "bin/python", "-c", code, cwd=folder, env=variables, timeout=300)


def test_the_recovered_env_plays_a_runs_episodes_to_the_bit(tmp_path):
    code = """
        from xworld._eval import playback
        playback._WAVE_BYTES = 3 << 20  # A few episodes.
        config = ["varied", {"max_frames": 600}]
        report = xworld.evaluate("scripted", config=config, episodes=9, out="run")
        camera = {"channels": ["rgb", "segmentation"], "width": 32}
        xworld.minari.export("run", "xworld/test-v0", observation="both", camera=camera)
        dataset = minari.load_dataset("xworld/test-v0")
        seeds = [each["seed"] for each in dataset.storage.get_episode_metadata(range(9))]
        assert (len(dataset), seeds) == (9, report.episode_seeds.tolist())
        env = dataset.recover_environment()
        assert env.observation_space == dataset.observation_space
        for seed, episode in zip(seeds, dataset.iterate_episodes()):
            first = env.reset(seed=int(seed))[0]
            seen, rewards, terminated, truncated, _ = zip(*map(env.step, episode.actions))
            for key in ("state", "pixels"):
                again = [each[key] for each in (first, *seen)]
                assert np.array_equal(again, episode.observations[key])
            assert np.array_equal(rewards, episode.rewards)
            assert np.array_equal(terminated, episode.terminations)
            assert np.array_equal(truncated, episode.truncations)
            assert terminated[-1] or truncated[-1]
            assert np.allclose(episode.infos["terms"][1:, 0] * 0.01, rewards)
            assert len(episode.infos["cost"]) == len(rewards) + 1
    """
    run_with_minari(code, tmp_path)


def test_recordings_of_all_kinds_and_refusals(tmp_path):
    code = """
        def refusal(*arguments, **keywords):
            try:
                xworld.minari.export(*arguments, **keywords)
            except xworld.RequestError as error:
                return str(error)

        envs = xworld.VectorEnv(2, {"action": "continuous", "observation": "pixels"})
        envs.configure("storm", games=[1])
        envs.reset(seed=0)
        envs.step(envs.advise())
        envs.record("cut")
        steps = [envs.step(envs.advise()) for _ in range(20)]
        envs.close()
        dataset = xworld.minari.export("cut", "cut-v0", description="Cut short")
        for game, episode in enumerate(dataset.iterate_episodes()):
            assert np.array_equal(episode.observations[1:], [step[0][game] for step in steps])
            assert episode.truncations.tolist() == [False] * 19 + [True]
        assert "exists already" in refusal("cut", "cut-v0")
        assert "holds no .xwr" in refusal("nowhere", "new-v0")
        assert "observation must be one of" in refusal("cut", "new-v0", observation="smell")

        # One that fails after others were written leaves no dataset.
        from xworld._client import files
        from xworld._eval import playback
        playback._WAVE_BYTES = 1
        replay = playback.read(min(pathlib.Path("cut").iterdir()))
        replay.outcome.score += 1
        pathlib.Path("cut/z.xwr").write_bytes(files.wrap("replay", 0, replay.SerializeToString()))
        assert "z.xwr: it does not play as recorded" in refusal("cut", "new-v0")
        pathlib.Path("cut/z.xwr").write_bytes(b"nonsense")
        assert "z.xwr is no whole replay" in refusal("cut", "new-v0")
        pathlib.Path("cut/z.xwr").unlink()
        xworld.evaluate("throttle", episodes=1, out="cut/zz")
        assert "action is fixed" in refusal("cut", "new-v0")
        assert list(minari.list_local_datasets()) == ["cut-v0"]
    """
    run_with_minari(code, tmp_path)


def test_only_whole_runs_are_exported_and_each_episode_keeps_its_config(tmp_path):
    code = """
        def refusal(source):
            try:
                xworld.minari.export(source, "new-v0")
            except xworld.RequestError as error:
                return str(error)

        for preset in ("ice", "normal", "storm"):
            xworld.evaluate("throttle", config=preset, episodes=2, out=f"runs/{preset}")
        dataset = xworld.minari.export("runs", "mixed-v0")
        env = dataset.recover_environment()
        for episode, about in zip(dataset, dataset.storage.get_episode_metadata(range(6))):
            env.reset(seed=about["seed"], options=about["options"])
            again = [env.step(action)[0] for action in episode.actions]
            assert np.array_equal(again, episode.observations[1:])
        assert (len(dataset), dataset.id) == (6, "mixed-v0")

        # The same env is spelt in one way, however it was asked for.
        both = {"observation": "both", "camera": {"width": 32}}
        xworld.evaluate(lambda seen: [7, 7], config=both, episodes=2, seed=1, out="both")
        one = xworld.minari.export("runs/normal", "one-v0")
        other = xworld.minari.export("both", "other-v0", observation="state")
        assert len(minari.combine_datasets([one, other], "all-v0")) == 4

        xworld.evaluate("throttle", episodes=2, replays="worst:1", out="worst")
        assert "lacks replays" in refusal("worst")
        pathlib.Path("runs/ice/replays/throttle/000001.xwr").unlink()
        assert "000001.xwr is missing" in refusal("runs/ice")
        assert "000001.xwr is missing" in refusal("runs")
        pathlib.Path("both/report.json").unlink()
        assert "not finished" in refusal("both")

        # Another export takes the id while this one is at work.
        from xworld._eval import playback
        play = playback.play
        def meanwhile(*arguments):
            playback.play = play
            xworld.minari.export("runs/storm", "new-v0", description="first")
            return play(*arguments)
        playback.play = meanwhile
        assert "exists already" in refusal("runs/normal")
        assert minari.load_dataset("new-v0").storage.metadata["description"] == "first"
        assert not any("partial" in name for name in minari.list_local_datasets())
    """
    run_with_minari(code, tmp_path)
