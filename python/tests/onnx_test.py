"""ONNX agents, exported by PyTorch, against ONNX Runtime in Python."""

import contextlib
import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from helpers import (
    TOKEN,
    XWORLD,
    assert_same,
    evaluate,
    private_server,
    run,
    running_server,
    status_of,
    wait_until,
)
from torch import nn

import xworld

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::FutureWarning"
)  # Exporting.

SHORT = {"max_frames": 50}
PIXELS = {"observation": "pixels", "camera": {"width": 32, "height": 24}}


class Cnn(nn.Module):
    def __init__(self):
        super().__init__()
        layers = [nn.Conv2d(3, 8, 4, 2), nn.ReLU(), nn.Conv2d(8, 8, 3, 2), nn.Flatten()]
        self.layers = nn.Sequential(*layers, nn.Linear(8 * 5 * 7, 36))

    def forward(self, pixels):
        return self.layers(pixels.permute(0, 3, 1, 2) / 25)


class Gru(nn.Module):
    """Its memory has the games on the second axis, as PyTorch likes."""

    def __init__(self):
        super().__init__()
        self.gru, self.head = nn.GRU(104, 12, num_layers=2), nn.Linear(12, 36)

    def forward(self, state, memory):
        outputs, memory = self.gru(state[None], memory)
        return 10 * self.head(outputs[0]), memory


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    games = torch.export.Dim("games")
    mlp = nn.Sequential(nn.Linear(104, 64), nn.Tanh(), nn.Linear(64, 36))
    for name, model, inputs, axes, outputs in [
        ("mlp", mlp, {"x": torch.zeros(3, 104)}, [0], ["y"]),
        ("cnn", Cnn(), {"pixels": torch.zeros(3, 24, 32, 3, dtype=torch.uint8)}, [0], ["y"]),
        (
            "gru",
            Gru(),
            {"state": torch.zeros(3, 104), "memory": torch.zeros(2, 3, 12)},
            [0, 1],
            ["y", "next_memory"],
        ),
    ]:
        torch.onnx.export(
            model.eval(),
            tuple(inputs.values()),
            folder / f"{name}.onnx",
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=[{axis: games} for axis in axes],
            verbose=False,
        )
    assert (folder / "mlp.onnx.data").stat().st_size > 0
    return folder


@pytest.fixture(scope="module")
def server():
    with running_server("--allow-onnx") as running:
        yield running


@pytest.fixture
def start(server):
    with contextlib.ExitStack() as stack:

        def start_envs(num_envs, config=None, kind=xworld.VectorEnv, **kwargs):
            envs = kind(num_envs, config, address=server.address, **kwargs)
            stack.enter_context(contextlib.closing(envs)).reset(seed=0)
            return envs

        yield start_envs


def written(text):
    """A model from ONNX's own notation."""
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18]> g {text}')


def model(text):
    return written(text).SerializeToString()


def slice_to(count, name="y"):
    numbers = f"a = Constant<value_ints=[0]>() b = Constant<value_ints=[{count}]>()"
    return f"{numbers} c = Constant<value_ints=[1]>() {name} = Slice(x, a, b, c)"


def workers(server):
    tasks = Path(f"/proc/{server.pid}/task").iterdir()
    return [int(pid) for task in tasks for pid in (task / "children").read_text().split()]


def assert_drew_from(scores, actions, log_probs):
    wanted = torch.from_numpy(scores).log_softmax(-1).numpy()[range(len(actions)), actions]
    np.testing.assert_allclose(log_probs, wanted, atol=2e-5)


@pytest.mark.parametrize(("name", "config"), [("mlp", {}), ("cnn", PIXELS)])
def test_a_model_scores_as_in_python(models, start, name, config):
    path = models / f"{name}.onnx"
    session = onnxruntime.InferenceSession(path)
    envs = start(70, SHORT | config)
    r = envs.rollout(path, 20, temperature=1)
    for seen, actions, log_probs in zip(r.observations, r.actions, r.log_probs, strict=False):
        (scores,) = session.run(None, {session.get_inputs()[0].name: seen})
        assert_drew_from(scores, actions, log_probs)
    (scores,) = session.run(None, {session.get_inputs()[0].name: r.observations[-1]})
    assert (scores[range(70), envs.advise(path)] >= scores.max(-1) - 1e-5).all()
    assert_same(
        start(1, SHORT | config).rollout(path, 20, temperature=1).log_probs, r.log_probs[:, :1]
    )


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_memory_lasts_through_an_episode_and_through_new_weights(models, start, mode, tmp_path):
    path, renamed = models / "gru.onnx", onnx.load(models / "gru.onnx")
    renamed.doc_string = "another file"
    session = onnxruntime.InferenceSession(path)
    envs = start(70, SHORT, autoreset_mode=mode)
    memory, frames = np.zeros((2, 70, 12), np.float32), np.zeros(70)
    for agent in (path, path, renamed.SerializeToString()):
        r = envs.rollout(agent, 10, temperature=1)
        for t in range(10):
            memory[:, frames == 0] = 0
            scores, memory = session.run(None, {"state": r.observations[t], "memory": memory})
            assert_drew_from(scores, r.actions[t], r.log_probs[t])
            frames = r.info["frame"][t]
    assert r.episodes


def test_a_models_preferences_in_a_replay_and_its_take_over_use_its_memory(
    models, server, tmp_path
):
    arguments = {"config": {"max_frames": 200}, "episodes": 1, "address": server.address}
    xworld.evaluate("scripted", out=tmp_path / "run", **arguments)
    replay = xworld.Replay(next(tmp_path.rglob("*.xwr")), address=server.address)
    gru = models / "gru.onnx"
    session = onnxruntime.InferenceSession(gru)

    def scores_in(played):
        memory = np.zeros((2, 1, 12), np.float32)
        for state in played.transitions().observations[:-1]:
            scores, memory = session.run(None, {"state": state[None], "memory": memory})
            yield scores[0]

    expected = torch.tensor(np.array([*scores_in(replay)])).softmax(1)
    np.testing.assert_allclose(replay.probabilities(gru), expected, atol=1e-4)
    taken = replay.take_over(gru, 20)
    assert (taken.actions[20:] == np.argmax([*scores_in(taken)], 1)[20:]).all()
    assert taken.config == replay.config


def test_advice_remembers_and_can_be_asked_for_twice(models, start):
    envs, twin = start(5, SHORT), start(5, SHORT)
    for actions in twin.rollout(models / "gru.onnx", 20).actions:
        for _ in range(2):
            assert_same(envs.advise(models / "gru.onnx"), actions)
        envs.step(actions)


def test_opponents_each_have_a_memory_and_pixels_of_their_own(models, start):
    config = SHORT | PIXELS | {"observation": "both"}
    opponents = [models / "gru.onnx", models / "gru.onnx", models / "cnn.onnx"]
    envs = start(2, config, opponents=opponents)
    whole = start(2, config | {"players": 4}, kind=xworld.RaceEnv)
    seen, _ = whole.reset(seed=0)
    envs.reset(seed=0)
    gru, cnn = (onnxruntime.InferenceSession(model) for model in opponents[1:])
    memory = np.zeros((2, 8, 12), np.float32)
    for _ in range(8):
        scores, memory = gru.run(None, {"state": seen["state"].reshape(8, -1), "memory": memory})
        actions = scores.argmax(-1).reshape(2, 4)
        actions[:, 3] = cnn.run(None, {"pixels": seen["pixels"][:, 3]})[0].argmax(-1)
        seen = whole.step(actions)[0]
        envs.step(actions[:, 0])
    assert envs.get_state() == whole.get_state()


def test_the_command_and_python_evaluate_models_alike(models, server, tmp_path):
    (tmp_path / "config.json").write_text(
        '{"max_frames": 80, "camera": {"width": 32, "height": 24}}'
    )
    paths = [models / f"{name}.onnx" for name in ("gru", "cnn")]
    flags = ["--episodes=12", "--config", tmp_path / "config.json", "--out", tmp_path / "run"]
    report = evaluate("--agent", ",".join(map(str, paths)), *flags)
    for path, agent in zip(paths, report["agents"], strict=True):
        again = xworld.evaluate(
            path, episodes=12, num_envs=5, config=tmp_path / "config.json", address=server.address
        )
        assert again.summary.score.mean == agent["score"]["mean"] > 0
    run(XWORLD, "replay", tmp_path / "run")


def test_a_private_server_uses_the_installed_runtime_and_says_if_there_is_none(models, monkeypatch):
    with contextlib.closing(xworld.VectorEnv(1)) as envs:
        envs.advise(models / "mlp.onnx")
        (worker,) = workers(private_server(envs)[0])
        assert str(Path(onnxruntime.__file__).parent) in Path(f"/proc/{worker}/maps").read_text()
    wait_until(lambda: not Path(f"/proc/{worker}/fd/0").exists())
    monkeypatch.setenv("XWORLD_ONNXRUNTIME", "absent.so")
    with (
        contextlib.closing(xworld.VectorEnv(1)) as envs,
        pytest.raises(xworld.RequestError, match=r"xworld\[onnx\]"),
    ):
        envs.advise(models / "mlp.onnx")


def test_outputs_may_be_actions(start):
    envs = start(3, {"action": "continuous", "observation_dtype": "float16"})
    r = envs.rollout(model(f"(float16[1, 104] x) => (float16[1, 4] y) {{ {slice_to(4)} }}"), 5)
    assert_same(r.actions, r.observations[:-1, :, :4].astype(np.float32))
    whole = f"{{ {slice_to(36, 's')} y = ArgMin<axis=1, keepdims=0>(s) }}"
    r = start(3).rollout(model(f"(float[N, 104] x) => (int64[N] y) {whole}"), 5, temperature=1)
    assert_same(r.actions, r.observations[:-1, :, :36].argmin(-1))
    assert not r.log_probs.any()


SCORES = "(float[N, 104] x) => (float[N, 36] y)"
FOR_EVER = f"""{SCORES} {{ {slice_to(36, "s")} go = Constant<value=bool {{1}}>()
    y = Loop("", go, s) <body = b (int64 i, bool c1, float[N, 36] v) => (bool c2, float[N, 36] w) {{
        c2 = Identity(c1) w = Neg(v) }}> }}"""
GREEDY = f"""{SCORES} {{ {slice_to(36, "s")} n = Constant<value_ints=[2000000, 64, 36]>()
    big = Expand(s, n) y = ReduceMax<keepdims=0>(big, a) }}"""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(float[N, 99] x) => (float[N, 99] y) { y = Neg(x) }", r"\[N, 99\].*\[N, 104\]"),
        ("(float[N, 104] x) => (float[N, 104] y) { y = Neg(x) }", r"\[64, 104\].*36 scores"),
        ("(int16[N, 104] x) => (int16[N, 104] y) { y = Identity(x) }", "another type.*float32"),
        ("(uint8[N, 64, 64, 3] x) => (uint8[N, 64, 64, 3] y) { y = Identity(x) }", "sees pixels"),
        ("(float[N, 104] x, float[N, 104] z) => (float[N, 104] y) { y = Add(x, z) }", "be called"),
        (
            "(float[N, 104] x, float[N] memory) => (float[N, 104] y) { y = Neg(x) }",
            "no output 'next_memory'",
        ),
        (f"{SCORES} {{ {slice_to(36, 's')} z = Sub(s, s) y = Div(z, z) }}", "NaN"),
        (f"{SCORES} {{ y = Nonsense(x) }}", "Nonsense"),
        (
            "(float[N, 104] x) => (int64[N] y) { m = ArgMax<axis=1, keepdims=0>(x) "
            "k = Constant<value_int=36>() y = Add(m, k) }",
            "action must be between 0 and 35",
        ),
        (GREEDY, "more than its .* MiB"),
        (FOR_EVER, "did not finish in time"),
    ],
    ids=lambda value: value[-20:] if "=>" not in value else "",
)
def test_a_bad_model_is_refused_and_the_server_lives(start, server, text, cause):
    envs = start(2)
    before = envs.get_state()
    with pytest.raises(xworld.RequestError, match=cause):
        envs.rollout(model(text), 3)
    assert envs.get_state() == before
    assert workers(server) == []


def test_a_damaged_model_is_refused(models, start, tmp_path):
    whole = onnx.load(models / "mlp.onnx").SerializeToString()
    (tmp_path / "cut.onnx").write_bytes(whole[: len(whole) // 2])
    for agent in (tmp_path / "cut.onnx", whole[:-1]):
        with pytest.raises(xworld.RequestError, match="the ONNX model is damaged"):
            start(1).advise(agent)
    said = run(XWORLD, "eval", "--agent", tmp_path / "cut.onnx", ok=False).stderr
    assert "cut.onnx: the ONNX model is damaged" in said


def test_only_a_client_opens_a_models_files_and_only_in_its_folder(models, start, tmp_path):
    data = models / "mlp.onnx.data"
    with pytest.raises(xworld.RequestError, match=r"'mlp\.onnx\.data', and a server opens none"):
        start(1).advise((models / "mlp.onnx").read_bytes())
    (tmp_path / "short").write_bytes(data.read_bytes()[:100])
    for name, cause in [
        (str(data), "outside its own folder"),
        (os.path.relpath(data, tmp_path), "outside its own folder"),
        ("short", "lacks the data"),
        ("absent", "absent"),
    ]:
        moved = onnx.load(models / "mlp.onnx", load_external_data=False)
        for entry in (e for tensor in moved.graph.initializer for e in tensor.external_data):
            entry.value = name if entry.key == "location" else entry.value
        (tmp_path / "moved.onnx").write_bytes(moved.SerializeToString())
        with pytest.raises(xworld.RequestError, match=cause):
            start(1).advise(tmp_path / "moved.onnx")
        assert cause in run(XWORLD, "eval", "--agent", tmp_path / "moved.onnx", ok=False).stderr


@pytest.mark.parametrize("linked", [["mlp.onnx"], ["mlp.onnx.data"], ["mlp.onnx", "mlp.onnx.data"]])
def test_a_model_and_its_data_may_be_links(models, tmp_path, linked):
    """A cache keeps files under other names, and a link to a model alone leads to its folder."""
    (tmp_path / "blobs").mkdir()
    (tmp_path / "view").mkdir()
    for name in ("mlp.onnx", "mlp.onnx.data"):
        blob = tmp_path / "blobs" / (name if linked == ["mlp.onnx"] else f"{len(name)}")
        blob.write_bytes((models / name).read_bytes())
        if name in linked:
            (tmp_path / "view" / name).symlink_to(f"../blobs/{blob.name}")
        elif name == "mlp.onnx":
            blob.rename(tmp_path / "view" / name)
    path = tmp_path / "view/mlp.onnx"
    means = [
        xworld.evaluate(each, episodes=2, config=SHORT).summary.score.mean
        for each in (path, models / "mlp.onnx")
    ]
    report = evaluate("--agent=mlp.onnx", "--episodes=2", "--set=max_frames=50", cwd=path.parent)
    assert means == [report["agents"][0]["score"]["mean"]] * 2


def test_a_worker_inherits_no_secret(models, monkeypatch):
    for name in ("XWORLD_TOKEN", "XWORLD_RANKING_TOKEN", "ANY_OTHER_KEY"):
        monkeypatch.setenv(name, TOKEN)
    with running_server("--allow-onnx") as guarded:
        envs = xworld.VectorEnv(1, address=guarded.address)
        envs.advise(models / "mlp.onnx")
        (worker,) = workers(guarded)
        assert TOKEN not in Path(f"/proc/{worker}/environ").read_text()
        envs.close()


def test_a_model_that_fails_in_mid_play_says_so(start, server):
    late = model(
        f"""(float[N, 104] x, float[N, 1] memory) => (float[N, 36] y, float[N, 1] next_memory) {{
        {slice_to(36, "s")} one = Constant<value_float=1.0>() two = Add(one, one)
        next_memory = Add(memory, one) left = Sub(two, memory) root = Sqrt(left)
        y = Add(s, root) }}"""
    )
    envs = start(2)
    with pytest.raises(xworld.ServerError, match=r"moved 3 steps: .*NaN"):
        envs.rollout(late, 10)
    assert envs.rollout("throttle", 1).info["frame"].tolist() == [[16, 16]]
    with pytest.raises(xworld.RequestError, match="NaN"):
        xworld.evaluate(late, episodes=2, address=server.address)


def test_a_killed_worker_is_replaced(models, start, server):
    envs = start(2)
    advice = envs.advise(models / "mlp.onnx")
    os.kill(*workers(server), 9)
    with pytest.raises(xworld.RequestError, match="ended with signal 9"):
        envs.advise(models / "mlp.onnx")
    # This client would send the model again, but another need not.
    again = envs._batch.session.call(xworld._messages.Request(advise={})).response.advice
    assert again.actions == advice.astype("<i4").tobytes()


def test_models_need_leave_and_room(models, make):
    with pytest.raises(xworld.ServerError, match="--allow-onnx"):
        make(1).advise(models / "mlp.onnx")
    with running_server("--allow-onnx", "--max-memory=600") as small:
        first, second = (xworld.VectorEnv(1, address=small.address) for _ in range(2))
        first.advise(models / "mlp.onnx")
        with pytest.raises(xworld.ServerError, match="--max-memory"):
            second.advise(models / "mlp.onnx")
        first.close()
        second.advise(models / "mlp.onnx")
        second.close()
        wait_until(lambda: status_of(small)["reserved_bytes"] == 0)
