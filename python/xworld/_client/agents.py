"""Agents, which the server runs."""

import os
from typing import TypeAlias

from xworld import _messages as pb
from xworld._client import files
from xworld._client.endpoint import PathLike

AgentLike: TypeAlias = PathLike | bytes
"""A built-in agent's name, the path of a weights file, or such a file's bytes."""

_MAX_MEBIBYTES = 256


def as_agent(agent: AgentLike) -> pb.Agent:
    if isinstance(agent, bytes):
        return pb.Agent(file=agent)
    if isinstance(agent, str) and agent.isidentifier():
        return pb.Agent(name=agent)
    return pb.Agent(file=files.read(os.fspath(agent), _MAX_MEBIBYTES))
