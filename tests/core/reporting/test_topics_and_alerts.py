"""Topics that stay as they are, alerts, and syncing on a schedule."""

import json
import random
import time
from itertools import cycle

import pytest

from reviewbot import Database
from reviewbot.reviews import DAY
from support.fake_stores import PACKAGE, FakePlay
from support.product import Server, write_csv
from support.sockets import paired, receive, send

CRASHES = ["The app crashes on start", "It crashes when I open it", "Die App stürzt beim Start ab"]
ADS = ["Far too many ads", "Too many ads, they are everywhere", "There are too many ads now"]
LOGIN = [
    "I can't log in since the update",
    "Can't log in to my account",
    "Login fails, it says my password is wrong",
    "Unable to log in today",
    "Cannot log in any more",
]
START = 1_746_057_600  # 2025-05-01


def topics(cli):
    found = json.loads(cli("report", "--format", "json").stdout)["topics"]
    return {topic["name"]: sorted(topic["ids"]) for topic in found}


@pytest.fixture
def add(cli, tmp_path):
    def run(prefix, texts):
        rows = [[f"{prefix}{n}", text, 1] for n, text in enumerate(texts)]
        cli("import", write_csv(tmp_path / "a.csv", [["id", "review", "rating"], *rows]))

    return run


def test_topics_keep_their_names_and_reviews_as_more_arrive(cli, add):
    add("c", CRASHES)
    add("a", ADS)
    crash, ads = sorted(before := topics(cli), key=lambda name: "crash" not in name)
    assert (before[crash], before[ads]) == (["c0", "c1", "c2"], ["a0", "a1", "a2"])
    cli("topics", "rename", crash, "Crash at launch")
    add("n", ["Crashes at once when I start it", "Great app", *LOGIN])
    after = topics(cli)
    assert (after.pop("Crash at launch"), after.pop(ads)) == ([*before[crash], "n0"], before[ads])
    ((login, ids),) = after.items()
    assert ("log in" in login, len(ids)) == (True, 5)
    assert "Crash at launch" in cli("inbox", "--topics", typed="q\n").stdout

    cli("topics", "merge", login, "--into", "crash at launch")
    assert len(topics(cli)["Crash at launch"]) == 9
    assert "into itself" in cli.fails("topics", "merge", "Crash at launch", "--into", login)
    assert "already" in cli.fails("topics", "rename", ads, "Crash at launch")
    cli("topics", "split", login)
    assert topics(cli)[login] == ids
    assert "not merged" in cli.fails("topics", "split", login)


def test_erasing_takes_a_topics_name_with_it(cli, add):
    add("x", [f"{text} with Xylophonist mode" for text in CRASHES[:2] * 2][:3])
    cli("topics", "list")
    cli("erase", "--text", "Xylophonist", "--yes")
    assert not [p for p in cli.home.glob("store*") if b"crash" in p.read_bytes().lower()]


@pytest.fixture
def store(cli, monkeypatch, tmp_path):
    """Six quiet weeks."""
    with FakePlay() as fake:
        fake.PAGE, rng = 100, random.Random(0)
        fake.connect(cli, monkeypatch, tmp_path)
        for number in range(120):
            text = rng.choice([*CRASHES, *ADS, "Great app", "Lovely, thank you"])
            fake.add(text, 3, f"Person {number}", at=START + number * 30_000)
        yield fake


def outage(store):
    return [
        store.add(text, 1, f"Locked {n}", at=START + 42 * 86_400 + n * 15_000)
        for n, text in zip(range(10), cycle(LOGIN))
    ]


def test_an_outage_is_an_alert_everywhere_and_one_step_declares_it(cli, store):
    assert "Alert" not in cli("sync", "--app", PACKAGE).stderr
    ids = outage(store)
    said = cli("sync").stderr
    (alert,) = json.loads(cli("report", "--format", "json").stdout)["alerts"]
    assert (alert["since"], sorted(alert["ids"]), alert["new"]) == ("2025-06-12", ids, True)
    assert "log in" in alert["name"]
    for shown in (
        said,
        cli("status").stderr,
        cli("inbox", typed="q\n").stderr,
        cli("report").stdout,
    ):
        assert "is new: 10 reviews since 2025-06-12" in shown
    name = alert["name"]
    cli("issues", "add", name, "--topic", name, "--say", "We know of this.", "--yes")
    assert cli.drafts("--text", "Can't log in")[0]["drafts"][0]["origin"] == name
    assert "To declare it" not in cli("status").stderr
    store.add("Great app", 5, "Much Later", at=START + 60 * 86_400)
    assert "Alert" not in cli("sync").stderr


def test_a_busy_day_with_the_usual_complaints_is_no_alert(cli, store):
    for number, text in zip(range(60), cycle([*CRASHES, *ADS, "Great app", "Lovely, thank you"])):
        store.add(text, 3, f"Crowd {number}", at=START + 42 * 86_400 + number)
    assert "Alert" not in cli("sync", "--app", PACKAGE).stderr


def test_it_warns_before_play_drops_reviews_and_says_when_it_has(cli, store):
    def days_pass(days):
        with Database(cli.home) as database:
            database.connection.execute("UPDATE last_syncs SET at = at - ?", (days * DAY,))

    cli("sync", "--app", PACKAGE)
    days_pass(3)
    assert "reviewbot sync" not in cli("status").stderr
    days_pass(2)
    assert "Run `reviewbot sync` before" in cli("status").stderr
    days_pass(4)
    assert "may be missing" in cli("sync").stderr
    assert "reviewbot sync" not in cli("status").stderr


def test_the_server_syncs_only_when_asked_and_serves_the_report(cli, store):
    def ask(**request):
        send(socket, **request)
        return receive(socket)

    cli("app", "--new", "--app", PACKAGE)
    outage(store)
    with Server(cli) as server, paired(server) as socket:
        assert store.reads == 0
        cli("settings", "--sync-hours", 12)
        for _ in range(600):
            if (app := ask(type="status")["apps"][0])["alerts"]:
                break
            time.sleep(0.1)
        assert (len(app["alerts"][0]["ids"]), bool(app["sync_by"])) == (10, True)
        found = ask(type="report", id="1")["result"]
        assert found == json.loads(cli("report", "--format", "json").stdout)
        ask(type="rename_topic", id="2", topic=found["topics"][0]["name"], name="Mine")
        like = ask(type="examples", id="3", topic="Mine")["result"]["like"]
        assert like
        assert {*like} <= {store.reviews[each].text for each in found["topics"][0]["ids"]}
