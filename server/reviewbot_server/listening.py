"""Takes the port before anything slow is loaded, so that a busy one fails at once."""

import errno
import os
import socket

from reviewbot.errors import ReviewbotError


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        busy = error.errno == errno.EADDRINUSE
        cause = (
            "is in use, perhaps by another `reviewbot serve`"
            if busy
            else (f"cannot be opened ({os.strerror(error.errno or 0)})")
        )
        raise ReviewbotError(
            f"Port {port} {cause}.\n"
            "Free it, or give another port to both `serve` and `extension` with --port."
        ) from error
    # Or the system would hold megabytes for a client that never reads.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 65_536)
    return listener
