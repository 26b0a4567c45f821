"""The life of a private server, also under a scheduler."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent import futures
from pathlib import Path

import pytest
from helpers import (
    ROOT,
    THROTTLE,
    is_idle,
    private_server,
    run,
    run_python,
    shared_library,
    wait_until,
)

import xworld


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_private_server_is_only_this_users_and_goes_with_its_env():
    envs = xworld.VectorEnv(1, threads=3)
    process, folder = private_server(envs)
    assert folder.stat().st_mode & 0o777 == 0o700
    envs.close()
    assert process.poll() is not None
    assert not folder.exists()
    with pytest.raises(xworld.ServerError, match="--threads must be"):
        xworld.VectorEnv(1, threads=0)


@pytest.mark.parametrize("shutdown_wakes_accept", [True, False])
def test_a_private_server_dies_with_a_killed_owner(tmp_path, monkeypatch, shutdown_wakes_accept):
    if not shutdown_wakes_accept:  # That is how gVisor behaves.
        source = """
            #include <sys/socket.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            int shutdown(int socket, int how) {
              int listens = 0;
              getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
              return listens ? 0 : syscall(SYS_shutdown, socket, how);
            }
        """
        monkeypatch.setenv("LD_PRELOAD", str(shared_library(source, tmp_path)))
    code = """
import xworld
envs = xworld.VectorEnv(1)
server = envs._batch.session.connection.server
print(server.process.pid, server.address, flush=True)
input()
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as owner:
        pid, address = owner.stdout.readline().split()
        assert alive(pid)
        owner.kill()
    wait_until(lambda: not alive(pid))
    assert not Path(address.removeprefix("unix:")).parent.exists()


def test_a_private_server_outlives_the_thread_that_made_it():
    with futures.ThreadPoolExecutor() as pool:
        envs = pool.submit(xworld.VectorEnv, 1).result()
    time.sleep(0.5)
    assert envs.reset()[1]["frame"] == 0
    envs.close()


def test_ctrl_c_in_a_step_spares_the_server_and_the_step_happens_once():
    # A notebook interrupts the whole process group. The server is held so that the step waits.
    printed = run_python(
        """
        import os, signal, threading, time, xworld
        signal.signal(signal.SIGINT, signal.default_int_handler)
        envs = xworld.VectorEnv(1)
        envs.reset()
        server = envs._batch.session.connection.server.process
        server.send_signal(signal.SIGSTOP)
        os.waitpid(server.pid, os.WUNTRACED)
        def interrupt():
            while not envs._batch.session.connection.pending:
                time.sleep(0.01)
            os.killpg(0, signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            envs.step([7])
        except KeyboardInterrupt:
            server.send_signal(signal.SIGINT)
            server.send_signal(signal.SIGCONT)
            print(envs.step([7])[4]["frame"][0])
        """,
        start_new_session=True,
    )
    assert printed == "8\n"


def test_a_killed_private_server_is_reported():
    envs = xworld.VectorEnv(1)
    envs.reset()
    private_server(envs)[0].kill()
    for _ in range(2):
        with pytest.raises(xworld.ServerError, match=r"private server .* was killed by signal 9"):
            envs.step([THROTTLE])
    envs.close()


def test_an_idle_server_takes_no_processor_time():
    envs = xworld.VectorEnv(4096, threads=4)
    envs.reset()
    server, _ = private_server(envs)
    wait_until(lambda: is_idle(server.pid))  # A thread that spins never sleeps.
    envs.close()


def test_a_server_has_a_thread_for_each_core_that_it_may_use():
    core = min(os.sched_getaffinity(0))
    printed = run("taskset", "-c", core, ROOT / "xworld", "doctor").stdout
    assert "in this process, 1 threads" in printed


def test_a_schedulers_signals_leave_the_learner_time_to_save(tmp_path):
    envs = xworld.VectorEnv(1)
    envs.reset()
    server, _ = private_server(envs)
    for name in ("HUP", "USR1", "USR2", "XCPU", "QUIT", "ALRM", "INT", "TERM"):
        server.send_signal(signal.Signals[f"SIG{name}"])
    with pytest.warns(UserWarning, match="save a checkpoint"):
        wait_until(lambda: envs.step([THROTTLE]) and envs.draining)
    envs.save_checkpoint(tmp_path / "batch.xwb")
    envs.close()


def test_a_limit_on_the_size_of_files_changes_no_result():
    code = """
        import resource, sys, xworld
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
        envs = xworld.VectorEnv(1000)
        envs.reset(seed=0)
        print(envs.step([7] * 1000)[0].sum())
    """
    assert run_python(code, 8192) == run_python(code, 2**40)


def test_a_dying_servers_last_words_are_passed_on():
    envs = xworld.VectorEnv(1)
    server, _ = private_server(envs)
    Path(f"/proc/{server.pid}/fd/2").write_text("the driver gave up\n")
    server.kill()
    with pytest.raises(xworld.ServerError, match="signal 9: the driver gave up"):
        envs.reset()
    envs.close()


@pytest.mark.parametrize("program", ["/absent", "/bin/false"])
def test_a_failed_start_leaves_nothing_behind(monkeypatch, tmp_path_factory, program):
    monkeypatch.setattr("xworld._client.private_server.find_program", lambda: program)
    monkeypatch.setattr("tempfile.tempdir", str(folder := tmp_path_factory.mktemp("t")))
    descriptors = set(os.listdir("/proc/self/fd"))
    with pytest.raises(xworld.ServerError, match="did not start") as failure:
        xworld.VectorEnv(1)
    assert failure.traceback  # It keeps the half-made server from being collected.
    assert len(os.listdir("/proc/self/fd")) <= len(descriptors)
    assert list(folder.iterdir()) == []


def test_openmps_binding_of_the_learner_does_not_pass_to_the_server():
    code = """
        import os, torch, xworld
        torch.ones(1000, 1000).sum()
        server = (envs := xworld.VectorEnv(1))._batch.session.connection.server.process
        print(len(os.sched_getaffinity(0)), len(os.sched_getaffinity(server.pid)))
    """
    bound = os.environ | {
        "OMP_PROC_BIND": "true",
        "OMP_PLACES": "threads",
        "OPENBLAS_NUM_THREADS": "1",
    }
    assert run_python(code, env=bound) == f"1 {len(os.sched_getaffinity(0))}\n"
    alone = ["taskset", "-c", min(os.sched_getaffinity(0)), sys.executable, "-c"]
    assert run(*alone, textwrap.dedent(code), env=bound).stdout == "1 1\n"
