"""Asks whether this user's server is on a port."""

import json
from pathlib import Path

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from reviewbot.errors import ReviewbotError
from reviewbot_server import pairing, protocol


def is_serving(home: Path, port: int) -> bool:
    hello = {"type": "hello", "protocol": protocol.VERSION, "token": pairing.token(home)}
    try:
        with connect(f"ws://127.0.0.1:{port}{protocol.PATH}", proxy=None, open_timeout=5) as socket:
            socket.send(json.dumps(hello))
            socket.recv(timeout=5)
    except ConnectionRefusedError:
        return False
    except (OSError, WebSocketException) as error:
        raise ReviewbotError(
            f"Port {port} has another program, or a server that is still loading or has an old "
            "token. Restart `reviewbot serve`, or give it another --port."
        ) from error
    return True
