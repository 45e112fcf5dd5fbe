"""Help articles: reading them, and quoting them."""

import pytest

from reviewbot import Inbox
from reviewbot.reviews import Review
from reviewbot.sources.articles import read_articles
from support.product import write_csv

URL = "https://help.fernly.example/dark"
INTRO = "Fernly has a dark mode. To turn it on:"
STEPS = "1. Open Settings.\n2. Tap Appearance, then Dark."
FRONT = f"---\ntitle: Dark mode\nurl: {URL}\n---\n"
MARKDOWN = f"{FRONT}Fernly has a **dark mode**.\nTo turn it on:\n\n{STEPS}\n"
BODY = f"<p>{INTRO}</p><ol><li>Open <b>Settings</b>.</li><li>Tap Appearance, then Dark.</li></ol>"
PAGE = (
    f'<html><head><title>Help</title><link rel="canonical" href="{URL}"><script>track()</script>'
    f"</head><body><nav>Home</nav><header>Fernly</header><main><h1>Dark mode</h1>{BODY}</main>"
    "<footer>Legal</footer></body></html>"
)
EXPORT = (
    "# Exporting your plants\nYou can export your plant list as a CSV file under Settings > Export."
)
WISH = "Please add a dark mode"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "help").mkdir()
    (folder / "dark.md").write_text(MARKDOWN)
    (folder / "export.md").write_text(EXPORT)
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.md", "a.html", "a.csv"])
def test_every_format_gives_the_same_article(tmp_path, name, encoding):
    path = tmp_path / name
    if name == "a.csv":
        write_csv(path, [["Title", "Body", "URL"], ["Dark mode", BODY, URL]], encoding)
    else:
        path.write_text(MARKDOWN if name == "a.md" else PAGE, encoding, newline="\r\n")
    ((article,),) = read_articles([path]).by_file.values()
    assert (article.title, article.url) == ("Dark mode", URL)
    assert article.passages == (f"{INTRO}\n{STEPS}",)


def test_a_page_of_questions_and_a_text_file_are_read(tmp_path):
    faq = (
        "# FAQ\n## Is it free?\nYes. See [prices](https://a.example/p).\n## Widgets\nThere is one."
    )
    (tmp_path / "faq.md").write_text(faq)
    (tmp_path / "sync.txt").write_text("Sync\n\nOpen <Settings> & tap\nSync.")
    found = [a.text for each in read_articles([tmp_path]).by_file.values() for a in each]
    assert found == [
        "Is it free?\nYes. See prices (https://a.example/p).",
        "FAQ: Widgets\nThere is one.",
        "Sync\nOpen <Settings> & tap Sync.",
    ]


def test_a_bad_file_or_row_is_named_and_loses_nothing(cli, folder):
    cli("knowledge", "add", folder)
    (folder / "dark.md").write_bytes(b"\xff\x00\xfe")
    (folder / "broken.md").write_text("---\ntitle: [\n---\nText")
    write_csv(folder / "more.csv", [["title", "body"], ["", "No title"], ["Pots", "Hide them."]])
    said = cli("knowledge", "add", folder, folder / "missing.md").stderr
    for words in ("dark.md is not utf-8", "broken.md", "more.csv, line 2", "missing.md", "1 added"):
        assert words in said
    assert "Dark mode" in cli("knowledge", "list").stdout
    assert "No article was read" in cli.fails("knowledge", "add", folder / "broken.md")


def test_adding_again_updates_and_a_source_is_removed_whole(cli, folder):
    assert "2 added" in cli("knowledge", "add", folder).stderr
    assert (
        "0 added, 0 changed, 2 unchanged" in cli("knowledge", "add", folder / ".." / "help").stderr
    )
    (folder / "dark.md").write_text(MARKDOWN.replace("Appearance", "Look"))
    (folder / "export.md").unlink()
    assert "1 changed, 0 unchanged, 1 removed" in cli("knowledge", "add", folder).stderr
    assert "not among the sources" in cli.fails("knowledge", "remove", folder / "other")
    assert "Removed 1 article" in cli("knowledge", "remove", folder).stderr
    assert "no article" in cli("knowledge", "list").stdout


def test_a_draft_quotes_the_article_that_answers_and_no_other(loaded, folder):
    loaded.cli("knowledge", "add", folder)
    for wish in (WISH, "Too bright at night. A dark theme would be nice", "Needs night mode"):
        first = loaded.drafts(wish, 4, author="Ana Roy")[0]
        assert (first.source, first.origin, first.checks) == ("article", "Dark mode", ())
        assert first.text.startswith("Hi Ana,\n")
        assert first.text.endswith(f"{INTRO}\n{STEPS}\n{URL}")
    assert "Settings > Export" in loaded.texts("How can I export my plants?", 3)[0]
    for other in (("Love the dark mode!", 5), ("It crashes on start", 1), ("Too many ads", 2)):
        assert "article" not in [draft.source for draft in loaded.drafts(*other)]


def test_steps_that_do_not_fit_give_the_title_and_link(fresh, folder):
    steps = "\n".join(
        f"{n}. Tap the next of the many buttons on that screen." for n in range(3, 12)
    )
    (folder / "dark.md").write_text(f"{MARKDOWN}{steps}")
    fresh.cli("knowledge", "add", folder)
    assert fresh.texts(WISH, 4)[0] == f"This help article may be of use: “Dark mode”\n{URL}"


def test_a_removed_articles_sentences_leave_the_history_until_it_returns(loaded, folder):
    question, inbox = "How can I export my plants?", Inbox(loaded.database)
    loaded.cli("knowledge", "add", folder)
    reply = loaded.texts(question, 3)[0]
    for number in range(5):
        inbox.record_reply(Review(f"{question} {number}", 3, "example.fernly"), reply, [reply])
    loaded.cli("knowledge", "remove", "export.md")
    assert "CSV" not in " ".join(loaded.texts(question, 3))
    loaded.cli("knowledge", "add", folder)
    assert inbox.outdated("example.fernly", reply) == []
