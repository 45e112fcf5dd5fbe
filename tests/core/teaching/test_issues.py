"""Known issues and saved answers: whom they are for, and what becomes of their sentences."""

from dataclasses import replace

import pytest

from reviewbot import Database, Inbox
from reviewbot.inbox import Conflict
from reviewbot.issues import has_version
from reviewbot.reviews import DAY, Review, Store, now
from support.product import Cli, write_csv

APP = "example.fernly"
LOGIN = "I can't log in to my account"
KNOWN = "We know that login is broken, and we are on it."
FIXED = "Login works again in 4.3, so please update."
MAPS = "The map of my garden is blank"
STEP = "Please switch off Smart Tiles under Garden."


def declare(cli, *more):
    cli("issues", "add", "login", "--like", LOGIN, "--say", KNOWN, "--yes", *more)


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        ("Broken", "4.3", True),
        ("Broken", "4.10.1 (310)", True),
        ("Broken", "4.2.9", False),
        ("Broken", "", None),
        ("Still broken on v4.3.", "4.2", True),
        ("Broken since 4.2", "", False),
        ("Broken on Android 5.1 and iOS 4.4", "", None),
        ("I paid $4.99 and gave 4.5 stars", "", None),
        ("I pay 4.99 a month for this", "4.2", False),
        ("Broken since 12.05.2026", "", None),
    ],
)
def test_a_reviewers_version_is_read_from_the_store_or_their_words(text, version, expected):
    assert has_version(Review(text, 1, version=version), "4.3") is expected


def test_it_leads_in_the_teams_frame_and_within_its_limits(loaded):
    loaded.cli("app", "--sign-off", "– Sam")
    declare(loaded.cli, "--version", "4.2", "--store", "play")
    first = loaded.drafts("Cannot log in any more", 1, version="4.2.1", author="Ana Roy")[0]
    assert first.text == f"Hi Ana,\n{KNOWN}\n– Sam"
    assert (first.source, first.origin, first.checks) == ("issue", "login", ())
    for other in (
        loaded.drafts(LOGIN, 1, version="4.1"),
        loaded.drafts(LOGIN, 1, store=Store.APP_STORE),
        loaded.drafts("Easy login, lovely app", 5),
        loaded.drafts("The app crashes when I take a photo", 1),
    ):
        assert "issue" not in [draft.source for draft in other]
    loaded.cli("issues", "edit", "login", "--always")
    assert loaded.drafts(LOGIN, 1, version="4.1")[0].source == "issue"


def test_nobody_who_has_the_fix_is_told_to_update(loaded):
    declare(loaded.cli, "--version", "4.2")
    loaded.cli("issues", "fixed", "login", "--version", "4.3", "--say", FIXED, "--yes")
    assert FIXED in loaded.texts(LOGIN, 1, version="4.2")[0]
    for drafts in (
        loaded.drafts(LOGIN, 1, version="4.3"),
        loaded.drafts(f"{LOGIN}, even in version 4.4", 1, version="4.2"),
        loaded.drafts("I updated to the latest version and still can't log in", 1),
        loaded.drafts(f"{LOGIN}. I am on the latest version already.", 1, at=now() // DAY * DAY),
    ):
        assert all("fix_failed" in draft.checks for draft in drafts)
        assert not [draft for draft in drafts if "update" in draft.text.lower()]


def test_a_saved_answer_does_not_name_a_fix_that_the_reviewer_has(fresh):
    fresh.cli("answers", "add", "--like", LOGIN, "--say", "Good news: login is fixed in 4.3.")
    assert fresh.texts("Can't log in", 1)[0] == "Good news: login is fixed in 4.3."
    assert "4.3" not in " ".join(fresh.texts("Still can't log in on 4.3", 1))


def test_who_closed_the_account_decides_the_answer(fresh):
    asked, told = "You can close it under Profile.", "Write to us, and we will explain why."
    fresh.cli("answers", "add", "--like", "Please close my account", "--say", asked)
    assert fresh.texts("I want to close my account but there is no option", 1)[0] == asked
    assert asked not in fresh.texts("You closed my account", 1)
    fresh.cli("answers", "add", "--like", "You closed my account", "--say", told)
    for review, own, other in (
        ("How do I close my account?", asked, told),
        ("They closed my account without any reason", told, asked),
    ):
        texts = fresh.texts(review, 1)
        assert (texts[0], other in texts) == (own, False)


@pytest.mark.parametrize(
    "ending",
    [("edit", 1, "--until", "2020-01-01"), ("edit", 1, "--say", "Sorry."), ("remove", 1)],
)
def test_an_answers_sentences_end_with_it_however_they_reached_the_history(loaded, ending):
    def offered():
        (analysis,) = loaded.assistant.analyse([Review(MAPS, 2, APP)])
        completed = loaded.assistant.complete(analysis, "Please switch off Sm")
        return " ".join([*loaded.texts(MAPS, 2), completed])

    loaded.cli("answers", "add", "--like", MAPS, "--say", f"Hi {{name}}, sorry. {STEP}")
    edited = STEP.replace("Please switch", "Please just switch")
    loaded.learn([(f"{MAPS} {n}", 2, f"Hi there, sorry. {STEP}") for n in range(6)])
    loaded.learn([(f"{MAPS} again {n}", 2, f"Thanks for your review. {edited}") for n in range(6)])
    assert "art Tiles" in offered().split(STEP)[-1]
    loaded.cli("answers", *ending)
    assert "Tiles" not in offered()
    assert "came from a saved answer" in loaded.cli("answers", "set-aside").stdout


def test_removing_an_answer_leaves_what_the_team_said_before_it(loaded):
    before = loaded.texts("I never get the watering notifications.", 2)[0]
    Inbox(loaded.database).answers.save_reply(Review("No reminders", 2, APP), before)
    loaded.cli("answers", "remove", 1)
    assert loaded.texts("I never get the watering notifications.", 2)[0] == before


def test_an_issues_status_cannot_be_kept_or_approved_once_it_is_closed(fresh):
    declare(fresh.cli)
    fresh.learn([(LOGIN, 1, KNOWN)])
    fresh.cli("issues", "close", "login")
    assert "holds only for a while" in fresh.cli.fails("answers", "keep", KNOWN)
    assert "is closed, and has no reply" in fresh.cli.fails("issues", "approve", "login")


def test_decisions_are_kept_and_can_be_taken_back(fresh, tmp_path):
    texts = [LOGIN, "Sign-up fails, I can't create an account", "Nothing works", "App won't open"]
    fresh.cli(
        "import", write_csv(tmp_path / "a.csv", [["review", "rating"], *([t, 1] for t in texts)])
    )
    inbox = Inbox(fresh.database)

    def led():
        reviews = fresh.assistant.analyse(inbox.waiting("default"))
        drafts = zip(reviews, fresh.assistant.draft(reviews), strict=True)
        return {each.review.text for each, found in drafts if found[0].source == "issue"}

    declare(fresh.cli)
    fresh.cli("issues", "decide", "login", typed="y\n" + "n\n" * 9)
    assert texts[1] in fresh.database.issues.get("default", "login").marked(False)
    assert led() == {LOGIN}
    fresh.cli("issues", "approve", "login", "--yes")
    fresh.cli("issues", "attach", "login", 3)
    fresh.cli("issues", "detach", "login", 1)
    assert "you detached it" in inbox.decisions("default")[0].held
    assert led() == {"Nothing works"}
    fresh.cli("issues", "attach", "login", 1, 3, "--undo")
    assert led() == {LOGIN}
    assert "no review number 99" in fresh.cli.fails("issues", "attach", "login", 99)


@pytest.mark.parametrize(("state", "days"), [("reopen", 30), ("fixed", 90)])
def test_an_old_issue_asks_to_be_reviewed(fresh, state, days):
    def reminds(age):
        issue = fresh.database.issues.get("default", "login")
        aged = issue.model_copy(update={"confirmed_at": now() - age * DAY})
        fresh.database.issues.save("default", aged)
        return "still true?" in fresh.cli("status").stderr

    declare(fresh.cli)
    fresh.cli("issues", state, "login", "--say", FIXED, typed="y\n")
    assert (reminds(days - 1), reminds(days)) == (False, True)
    fresh.cli("issues", "confirm", "login")
    assert "still true?" not in fresh.cli("status").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("fixed", "login", "--version", "4.3"), "Give --say"),
        (("fixed", "login", "--version", "soon", "--say", FIXED), "not a version"),
        (("fixed", "logon", "--say", FIXED), "It has: login"),
        (("edit", "login", "--say", FIXED, "--say", KNOWN), "Two replies are in English"),
        (("edit", "login", "--say", "Fixed. Please update your rating."), "higher rating"),
        (("edit", "login", "--say", "Hi Marcus, it is fixed."), "greets Marcus"),
        (("edit", "login", "--like", " "), "example is empty"),
        (("add", "LOGIN", "--like", LOGIN, "--say", KNOWN), "already"),
    ],
)
def test_a_bad_change_is_refused_and_changes_nothing(cli, arguments, message):
    declare(cli)
    before = cli("issues", "list").stdout
    assert message in cli.fails("issues", *arguments)
    assert cli("issues", "list").stdout == before


def test_all_teaching_is_in_backups_and_bundles(loaded, tmp_path):
    def taught(cli):
        lists = "".join(cli(command, "list").stdout for command in ("issues", "answers"))
        return lists, "Garden map" in cli("knowledge", "list").stdout

    cli = loaded.cli
    declare(cli)
    cli("answers", "add", "--like", MAPS, "--say", STEP)
    cli("answers", "remove", 1)
    cli("answers", "retire", "Please check that notifications are allowed", "--yes")
    cli("answers", "keep", "Sorry about the missed reminders.", "--say", "Sorry that they failed.")
    (tmp_path / "map.md").write_text("# Garden map\nThe map is under Garden.")
    cli("knowledge", "add", tmp_path / "map.md")
    cli("backup", tmp_path / "backup.zip")
    cli("models", "export", tmp_path / "bundle.zip")
    restored, mate = Cli(tmp_path / "restored"), Cli(tmp_path / "mate")
    restored("backup", "--restore", tmp_path / "backup.zip", "--yes")
    for _ in range(2):
        mate("download", tmp_path / "bundle.zip")
    assert taught(restored) == taught(mate) == taught(cli)
    assert str(tmp_path) not in mate("knowledge", "list").stdout
    with Database(mate.home) as database:
        assert Inbox(database).outdated(APP, STEP)


def test_a_stale_client_cannot_correct_a_newer_reply(fresh):
    fresh.learn([("It crashes", 1, "Sorry.")])
    inbox = Inbox(fresh.database)
    (seen,) = inbox.stored("default")
    inbox.record_reply(replace(seen, reply=None), "A colleague's reply.", offered=())
    with pytest.raises(Conflict, match="has changed"):
        inbox.correct(seen, "Mine.")
