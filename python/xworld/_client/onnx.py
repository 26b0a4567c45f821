"""Joins an ONNX model and the files that hold its tensors, since a server opens none."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError, Message

from xworld import _messages as pb
from xworld._endpoint import PathLike
from xworld._errors import RequestError


def is_model(file: bytes) -> bool:
    return file.startswith(b"\x08")  # That is the tag of the field ir_version.


def with_its_data(file: bytes, path: PathLike, max_mebibytes: int) -> bytes:
    try:
        model = pb.OnnxModel.FromString(file)
    except DecodeError:
        raise RequestError(f"{path}: the ONNX model is damaged") from None
    tensors = list(_external_tensors(model))
    room = (max_mebibytes << 20) - len(file)
    for tensor in tensors:
        entries = {entry.key: entry.value for entry in tensor.external_data}
        name = entries.get(b"location", b"").decode(errors="replace").replace("\0", "\ufffd")
        source = _find_data(name, path)
        size = source.stat().st_size
        try:
            offset = int(entries.get(b"offset", 0))
            length = int(entries.get(b"length", size - offset))
        except ValueError:
            offset = length = -1
        if not (source.is_file() and 0 <= offset <= offset + length <= size):
            raise RequestError(
                f"{path}: the model's file {name!r} lacks the data that the model names"
            )
        if (room := room - length) < 0:
            raise RequestError(
                f"{path}: with its data the model is over the {max_mebibytes} MiB limit"
            )
        with source.open("rb") as data:
            data.seek(offset)
            tensor.raw_data = data.read(length)
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
    return model.SerializeToString() if tensors else file


def _find_data(name: str, path: PathLike) -> Path:
    """The data lies beside the model's real file, or else beside the link that leads to that."""
    model = Path(path).expanduser()
    for folder in (model.resolve().parent, model.parent.resolve()):
        source = Path(os.path.normpath(folder / name))
        if not source.is_relative_to(folder):
            raise RequestError(
                f"{path}: the model names the file {name!r}, which is outside its own folder"
            )
        if source.exists():
            break
    return source


def _external_tensors(message: Any) -> Iterator[pb.OnnxModel.Tensor]:
    if isinstance(message, pb.OnnxModel.Tensor):
        yield from [message] if message.data_location else []
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield from _external_tensors(part)
