"""Which past sentences are said again, and to whom. All samples are model-written."""

import csv
from pathlib import Path

import pytest

from reviewbot.drafting.sentence_filter import checks
from reviewbot.drafting.voice import Voice
from reviewbot.profile import History
from reviewbot.reviews import Pair, Reply, Review
from reviewbot.sources.reviews import read_file
from reviewbot.text.contacts import contacts_in
from reviewbot.text.editing import fill, without_smiles
from support.product import SAMPLE

BACKGROUND = [Pair(row, row.reply) for row in read_file(SAMPLE / "history.csv").reviews][:60]
with (Path(__file__).parents[2] / "cases/sentences.tsv").open(encoding="utf-8") as file:
    CASES = [(row["kind"], row["sentence"]) for row in csv.DictReader(file, delimiter="\t")]


@pytest.fixture
def voice_with(classify):
    def build(*replies, author=""):
        pairs = (Pair(Review("It is broken", 2, author=author), Reply(text)) for text in replies)
        return Voice(History("example.fernly", (*BACKGROUND, *pairs)), classify)

    return build


@pytest.mark.parametrize("times", [1, 5])
@pytest.mark.parametrize(("kind", "sentence"), CASES)
def test_only_a_reusable_sentence_is_kept(voice_with, kind, sentence, times):
    reply = voice_with(*[f"Thank you. {sentence}"] * times).replies[-1]
    if kind == "fine":
        assert (fill(reply, "Ana"), checks(reply)) == (f"Thank you. {sentence}", ())
    elif "Melati" in sentence:
        assert "Melati" not in fill(reply, "Ana")
    else:
        assert fill(reply, "Ana") == "Thank you."


@pytest.mark.parametrize(
    ("author", "reply", "name"),
    [
        ("Melati Putri", "Wah senang sekali Melati suka fitur barunya.", "Melati"),
        ("Don Whitlock", "Thanks so much Don Whitlock for the report.", "Whitlock"),
        ("", "안녕하세요 Google 사용자 고객님. 감사합니다.", "Google"),
    ],
)
def test_a_reviewers_name_goes_wherever_it_stands(voice_with, author, reply, name):
    assert name not in fill(voice_with(*[reply] * 5, author=author).replies[-1], "Ana")


def test_a_word_that_varies_between_like_replies_is_a_name(voice_with):
    names = ("Bunga", "Intan", "Mawar")
    voice = voice_with(*(f"Wah senang sekali {name} suka fitur barunya." for name in names * 3))
    assert not [text for text in voice.sentences if any(name in text for name in names)]


def test_a_rare_sentence_in_a_language_that_cannot_be_read_is_not_trusted(voice_with):
    sentence = "আপনার মতামতের জন্য আপনাকে অনেক ধন্যবাদ"
    assert voice_with(sentence).replies[-1] == ()


def test_a_status_is_never_offered_though_it_answered_this_very_problem(fresh):
    reply = "Sorry about the crash. Our engineers solved this yesterday. Which phone do you use?"
    others = [(pair.review.text, pair.rating, pair.reply.text) for pair in BACKGROUND]
    fresh.learn(others + [(f"It crashes on start since update {n}", 1, reply) for n in range(20)])
    drafts = fresh.texts("It crashes on start since the update", 1)
    assert drafts[0] == "Sorry about the crash. Which phone do you use?"
    assert "solved" not in " ".join(drafts)


def test_an_assumption_is_offered_only_where_the_review_supports_it(fresh):
    refused = "We're sorry that we couldn't open an account for you. We can't share our reasons."
    general = "Sorry to hear this. Please write to help@bank.example and we'll take a look."
    history = [
        (f"My application was rejected for no reason, try {n}", 1, refused) for n in range(40)
    ]
    history += [(f"Awful service, problem number {n}", 1, general) for n in range(30)]
    fresh.learn(history)
    assert fresh.texts("They rejected my application and won't say why", 1)[0] == refused
    drafts = fresh.texts("Customer for six years, and now my card keeps getting declined", 1)
    assert len(drafts) >= 2
    assert "open an account" not in " ".join(drafts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "about your account😔Unfortunately we can't",
            "about your account. Unfortunately we can't",
        ),
        ("Sorry 😔 😔", "Sorry."),
        ("Thanks! 😊 Bye", "Thanks! Bye"),
        ("Sorry about this ⟨name⟩ 😞 Please write.", "Sorry about this ⟨name⟩. Please write."),
        ("Open “Help” 🙏 We will look.", "Open “Help”. We will look."),
        ("(Thanks!) 😊 Bye", "(Thanks!) Bye"),
        ("so🙏sorry", "so sorry"),
        ("ありがとう😊また", "ありがとう。また"),
    ],
)
def test_removing_emoji_leaves_whole_sentences(text, expected):
    assert without_smiles(text) == expected


def test_versions_and_dates_are_no_phone_numbers():
    assert contacts_in("10.12.3, 4.2.1.1077, 2024-03-15 and 15.03.2024") == []
    numbers = ["800.555.1234", "01.23.45.67.89", "+44 20 7946 0000", "0120-12-3456"]
    assert contacts_in(" or ".join(numbers)) == numbers


def test_a_step_that_rests_on_a_status_goes_with_it(voice_with):
    reply = "Thank you. We fixed this in the last release. Please update your app to get it."
    assert fill(voice_with(*[reply] * 5).replies[-1], "") == "Thank you."
