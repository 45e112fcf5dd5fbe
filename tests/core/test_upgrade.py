"""What an earlier release stored still opens."""

import shutil
from pathlib import Path

import pytest

from reviewbot import Database, Inbox
from reviewbot.publishing.sheet_rows import sheet_rows
from reviewbot.publishing.sheets import Sheet
from support.product import Loaded

RELEASE = Path(__file__).parents[1] / "release"
SYNC = "My plants do not sync between my phone and my tablet"


@pytest.mark.parametrize("name", ["home.zip", "backup.zip", "bundle.zip"])
def test_it_opens_whole_and_drafts(cli, name):
    if name == "home.zip":
        shutil.unpack_archive(RELEASE / name, cli.home)
    else:
        cli(*(("backup", "--restore") if name == "backup.zip" else ("download",)), RELEASE / name)
    assert [(app["replies"], app["model"]) for app in cli.apps()] == [(145, 1)]
    with Database(cli.home) as database:
        loaded, inbox = Loaded(cli, database), Inbox(database)
        assert loaded.assistant.pipeline("example.fernly").own.writer
        assert "care@fernly.example" in loaded.texts("The app crashes on start.", 1)[0]
        assert "billing@" not in " ".join(loaded.texts("You charged my card twice", 1))
        # That release saved this answer with the name of the reviewer whom it was written for.
        assert "Lucky" in database.answers.of("example.fernly")[0].text
        saved = loaded.texts(SYNC, 2, author="Ana Roy")[0]
        assert saved.startswith("Sorry about that, Ana! Sync is under Settings.")
        if name != "bundle.zip":
            assert saved.endswith("– Sam")
            assert "small" in cli("settings").stdout
            assert {each.text for each in inbox.decisions("example.fernly")} == {
                "My own words.",
                None,
            }
            assert len(inbox.waiting("example.fernly")) == 4


def test_its_drafts_sheet_can_be_approved(tmp_path):
    sheet = (RELEASE / "drafts.csv").read_bytes().replace(b',,,"Hi Nadia', b',,yes,"Hi Nadia')
    (path := tmp_path / "drafts.csv").write_bytes(sheet)
    (approved,), problems = Sheet(sheet_rows(path, "utf-8")).approved()
    assert (approved.review.author, approved.text[:8], problems) == ("Nadia Okafor", "Hi Nadia", [])
