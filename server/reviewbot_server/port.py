"""The server's port: taking it, and finding out what has it. This imports no web framework."""

import errno
import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.files import write_whole

PATH, VERSION = "/socket", 1  # of the protocol
PORT, LOCK = "server.port", "server.lock"


def listen(port: int) -> socket.socket:
    """Take the port before anything slow is loaded, so that a busy one fails at once."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = f"cannot be opened ({os.strerror(error.errno or 0)})"
        if error.errno == errno.EADDRINUSE:
            cause = "is in use, perhaps by another `reviewbot serve`"
        raise ReviewbotError(
            f"Port {port} {cause}.\n"
            "Free it, or give another port to both `serve` and `extension` with --port."
        ) from error
    # Or the system would buffer megabytes for a client that never reads.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 65_536)
    # Or each small message after the first waits 40 ms for an acknowledgement. asyncio sets this
    # only on a socket that it made.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def announcing(home: Path, port: int) -> Iterator[None]:
    """Tell commands where the server is. The lock shows that the file is not a dead server's."""
    from filelock import FileLock, Timeout

    lock = FileLock(home / LOCK, timeout=1)
    with suppress(Timeout):  # another server of this user has announced itself
        lock.acquire()
        write_whole(home / PORT, str(port).encode())
    try:
        yield
    finally:
        lock.release()


def announced(home: Path) -> int | None:
    """Return the port of this user's running server."""
    from filelock import FileLock, Timeout

    with suppress(OSError, ValueError):
        port = int((home / PORT).read_bytes())
        with suppress(Timeout), FileLock(home / LOCK, blocking=False):
            return None
        return port
    return None


def is_serving(home: Path, port: int, stop: bool = False) -> bool:
    """Tell whether this user's server is on the port, and `stop` it if asked."""
    from websockets.exceptions import WebSocketException  # these are slow to import
    from websockets.sync.client import connect

    from reviewbot_server import auth

    hello = {"type": "hello", "protocol": VERSION, "token": auth.token(home)}
    try:
        with connect(f"ws://127.0.0.1:{port}{PATH}", proxy=None, open_timeout=5) as server:
            server.send(json.dumps(hello))
            server.recv(timeout=5)
            if stop:
                server.send(json.dumps({"type": "stop", "id": "1"}))
                server.recv(timeout=5)
    except ConnectionRefusedError:
        return False
    except (OSError, WebSocketException) as error:
        raise ReviewbotError(
            f"Port {port} has another program, or a server that is still loading or has an old "
            "token. Restart `reviewbot serve`, or give it another --port."
        ) from error
    return True
