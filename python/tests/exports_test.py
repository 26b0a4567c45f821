"""ONNX models in the forms that PyTorch, Stable-Baselines3 and ONNX Runtime's tools write."""

import contextlib
import io

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from helpers import assert_same, running_server
from onnxruntime.quantization import quantize_dynamic
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO
from torch import nn

import xworld

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning",
    "ignore::FutureWarning",
    "ignore::DeprecationWarning",
    "ignore::torch.jit.TracerWarning",
)

SHORT = {"max_frames": 50}
PIXELS = SHORT | {"observation": "pixels", "camera": {"width": 48, "height": 40}}


@pytest.fixture(scope="module")
def address():
    with running_server("--allow-onnx") as server:
        yield server.address


@pytest.fixture
def play(make):
    def rollout(agent, games=5, config=SHORT, temperature=1):
        with contextlib.closing(make(games, config, autoreset_mode="SameStep")) as envs:
            envs.reset(seed=0)
            return envs.rollout(agent, 20, temperature=temperature)

    torch.manual_seed(0)
    return rollout


class Forward(nn.Module):
    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, *inputs):
        return self.function(*inputs)


def export(module, *inputs, free=None, dynamo=False, **names):
    """`free` has the games' axis for each input. Without it all the axes are fixed."""
    if dynamo:
        games = torch.export.Dim("games")
        shapes = free and (tuple({axis: games} for axis in free),)
        program = torch.onnx.export(module.eval(), inputs, dynamic_shapes=shapes, verbose=False)
        return program.model_proto.SerializeToString()
    names.setdefault("input_names", [f"x{i}" for i in range(len(inputs))])
    axes = free and {n: {a: "games"} for n, a in zip(names["input_names"], free, strict=True)}
    file = io.BytesIO()
    torch.onnx.export(module.eval(), inputs, file, dynamic_axes=axes, dynamo=False, **names)
    return file.getvalue()


def mlp():
    return nn.Sequential(nn.Linear(104, 32), nn.Tanh(), nn.Linear(32, 36))


def starts_of(rollout):
    ended = rollout.terminated | rollout.truncated
    assert ended.any()
    return np.concatenate([np.ones_like(ended[:1]), ended[:-1]])


def assert_drew_from(scores, rollout):
    wanted = scores.detach().log_softmax(-1).gather(-1, torch.tensor(rollout.actions)[..., None])
    np.testing.assert_allclose(rollout.log_probs, wanted[..., 0], atol=2e-5)


def seen_by(rollout):
    return torch.tensor(rollout.observations[:-1])


@pytest.mark.parametrize(
    ("shape", "free", "dtype", "finish"),
    [
        ((3, 104), [0], torch.float32, lambda scores: scores.softmax(-1)),
        ((3, 104), [0], torch.float32, lambda scores: scores.log_softmax(-1)),
        ((3, 104), [0], torch.float32, lambda scores: (scores.sum(-1), scores)),
        ((1, 104), [0], torch.float32, lambda scores: scores.reshape(1, 36)),
        ((3, 104), [0], torch.float64, lambda scores: scores),
        ((104,), None, torch.float32, lambda scores: scores.softmax(-1)),
        ((3, 104), None, torch.float32, lambda scores: scores),
        ((3, 1, 104), [0], torch.float32, lambda scores: scores),
    ],
    ids=["softmax", "log", "value first", "one built in", "doubles", "bare", "fixed", "time axis"],
)
def test_every_form_of_a_network_draws_from_its_scores(play, shape, free, dtype, finish):
    net = mlp().to(dtype)
    agent = export(
        Forward(lambda x: finish(net(x)), net), torch.zeros(shape, dtype=dtype), free=free
    )
    rollout = play(agent)
    assert_drew_from(net(seen_by(rollout).to(dtype)), rollout)


@pytest.mark.parametrize("rows", [None, 4])
def test_a_quantised_model_sees_each_game_alone(play, tmp_path, rows):
    plain = export(mlp(), torch.zeros(4, 104), free=None if rows else [0])
    quantize_dynamic(onnx.load_from_string(plain), tmp_path / "small.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "small.onnx")
    rollout = play(tmp_path / "small.onnx")
    alone = [
        session.run(None, {"x0": np.tile(seen, (rows or 1, 1))})[0][0]
        for seen in rollout.observations[:-1].reshape(-1, 104)
    ]
    assert_drew_from(torch.tensor(np.reshape(alone, (20, 5, 36))), rollout)


@pytest.mark.parametrize("free", [None, [0]])
def test_a_model_that_looks_across_its_batch_gets_one_game(play, free):
    net = mlp()
    agent = export(Forward(lambda x: net(x / x.max()), net), torch.ones(4, 104), free=free)
    assert_same(play(agent, 1).log_probs, play(agent, 9).log_probs[:, :1])


@pytest.mark.parametrize("dynamo", [False, True])
@pytest.mark.parametrize(("games", "free"), [(3, [0, 1, 1]), (2, None), (1, None)])
def test_an_lstm_needs_no_names_and_may_have_as_many_layers_as_games(play, games, free, dynamo):
    lstm, head = nn.LSTM(104, 8, num_layers=2), nn.Linear(8, 36)

    def step(state, h, c):
        outputs, (h, c) = lstm(state[None], (h, c))
        return 10 * head(outputs[0]), h, c

    zeros = torch.zeros(games, 104), torch.zeros(2, games, 8), torch.zeros(2, games, 8)
    rollout = play(export(Forward(step, lstm, head), *zeros, free=free, dynamo=dynamo))
    memory, scores = [torch.zeros(2, 5, 8)] * 2, []
    for seen, starts in zip(seen_by(rollout), torch.tensor(starts_of(rollout)), strict=True):
        now, *memory = step(seen, *(part * ~starts[:, None] for part in memory))
        scores.append(now)
    assert_drew_from(torch.stack(scores), rollout)


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [("h_in c_in", "c_out h_out"), ("h0 c0", "cn hn"), ("state cell", "next_cell next_state")],
)
def test_names_tell_which_memory_is_which(play, inputs, outputs):
    cell, head = nn.LSTMCell(104, 104), nn.Linear(104, 36)
    zeros = [torch.zeros(2, 104) for _ in range(3)]

    def in_order(seen, h, c):
        h, c = cell(seen, (h, c))
        return head(h), h, c

    shuffled = export(
        Forward(lambda h, c, seen: in_order(seen, h, c)[::-1], cell, head),
        *zeros,
        input_names=[*inputs.split(), "obs"],
        output_names=[*outputs.split(), "scores"],
    )
    plain = export(Forward(in_order, cell, head), *zeros)
    assert_same(play(shuffled).log_probs, play(plain).log_probs)


def test_a_model_may_ask_whether_its_episode_starts(play):
    choose = Forward(lambda state, start: (state[:, 0] * 0).long() + 6 + start.long())
    inputs = torch.zeros(2, 104), torch.zeros(2, dtype=torch.bool)
    rollout = play(export(choose, *inputs, free=[0, 0], input_names=["obs", "is_first"]))
    assert_same(rollout.actions, 6 + starts_of(rollout).astype(np.int64))


def test_a_model_may_look_up_what_it_observes_in_a_table(play):
    table = nn.Embedding(10, 36)
    camera = {"width": 16, "height": 16, "channels": ["segmentation"]}
    classes = Forward(lambda seen: table(seen.long()).flatten(-4, -2).mean(-2), table)
    grounded = Forward(lambda seen: table(seen[..., 10].long()), table)
    for module, example, config in [
        (classes, torch.zeros(2, 16, 16, 1, dtype=torch.uint8), PIXELS | {"camera": camera}),
        (grounded, torch.zeros(2, 104), SHORT),
    ]:
        rollout = play(export(module, example, free=[0]), config=config)
        assert_drew_from(module(seen_by(rollout)), rollout)


def learner(address, kind, policy, config):
    with contextlib.closing(xworld.sb3.VecEnv(2, config, address=address)) as env:
        model = kind(policy, env, n_steps=8, batch_size=16, seed=0, device="cpu")
    nn.init.normal_(model.policy.action_net.weight)  # It starts with nearly equal scores.
    return model


@pytest.mark.parametrize(
    ("policy", "config"),
    [
        ("MlpPolicy", SHORT),
        ("MlpPolicy", SHORT | {"action": "continuous"}),
        ("CnnPolicy", PIXELS),
    ],
)
def test_a_policy_of_stable_baselines3_acts_as_it_predicts(play, address, policy, config):
    model = learner(address, PPO, policy, config)
    example = torch.zeros(1, *model.observation_space.shape)
    best = Forward(lambda seen: model.policy(seen, deterministic=True), model.policy)
    rollout = play(export(best, example), config=config, temperature=0)
    for seen, actions in zip(rollout.observations, rollout.actions, strict=False):
        taken = actions.clip(-1, 1) if "action" in config else actions
        np.testing.assert_allclose(taken, model.predict(seen, deterministic=True)[0], atol=1e-4)
    with pytest.raises(xworld.RequestError, match="deterministic=True"):
        play(export(model.policy, example), config=config)


@pytest.mark.parametrize(("inputs", "free"), [(3, None), (4, None), (4, [0, 1, 1, 0])])
def test_recurrent_ppo_acts_as_it_predicts(play, address, inputs, free):
    model = learner(address, RecurrentPPO, "MlpLstmPolicy", SHORT)

    def predict(seen, h, c, starts=None):
        starts = torch.zeros(1) if starts is None else starts
        return model.policy._predict(seen, (h, c), starts, deterministic=True)

    zeros = torch.zeros(1, 104), torch.zeros(1, 1, 256), torch.zeros(1, 1, 256), torch.ones(1)
    names = ["obs", "h", "c", "episode_starts"][:inputs]
    rollout = play(
        export(Forward(predict, model.policy), *zeros[:inputs], free=free, input_names=names)
    )
    memory = None
    for seen, starts, taken in zip(
        seen_by(rollout), starts_of(rollout), rollout.actions, strict=True
    ):
        actions, memory = model.predict(seen.numpy(), memory, starts, deterministic=True)
        assert_same(taken, actions)
    assert len(np.unique(rollout.actions)) > 1


def test_a_model_is_refused_however_seldom_it_draws(play):
    net = mlp()
    seldom = Forward(lambda x: torch.where(torch.rand_like(net(x)) < 1e-12, 9, net(x)), net)
    with pytest.raises(xworld.RequestError, match="draws random numbers"):
        play(export(seldom, torch.zeros(1, 104)))


def test_dropout_is_refused_and_a_draw_that_nothing_uses_is_not(play):
    net = mlp()
    dropping = Forward(lambda x: nn.functional.dropout(net(x), training=True), net)
    with pytest.raises(xworld.RequestError, match=r"draws random numbers.*eval\(\)"):
        play(export(dropping, torch.zeros(1, 104)))
    both = Forward(lambda x: (net(x), net(x).softmax(-1).multinomial(1)), net)
    rollout = play(export(both, torch.zeros(1, 104)))
    assert_drew_from(net(seen_by(rollout)), rollout)


@pytest.mark.parametrize("steps", [2, 3])
def test_a_memory_without_an_axis_for_the_games_is_refused(play, steps):
    """Without a batch, PyTorch takes the rows for steps in time."""
    gru = nn.GRU(104, 36, num_layers=2)
    with pytest.raises(xworld.RequestError, match=r"axis.*export it for one game"):
        play(export(gru, torch.zeros(steps, 104), torch.zeros(2, 36)))


def test_an_unnamed_memory_that_two_outputs_fit_is_refused(play):
    net = mlp()
    twice = Forward(lambda x, h: (net(x), h + 1, h - 1), net)
    with pytest.raises(xworld.RequestError, match="call the right one 'next_x1'"):
        play(export(twice, torch.zeros(1, 104), torch.zeros(1, 8)))


def actor_critic(name, width=1):
    """Its third input is called `name`. It also gives a value of that input's shape."""
    torch.manual_seed(0)
    cell, head, critic = nn.GRUCell(104, 32), nn.Linear(32, 36), nn.Linear(32, width)

    def forward(state, memory, given):
        memory = cell(state, memory * (1 - given[:, :1]))
        return head(memory), critic(memory), memory

    inputs = torch.zeros(1, 104), torch.zeros(1, 32), torch.zeros(1, width)
    names = {"input_names": ["obs", "h", name], "output_names": ["logits", "value", "next_h"]}
    return export(Forward(forward, cell, head, critic), *inputs, **names)


@pytest.mark.parametrize(
    ("name", "width"),
    [("masks", 1), ("not_done", 1), ("done_mask", 1), ("prev_reward", 1), ("action_mask", 36)],
)
def test_an_input_that_is_no_memory_is_not_fed_another_output(play, name, width):
    with pytest.raises(xworld.RequestError, match=f"no output 'next_{name}'.*'episode_start'"):
        play(actor_critic(name, width))


@pytest.mark.parametrize("name", ["Done", "isFirst"])
def test_an_episodes_start_is_found_in_any_letter_case(play, name):
    assert_same(play(actor_critic(name)).log_probs, play(actor_critic("done")).log_probs)
