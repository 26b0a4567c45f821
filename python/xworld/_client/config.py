"""Turns a config, however it is given, into text for the server, which alone reads it."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from google.protobuf import text_format

from xworld import _messages as pb
from xworld._client import files
from xworld._client.arrays import plain
from xworld._endpoint import PathLike
from xworld._errors import RequestError

_Layer: TypeAlias = PathLike | Mapping[str, Any] | pb.Config
ConfigLike: TypeAlias = _Layer | Sequence[_Layer]
"""A preset's name, the path of a .json or .textproto file, a dict or a Config message; or several
of those, to be applied in order."""

TEXT_SUFFIXES = {".json", ".textproto", ".txtpb", ".pbtxt"}
_MAX_BYTES = 1 << 20


def layers(*configs: ConfigLike | None) -> list[_Layer]:
    """Joins configs, and lists of them, into one list."""
    given: Any = (
        config if hasattr(config, "keys") else plain(config, "config")
        for config in configs
        if config is not None
    )
    lists = (each if isinstance(each, list) else [each] for each in given)
    return [layer for each in lists for layer in each]


def config_texts(*configs: ConfigLike | None) -> list[pb.ConfigText]:
    return [_text(layer) for layer in layers(*configs)]


def sweep_texts(sweep: Mapping[str, Any]) -> list[str]:
    """Writes each key and its values in the form that the command line's --sweep takes."""
    given = as_json(sweep, "sweep")
    if (
        not isinstance(given, dict)
        or not given
        or not all(isinstance(each, list) and each for each in given.values())
    ):
        raise RequestError(
            f"a sweep gives each key a list of values, such as {{'rivals': [0, 7]}}, not {sweep!r}"
        )
    return [f"{key}={_flag_text(values)[1:-1]}" for key, values in given.items()]


def setting_texts(settings: Mapping[str, Any], owner: str) -> list[str]:
    """Writes each key and its value in the form that the command line's --set takes."""
    if not isinstance(given := as_json(settings, owner), dict):
        raise RequestError(f"{owner} must be a dict of settings, not {settings!r:.100}")
    return [f"{owner}.{key}={_flag_text(value)}" for key, value in given.items()]


def config_name(config: ConfigLike | None) -> str:
    """Gives the name of a preset or a file, and nothing for any other config."""
    return files.as_text(config) if isinstance(config, str | os.PathLike) else ""


def _flag_text(value: Any) -> str:
    if isinstance(value, dict):
        raise RequestError(f"give each key of {value} by itself, as in 'reward.near'")
    if isinstance(value, list):
        return f"[{','.join(map(_flag_text, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def _text(config: _Layer) -> pb.ConfigText:
    if isinstance(config, pb.Config):
        return pb.ConfigText(textproto=text_format.MessageToBytes(config))
    if hasattr(config, "keys"):
        return pb.ConfigText(json=json.dumps(as_json(config, "config")).encode())
    if not isinstance(config, str | os.PathLike):
        raise RequestError(f"a config is a preset's name, a path or a dict, not {config!r}")
    path = Path(config).expanduser()
    if isinstance(config, str) and not path.suffix and path.name == config:
        return pb.ConfigText(preset=config)
    if (suffix := path.suffix.lower()) not in TEXT_SUFFIXES:
        raise RequestError(f"{config!r}: a config file's name must end in .json or .textproto")
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)  # That is enough for the server to refuse it.
    if not data:
        raise RequestError(f"{path}: the file is empty")
    return pb.ConfigText(json=data) if suffix == ".json" else pb.ConfigText(textproto=data)


def as_json(value: Any, key: str) -> object:
    """Gives `value` in the types that JSON has."""
    if hasattr(value, "keys"):  # dict() knows a mapping by this too.
        return {str(name): as_json(value[name], f"{key}: {name}") for name in value.keys()}  # noqa: SIM118
    value = plain(value, key)
    if isinstance(value, list):
        return [as_json(item, key) for item in value]
    if (
        value is None
        or isinstance(value, str | int)
        or (isinstance(value, float) and np.isfinite(value))
    ):
        return value
    raise RequestError(f"{key} cannot be {value!r}")
