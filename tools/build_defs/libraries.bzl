"""Exposes the libraries and programs of the pinned environment as @libs//:NAME.

The environment's compiler already searches its headers and sets the rpath, so a library is only
its link flags.
"""

# Target name: pkg-config packages.
_PACKAGES = {
    "absl": [
        "absl_check",
        "absl_flat_hash_map",
        "absl_log",
        "absl_log_globals",
        "absl_log_initialize",
        "absl_statusor",
        "absl_str_format",
        "absl_strings",
        "absl_time",
    ],
    "grpc": ["grpc++"],
    "highway": ["libhwy"],
    "png": ["libpng"],
    "protobuf": ["protobuf"],
    "sqlite": ["sqlite3"],
    "ssl": [
        "libssl",
        "libcrypto",
    ],
    "zlib": ["zlib"],
    "zstd": ["libzstd"],
}

_OTHER_FLAGS = {
    "grpc_reflection": ["-Wl,--push-state,--no-as-needed,-lgrpc++_reflection,--pop-state"],
    "gtest": ["-lgmock", "-lgtest"],
    "gtest_main": ["-lgmock_main", "-lgmock", "-lgtest"],
    "iconv": ["-Wl,--push-state,--as-needed,-liconv,--pop-state"],
}

_PROGRAMS = ["grpc_cpp_plugin", "grpcurl", "protoc"]

# The others are for everyone.
_VISIBILITY = {
    "grpc": ["@//rpc:__pkg__", "@//rpc/client:__pkg__", "@//rpc/transport:__pkg__"],
    "grpc_reflection": ["@//rpc/transport:__pkg__"],
}

_LIBRARY = 'cc_library(name = "{}", linkopts = {}, visibility = {})'

def _toolchain_libraries(ctx):
    prefix = ctx.os.environ.get("XWORLD_TOOLCHAIN")
    if not prefix:
        fail("run Bazel through tools/bazel, which installs and selects the toolchain")
    flags = dict(_OTHER_FLAGS)
    for name, packages in _PACKAGES.items():
        result = ctx.execute([prefix + "/bin/pkg-config", "--libs-only-l"] + packages)
        if result.return_code:
            fail("pkg-config: " + result.stderr)
        libraries = [flag for flag in result.stdout.strip().split(" ") if flag]
        flags[name] = ["-Wl,--push-state,--as-needed"] + libraries + ["-Wl,--pop-state"]
    for program in _PROGRAMS:
        ctx.symlink(prefix + "/bin/" + program, program)
    lines = [
        _LIBRARY.format(name, linkopts, _VISIBILITY.get(name, ["//visibility:public"]))
        for name, linkopts in flags.items()
    ]
    ctx.file("BUILD.bazel", "\n".join(lines + ["exports_files({})".format(_PROGRAMS)]))

toolchain_libraries = repository_rule(
    implementation = _toolchain_libraries,
    environ = ["XWORLD_TOOLCHAIN"],
)
