"""The C++ rules, with the usual headers parsed just once. That about halves a build's time."""

load("@rules_cc//cc:defs.bzl", binary = "cc_binary", library = "cc_library", test = "cc_test")

def _using(headers, rule):
    flags = [
        "-include-pch $(BINDIR)/tools/build_defs/{}.pch".format(headers),
        # Clang would refuse them with another -O, where they are as good. Bazel keeps them fresh.
        "-Xclang=-fno-validate-pch",
    ]
    return lambda deps = [], copts = [], **kwargs: rule(
        deps = deps + ["//tools/build_defs:" + headers],
        copts = copts + flags,
        **kwargs
    )

cc_binary = _using("common_headers", binary)
cc_library = _using("common_headers", library)
cc_test = _using("test_headers", test)

def _precompiled_headers(ctx):
    toolchain = ctx.attr._toolchain[cc_common.CcToolchainInfo]
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    out = ctx.actions.declare_file(ctx.attr.name + ".pch")
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = cc_common.create_compile_variables(
            cc_toolchain = toolchain,
            feature_configuration = features,
            user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
            source_file = "-",
            output_file = out.path,
            use_pic = True,
        ),
    )
    ctx.actions.run_shell(
        # Given by name, the sources would leave their sandbox's path in the result.
        command = 'cat {} | "$@"'.format(" ".join([src.path for src in ctx.files.srcs])),
        arguments = [toolchain.compiler_executable, "-xc++-header", "-fpch-instantiate-templates"] +
                    flags,
        inputs = depset(ctx.files.srcs, transitive = [toolchain.all_files]),
        outputs = [out],
        mnemonic = "CppPrecompile",
    )
    context = cc_common.create_compilation_context(headers = depset([out]))
    return [CcInfo(compilation_context = context)]

precompiled_headers = rule(
    implementation = _precompiled_headers,
    attrs = {
        "srcs": attr.label_list(allow_files = True),
        "_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
)
