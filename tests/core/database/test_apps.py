"""The names of apps, and two apps that turn out to be one."""

from dataclasses import replace

import pytest

from reviewbot import Inbox
from reviewbot.database import Database
from reviewbot.database.merging import Outcome, fingerprint
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer, Profile
from reviewbot.reviews import Reply, Review, Store
from support.fake_stores import APPLE_ID, PACKAGE, FakeAppStore
from support.product import write_csv

UUID = "0a1b2c3d-0000-4000-8000-000000000001"
APPFOLLOW = [
    ["Submission date", "AppID", "Author", "Rating", "Review", "Developer Reply"],
    ["2025-01-01T00:00:00+00:00", APPLE_ID, "Ana Roy", 2, "The widget goes blank", ""],
]


def reviews(cli):
    return {app["app"]: app["reviews"] for app in cli.apps()}


@pytest.fixture
def several(database):
    database.profiles.set("com.acme.pro", Profile(name="Roadrunner", app_store_id="123456"))
    database.profiles.set("com.acme.maps", Profile())
    database.profiles.set("notes", Profile(package="org.jotter"))
    return database


@pytest.mark.parametrize(
    ("wanted", "app"),
    [("PRO", "com.acme.pro"), ("roadr", "com.acme.pro"), ("345", "com.acme.pro"), ("jot", "notes")],
)
def test_a_part_of_any_name_finds_an_existing_app(several, wanted, app):
    assert several.known_app(wanted) == app
    with pytest.raises(ReviewbotError, match="has no app"):
        several.known_app(wanted, exact=True)


@pytest.mark.parametrize("find", [Database.known_app, Database.choose_app])
def test_an_ambiguous_part_lists_its_matches(several, find):
    with pytest.raises(ReviewbotError, match=r"com.acme.maps, com.acme.pro \(Roadrunner\)"):
        find(several, "acme")


@pytest.mark.parametrize(
    ("wanted", "app"),
    [
        *((name, "com.acme.pro") for name in ("pro", "acme.pro", "COM.ACME.PRO", "123456")),
        ("org.jotter", "notes"),
        *((name, name) for name in ("com.acme", "com.acme.pro2", "com.acme.mail", "a", "123457")),
    ],
)
def test_rows_go_to_an_app_that_is_named_in_whole_words_or_to_a_new_one(several, wanted, app):
    assert several.choose_app(wanted) == app


@pytest.mark.parametrize("wanted", ["com.acme.map", "com.amce.pro", "road", "note"])
def test_a_slip_in_a_name_makes_no_new_app_until_it_is_added(several, cli, tmp_path, wanted):
    cli.home = several.home
    path = write_csv(tmp_path / "a.csv", [["review", "rating"], ["Slow", 2]])
    assert f"app --new --app {wanted}" in cli.fails("import", path, "--app", wanted)
    cli("app", "--new", "--app", wanted)
    cli("import", path, "--app", wanted)
    assert (reviews(cli)[wanted], several.known_app(wanted)) == (1, wanted)


@pytest.mark.parametrize("order", ["profile, import, sync", "import, profile, sync"])
def test_a_file_that_names_the_app_store_id_and_a_sync_give_one_review(
    cli, tmp_path, monkeypatch, order
):
    with FakeAppStore() as store:
        store.add("The widget goes blank", 2)
        steps = {
            "profile": lambda: store.connect(cli, monkeypatch, tmp_path),
            "import": lambda: cli("import", write_csv(tmp_path / "a.csv", APPFOLLOW)),
            "sync": lambda: cli("sync"),
        }
        for step in order.split(", ") * 2:
            steps[step]()
    assert reviews(cli) == {PACKAGE: 1}
    with Database(cli.home) as database:
        assert [review.id for review in Inbox(database).waiting(PACKAGE)] == [*store.reviews]


def test_a_hand_edit_joins_two_apps_and_a_snapshot_parts_them_again(cli, tmp_path):
    cli("import", write_csv(tmp_path / "a.csv", APPFOLLOW))
    cli("app", "--new", "--app", PACKAGE)
    (profile,) = cli.home.glob("profiles/com-acme*")
    profile.write_text(f'app_store_id = "{APPLE_ID}"')
    said = cli("app").stderr
    assert "123456 and com.acme are one app, now called com.acme. It took 1 review" in said
    assert (reviews(cli), cli("app").stderr) == ({PACKAGE: 1}, "")
    cli("backup", "--restore", said.split()[-1], "--yes")
    cli("app", "--app", PACKAGE, "--app-store-id", "")
    assert reviews(cli) == {APPLE_ID: 1, PACKAGE: 0}


def test_the_id_of_a_joined_app_still_names_it_but_not_for_a_socket_client(database):
    database.add([Review("Slow", 2, "ours"), Review("Fine", 4, PACKAGE)])
    database.profiles.set("ours", Profile(package=PACKAGE))
    assert [(each.app, each.into) for each in database.join_apps()] == [("ours", PACKAGE)]
    for find in (database.known_app, database.choose_app, database.app_for):
        assert find("ours") == PACKAGE
    with pytest.raises(ReviewbotError, match="has no app ours"):
        database.known_app("ours", exact=True)


def test_two_packages_cannot_have_one_app_store_id(several, cli):
    cli.home = several.home
    assert "cannot both have 123456" in cli.fails("app", "--app", "maps", "--app-store-id", 123456)
    several.profiles.set("com.acme.maps", Profile(app_store_id="123456"))
    assert several.join_apps() == []
    with pytest.raises(ReviewbotError, match="cannot both have 123456"):
        several.add([Review("Slow", 2, "123456")])


def test_joining_keeps_everything_and_doubles_nothing(database, cli):
    cli.home, inbox, execute = database.home, Inbox(database), database.connection.execute
    apple = Review("Slow", 2, APPLE_ID, author="Ana Roy", at=5, store=Store.APP_STORE)
    lookalike = Review("Great", 5, APPLE_ID, store=Store.APP_STORE, reply=Reply("Thanks"))
    scraped = [
        apple,
        replace(apple, text="Too many ads", id="review_0001", author="Ben"),
        replace(apple, text="My landlord reads this", author="Quentin"),
        *(lookalike, lookalike),
    ]
    synced = [replace(apple, app=PACKAGE, id=UUID), Review("Fine", 4, PACKAGE, "review_0001")]
    database.add(scraped)
    database.add(synced)
    cli("erase", "--author", "Quentin", "--yes")
    for review in inbox.waiting(APPLE_ID):
        inbox.approve(review, f"Sorry: {review.text}")
        execute(
            "INSERT INTO sends VALUES (NULL, ?, ?, 'Sorry', '', 'failed', 1, '')",
            (review.key, fingerprint(review)),
        )
    inbox.needs_no_reply(next(r for r in inbox.waiting(PACKAGE) if r.id == UUID))
    for app, text in ((APPLE_ID, "One"), (APPLE_ID, "Two"), (PACKAGE, "One")):
        database.answers.save(app, Answer(("Slow",), text))
        database.answers.retire(app, text)
    execute("INSERT INTO ratings VALUES (?, 'x', 'app_store', 1, 5, '', '', NULL)", (APPLE_ID,))
    database.profiles.set(APPLE_ID, Profile(name="Acme", package=PACKAGE))

    (joined,) = database.join_apps()
    assert (joined.app, joined.into, joined.reviews, joined.shared) == (APPLE_ID, PACKAGE, 4, 1)
    assert joined.snapshot.exists()
    assert database.add(scraped) == {Outcome.UNCHANGED: 4, Outcome.ERASED: 1}
    assert database.add(synced) == {Outcome.UNCHANGED: 2}
    assert reviews(cli) == {PACKAGE: 5}
    decisions = inbox.decisions(PACKAGE)
    assert sorted(each.text for each in decisions) == ["Sorry: Slow", "Sorry: Too many ads"]
    assert set(execute("SELECT review, fingerprint FROM sends")) == {
        (each.review.key, fingerprint(each.review)) for each in decisions
    }
    assert sorted(answer.text for answer in database.answers.of(PACKAGE)) == ["One", "Two"]
    assert sorted(database.answers.retired(PACKAGE)) == ["One", "Two"]
    assert execute("SELECT app FROM ratings").fetchall() == [(PACKAGE,)]
    assert database.profiles.get(PACKAGE) == Profile(name="Acme", app_store_id=APPLE_ID)
    assert execute("PRAGMA foreign_key_check").fetchall() == []
    assert database.add_one(replace(apple, reply=Reply("Fixed"))) in {
        each.review.key for each in decisions
    }
