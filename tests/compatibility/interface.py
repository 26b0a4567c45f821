"""Prints what docs/compatibility.md promises, one name a line, as tests/interface.txt records it.

A line that starts with "stored" is part of a file format. The others are what programs use.
"""

import dataclasses
import inspect
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import gymnasium
from google.protobuf import descriptor_pb2

import xworld
import xworld.sb3
import xworld.tianshou

ROOT = Path(__file__).resolve().parents[2]
Field = descriptor_pb2.FieldDescriptorProto

# The project's own tools use these among themselves.
INTERNAL = re.compile(r"\bWorkload\b|\bSharedLayout\b|\.shared(_memory|_buffer)? ")
# Files hold these messages, and all that those hold.
STORED = """Checkpoint Checkpoint.Slot GameState Plan PlayedEpisodes Replay Report SlotAgents
    Standings TrainingPlans TrainingState Weights"""
MADE_BY_XWORLD = (xworld.Aggregate, xworld.Recording, xworld.Report, xworld.Tournament)


def output(*command):
    return subprocess.check_output(command, text=True, cwd=ROOT)


def describe_messages(scope, messages, enums):
    for enum in enums:
        for value in enum.value:
            yield f"enum {scope}.{enum.name}.{value.name} = {value.number}"
    for message in messages:
        name = f"{scope}.{message.name}"
        yield f"message {name}"
        for field in message.field:
            kind = field.type_name[1:] or Field.Type.Name(field.type).removeprefix("TYPE_").lower()
            if field.label == Field.LABEL_REPEATED:
                kind = "repeated " + kind
            elif field.HasField("oneof_index"):
                kind = "optional " + kind
            yield f"field {name}.{field.name} = {field.number}: {kind}"
        yield from describe_messages(name, message.nested_type, message.enum_type)


def protocol():
    protos = [path.relative_to(ROOT) for path in ROOT.glob("[a-z]*/*.proto")]
    protos = [path for path in protos if not path.parts[0].startswith("bazel-")]
    with tempfile.NamedTemporaryFile() as out:
        output(ROOT / ".build/xworld.toolchain/bin/protoc", f"-o{out.name}", *protos)
        files = descriptor_pb2.FileDescriptorSet.FromString(out.read()).file
    for file in files:
        yield from describe_messages(file.package, file.message_type, file.enum_type)
        for service in file.service:
            for rpc in service.method:
                stream = " stream" * rpc.server_streaming
                types = f"({rpc.input_type[1:]}) -> {rpc.output_type[1:]}"
                yield f"rpc {file.package}.{service.name}.{rpc.name}{types}{stream}"


def command_line():
    listing = output(ROOT / "xworld", "--help").partition("SUBCOMMANDS:")[2]
    for command in re.findall(r"(?m)^  (\w+)", listing):
        yield f"command {command}"
        usage = output(ROOT / "xworld", command, "--help")
        for flag in re.findall(r"(?m)^ {2,10}(?:-\w, +)?(--[\w-]+)", usage):
            yield f"flag {command} {flag}"


def describe_function(name, function):
    yield f"python {name}()"
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name in {"self", "cls"} or parameter.name.startswith("_"):
            continue
        place = f"{index}: " if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD else ""
        yield f"python {name}({place}{parameter.replace(annotation=parameter.empty)})"


def describe_class(name, kind):
    if hasattr(kind, "DESCRIPTOR"):
        yield f"python {name} is {kind.DESCRIPTOR.full_name}"
        return
    bases = [base.__name__ for base in kind.__bases__ if not base.__module__.startswith("xworld._")]
    yield f"python class {name}({', '.join(bases or ['object'])})"
    if hasattr(kind, "__members__"):
        yield from (f"python {name}.{member.name} = {member.value}" for member in kind)
        return
    if dataclasses.is_dataclass(kind):
        members = dict.fromkeys(field.name for field in dataclasses.fields(kind))
    else:
        members = {key: getattr(kind, key) for key in vars(kind)}
    if "__init__" in members and kind not in MADE_BY_XWORLD:
        yield from describe_function(name, kind.__init__)
    if "__init__" in members:
        source = "".join(
            inspect.getsource(members[m]) for m in ("__init__", "_open") if m in members
        )
        assigned = re.findall(r"self\.(\w+)(?::.*)? = ", source)
        members = dict.fromkeys(assigned) | members
    for key, member in members.items():
        if key.startswith("_"):
            continue
        if inspect.isroutine(member) and callable(member):
            yield from describe_function(f"{name}.{key}", member)
        else:
            yield f"python {name}.{key}"


def minari_adapter():
    """Its names. Minari itself is in another environment."""
    parts = ["", ".data_collector", ".dataset.minari_dataset", ".storage"]
    absent = {f"minari{part}": mock.Mock() for part in parts}
    with mock.patch.dict(sys.modules, absent):
        return runpy.run_module("xworld.minari")


def python():
    names = {f"xworld.{name}": getattr(xworld, name) for name in xworld.__all__}
    names |= {
        "xworld.minari.export": minari_adapter()["export"],
        "xworld.pettingzoo.ParallelEnv": xworld.pettingzoo.ParallelEnv,
        "xworld.pettingzoo.parallel_env": xworld.pettingzoo.parallel_env,
        "xworld.sb3.VecEnv": xworld.sb3.VecEnv,
        "xworld.tianshou.VectorEnv": xworld.tianshou.VectorEnv,
    }
    for name, thing in names.items():
        if inspect.isclass(thing):
            yield from describe_class(name, thing)
        elif inspect.isfunction(thing):
            yield from describe_function(name, thing)
        else:
            yield f"python {name}"
    for path in Path(xworld.__file__).parent.glob("[!_]*.py"):
        yield f"python module xworld.{path.stem}"
    yield from (f"id {name}" for name in gymnasium.registry if name.startswith("XWorld"))


def mark_stored(lines):
    def owner(line):
        kind, name = line.split()[:2]
        return name if kind == "message" else name.rpartition(".")[0]

    stored = {f"xworld.v1.{name}" for name in STORED.split()} | {"xworld.ranking.Entry"}
    while held := {line.split()[-1] for line in lines if owner(line) in stored} - stored:
        stored |= held
    return {f"stored {line}" if owner(line) in stored else line for line in lines}


def interface():
    lines = {*mark_stored(set(protocol())), *command_line(), *python()}
    return sorted(line for line in lines if not INTERNAL.search(line))


if __name__ == "__main__":
    print("\n".join(interface()))
