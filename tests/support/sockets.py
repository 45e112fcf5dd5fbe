"""A client of the server's socket."""

import json
from contextlib import contextmanager

import psutil
from websockets.sync.client import connect

CRASH = {"text": "Crashes on start", "rating": 1, "author": "Ana Roy"}


@contextmanager
def paired(server):
    with connect(server.url, proxy=None) as socket:
        send(socket, type="hello", protocol=1, token=server.token)
        socket.status = receive(socket)
        yield socket


def send(socket, **message):
    socket.send(json.dumps(message))


def receive(socket):
    return json.loads(socket.recv(timeout=90))


def ask(socket, review=CRASH, **more):
    send(socket, **{"type": "draft", "id": "1", "review": review} | more)
    messages = [receive(socket)]
    while messages[-1]["type"] == "draft":
        messages.append(receive(socket))
    return messages


def worker_of(server):
    children = psutil.Process(server.process.pid).children()
    return max(children, key=lambda child: child.memory_info().rss)
