"""C++ code from .proto files, through the pinned protoc."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _generated_library(name, src, imports, suffix, flags, **kwargs):
    stem = src.removesuffix(".proto") + suffix
    native.genrule(
        name = name + "_sources",
        srcs = [src] + imports,
        outs = [stem + ".h", stem + ".cc"],
        cmd = "$(location @libs//:protoc) -I. {} $(location {})".format(flags, src),
        tools = ["@libs//:grpc_cpp_plugin", "@libs//:protoc"],
    )
    cc_library(name = name, srcs = [stem + ".cc"], hdrs = [stem + ".h"], copts = ["-w"], **kwargs)

def cc_messages(name, src, imports = [], deps = [], **kwargs):
    """The messages of `src`, which imports the files `imports`, compiled in `deps`."""
    flags = "--cpp_out=$(BINDIR)"
    _generated_library(name, src, imports, ".pb", flags, deps = deps + ["@libs//:protobuf"], **kwargs)

def cc_services(name, src, imports, deps, **kwargs):
    """The gRPC stubs of `src`, whose messages are in `deps`."""
    flags = "--plugin=protoc-gen-grpc=$(location @libs//:grpc_cpp_plugin) --grpc_out=$(BINDIR)"
    _generated_library(name, src, imports, ".grpc.pb", flags, deps = deps + ["@libs//:grpc"], **kwargs)
