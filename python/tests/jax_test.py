"""`envs.xla()` with the real JAX, which has an environment of its own for jax_suite.py."""

import sys

import pytest
from helpers import ROOT, environment, evaluate, run


def run_with_jax(*words, **kwargs):
    return run(environment("jax") / "bin/python", *words, timeout=900, **kwargs)


def test_without_jax_the_error_says_what_to_install(make, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    envs = make(2)
    envs.reset()
    with pytest.raises(ImportError, match=r"xworld\[jax\]"):
        envs.xla()


@pytest.mark.slow
def test_steps_under_jax():
    run_with_jax("-m", "pytest", "-q", "python/tests/jax_suite.py", cwd=ROOT)


@pytest.mark.slow
def test_the_example_learns(tmp_path):
    def score(steps):
        policy = tmp_path / f"{steps}.xww"
        run_with_jax(ROOT / "python/examples/jax_ppo.py", "--steps", steps, "--out", policy)
        return evaluate("--agent", policy, "--episodes=256")["agents"][0]["score"]["mean"]

    assert score(6_000_000) > 8 * score(1)
