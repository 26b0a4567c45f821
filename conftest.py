"""Fixtures for the Python tests."""

import signal

import pytest
from helpers import running_server

import xworld

# A shell's background jobs ignore Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def address():
    """A real server that the tests share."""
    with running_server() as server:
        yield server.address


@pytest.fixture
def make(address):
    """Makes vector envs on the shared server, and closes them afterwards."""
    made = []

    def make_envs(num_envs, config=None, kind=xworld.VectorEnv, **kwargs):
        made.append(kind(num_envs, config, address=address, **kwargs))
        return made[-1]

    yield make_envs
    for envs in made:
        envs.close()
