"""Connections to a site on loopback that stall in the middle of a transfer."""

import socket
from contextlib import ExitStack, contextmanager

from harness.web import DESKTOP


@contextmanager
def hold_downloads(port, path, count):
    """Start `count` downloads, read the status line of each, and then read no more."""
    with _open_connections(port, f"GET {path} HTTP/1.1\r\n", "", count) as connections:
        assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}
        yield


@contextmanager
def hold_posts(port, path, count):
    """Start `count` form submits, and send only a part of each body."""
    head = f"POST {path} HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 1000\r\n"
    with _open_connections(port, head, "email=stalled%40example.com", count):
        yield


@contextmanager
def _open_connections(port, head, body, count):
    with ExitStack() as cleanup:
        connections = [cleanup.enter_context(socket.socket()) for _ in range(count)]
        for connection in connections:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.settimeout(60)
            connection.connect(("127.0.0.1", port))
            connection.sendall(f"{head}Host: 127.0.0.1\r\nUser-Agent: {DESKTOP}\r\n\r\n{body}".encode())
        yield connections
