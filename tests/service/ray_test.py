"""Evaluating and training on a real local Ray cluster."""

import json
import os
import textwrap

import pytest
from helpers import ROOT, XWORLD, environment, run, running_server

pytestmark = pytest.mark.slow


def run_with_ray(*arguments, cwd):
    env = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    return run(environment("ray") / "bin/python", *arguments, cwd=cwd, env=env, timeout=900).stdout


def test_a_cluster_that_loses_a_worker_and_a_server_gives_the_single_machine_report(tmp_path):
    code = """
        import os, pathlib, signal, numpy as np, ray, xworld
        marker = pathlib.Path("killed").absolute()
        lost_server = pathlib.Path("lost").absolute()

        class Policy:
            def __init__(self):
                self.calls = 0
                self.memory = np.zeros(16)  # It must stay writable on the workers.

            def reset(self, mask):
                self.memory[mask] = 0

            def __call__(self, observations):
                self.calls += 1
                if self.calls == 150 and not marker.exists():
                    marker.touch()
                    os.kill(os.getpid(), signal.SIGKILL)
                if self.calls == 160 and not lost_server.exists():
                    lost_server.touch()
                    raise xworld.ServerError("the private server was killed")
                return 7 - np.sign(observations[:, 0]).astype(int)

        ray.init(address="local", num_cpus=2, include_dashboard=False)
        arguments = {"episodes": 300, "num_envs": 16, "config": "storm"}
        xworld.evaluate(Policy(), ray_workers=2, out="cluster", **arguments)
        assert marker.exists() and lost_server.exists()
        xworld.evaluate(Policy(), out="alone", **arguments)
    """
    run_with_ray("-c", textwrap.dedent(code), cwd=tmp_path)
    reports = [
        json.loads((tmp_path / f"{n}/report.json").read_text()) for n in ("cluster", "alone")
    ]
    for report in reports:
        del report["agents"][0]["steps_per_second"]
    assert reports[0] == reports[1]
    assert "300 of 300 replays verified" in run(XWORLD, "replay", tmp_path / "cluster").stdout


def test_workers_get_a_token_that_is_not_on_their_machine_and_nothing_stores_it(tmp_path):
    code = """
        import os, pathlib, pickle, sys, ray, xworld
        token = pathlib.Path("identity/token").read_text().strip()
        ray.init(address="local", num_cpus=2, include_dashboard=False)

        class Wrapper:
            def __call__(self, envs):
                assert "XWORLD_TOKEN" not in os.environ
                assert token[-32:].encode() not in pickle.dumps(envs)
                return envs

        arguments = {"episodes": 4, "ray_workers": 2, "address": sys.argv[1]}
        with open("identity/token") as file:  # This name means another file in any other process.
            path = f"/dev/fd/{file.fileno()}"
            by_file = xworld.evaluate("throttle", token_file=path, **arguments)
        os.environ["XWORLD_TOKEN"] = token
        by_variable = xworld.evaluate(lambda x: [7] * len(x), wrappers=[Wrapper()], **arguments)
        assert list(by_file.scores) == list(by_variable.scores)
        assert token[-32:].encode() not in pickle.dumps([by_file, by_variable])
        logs = pathlib.Path(ray._private.worker._global_node.get_logs_dir_path())
        files = [file for file in logs.rglob("*") if file.is_file()]
        assert files and not any(token[-32:].encode() in file.read_bytes() for file in files)
    """
    with running_server("--identity", tmp_path / "identity") as server:
        run_with_ray("-c", textwrap.dedent(code), server.address, cwd=tmp_path)


def test_the_rllib_example_trains_with_several_runners_and_exports_its_policy(tmp_path):
    example = ROOT / "python/examples/rllib_ppo.py"
    printed = run_with_ray(example, "--iterations=2", "--num-envs=8", "--out=a.xww", cwd=tmp_path)
    assert "iteration 2" in printed
    assert "a.xww" in run(XWORLD, "eval", "--agent=a.xww", "--episodes=2", cwd=tmp_path).stdout


def test_training_on_a_cluster_gives_the_single_machines_policies_and_folder(tmp_path):
    code = """
        import os, ray, xworld
        ray.init(address="local", num_cpus=2, include_dashboard=False)
        common = {"steps": 20_000, "sweep": {"learner.hidden": [8, 16]}, "checkpoints": 1}
        common |= {"suite": "standard-v0"}
        xworld.train(seeds=1, out="cluster", ray_workers=2, **common)
        cluster = xworld.train(seeds=2, out="cluster", resume=True, ray_workers=2, **common)
        alone = xworld.train(seeds=2, out="alone", **common)
        assert [run.agent for run in cluster] == [run.agent for run in alone]
        assert [run.policy.read_bytes() for run in cluster] == [run.agent for run in alone]
        assert xworld.train(steps=1, ray_workers=1).agent == xworld.train(steps=1).agent
    """
    run_with_ray("-c", textwrap.dedent(code), cwd=tmp_path)
    tables = [run(XWORLD, "aggregate", tmp_path / name).stdout for name in ("cluster", "alone")]
    assert tables[0].replace("cluster", "alone").split() == tables[1].split()
