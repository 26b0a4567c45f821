"""A vector env's games as the single envs that other libraries take it to hold."""

from typing import Any, Protocol

from xworld._client.agents import as_agents
from xworld._client.arrays import flat, indices, observations
from xworld._client.batch import Batch
from xworld._envs.info import Info
from xworld._envs.painter import Painter
from xworld._envs.seeds import check_seed
from xworld._errors import RequestError


class Envs(Protocol):
    """The parts of a vector env that its games' methods use."""

    _batch: Batch
    _info: Info
    _painter: Painter


def attribute(envs: Envs, name: str, games: list[int]) -> list[Any]:
    if name in _METHODS:
        return [lambda *a, game=game, **k: call(envs, name, [game], *a, **k)[0] for game in games]
    value = getattr(
        envs, f"single_{name}" if name in {"observation_space", "action_space"} else name
    )
    if callable(value):
        raise AttributeError(f"games have the methods {', '.join(_METHODS)}, not {name!r}")
    return [value] * len(games)


def call(envs: Envs, name: str, games: list[int], /, *args: Any, **kwargs: Any) -> list[Any]:
    """Does what the single env's method would, for all of `games` at once."""
    if name not in _METHODS:
        raise AttributeError(f"games have the methods {', '.join(_METHODS)}, not {name!r}")
    results: list[Any] = _METHODS[name](envs, games, *args, **kwargs)
    return results


def is_method(name: str) -> bool:
    return name in _METHODS


def chosen(given: Any, size: int) -> list[int]:
    """Gives the games that indexing a list of envs with each of `given` would. None is all."""
    listed = flat(given, "indices")
    if listed is None:
        return list(range(size))
    if isinstance(listed, list) and listed and all(isinstance(each, bool) for each in listed):
        return indices(listed, size)
    return [range(size)[each] for each in ([listed] if isinstance(listed, int) else listed)]


def check_no_options(options: Any) -> None:
    if options is not None and (names := sorted(options.keys())):
        raise RequestError(f"unknown reset options {names}; there are none")


def _reset(envs: Envs, games: list[int], *, seed: Any = None, options: Any = None) -> Any:
    check_no_options(options)
    results = envs._batch.reset_some(games, [] if seed is None else [check_seed(seed)] * len(games))
    return [
        (observations(results, row), envs._info.of_one(results, row)) for row in range(len(games))
    ]


def _render(envs: Envs, games: list[int]) -> Any:
    pictures = envs._painter.render(envs._batch, games)
    return [None] * len(games) if pictures is None else list(pictures)


def _set_state(envs: Envs, games: list[int], state: Any, *, keep_reward: bool = True) -> Any:
    results = envs._batch.set_state(dict.fromkeys(games, state), keep_reward)
    return [observations(results, game) for game in games]


def _configure(envs: Envs, games: list[int], config: Any = None, *, tag: Any = None) -> Any:
    envs._batch.configure(config, games, tag)
    return [None] * len(games)


def _set_opponents(envs: Envs, games: list[int], opponents: Any) -> Any:
    envs._batch.set_opponents(as_agents(opponents, "opponents"), games)
    return [None] * len(games)


_METHODS: dict[str, Any] = {
    "reset": _reset,
    "render": _render,
    "get_state": lambda envs, games: envs._batch.get_state(games),
    "set_state": _set_state,
    "configure": _configure,
    "set_opponents": _set_opponents,
    "advise": lambda envs, games, agent="scripted": list(envs._batch.advise(agent)[games]),
    "get_wrapper_attr": lambda envs, games, name: attribute(envs, name, games),
}
