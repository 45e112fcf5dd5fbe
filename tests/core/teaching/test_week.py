"""A release breaks login: a support lead's week, through the CLI and a stand-in for each store."""

import pytest

from reviewbot import Database, Inbox
from reviewbot.publishing import client
from support.fake_stores import PACKAGE, FakeAppStore, FakePlay, let_time_pass

KNOWN = "We know that login fails in 4.2, and we are working on a fix."
KNOWN_DE = "Wir wissen, dass die Anmeldung in 4.2 fehlschlägt, und arbeiten daran."
FIXED = "Good news: login is fixed in 4.3. Please update the app."
LOGIN = {
    "Ana Roy": "Login broken after the update",
    "Ben Castillo": "It keeps telling me my password is wrong and it isn't",
    "Signe Holm": "Signed me out and now I can't get back in",
    "Teo Marchetti": "cant login",
    "Nadia Okafor": "Unable to sign in with Google anymore",
    "Jonas Weber": "Ich kann mich seit dem Update nicht mehr anmelden",
    "Lucia Vidal": "No puedo iniciar sesión",
    "Mara Lind": "My ferns never looked better. But since Tuesday it won't accept my password.",
}
OTHERS = {
    "Omar Haddad": "Since the update the reminders don't come",
    "Petra Novak": "You charged me twice",
    "Ravi Menon": "Can't add photos since the update",
    "Sara Berg": "Doesn't work",
}


@pytest.fixture(params=[FakePlay, FakeAppStore])
def store(request, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(client, "PAUSES", (0, 0, 0, 0))
    with request.param() as fake:
        fake.PAGE = 50
        fake.connect(cli, monkeypatch, tmp_path)
        for name in ("Elif", "Tobias", "Wanjiru"):
            reply = f"Hi {name}, thanks for your review.\nThe Acme Team"
            fake.add(f"Lovely app, says {name}", 5, name, reply)
        fake.add("I can't log in at all", 1, "Old Timer", "Sorry about that.", at=1600000000)
        fake.ids = {name: fake.add(text, 1, name) for name, text in (LOGIN | OTHERS).items()}
        fake.reviews[fake.ids["Teo Marchetti"]].answer("Sorry about that.")
        cli("sync", "--app", PACKAGE)
        yield fake


def test_the_week(cli, store):
    def reply_to(name):
        return store.reviews[store.ids[name]].reply

    def offered(text):
        return [draft["text"] for draft in cli.drafts("--text", text, "--rating", 1)[0]["drafts"]]

    def publish():
        store.posts.clear()
        shown = cli("publish", "--yes").stdout
        let_time_pass(cli)
        return shown, {store.reviews[key].author for key, _ in store.posts}

    # Monday: the preview shows answered reviews too, and nothing is declared without a yes.
    add = ("issues", "add", "login", "--like", "Can't log in since the update")
    add += ("--say", KNOWN, "--say", KNOWN_DE)
    refused = cli.attempt(*add, typed="n\nn\n")
    assert all(text in refused.stdout for text in LOGIN.values())
    assert "No issue is declared" in cli("issues", "list").stdout
    assert "Does it report this issue?" in cli(*add, typed="y\n" * 20).stderr
    assert "already" in cli.fails(*add, "--yes")
    cli("issues", "attach", "login", "--id", store.ids["Sara Berg"])

    shown = cli("issues", "approve", "login", typed="a\n").stdout
    assert "Left out" not in shown
    plan, sent = publish()
    assert "Check:" not in plan
    assert sent == {*LOGIN, "Sara Berg"} - {"Teo Marchetti"}
    assert reply_to("Ana Roy") == f"Hi Ana,\n{KNOWN}\nThe Acme Team"
    assert reply_to("Jonas Weber") == KNOWN_DE

    # Wednesday: one is happy again, and one more report is approved but not sent.
    happy = store.reviews[store.ids["Signe Holm"]]
    happy.edit("Works again, lovely app. Thank you!")
    happy.rating = 5
    store.ids["Yuki Sato"] = store.add("I cannot sign in to my account", 1, "Yuki Sato")
    store.ids["Zoe Adler"] = store.add("Still can't log in on 4.3", 1, "Zoe Adler")
    cli("sync", "--full")
    cli("issues", "approve", "login", "--yes")

    # Thursday: the fix. It can be taken back, and done again.
    fixed = ("issues", "fixed", "login", "--version", "4.3", "--say", FIXED)
    assert "not confirmed" in cli.fails(*fixed, typed="n\n")
    cli(*fixed, "--yes")
    cli("issues", "approve", "login", "--yes")
    cli("issues", "reopen", "login")
    assert "No reply is approved" in cli("publish", "--yes").stderr
    with Database(cli.home) as database:
        assert Inbox(database).follow_ups(PACKAGE) == {}
    preview = cli("issues", "fixed", "login", "--yes")
    due, left_out = preview.stdout.split("Left out")
    assert "It replaces: Hi Ana," in due
    for words in ("is now praise", "has the fix, and still reports it", "before the issue began"):
        assert words in left_out
    assert "a sign that the fix failed" in preview.stderr
    assert "No reply is approved" in cli("publish", "--yes").stderr

    cli("issues", "approve", "login", "--yes")
    assert publish()[1] == {*LOGIN, "Sara Berg", "Yuki Sato"} - {"Signe Holm"}
    replacing = f"{FIXED} This replaces our earlier reply.\nThe Acme Team"
    assert reply_to("Ana Roy") == f"Hi Ana,\n{replacing}"
    assert reply_to("Teo Marchetti") == f"Hi Teo,\n{replacing}"
    assert reply_to("Yuki Sato") == f"Hi Yuki,\n{FIXED}\nThe Acme Team"
    assert "Nobody is due a reply" in cli("issues", "fixed", "login", "--yes").stdout

    # Friday: neither reply comes from the history, and a wrong one is corrected.
    assert FIXED in offered("I can't log in")[0]
    (failed,) = cli.drafts("--text", "Still can't log in on 4.3", "--rating", 1)
    assert all("fix_failed" in draft["checks"] for draft in failed["drafts"])
    assert not [d for d in failed["drafts"] if "4." in d["text"] or "update" in d["text"]]
    assert (
        "Still can't log in on 4.3" in cli("issues", "show", "login").stdout.split("Report it")[0]
    )
    cli("issues", "close", "login")
    for review in LOGIN.values():
        assert not [text for text in offered(review) if "4." in text or "replaces" in text]

    correct = ("correct", "--id", store.ids["Sara Berg"])
    cli(*correct, "--say", "Sorry, that was not meant for you.", "--yes")
    cli(*correct, "--undo")
    assert "No reply is approved" in cli("publish", "--yes").stderr
    cli(*correct, "--say", "Sorry, Sara. What does not work?", "--yes")
    assert publish()[1] == {"Sara Berg"}
    assert reply_to("Sara Berg") == "Sorry, Sara. What does not work?"
    assert "may have been sent" in cli.fails(*correct, "--undo")
