"""Retiring, keeping and rewording single sentences."""

import sys
from unittest.mock import patch

from reviewbot.reviews import Review
from support.product import SAMPLE

CRASH = ("It crashes 3", 1)
RESTART = "Please restart your phone and try again."
REWORDED = "Could you restart the phone, and then try once more?"


def crashes(*replies):
    return [
        (f"It crashes {n}", 1, f"Sorry about the crash. {r}") for n, r in enumerate(replies * 5)
    ]


def offered(loaded):
    return " ".join(text for n in range(4) for text in loaded.texts(f"It crashes {n}", 1))


def test_retiring_shows_what_else_would_go_and_waits(fresh):
    fresh.learn(crashes(RESTART, REWORDED, "Which phone do you use?"))
    asked = fresh.cli.attempt("answers", "retire", RESTART)
    assert (asked.returncode, asked.stdout.strip()) == (1, REWORDED)
    assert RESTART in offered(fresh)
    fresh.cli("answers", "retire", RESTART, typed="o\n")
    assert (RESTART in offered(fresh), REWORDED in offered(fresh)) == (False, True)
    fresh.cli("answers", "retire", RESTART, typed="y\n")
    fresh.learn([("It crashes 2", 1, "Please try restarting your phone and try again.")])
    assert "restart" not in offered(fresh)
    assert "Which phone do you use?" in offered(fresh)
    fresh.cli("answers", "retire", "--undo", RESTART)
    assert RESTART in offered(fresh)


def test_retiring_a_thank_you_alone_spares_the_longer_ones(fresh):
    longer = "Thank you for the kind words!"
    fresh.learn([(f"Nice {n}", 5, reply) for n, reply in enumerate(["Thank you!", longer] * 5)])
    assert longer in fresh.cli.attempt("answers", "retire", "Thank you!").stdout
    fresh.cli("answers", "retire", "Thank you!", "--only")
    texts = fresh.texts("Nice", 5)
    assert (longer in texts, "Thank you!" in texts) == (True, False)


def test_a_sentence_that_was_set_aside_or_gets_a_check_can_be_marked_as_fine(fresh):
    status, risky = "This crash is fixed in the latest version.", "Please reinstall the app."
    fresh.learn(crashes(f"{status} {risky}"))
    assert status in fresh.cli("answers", "set-aside").stdout
    assert fresh.drafts(*CRASH)[0].checks == ("erases_data",)
    for sentence in (status, risky):
        fresh.cli("answers", "keep", sentence)
    first = fresh.drafts(*CRASH)[0]
    assert (first.text, first.checks) == (f"Sorry about the crash. {status} {risky}", ())
    assert f"Kept: {status}" in fresh.cli("answers", "list").stdout
    fresh.cli("answers", "keep", "--undo", status)
    assert status not in offered(fresh)
    assert "No past reply" in fresh.cli.fails("answers", "keep", "We never said this.")


def test_an_edited_sentence_changes_in_drafts_and_completions(loaded):
    review, old = "I never get the watering notifications.", "Sorry about the missed reminders."
    loaded.cli("answers", "keep", old, "--say", "We regret that no alert came.")
    loaded.cli(
        "answers", "keep", "We regret that no alert came.", "--say", "We regret the silence."
    )
    assert loaded.texts(review, 2, author="Ana Roy")[0].startswith(
        "Hi Ana,\nWe regret the silence."
    )
    (analysis,) = loaded.assistant.analyse([Review(review, 2, "example.fernly")])
    assert loaded.assistant.complete(analysis, "Hi, We regret the si").startswith("lence")
    loaded.cli("answers", "keep", "--undo", old)
    assert old[1:] in loaded.texts(review, 2)[0]


def test_the_first_finetune_offers_twenty_sentences(cli):
    finetune = ("finetune", SAMPLE / "history.csv", "--app", "example.fernly")
    module = sys.modules["reviewbot_cli.commands.finetune"]
    with patch.object(module, "is_interactive", return_value=True):
        shown = cli(*finetune, typed="k 1\ne 2\nIn other words.\n99\n3\no\n\n")
    rows = [line.split()[0] for line in shown.stdout.splitlines() if line.strip()[:1].isdigit()]
    assert rows == [str(number) for number in range(1, 21)]
    assert "Give the numbers of lines" in shown.stderr
    listed = cli("answers", "list").stdout
    assert all(words in listed for words in ("Kept: ", "→ In other words.", "Retired: "))
