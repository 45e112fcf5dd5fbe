"""The developer's control of the facts: the profile, saved answers and retiring."""

import re

import pytest

from support.product import SAMPLE, write_csv

CRASH = ("The app crashes on start.", 1)
CHARGE = ("You charged my card twice this month", 1)
SYNC = "My plants do not sync between my phone and my tablet"


def test_finetune_fills_the_profile(trained):
    shown = trained("app").stdout
    for line in (
        "name: Fernly",
        "support = help@fernly.example",
        "billing = billing@fernly.example",
    ):
        assert line in shown


def test_a_contact_or_sign_off_changes_in_every_draft_at_once(loaded):
    assert "help@fernly.example" in loaded.texts(*CRASH)[0]
    loaded.cli(
        "app", "--contact", "care@new.example", "--contact", "billing=", "--sign-off", "– Sam"
    )
    crash, charge = loaded.texts(*CRASH), loaded.texts(*CHARGE)
    assert "care@new.example" in crash[0]
    assert all(text.endswith("\n– Sam") for text in crash + charge)
    assert not re.search("help@|billing@", " ".join(crash + charge))

    path = loaded.database.profiles.path("example.fernly")
    path.write_text(path.read_text().replace("care@new", "third@new").replace("Sam", "Kim"))
    assert re.search(r"third@new\.example.*– Kim$", loaded.texts(*CRASH)[0], re.S)
    loaded.cli("finetune")
    assert "billing = (cleared)" in loaded.cli("app").stdout
    assert not [
        file for file in loaded.cli.home.glob("models/*/*/*") if b"Kim" in file.read_bytes()
    ]
    path.write_text("name = ")
    assert "not valid TOML" in loaded.cli.fails("draft", SAMPLE / "inbox.csv")


def test_a_new_sign_off_replaces_the_old_and_a_contact_needs_no_finetune(fresh):
    reply = "Sorry! Write to old@acme.example.\nBest regards,\nThe Acme Team"
    fresh.learn([(f"It crashes {n}", 1, reply) for n in range(9)])
    fresh.cli("app", "--contact", "new@acme.example", "--sign-off", "Yours, Acme")
    assert "Sorry! Write to new@acme.example.\nYours, Acme" in fresh.texts(*CRASH)
    assert "is not an email" in fresh.cli.fails("app", "--contact", "support=nonsense")


def test_what_is_set_before_any_import_serves_the_first_app(fresh, tmp_path):
    fresh.cli("app", "--contact", "help@acme.example", "--never", "SORRY")
    rows = write_csv(tmp_path / "a.csv", [["app", "review", "rating"], ["com.acme", *CHARGE]])
    (before,) = fresh.cli.drafts(rows)
    fresh.cli("import", rows)
    assert [app["app"] for app in fresh.cli.apps()] == ["com.acme"]
    drafts = fresh.texts(*CHARGE)
    assert drafts == [draft["text"] for draft in before["drafts"]]
    assert "help@acme.example" in " ".join(drafts)
    assert "sorry" not in " ".join(drafts).lower()


def test_a_saved_answer_leads_at_once_in_any_language_within_its_limits(loaded):
    def first(text, rating=2, version="4.2.1"):
        return loaded.drafts(text, rating, version=version, author="Ana Roy")[0]

    say = (
        "Hi {name}, sync is back in version 4.3. See https://fernly.example/sync or ask {support}."
    )
    loaded.cli("answers", "add", "--like", SYNC, "--say", say, "--version", "4.2")
    draft = first("Nothing I add on the phone shows up on the tablet, it never syncs")
    assert (draft.source, draft.checks) == ("saved", ())
    assert draft.text == say.format(name="Ana", support="help@fernly.example")
    assert first("Mis plantas no se sincronizan entre el móvil y la tableta").source == "saved"
    for other in (
        first(SYNC, version="4.20"),
        first(*CRASH),
        first("I love how my plants sync!", 5),
    ):
        assert other.source != "saved"
    loaded.cli("answers", "edit", 1, "--until", "2020-01-01")
    assert first(SYNC).source != "saved"
    loaded.cli("answers", "edit", 1, "--always")
    assert first(SYNC, version="").source == "saved"
    loaded.cli("answers", "remove", 1)
    assert first(SYNC).source != "saved"


@pytest.mark.parametrize(
    ("say", "message"),
    [
        ("Fixed. Please update your rating.", "higher rating"),
        ("Hi Marcus, it is fixed.", "greets Marcus"),
        ("Write to {adress}.", "slot"),
        ("Very sorry. " * 30, "allows 350"),
    ],
)
def test_an_unsafe_answer_is_refused(cli, say, message):
    assert message in cli.fails("answers", "add", "--like", SYNC, "--say", say)


def test_answers_import_once(cli, tmp_path):
    rows = [["like", "say", "until", "version"]]
    rows += [[like, "Sync is off.", "2099-01-31", "4,2"] for like in (SYNC, "No sync")]
    path = write_csv(tmp_path / "a.csv", rows)
    assert "Saved 1 answer" in cli("answers", "import", path).stderr
    assert "Saved 0 answers" in cli("answers", "import", path).stderr
    assert re.search(r"version 4\.2.*No sync", cli("answers", "list").stdout, re.S)


def test_a_retired_reply_or_sentence_comes_from_no_source(loaded):
    def offered():
        return " ".join(loaded.texts(*CRASH, author="Ben Ray") + loaded.texts(*CHARGE))

    whole = loaded.texts(*CRASH, author="Nadia Roy")[0]
    assert whole.replace("Nadia", "Ben") in offered()
    loaded.cli("answers", "retire", whole)
    assert whole.split(",", 1)[1] not in offered()
    assert "Retired: Hi ⟨name⟩, sorry" in loaded.cli("answers", "list").stdout
    assert "billing@fernly.example" in offered()
    loaded.cli("answers", "retire", "BILLING@fernly.example", "--yes")
    assert "billing@" not in offered()
    loaded.cli("answers", "retire", "--undo", whole)
    assert whole.replace("Nadia", "Ben") in offered()
    assert "No past reply" in loaded.cli.fails("answers", "retire", "We never said this")


def test_audit_lists_risky_sentences_and_retires_the_chosen(fresh):
    fresh.learn(
        [(f"Too dear {n}", 2, "Thanks for writing. That is not our fault.") for n in range(9)]
    )
    fresh.learn([("What is the price", 4, "Thanks for writing. We will cut it next month.")])
    shown = fresh.cli("answers", "audit", "--lines", 1, typed="2\n").stdout
    assert re.search(r"2 +That is not our fault\. +\d+ +curt", shown)
    assert "fault" not in " ".join(fresh.texts("Too dear", 2))


def test_since_forgets_older_habits(fresh, tmp_path):
    rows = [["review", "rating", "reply", "date"]]
    rows += [[f"It crashes {n}", 1, "Please restart your phone.", "2020-01-01"] for n in range(9)]
    rows += [["It crashes today", 1, "Which phone is it?", "2025-01-01"]]
    fresh.cli("finetune", write_csv(tmp_path / "a.csv", rows), "--since", "2024-01-01")
    assert "restart your phone" not in " ".join(fresh.texts("It crashes 3", 1))
    assert "nothing was forgotten" in fresh.cli.fails("finetune", "--since", "2030-01-01")
    fresh.cli("finetune", "--since", "all")
    assert "restart your phone" in " ".join(fresh.texts("It crashes 3", 1))


def test_an_answer_about_one_named_thing_is_not_given_for_the_app_at_large(fresh):
    fresh.cli(
        "answers", "add", "--like", "Android Auto doesn't work", "--say", "Try another cable."
    )
    assert fresh.texts("It no longer works with android auto", 1)[0] == "Try another cable."
    assert "Try another cable." not in fresh.texts("App not working", 1)
