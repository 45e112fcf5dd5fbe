"""The server's listening socket."""

import socket

from reviewbot_server.port import listen


def test_small_messages_are_sent_without_delay():
    with listen(0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
