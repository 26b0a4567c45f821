"""Agents, which the server runs."""

import os
from typing import TypeAlias

from xworld import _messages as pb
from xworld._client import files, onnx
from xworld._client.endpoint import PathLike
from xworld._errors import RequestError

AgentLike: TypeAlias = PathLike | bytes | bytearray | memoryview
"""A built-in agent's name, the path of an .xww or .onnx file, or such a file's bytes."""

_MAX_MEBIBYTES = 256


def is_agent(value: object) -> bool:
    return isinstance(value, str | os.PathLike | bytes | bytearray | memoryview)


def as_agent(agent: AgentLike) -> pb.Agent:
    if not is_agent(agent) or not agent:
        raise RequestError(
            "an agent is a built-in's name, the path of an .xww or .onnx file, or such a file's "
            f"bytes, not {agent!r:.100}"
        )
    if isinstance(agent, bytes | bytearray | memoryview):
        return pb.Agent(file=bytes(agent))
    if isinstance(agent, str) and not {".", "/", os.sep} & set(agent):
        return pb.Agent(name=agent)
    try:
        file = files.read(agent, _MAX_MEBIBYTES)
        if onnx.is_model(file):
            file = onnx.with_its_data(file, agent, _MAX_MEBIBYTES)
    except OSError as error:
        raise RequestError(f"cannot read the agent {agent}: {error}") from None
    if not file:
        raise RequestError(f"{agent}: the file is empty")
    return pb.Agent(file=file)
