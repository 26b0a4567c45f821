"""C++ code from .proto files, through the pinned protoc."""

load(":layers.bzl", "later_layers")
load(":precompiled.bzl", "cc_library")

def cc_messages(name, deps = [], **kwargs):
    """The messages of one file.

    Args:
      name: STEM_proto, for STEM.proto.
      deps: The messages that it imports.
      **kwargs: For the library.
    """
    stem = name.removesuffix("_proto")
    native.filegroup(
        name = name + "_files",
        srcs = [stem + ".proto"] + [dep + "_files" for dep in deps],
        visibility = later_layers(),
    )
    native.genrule(
        name = name + "_sources",
        srcs = [name + "_files"],
        outs = [stem + ".pb.h", stem + ".pb.cc"],
        cmd = "$(location @libs//:protoc) -I. --cpp_out=$(BINDIR) {}/{}.proto".format(
            native.package_name(),
            stem,
        ),
        tools = ["@libs//:protoc"],
    )
    cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        copts = ["-w"],
        visibility = later_layers(),
        deps = deps + ["@libs//:protobuf"],
        **kwargs
    )
