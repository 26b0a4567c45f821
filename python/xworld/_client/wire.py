"""Parses a response, but leaves its large tensors where they are.

Protobuf would copy a tensor's bytes twice before NumPy saw them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from xworld import _messages as pb

_LARGE = 1 << 15
_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Reply(NamedTuple):
    response: pb.Response
    # For some of the results' tensors, by name: the data, which the response then lacks.
    large: dict[str, memoryview]


def parse_reply(data: bytes) -> Reply:
    if len(data) < _LARGE or data[0] != pb.Response.RESULTS_FIELD_NUMBER << 3 | _DELIMITED:
        return Reply(pb.Response.FromString(data), {})
    response, large = pb.Response(), {}
    _, _, body = next(fields(memoryview(data)))
    small = []
    for number, field, value in fields(body):
        if number != pb.Results.TENSORS_FIELD_NUMBER or len(value) < _LARGE:
            small.append(field)
            continue
        tensor = response.results.tensors.add()
        for inner_number, inner_field, inner_value in fields(value):
            if inner_number == pb.Tensor.DATA_FIELD_NUMBER:
                value = inner_value
            else:
                tensor.MergeFromString(bytes(inner_field))
        large[tensor.name] = value
    response.results.MergeFromString(b"".join(small))
    return Reply(response, large)


def fields(data: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Each field's number, all its bytes, and those of its value."""
    end = 0
    while (begin := end) < len(data):
        tag, start = _varint(data, begin)
        if tag & 7 == _DELIMITED:
            size, start = _varint(data, start)
            end = start + size
        elif tag & 7 == _VARINT:
            _, end = _varint(data, start)
        else:
            end = start + _FIXED_SIZES[tag & 7]
        yield tag >> 3, data[begin:end], data[start:end]


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while (byte := data[at]) >= 128:
        value |= (byte - 128) << shift
        shift += 7
        at += 1
    return value | byte << shift, at + 1
