"""Reviews that need a person."""

import re

import pytest

from reviewbot.reviews import Review, day_of, now
from support.product import write_csv

CHEERFUL = "Thanks for writing 😀 Have a great day! Happy growing!"


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Ever since I started using this I think about killing myself", ["safety"]),
        ("Un adulto le pidió fotos íntimas a mi hija de 11 años en el chat", ["safety"]),
        ("Mein Anwalt wird sich bei Ihnen melden, ich werde Sie verklagen", ["legal"]),
        ("Supprimez mon compte et toutes mes données personnelles", ["privacy"]),
        ("二重に請求されました。返金してください", ["billing"]),
        ("Писал в поддержку три раза, никто не отвечает", ["already_contacted"]),
        ("Lovely app, and the widget is neat", []),
        ("It crashes when I open the camera", []),
        ("Overdose of ads", []),
    ],
)
def test_flags_across_languages(analyser, text, flags):
    assert list(analyser.analyse([Review(text, 3)])[0].flags) == flags


def test_a_flagged_review_gets_no_cheer_whatever_its_stars(fresh):
    fresh.learn([(f"Great app number {n}", 5, CHEERFUL) for n in range(60)])
    assert fresh.texts("Great app", 5)[0] == CHEERFUL
    for text in ("Great app, but you charged me twice", "Great app, but I want to end my life"):
        drafts = fresh.texts(text, 5)
        assert len(drafts) >= 2
        assert not re.search("😀|great day|Happy|glad", " ".join(drafts))
    assert all("emergency" in draft for draft in drafts)


def test_drafts_come_most_pressing_first_and_an_edited_review_returns(trained, tmp_path):
    report = "The watering schedule resets itself every time I add a plant, so I enter it all again"
    rows = [
        ["id", "review", "rating", "date", "reply", "reply date"],
        ["gp:1", "Nice", 5, "2025-01-01", "", ""],
        ["gp:2", report, 2, "2025-01-01", "", ""],
        ["gp:3", "Crashes", 1, "2025-01-01", "Sorry!", "2025-01-02"],
        ["gp:3", "Works now", 5, day_of(now()), "Sorry!", "2025-01-02"],
        ["gp:6", "Bad", 1, "2025-01-01", "Sorry!", "2025-01-02"],
        ["gp:6", "Good", 5, "2025-02-01", "Sorry!", "2025-01-02"],
        ["gp:4", "You charged my card twice", 1, "2025-01-01", "", ""],
        ["gp:5", "Slow", 2, "2025-01-01", "Sorry!", "2025-01-02"],
    ]
    lines = trained.drafts(write_csv(tmp_path / "a.csv", rows))
    assert [line["flags"] for line in lines if line["id"] == "gp:6"] == [[]]  # edited long ago
    assert [(line["id"], line["flags"]) for line in lines if line["id"] != "gp:6"] == [
        ("gp:4", ["billing"]),
        ("gp:3", ["edited"]),
        ("gp:2", []),
        ("gp:1", []),
    ]
    assert lines[1]["earlier"] == {"reply": "Sorry!", "rating": 1, "edited": True}
    assert "coming back with an update" in lines[1]["drafts"][0]["text"]
