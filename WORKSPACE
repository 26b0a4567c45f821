workspace(name = "xworld")

load("//tools/build_defs:libraries.bzl", "toolchain_libraries")

local_repository(
    name = "rules_cc",
    path = "tools/build_defs/stubs/rules_cc",
)

toolchain_libraries(name = "libs")
