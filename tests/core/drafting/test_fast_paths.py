"""Each shortcut gives the same drafts as the plain way."""

import json
from unittest.mock import patch

import pytest

from reviewbot import Assistant, Database, Inbox
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.models.download import prepare_opener
from reviewbot.models.opener import Opener
from reviewbot.reviews import Review
from reviewbot.sources.reviews import read_file
from support.product import SAMPLE, Server, write_csv
from support.sockets import CRASH, ask, paired, receive, send

APP = "example.fernly"
BEEPS = ["The barcode scanner beeps far too loudly", 2, "You can mute the scanner in the menu."]


def everything(assistant):
    reviews = Inbox(assistant.database).waiting(APP)
    analyses = assistant.analyse([*reviews, Review(*BEEPS[:2], APP)])
    return assistant.draft(analyses), [
        assistant.complete(each, "Sorry about the") for each in analyses
    ]


def test_a_start_from_disk_drafts_as_a_fresh_fit_does_and_an_erase_reaches_it(own, tmp_path):
    own("import", SAMPLE / "inbox.csv")
    with Database(own.home) as database:
        running = Assistant(database)
        everything(running)
        own("import", write_csv(tmp_path / "a.csv", [["review", "rating", "reply"], BEEPS]))
        warm = everything(running)
        assert warm[0][-1][0].text == BEEPS[2]
        list(running.warming(APP))
        with patch.object(Pipeline, "__init__", side_effect=AssertionError("fitted again")):
            assert everything(Assistant(database)) == warm
        (path,) = (own.home / "fitted").iterdir()
        path.write_bytes(path.read_bytes()[:5000])
        assert everything(Assistant(database)) == warm
    assert b"barcode scanner" in path.read_bytes()
    own("erase", "--text", "barcode scanner", "--yes")
    assert not path.exists()


def test_draft_uses_a_running_server_and_gets_the_same(own):
    arguments = "--text", "I never get the watering notifications", "--rating", 2
    alone = own.drafts(*arguments)
    with Server(own) as server:
        with patch.object(Assistant, "__init__", side_effect=AssertionError("loaded the models")):
            assert own.drafts(*arguments) == alone
        server.process.kill()
        server.process.wait()
        assert own.drafts(*arguments) == alone


def test_a_stopped_draft_goes_on_and_ends_the_same(own, tmp_path):
    rows = [[f"r{n}", f"It crashes at step {n}", 1 + n % 3] for n in range(70)]
    reviews = write_csv(tmp_path / "in.csv", [["id", "review", "rating"], *rows])
    command = "draft", reviews, "--output", (output := tmp_path / "out.jsonl")
    own(*command)
    whole, journal = output.read_text(), tmp_path / "out.jsonl.unfinished.jsonl"
    output.unlink()
    real, sizes = Assistant.draft, []

    def stopping(self, analyses, progress):
        sizes.append(len(analyses))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return real(self, analyses, progress)

    with patch.object(Assistant, "draft", stopping):
        assert own.attempt(*command).returncode != 0
        assert (
            output.exists(),
            json.loads(journal.read_text().split("\n")[63])["drafts"] != [],
        ) == (False, True)
        journal.write_text(journal.read_text()[:-20])
        own(*command)
    assert (sizes, journal.exists()) == ([64, 6, 7], False)
    assert sorted(output.read_text().splitlines()) == sorted(whole.splitlines())


@pytest.fixture
def openings(monkeypatch):
    monkeypatch.delenv("REVIEWBOT_OPENINGS")
    return prepare_opener()


def test_the_socket_streams_what_is_certain_first_and_ends_as_the_command_does(own, openings):
    own("answers", "add", "--like", CRASH["text"], "--say", "Clear the cache in the menu.")
    widget = {"text": "The widget doesn't show my plants", "rating": 2}
    expected = own.drafts("--text", widget["text"], "--rating", 2)[0]["drafts"]
    assert "widget" in json.dumps(expected)
    with Server(own) as server, paired(server) as socket:
        assert [each["draft"] for each in ask(socket, widget)[:-1]] == expected
        plain = ask(socket)
        send(socket, type="draft", id="1", review=CRASH, stream=True)
        first, *rest = (receive(socket) for _ in range(len(plain) + 1))
    assert (first["type"], first["triage"], rest) == ("triage", plain[-1]["triage"], plain)
    assert rest[0]["draft"]["source"] == "saved"


def test_openings_in_a_batch_are_those_written_singly(openings):
    reviews = [*read_file(SAMPLE / "inbox.csv").reviews]
    together, opener = Opener().write(openings, reviews, ""), Opener()
    alone = [opener.write(openings, [review], "")[0] for review in reviews]
    assert len({each[0].text for each in alone}) > 3
    same = [(a[0], b[0]) for a, b in zip(together, alone, strict=True) if a[0].text == b[0].text]
    assert len(same) >= len(reviews) - 1  # rounding can tip a close call
    for ours, plain in same:
        assert ours.log_probabilities == pytest.approx(plain.log_probabilities, abs=0.2)


def test_a_freed_opening_model_loads_again(openings):
    opener, reviews = Opener(), [Review("The text is too small to read", 2)]
    before = opener.write(openings, reviews, "")
    with patch("ctranslate2.Translator", side_effect=AssertionError("loaded again")):
        opener.free_if_idle(3600)
        opener.write(openings, [Review("It is slow", 2)], "")
        opener.free_if_idle(0)
        with pytest.raises(AssertionError, match="loaded again"):
            opener.write(openings, reviews, "")
    assert opener.write(openings, reviews, "") == before


def test_a_flood_of_other_requests_does_not_hold_up_a_draft(server):
    with paired(server) as flooding, paired(server) as calm:
        for number in range(70):
            send(flooding, type="audit", id=str(number))
        receive(flooding)
        assert ask(calm)[0]["type"] == "draft"
        send(flooding, type="cancel", id="10")
        answers = iter(lambda: receive(flooding), None)
        assert next(each for each in answers if each["id"] == "10")["cancelled"]
