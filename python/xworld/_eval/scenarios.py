"""Turns scenarios, however they are given, into messages for the server, which alone reads them."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from xworld import _messages as pb
from xworld._client import files
from xworld._client.config import TEXT_SUFFIXES, as_json
from xworld._endpoint import PathLike
from xworld._errors import RequestError

_Start: TypeAlias = PathLike | pb.GameState | Mapping[str, Any]
StartsLike: TypeAlias = PathLike | pb.GameState | Iterable[_Start] | Mapping[str, _Start]

_SUFFIXES = {*TEXT_SUFFIXES, ".xwr"}
_MAX_BYTES = 64 << 20


def scenario_sources(starts: StartsLike) -> list[pb.ScenarioSource]:
    given: Any = starts
    if isinstance(starts, str | os.PathLike) or not isinstance(starts, Iterable):
        given = [starts]
    named = given.items() if isinstance(given, Mapping) else (("", start) for start in given)
    sources = []
    for number, (name, start) in enumerate(named):
        for source in _sources(start, f"start-{number}"):
            source.name = str(name)
            sources.append(source)
    if not sources:
        raise RequestError("starts= names no scenario")
    return sources


def _sources(start: _Start, label: str) -> Iterator[pb.ScenarioSource]:
    if isinstance(start, pb.GameState):
        yield pb.ScenarioSource(path=label, state=start)
    elif isinstance(start, Mapping):
        text = json.dumps(as_json(start, label))
        yield pb.ScenarioSource(path=f"{label}.json", file=text.encode())
    elif not isinstance(start, str | os.PathLike) or not os.fspath(start):
        raise RequestError(
            "starts= takes a scenario's name, a path or a GameState, or a list of those or of "
            f"dicts, or a dict of them by name. One is {start!r}"
        )
    elif (path := Path(start).expanduser()).is_dir():
        inside = (each for each in sorted(path.iterdir()) if not each.name.startswith("."))
        found = [each for each in inside if each.suffix.lower() in _SUFFIXES and not each.is_dir()]
        if not found:
            raise RequestError(f"{path} holds no .json, .textproto or .xwr files")
        yield from map(_read, found)
    elif isinstance(start, str) and not re.search("[./]", start):
        yield pb.ScenarioSource(path=files.as_text(start))
    else:
        yield _read(path)


def _read(path: Path) -> pb.ScenarioSource:
    with path.with_name(re.sub(r"(?i)(?<=\.xwr)@[^@]*$", "", path.name)).open("rb") as file:
        data = file.read(_MAX_BYTES + 1)  # That is enough for the server to refuse it.
    return pb.ScenarioSource(path=files.as_text(path), file=data)
