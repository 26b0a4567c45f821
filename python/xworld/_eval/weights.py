"""The weights of a policy that the server can run."""

import contextlib
from collections.abc import Sequence

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import ArrayLike, NDArray

from xworld import _messages as pb
from xworld._client import files
from xworld._client.agents import MAX_MEBIBYTES
from xworld._client.arrays import as_array, observation_names
from xworld._endpoint import PathLike
from xworld._errors import RequestError

_FORMAT_VERSION = 0


def save_weights(
    path: PathLike,
    layers: Sequence[tuple[ArrayLike, ArrayLike]],
    spec: pb.Spec,
    *,
    activation: str = "relu",
) -> None:
    """Writes the result of `pack_weights` to an .xww file, which is replaced atomically."""
    files.write_atomically(path, pack_weights(layers, spec, activation=activation))


def load_weights(path: PathLike) -> list[tuple[NDArray[np.float32], NDArray[np.float32]]]:
    """Returns the layers of an .xww file, as `save_weights` took them."""
    payload = files.unwrap("weights", _FORMAT_VERSION, files.read(path, MAX_MEBIBYTES))
    with contextlib.suppress(DecodeError, ValueError):
        if layers := pb.Weights.FromString(payload or b"").layers:
            return [
                (
                    np.frombuffer(layer.weight, "<f4").reshape(layer.outputs, layer.inputs).copy(),
                    np.frombuffer(layer.bias, "<f4").reshape(layer.outputs).copy(),
                )
                for layer in layers
            ]
    raise RequestError(f"{path} is no whole weights file of this release")


def pack_weights(
    layers: Sequence[tuple[ArrayLike, ArrayLike]], spec: pb.Spec, *, activation: str = "relu"
) -> bytes:
    """Packs a multilayer perceptron as an agent, which a server runs without Python.

    Args:
        layers: (weight, bias) pairs, each weight of shape (outputs, inputs) as in PyTorch.
            The first takes the state observation. The last gives a score for each discrete action,
            of which the agent takes the highest, or the four continuous ones.
        spec: The `batch_spec` of the env that the policy was trained on. The agent sees that
            env's observation version, wherever it drives.
        activation: "relu" or "tanh", between the layers.
    """
    if not isinstance(spec, pb.Spec):
        raise RequestError(f"spec must be an env's batch_spec, not a {type(spec).__name__}")
    if activation not in {"relu", "tanh"}:
        raise RequestError(f'activation must be "relu" or "tanh", not {activation!r}')
    weights = pb.Weights(config=spec.config, activation=activation.upper())
    width = len(observation_names(spec))
    if width == 0:
        raise RequestError("weights take the state observation, which this env does not have")
    for index, layer in enumerate(layers):
        weight, bias = (as_array(part, f"layer {index}").astype("<f4") for part in layer)
        if bias.ndim != 1 or weight.shape != (bias.size, width):
            raise RequestError(
                f"layer {index} needs a weight of shape (n, {width}) and a bias of shape (n,), "
                f"not {weight.shape} and {bias.shape}"
            )
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise RequestError(f"layer {index} holds a value that is not finite")
        weights.layers.add(
            inputs=width, outputs=bias.size, weight=weight.tobytes(), bias=bias.tobytes()
        )
        width = bias.size
    outputs = len(spec.action.elements) or int(spec.action.high[0]) + 1
    if width != outputs:
        raise RequestError(f"the last layer must have {outputs} outputs, not {width}")
    return files.wrap("weights", _FORMAT_VERSION, weights.SerializeToString())
