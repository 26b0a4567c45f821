"""The protocol's message classes, made at import from the descriptors in protocol.binpb.

Generated code would refuse protobuf runtimes older than its generator, and would put names such as
configs/config.proto in the pool that all libraries share. tools/update_protocol writes the
descriptors and this module's type stub.
"""

from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.internal import enum_type_wrapper

_EXPORTED = {
    "Car",
    "Config",
    "Contact",
    "Controls",
    "EpisodeRecord",
    "Event",
    "GameState",
    "Meteor",
    "Player",
    "Slab",
    "Spec",
    "Totals",
    "Vec3",
}
_pool = descriptor_pool.DescriptorPool()


def _define(descriptor, prefix=""):
    message = message_factory.GetMessageClass(descriptor)
    # Pickle finds a class by its module and its qualified name.
    public = (prefix + descriptor.name).partition(".")[0] in _EXPORTED
    message.__module__ = __package__ if public else __name__
    message.__qualname__ = prefix + descriptor.name
    message.__reduce__ = lambda self: (message, (), self.__getstate__())
    for nested in descriptor.nested_types:
        setattr(message, nested.name, _define(nested, f"{message.__qualname__}."))
    return message


_descriptors = Path(__file__).with_name("protocol.binpb").read_bytes()
for _proto in descriptor_pb2.FileDescriptorSet.FromString(_descriptors).file:
    _pool.Add(_proto)
    _file = _pool.FindFileByName(_proto.name)
    for _name, _message in _file.message_types_by_name.items():
        globals()[_name] = _define(_message)
    for _name, _enum in _file.enum_types_by_name.items():
        globals()[_name] = enum_type_wrapper.EnumTypeWrapper(_enum)
        globals().update((value.name, value.number) for value in _enum.values)
