"""Agents, which the server runs."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from xworld import _messages as pb
from xworld._client import files, onnx
from xworld._endpoint import PathLike
from xworld._errors import RequestError

AgentLike: TypeAlias = PathLike | bytes | bytearray | memoryview
"""A built-in agent's name, the path of an .xww or .onnx file, or such a file's bytes."""

MAX_MEBIBYTES = 256


def is_agent(value: object) -> bool:
    return isinstance(value, str | os.PathLike | bytes | bytearray | memoryview)


def as_agents(agents: AgentLike | Iterable[AgentLike], name: str) -> list[pb.Agent]:
    if not isinstance(listed := [agents] if is_agent(agents) else agents, Iterable) or not (
        found := [as_agent(each) for each in listed]  # type: ignore[arg-type]
    ):
        raise RequestError(f"{name} must be a list of one or more agents, not {agents!r:.100}")
    return found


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
        file = files.read(agent, MAX_MEBIBYTES)
        if onnx.is_model(file):
            file = onnx.with_its_data(file, agent, MAX_MEBIBYTES)
    except OSError as error:
        raise RequestError(f"cannot read the agent {agent}: {error}") from None
    if not file:
        raise RequestError(f"{agent}: the file is empty")
    return pb.Agent(file=file)
