"""C++ code from .proto files, through the pinned protoc."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def cc_messages(name, src, imports = [], deps = [], **kwargs):
    """The messages of `src`, which imports the files `imports`, compiled in `deps`."""
    stem = src.removesuffix(".proto") + ".pb"
    native.genrule(
        name = name + "_sources",
        srcs = [src] + imports,
        outs = [stem + ".h", stem + ".cc"],
        cmd = "$(location @libs//:protoc) -I. --cpp_out=$(BINDIR) $(location {})".format(src),
        tools = ["@libs//:protoc"],
    )
    cc_library(
        name = name,
        srcs = [stem + ".cc"],
        hdrs = [stem + ".h"],
        copts = ["-w"],
        deps = deps + ["@libs//:protobuf"],
        **kwargs
    )
