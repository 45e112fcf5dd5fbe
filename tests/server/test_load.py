"""The server under load and abuse, on loopback. REVIEWBOT_SOAK sets the number of requests."""

import os
import random
import shutil
import signal
import socket as tcp
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from reviewbot_server import protocol
from support.product import Server, write_csv
from support.sockets import CRASH, ask, paired, receive, send, worker_of

REQUESTS = int(os.environ.get("REVIEWBOT_SOAK", 1000))
NAMES = ["Nadia", "Sergei", "Laura", "Pedro", "Helga", "Ivan", "Maria"]


def memory(server):
    parent = psutil.Process(server.process.pid)
    return sum(process.memory_info().rss for process in (parent, *parent.children()))


def client(server, number, requests):
    """Sends in bursts, cancels some, and sometimes hangs up. Returns how many were answered."""
    draw, answered = random.Random(number), 0
    for burst in range(requests // 10):
        with paired(server) as socket:
            asked = {
                f"{n}": (draw.choice(NAMES), f"Crashes on start {number}-{burst}-{n}")
                for n in range(10)
            }
            for key, (name, text) in asked.items():
                send(socket, type="draft", id=key, review=CRASH | {"author": name, "text": text})
            cancelled = draw.sample(sorted(asked), 2)
            for key in cancelled:
                send(socket, type="cancel", id=key)
            hangs_up_at = draw.choice([0, 0, 0, 5])
            while len(asked) > hangs_up_at:
                message = receive(socket)
                name, text = asked[message["id"]]  # so none ends twice
                if message["type"] == "draft":
                    assert {n for n in NAMES if n in message["draft"]["text"]} <= {name}
                    continue
                del asked[message["id"]]
                if message["cancelled"]:
                    assert message["id"] in cancelled
                else:
                    assert "".join(part["text"] for part in message["triage"]["why"]) == text
                    answered += 1
            if hangs_up_at:
                socket.socket.shutdown(tcp.SHUT_RDWR)
    return answered


def test_twenty_clients_each_get_their_own_answers_in_flat_memory(server):
    def crowd(first, requests):
        with ThreadPoolExecutor(20) as pool:
            return sum(
                pool.map(lambda n: client(server, n, requests // 20), range(first, first + 20))
            )

    answered = crowd(0, REQUESTS * 2 // 5)
    before = memory(server)
    answered += crowd(20, REQUESTS * 3 // 5)
    print(f"{answered} answered; {before >> 20} MB, then {memory(server) >> 20} MB")
    assert answered > REQUESTS / 2
    assert memory(server) - before < 60_000_000


def test_abuse_is_refused_while_others_are_served(server):
    with paired(server) as calm:
        with paired(server) as socket:
            socket.send("x" * (protocol.MAX_MESSAGE_BYTES + 1))
            with pytest.raises(ConnectionClosed, match="1009"):
                receive(socket)
        with paired(server) as socket:
            for junk in (
                "[" * 50_000,
                '{"type": 7}',
                b"\xff" * 99,
                '{"type": "draft", "id": "\\ud800"}',
            ):
                socket.send(junk)
                assert receive(socket)["type"] == "error"
            for number in range(400):
                send(socket, type="draft", id=str(number), review=CRASH)
            assert ask(calm)[0]["type"] == "draft"
            assert any("Too many" in receive(socket).get("message", "") for _ in range(900))

        line = tcp.socket()
        line.setsockopt(tcp.SOL_SOCKET, tcp.SO_RCVBUF, 1024)
        line.connect(("127.0.0.1", server.port))
        line.settimeout(30)
        with connect(server.url, sock=line, max_queue=1, close_timeout=0.1) as deaf:
            send(deaf, type="hello", protocol=1, token=server.token)
            long = CRASH | {"text": "a b " * 2400}
            for number in range(90):
                send(deaf, type="draft", id=str(number), review=long)
            for _ in range(100):  # clients share the time, so those are answered by then
                assert ask(calm, long)[0]["type"] == "draft"
            with pytest.raises(ConnectionClosed):
                [receive(deaf) for _ in range(90 * 4 + 1)]


def test_a_damaged_or_swapped_model_imports_and_a_killed_worker_break_nothing(own, tmp_path):
    def many(socket, meanwhile):
        for number in range(40):
            send(socket, type="draft", id=str(number), review=CRASH)
        receive(socket)
        meanwhile()
        endings = []
        while len(endings) < 40:
            if (kind := receive(socket)["type"]) != "draft":
                endings.append(kind)
        return set(endings)

    (first,) = own.home.glob("models/*/1")

    def damage():
        shutil.copytree(first, tmp_path / "2")
        (tmp_path / "2/trrgen.safetensors").write_bytes(b"oops")
        shutil.move(tmp_path / "2", first.with_name("2"))

    def two_imports():
        rows = [
            [["review", "rating"], *([f"Review {n} of {f}", 3] for n in range(2000))] for f in "ab"
        ]
        paths = [write_csv(tmp_path / f"{n}.csv", each) for n, each in enumerate(rows)]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda path: own("import", path, SPAWNED="1"), paths))

    with Server(own) as server, paired(server) as socket:
        for meanwhile in (damage, lambda: own("models", "rollback", 1), two_imports):
            assert many(socket, meanwhile) == {"done"}
        assert own.apps()[0]["reviews"] == 4144
        assert many(socket, worker_of(server).kill) == {"done", "error"}
        assert ask(socket)[0]["type"] == "draft"
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert "damaged" in server.output
