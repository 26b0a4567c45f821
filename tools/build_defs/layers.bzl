"""The folders in their order, and the targets that each has."""

load(":highway.bzl", "HIGHWAY_DEFINES")
load(":precompiled.bzl", "cc_library", "cc_test")

# A folder may use only those before it. env, eval and rpc themselves hold just their protos.
LAYERS = [
    "base",
    "configs",
    "env/rules",
    "env/observation",
    "env/simd",
    "env",
    "env/batch",
    "render",
    "render/gl",
    "render/observation",
    "render/picture",
    "agents/onnx",
    "agents",
    "replay",
    "eval",
    "eval/run",
    "eval/stats",
    "eval/report",
    "train/learner",
    "train",
    "rpc",
    "rpc/host",
    "rpc/explain",
    "rpc/jobs",
    "rpc/service",
    "rpc/access",
    "rpc/transport",
    "rpc/client",
    "viewer/page",
    "viewer",
    "web",
    "web/local",
    "web/view",
    "web/ranking",
    "bench",
    "cli",
]

def later_layers():
    """The visibility of this folder's targets."""
    later = LAYERS[LAYERS.index(native.package_name()) + 1:]
    return ["//{}:__pkg__".format(layer) for layer in later] + ["//tests:__subpackages__"]

def cc_layer(name, deps = [], apart = [], more = [], **kwargs):
    """A library of the folder's code, but for its tests, the sources `apart`, and with `more`."""
    cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = ["*_test.cc"] + apart) + more,
        hdrs = native.glob(["*.h"], exclude = ["*-inl.h"]),
        textual_hdrs = native.glob(["*-inl.h"]),
        local_defines = HIGHWAY_DEFINES if "@libs//:highway" in deps else [],
        visibility = later_layers(),
        deps = deps,
        **kwargs
    )

def cc_tests(name, deps, tags = {}):
    """A test of each *_test.cc.

    Args:
      name: Of the suite of them all.
      deps: Of each test.
      tags: A test's tags, by its name.
    """
    tests = [source.removesuffix(".cc") for source in native.glob(["*_test.cc"])]
    for test in tests:
        cc_test(
            name = test,
            srcs = [test + ".cc"],
            data = native.glob(["corpus/**"], allow_empty = True),
            local_defines = HIGHWAY_DEFINES if "@libs//:highway" in deps else [],
            tags = tags.get(test, []),
            deps = deps + ["@libs//:gtest_main"],
        )
    native.test_suite(name = name, tests = tests)
