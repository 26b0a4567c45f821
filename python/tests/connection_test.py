"""gRPC's traps."""

import http.server
import logging
import os
import signal
import socket
import sys
import threading
import time
from concurrent import futures

import grpc
import numpy as np
import pytest
from helpers import (
    ROOT,
    THROTTLE,
    assert_same,
    run,
    run_python,
    running_server,
    status_of,
    wait_until,
)

import xworld


def test_a_second_step_leaves_before_the_first_is_received():
    with running_server() as server:
        envs = xworld.VectorEnv(3, address=server.address)
        envs.reset(seed=0)
        envs.send([4] * 3)
        envs.send([4] * 3)
        wait_until(lambda: int(status_of(server).get("steps", 0)) == 6)
        envs.close()


def test_a_reply_of_87_megabytes_works_with_default_settings(make):
    envs = make(210_000)
    assert envs.reset()[0].nbytes > 87_000_000


def test_an_interrupted_env_keeps_its_batch_and_a_script_can_end_with_it_open():
    with running_server() as server:
        printed = run_python(
            """
            import os, pathlib, signal, sys, threading, time, xworld
            from traceback import format_stack
            signal.signal(signal.SIGINT, signal.default_int_handler)
            envs = xworld.VectorEnv(1, address=sys.argv[1])
            envs.reset()
            os.kill(int(sys.argv[2]), signal.SIGSTOP)
            while "stopped" not in pathlib.Path(f"/proc/{sys.argv[2]}/status").read_text():
                time.sleep(0.01)
            def interrupt():
                # The step has been sent once it waits for its reply.
                main = threading.main_thread().ident
                while "in _read" not in "".join(format_stack(sys._current_frames()[main])):
                    time.sleep(0.01)
                os.kill(os.getpid(), signal.SIGINT)
            threading.Thread(target=interrupt).start()
            try:
                envs.step([7])
            except KeyboardInterrupt:
                os.kill(int(sys.argv[2]), signal.SIGCONT)
                assert envs._batch.session.connection._stream  # It holds the batch.
                print(envs.step([7])[4]["frame"][0])
            os.kill(int(sys.argv[2]), signal.SIGSTOP)
            """,
            server.address,
            server.pid,
        )
    assert printed == "8\n"


def test_a_dead_server_is_named_with_the_cause():
    with running_server() as server:
        envs = xworld.VectorEnv(1, address=server.address)
        envs.reset()
    with pytest.raises(ConnectionError, match=server.address):
        envs.step([THROTTLE])
    envs.close()
    with pytest.raises(xworld.ServerError, match=f"{server.address}.*refused"):
        xworld.VectorEnv(1, address=server.address)


def test_a_wrong_server_is_named_with_the_cause():
    other = grpc.server(futures.ThreadPoolExecutor(1))
    address = f"127.0.0.1:{other.add_insecure_port('127.0.0.1:0')}"
    other.start()
    with pytest.raises(xworld.ServerError, match=f"{address} is not an XWorld server"):
        xworld.VectorEnv(1, address=address)
    other.stop(0).wait()

    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as web:
        threading.Thread(target=web.handle_request, daemon=True).start()
        with pytest.raises(xworld.ServerError, match=f"no answer .*:{web.server_port}"):
            xworld.VectorEnv(1, address=f"127.0.0.1:{web.server_port}")

    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(xworld.ServerError, match="no answer"),
    ):
        xworld.VectorEnv(1, address=f"127.0.0.1:{silent.getsockname()[1]}")


def test_local_addresses_bypass_a_proxy(address):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        environment = os.environ | {
            "no_proxy": "",
            "http_proxy": url,
            "https_proxy": url,
            "grpc_proxy": url,
        }
        code = """
            import sys, xworld
            print([xworld.VectorEnv(2, address=each).num_envs for each in (None, *sys.argv[1:])])
        """
        localhost = address.replace("127.0.0.1", "localhost")
        assert run_python(code, address, localhost, env=environment) == "[2, 2, 2]\n"
        run(ROOT / "xworld", "eval", "--episodes=1", "--address", localhost, env=environment)


@pytest.mark.parametrize(
    ("remote", "closed", "child_gets"),
    [
        (False, False, ["refused", "steps", "steps"]),
        (True, False, ["refused", "steps", "refused"]),
        (True, True, ["refused", "steps", "steps"]),
    ],
)
def test_a_forked_child_works_or_is_refused_at_once(address, remote, closed, child_gets):
    printed = run_python(
        f"""
        import os, xworld
        def started(address=None):
            envs = xworld.VectorEnv(1, address=address)
            envs.reset()
            return envs
        envs = started({address if remote else None!r})
        if {closed}:
            envs.close()
        if os.fork() == 0:
            for make in (lambda: envs, started, lambda: started({address!r})):
                try:
                    make().step([7])
                    print("steps", flush=True)
                except xworld.ServerError:
                    print("lost", flush=True)
                except xworld.XWorldError:
                    print("refused", flush=True)
            envs.close()
            os._exit(0)
        os.wait()
        print((started({address!r}) if {closed} else envs).step([7])[4]["frame"][0])
        """
    )
    assert printed.split() == [*child_gets, "4"]


def test_a_fork_right_after_a_close_waits_for_grpcs_threads(address):
    printed = run_python(
        """
        import contextlib, os, pathlib, signal, sys
        def print_other_threads():
            for thread in pathlib.Path("/proc/self/task").iterdir():
                with contextlib.suppress(OSError):
                    name = (thread / "comm").read_text()
                    if not name.startswith(("python", "Thread-", "xworld")):
                        print(name, flush=True)
        os.register_at_fork(before=print_other_threads)  # The first hook runs last.
        import xworld
        def play():
            signal.alarm(60)
            envs = xworld.VectorEnv(1, address=sys.argv[1])
            envs.reset()
            envs.close()
        for _ in range(30):
            play()
            if os.fork() == 0:
                play()
                os._exit(0)
            assert os.wait()[1] == 0
        print("done")
        """,
        address,
    )
    assert printed == "done\n"


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_async_vector_env_works(context):
    printed = run_python(
        """
        import sys, gymnasium as gym, xworld
        envs = gym.make_vec("XWorld-v0", 2, "async", vector_kwargs={"context": sys.argv[1]})
        envs.reset(seed=0)
        print(envs.step([7, 7])[4]["frame"])
        envs.close()
        """,
        context,
    )
    assert printed == "[4 4]\n"


def pause(seconds, lease, log):
    log.set_level(logging.INFO, "xworld")
    with running_server(f"--lease={lease}") as server:
        paused, steady = (xworld.VectorEnv(1, address=server.address) for _ in range(2))
        for envs in (paused, steady):
            envs.reset(seed=0)
        expected = steady.step([THROTTLE])
        time.sleep(seconds)
        assert_same(paused.step([THROTTLE]), expected)
        assert "reconnecting" not in log.text
        for envs in (paused, steady):
            envs.close()


def test_a_batch_survives_a_pause_of_many_leases(caplog):
    pause(1, 0.02, caplog)


@pytest.mark.slow
def test_a_batch_survives_a_pause_of_several_keepalives(caplog):
    pause(130, 1, caplog)  # By default a server hangs up on the third unwanted ping.


def test_a_killed_clients_batch_is_freed():
    with running_server("--lease=0.05", "--max-games=8") as server:
        code = "import os, sys, xworld; e = xworld.VectorEnv(8, address=sys.argv[1]); os.abort()"
        assert (
            run(sys.executable, "-c", code, server.address, ok=False).returncode == -signal.SIGABRT
        )

        def has_room():
            try:
                xworld.VectorEnv(8, address=server.address).close()
            except xworld.ServerError:
                return False
            return True

        wait_until(has_room)


def test_threads_and_descriptors_stay_flat_over_many_envs(address):
    def usage():
        return np.array([len(os.listdir(f"/proc/self/{kind}")) for kind in ("task", "fd")])

    def churn(count):
        for _ in range(count):
            xworld.VectorEnv(4, address=address).close()

    churn(20)
    before = usage()
    churn(200)
    wait_until(lambda: (usage() <= before + 10).all())


def test_the_packages_copy_of_the_protocol_is_current(tmp_path):
    run(ROOT / "tools/update_protocol", tmp_path)
    for name in ("protocol.binpb", "_messages.pyi"):
        current = (ROOT / "python/xworld" / name).read_bytes()
        assert (tmp_path / name).read_bytes() == current, "run tools/update_protocol"
