"""A relay on loopback that cuts, stalls and delays what passes through it."""

import collections
import contextlib
import math
import random
import socket
import struct
import threading
import time

FAULTS = ("cut", "reset", "cut the client only", "stall", "stall and cut", "delay")


class Relay:
    """Does harm after seeded counts of bytes, in either direction, until it has done `faults`."""

    def __init__(
        self, server, faults=0, mean_gap=20_000, seed=0, delay=0, rate=None, capacity=math.inf
    ):
        """`delay` is in seconds for each piece of a request, and `rate` in bytes a second.

        All that comes after `capacity` bytes is lost.
        """
        self._room = capacity
        self.rate = rate
        self._delay = delay
        self._server = ("127.0.0.1", int(server.rpartition(":")[2]))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.done = collections.Counter()
        self.connections = 0
        self._dice = random.Random(seed)
        self._faults = faults
        self._mean_gap = mean_gap
        self._until_fault = mean_gap
        self._lock = threading.Lock()
        self._sockets = set()
        self._silenced = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        hang_up(self._listener)
        self.cut()

    def cut(self):
        hang_up(*list(self._sockets))

    def silence(self):
        """The open connections lose everything from now on, and nobody is told."""
        self._silenced |= self._sockets

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, contextlib.suppress(OSError), socket.create_connection(self._server) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets |= {client, server}
            back = threading.Thread(target=self._pump, args=(server, client, client), daemon=True)
            back.start()
            self._pump(client, server, client)
            back.join()
            self._sockets -= {client, server}

    def _next_fault(self, size):
        """Which fault falls within the next `size` bytes, if any, and after how many."""
        with self._lock:
            self._until_fault -= size
            if self._until_fault > 0 or self.done.total() >= self._faults:
                return None, size
            fault, at = self._dice.choice(FAULTS), size + self._until_fault
            self._until_fault = self._dice.randint(1, 2 * self._mean_gap)
            self.done[fault] += 1
            return fault, at

    def _pump(self, source, sink, client):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self._room -= len(data)
                if source in self._silenced or self._room < 0:
                    continue
                time.sleep(self._delay * (source is client) + len(data) / (self.rate or math.inf))
                fault, at = self._next_fault(len(data))
                sink.sendall(data[:at])
                if fault:
                    time.sleep(0.05 if "stall" in fault else 0.003 if fault == "delay" else 0)
                if fault == "reset":
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                if fault == "cut the client only":  # The server's stream lives on for a while.
                    self._silenced |= {source, sink}
                    hang_up(client)
                    time.sleep(0.2)
                if fault and fault not in {"stall", "delay"}:
                    break
                sink.sendall(data[at:])
        if source in self._silenced:
            time.sleep(0.2)
        hang_up(source, sink)


def hang_up(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
