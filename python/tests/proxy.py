"""An HTTP proxy on loopback. Whatever host it is asked for, it leads to one port of loopback."""

import contextlib
import os
import select
import socket
import socketserver
import threading


def without_proxies():
    return {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        while (line := self.rfile.readline()).strip():
            self.server.seen += line
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(self.server.far) as far, contextlib.suppress(OSError):
            other_end = {far: self.request, self.request: far}
            while data := (ready := select.select(other_end, [], [])[0][0]).recv(1 << 16):
                other_end[ready].sendall(data)


@contextlib.contextmanager
def running_proxy(port):
    """The proxy has its `address`, and as `seen` the headers that were meant for it."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.daemon_threads = True
        proxy.far, proxy.seen = ("127.0.0.1", int(port)), b""
        proxy.address = f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
