import http.client
import shutil
import stat
import time

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from reviewbot import Inbox
from reviewbot.database import Database
from support.product import SAMPLE, Server, free_port, write_csv
from support.sockets import CRASH, ask, paired, receive, send, worker_of


def test_the_socket_streams_what_the_command_line_drafts(server, tmp_path):
    (line,) = server.cli.drafts(write_csv(tmp_path / "a.csv", [list(CRASH), CRASH.values()]))
    with paired(server) as socket:
        assert [app["app"] for app in socket.status["apps"]] == ["example.fernly"]
        *drafts, done = ask(socket)
    assert [message["draft"] for message in drafts] == line["drafts"] != []
    assert (done["type"], done["id"], done["cancelled"]) == ("done", "1", False)
    assert done["triage"]["helpfulness"] == pytest.approx(line["helpfulness"], abs=1e-3)
    assert "".join(stretch["text"] for stretch in done["triage"]["why"]) == CRASH["text"]


def test_each_request_ends_once_with_its_own_drafts_or_as_cancelled(server):
    names = ["Nadia", "Sergei", "Laura", "Pedro"] * 5
    with paired(server) as socket:
        for number, name in enumerate(names):
            send(socket, type="draft", id=str(number), review=CRASH | {"author": name})
        send(socket, type="cancel", id="18")
        first, endings = {}, {}
        while len(endings) < len(names):
            message = receive(socket)
            assert message["id"] not in endings
            if message["type"] == "draft":
                first.setdefault(int(message["id"]), message["draft"]["text"].split(",")[0])
            else:
                endings[message["id"]] = message["cancelled"]
    assert [key for key, cancelled in endings.items() if cancelled] == ["18"]
    assert first == {number: f"Hi {name}" for number, name in enumerate(names) if number != 18}


def test_a_bad_request_gets_an_error_and_the_socket_lives_on(server):
    with paired(server) as socket:
        for junk in ("{", b"\x00"):
            socket.send(junk)
            assert receive(socket)["type"] == "error"
        (error,) = ask(socket, CRASH | {"rating": 6})
        assert (error["id"], "rating" in error["message"]) == ("1", True)
        assert "has no app nope" in ask(socket, app="nope")[0]["message"]
        assert ask(socket)[0]["type"] == "draft"


@pytest.mark.parametrize(
    ("hello", "code"),
    [
        (lambda token: None, 4401),
        (lambda token: {"type": "hello", "protocol": 1, "token": "wröng"}, 4401),
        (lambda token: {"type": "draft", "id": "1", "review": CRASH}, 4401),
        (lambda token: {"type": "hello", "protocol": 2, "token": token}, 4426),
    ],
)
def test_without_the_right_hello_the_socket_closes(server, hello, code):
    with connect(server.url, proxy=None) as socket:
        if message := hello(server.token):
            send(socket, **message)
        with pytest.raises(ConnectionClosed) as closed:
            receive(socket)
    assert closed.value.rcvd.code == code


def test_a_web_page_is_refused(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(server.url, origin="https://play.google.com", proxy=None)


def test_http_needs_the_token_and_our_own_host(server):
    def status(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert {status(path) for path in ("/", "/health", "/info", "/docs", "/draft")} == {403}
    assert status("/health", Authorization=f"Bearer {server.token}") == 200
    assert status("/health", Authorization=f"Bearer {server.token}", Host="rebound.example") == 403


def test_it_listens_on_loopback_and_keeps_the_token_private(server):
    listening = psutil.Process(server.process.pid).net_connections()
    assert {c.laddr.ip for c in listening if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert stat.S_IMODE((server.cli.home / "token").stat().st_mode) == 0o600


def test_a_running_server_takes_up_new_replies_and_models_and_ends_whole(own, tmp_path):
    trained = shutil.move(own.home / "models", tmp_path / "models")
    widget = {"text": "Please add a home screen widget", "rating": 4}

    def sources(socket):
        return {message["draft"]["source"] for message in ask(socket, widget)[:-1]}

    with Server(own) as server, paired(server) as socket:
        assert sources(socket) - {"starter"} == {"history"}
        shutil.move(trained, own.home / "models")
        assert "trrgen" in sources(socket)

        new = {"text": "The barcode scanner beeps far too loudly", "rating": 2}
        reply = "You can mute the scanner in the menu."
        own("import", write_csv(tmp_path / "a.csv", [[*new, "reply"], [*new.values(), reply]]))
        assert ask(socket, new)[0]["draft"]["text"] == reply
        parent = psutil.Process(server.process.pid)
        children = parent.children(recursive=True)
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert server.token not in server.output
    assert "Traceback" not in server.output


def test_only_the_worker_loads_torch(server):
    def has_torch(process):
        return any("libtorch" in mapped.path for mapped in process.memory_maps())

    parent = psutil.Process(server.process.pid)
    assert list(filter(has_torch, [parent, *parent.children()])) == [worker_of(server)]


def test_a_published_reply_is_taken_in_before_any_request_needs_it(own):
    with Server(own) as server, paired(server) as socket, Database(own.home) as database:

        def read():
            return database.connection.execute("SELECT count(*) FROM vectors").fetchone()[0]

        before, new = read(), {"text": "The barcode scanner beeps far too loudly", "rating": 2}
        reply = "You can mute the scanner in the menu."
        ask(socket, new, type="learn", text=reply, offered=[])
        assert any(time.sleep(0.1) or read() > before for _ in range(600))
        assert ask(socket, new)[0]["draft"]["text"] == reply


def test_a_cancelled_approval_is_stored_only_if_it_says_so(own):
    own("import", SAMPLE / "inbox.csv")
    with Server(own) as server, paired(server) as socket, Database(own.home) as database:
        first, second, *_ = (each["review"] for each in ask(socket, type="queue")[0]["queue"])
        with database.transaction():  # the first approval starts, and waits for this lock
            for key, review in (("a", first), ("b", second)):
                send(socket, type="approve", id=key, review=review, text="Sorry.")
            ask(socket)
            for key in "ab":
                send(socket, type="cancel", id=key)
            assert receive(socket) == {"type": "done", "id": "b", "cancelled": True}
        assert receive(socket) == {"type": "done", "id": "a", "cancelled": False}
        ask(socket, type="add_app", app="second")
        approved = Inbox(database).decisions("example.fernly")
    assert [decision.review.key for decision in approved] == [first["key"]]


def test_a_server_that_cannot_load_says_why(cli):
    cli("settings", "--device", "cuda")
    error = cli.fails("serve", "--port", free_port(), CUDA_VISIBLE_DEVICES="-1")
    assert "settings --device cpu" in error


def test_the_queue_ranks_every_waiting_review_before_it_cuts(own, tmp_path):
    rows = [["review", "rating", "date", "store"]]
    rows += [["I think about killing myself when I use this", 1, "2020-01-01", "app_store"]]
    rows += [[f"Nice {n}", 5, "2025-01-01", "play"] for n in range(230)]
    own("import", write_csv(tmp_path / "a.csv", rows))
    with Server(own) as server, paired(server) as socket:
        (done,) = ask(socket, type="queue")
        (apple,) = ask(socket, type="queue", store="app_store")
    assert (len(done["queue"]), done["waiting"], apple["waiting"]) == (200, 231, 1)
    first = done["queue"][0]
    assert (first["triage"]["flags"], first["review"]["store"]) == (["safety"], "app_store")
