import signal

import pytest

from reviewbot import Assistant, Inbox
from reviewbot.database import Database
from reviewbot.inbox import Conflict
from support.product import write_csv

ROWS = [
    ["review", "rating", "date", "version"],
    ["You charged my card twice this month", 1, "2025-03-01", "4.20"],
    [
        "The app crashes as soon as I open it, every single time since Monday",
        1,
        "2025-03-02",
        "4.2.1",
    ],
    ["Crashes right after the splash screen", 2, "2025-03-03", "4.2"],
    ["Die App stürzt beim Start sofort ab", 1, "2025-03-04", "4.2"],
    ["Great", 5, "2025-03-05", "4.2"],
    ["Love it [/bold]\x1b[2J", 5, "2025-03-06", "4.2"],
]


@pytest.fixture
def queue(cli, tmp_path):
    cli("import", write_csv(tmp_path / "a.csv", ROWS))
    return cli


def decisions(cli):
    with Database(cli.home) as database:
        return {each.review.text: each.text for each in Inbox(database).decisions("default")}


def test_take_edit_skip_undo_and_no_reply(queue):
    typed = ["2", "e1", "x" * 351, "Hi {name}", "My own words.", "1", "u", "s", "n", "q"]
    result = queue("inbox", typed="\n".join(typed))
    assert "needs a person: billing" in result.stdout.split("2 of 6")[0]
    assert "sentiment: " in result.stdout
    assert "351 characters" in result.stderr
    assert "unfilled slot" in result.stderr
    decided = decisions(queue)
    assert decided.pop(ROWS[1][0]).startswith("We are sorry about the trouble with your payment")
    assert set(decided.values()) == {"My own words.", None}
    assert "2 approved replies for `reviewbot publish`; 3 reviews waiting" in result.stderr
    queue("inbox", "--reopen", 1)
    assert ROWS[1][0] not in decisions(queue)


def test_an_approval_survives_ctrl_c(queue):
    process = queue.start("inbox", until=">", typed="1\n")
    process.stderr.readline()  # the next review's prompt
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert "Traceback" not in process.stderr.read()
    assert list(decisions(queue)) == [ROWS[1][0]]


def test_filters(queue):
    dates = ("--since", "2025-03-02", "--until", "2025-03-05")
    filters = ("--stars", 1, "--stars", 5, "--version", "4.2", "--language", "en", *dates)
    shown = queue("inbox", *filters, typed="s\n" * 6).stdout
    assert [place for place, row in enumerate(ROWS[1:], 1) if row[0][:20] in shown] == [2, 5]
    assert "1 of 1" in queue("inbox", "--flag", "billing").stdout


def test_a_topic_is_approved_on_one_screen_that_shows_every_text(queue):
    shown = queue("inbox", "--topics", typed="1\nx 3\na\n2\nw\nThank you!\na\nq\n", COLUMNS="400")
    assert "1 that need a person" in shown.stdout
    assert "\x1b" not in shown.stdout
    decided = decisions(queue)
    assert len(decided) == 4
    assert decided["Great"] == "Thank you!"
    assert ROWS[1][0] not in decided
    assert all(text in shown.stdout for text in decided.values())


def test_a_bulk_approval_leaves_out_a_check_but_not_the_users_own_words(queue, tmp_path):
    past = [[row[0], 1, "Please reinstall the app."] for row in ROWS[1:4] * 3]
    past = [[f"{text} {'!' * n}", *rest] for n, (text, *rest) in enumerate(past, 1)]
    queue("import", write_csv(tmp_path / "past.csv", [["review", "rating", "reply"], *past]))
    shown = queue("inbox", "--topics", typed="1\na\nq\n").stdout
    assert "Left out: the draft may erase data" in shown
    assert not [text for text in decisions(queue).values() if "reinstall" in text]
    left = 3 - len(decisions(queue))
    like = ("--like", "The app crashes on start", "--like", "It crashes at the loading screen")
    queue("answers", "add", *like, "--say", "This is fixed now.")
    queue("inbox", "--topics", typed="1\na\nq\n")
    assert list(decisions(queue).values()).count("This is fixed now.") == left


def test_an_old_flagged_review_is_not_hidden_behind_newer_ones(cli, tmp_path, monkeypatch):
    rows = [ROWS[0], ["I think about killing myself when I use this", 1, "2020-01-01", ""]]
    rows += [[f"Nice {n}", 5, "2025-01-01", ""] for n in range(30)]
    cli("import", write_csv(tmp_path / "a.csv", rows))
    assert "killing myself" in cli("inbox", "--limit", 5, typed="q\n").stdout
    analysed, analyse = [], Assistant.analyse
    monkeypatch.setattr(
        Assistant, "analyse", lambda self, r, *more: analysed.extend(r) or analyse(self, r, *more)
    )
    assert "killing myself" in cli("inbox", "--flag", "safety", "--limit", 5, typed="q\n").stdout
    assert len(analysed) == 1  # the rest were ranked by their stored analyses


def test_a_second_window_overwrites_no_decision(queue):
    with Database(queue.home) as database:
        terminal, editor = Inbox(database), Inbox(database, origin="editor")
        review = terminal.waiting("default")[0]
        terminal.approve(review, "Go to [Settings].")
        with pytest.raises(Conflict, match="already decided in the inbox"):
            editor.approve(review, "Other words.")
        with pytest.raises(Conflict):
            editor.reopen(review, "Other words.")
    assert list(decisions(queue).values()) == ["Go to [Settings]."]
