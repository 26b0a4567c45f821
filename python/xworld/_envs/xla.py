"""A vector env's steps as functions that JAX can trace."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xworld import _messages as pb
from xworld._client.arrays import observations
from xworld._client.batch import Batch
from xworld._client.session import Played
from xworld._client.shared import OBSERVATION_KEYS, Columns
from xworld._envs.info import Info
from xworld._errors import RequestError

try:
    import jax
    import jax.numpy as jnp
    from jax.experimental import io_callback
except ImportError as error:
    raise ImportError('xla() needs JAX: pip install "xworld[jax]"') from error


class Xla(NamedTuple):
    """JAX itself keeps the calls in order, so the handle holds nothing and is only passed on."""

    handle: Any
    recv: Callable[[Any], tuple[Any, Any]]
    send: Callable[[Any, Any], Any]
    step: Callable[[Any, Any], tuple[Any, Any]]


def _as_words(column: NDArray[Any]) -> NDArray[Any]:
    """JAX would cut 64 bits to 32, so those cross as two words, of which the low one is first."""
    return column[..., None].view(np.uint32) if column.itemsize == 8 else column


def make_xla(batch: Batch, info: Info) -> Xla:
    dtypes = {tensor.name: np.dtype(tensor.dtype) for tensor in batch.spec.results}
    shapes = {}
    for tensor in batch.spec.results:
        row = _as_words(np.empty((1, *tensor.shape), tensor.dtype))
        shapes[tensor.name] = jax.ShapeDtypeStruct((batch.size, *row.shape[1:]), row.dtype)
    final_keys = []
    if batch.spec.autoreset == pb.SAME_STEP:
        final_keys = [key for key in shapes if key in OBSERVATION_KEYS or key in info.keys]

    def from_host(play: Callable[..., Played], *actions: Any) -> Any:
        # Unless they are on, JAX has no 64-bit floats, and it is the host that must round them.
        rounded = [] if jax.config.jax_enable_x64 else [k for k in dtypes if dtypes[k] == "f8"]
        wanted = shapes | {k: jax.ShapeDtypeStruct(shapes[k].shape[:-1], "f4") for k in rounded}

        def cross(columns: Columns) -> Columns:
            return {k: c.astype("f4") if k in rounded else _as_words(c) for k, c in columns.items()}

        def call(*actions: Any) -> tuple[Columns, Columns]:
            results, finals, episodes = play(*actions)
            if episodes is not None:
                raise RequestError("the call in flight was a rollout, and xla() takes only steps")
            spread = {key: np.zeros(results[key].shape, dtypes[key]) for key in final_keys}
            for key in final_keys if finals else ():
                spread[key][results["terminated"] | results["truncated"]] = finals[key]
            return cross(results), cross(spread)

        both = (wanted, {key: wanted[key] for key in final_keys})
        results, finals = io_callback(call, both, *actions, ordered=True)
        for columns in (results, finals):
            for key in columns:
                if dtypes[key] == "f8" and key not in rounded:
                    columns[key] = jax.lax.bitcast_convert_type(columns[key], jnp.float64)
        told = {key: results[key] for key in info.keys}
        if finals:
            told["final_obs"] = observations(finals)
            told["final_info"] = {key: finals[key] for key in info.keys}
        flags = results["terminated"], results["truncated"]
        return observations(results), results["reward"], *flags, told

    def checked(actions: Any) -> Any:
        """A wrong shape is refused while tracing, when the error can still be XWorld's own."""
        actions = jnp.asarray(actions)
        batch.check_actions(np.broadcast_to(0, actions.shape))
        return actions.astype(jnp.float32) if actions.dtype == jnp.bfloat16 else actions

    def recv(handle: Any) -> tuple[Any, Any]:
        return handle, from_host(batch.receive)

    def send(handle: Any, actions: Any) -> Any:
        io_callback(batch.send_step, None, checked(actions), ordered=True)
        return handle

    def step(handle: Any, actions: Any) -> tuple[Any, Any]:
        return handle, from_host(batch.step, checked(actions))

    # Outside jit, each call would otherwise compile its callback anew.
    return Xla(jnp.zeros((), jnp.int32), jax.jit(recv), jax.jit(send), jax.jit(step))
