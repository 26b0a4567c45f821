"""The build refuses a folder that reaches into a later one, and gRPC outside its two folders."""

import re

from helpers import ROOT, run, tool

BAZEL = ROOT / "tools/bazel"


def test_each_folder_sees_only_those_before_it():
    def visible(folder):
        query = f"visible(//{folder}, kind(cc_library, //...))"
        return set(run(BAZEL, "query", query, "--output=package").stdout.split())

    assert visible("env/rules") == {"base", "configs", "env/rules"}
    assert {"env/batch", "eval/run"} <= visible("eval/stats")
    assert not {"eval/report", "rpc", "cli"} & visible("eval/stats")
    assert {"rpc/transport", "rpc/client"} - visible("rpc/service") == {
        "rpc/transport",
        "rpc/client",
    }


def test_only_the_transport_and_the_client_can_include_grpc(tmp_path):
    actions = run(BAZEL, "aquery", "mnemonic(CppCompile, //...)", "--include_artifacts=false")
    guards = {
        re.search(r"Target: //(.*):", action)[1]: re.findall(r"-DGPRAPI=\w+", action)
        for action in actions.stdout.split("action 'Compiling ")[1:]
        if ".pb.cc" not in action
    }
    assert {folder for folder in guards if not guards[folder]} == {"rpc/client", "rpc/transport"}
    (tmp_path / "a.cc").write_text('#include "grpcpp/support/byte_buffer.h"')
    command = [tool("clang"), "-std=c++20", "-fsyntax-only", tmp_path / "a.cc"]
    assert "gRPC_belongs_in" in run(*command, *guards["rpc/service"], ok=False).stderr
