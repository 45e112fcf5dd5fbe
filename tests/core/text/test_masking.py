"""What is left of a past reply once it has been made safe for someone else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewbot.drafting.voice import Voice
from reviewbot.profile import History
from reviewbot.reviews import Pair, Reply, Review, reply_length
from reviewbot.sources.reviews import read_file
from reviewbot.text.editing import fill, fit
from reviewbot.text.sentences import join, split
from support.product import SAMPLE

BACKGROUND = [Pair(row, row.reply) for row in read_file(SAMPLE / "history.csv").reviews][:60]


def voice_with(*replies, review="It is broken"):
    pairs = [Pair(Review(review, 2), Reply(reply)) for reply in replies]
    return Voice(History("example.fernly", (*BACKGROUND, *pairs)), None)


def reused(reply, times=1, name="Ana", **more):
    return fill(voice_with(*[reply] * times, **more).replies[-1], name)


@pytest.mark.parametrize("times", [1, 5])
@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Hi Mark, we are sorry.", "Hi Ana, we are sorry."),
        ("hey john smith! We are sorry.", "hey Ana! We are sorry."),
        ("Hi xX_k1ller99, we are sorry.", "Hi Ana, we are sorry."),
        ("Dear Mr. J. Okoro,\n\nWe are sorry.", "Dear Ana,\n\nWe are sorry."),
        ("Hello [Name], we are sorry.", "Hello Ana, we are sorry."),
        ("Hey Will 👋 We are sorry.", "Hey Ana 👋 We are sorry."),
        ("Oh no, Grace! We are sorry.", "Oh no, Ana! We are sorry."),
        ("Thank you Imke for the review.", "Thank you Ana for the review."),
        ("Thanks, zoltan! We are sorry.", "Thanks, Ana! We are sorry."),
        ("Sorry about that Hope. We can help.", "Sorry about that Ana. We can help."),
        ("Zoltan, we are sorry.", "Ana, we are sorry."),
        ("Hi Zoltan, we are sorry. Take care, Zoltan!", "Hi Ana, we are sorry. Take care!"),
        ("That sounds annoying Zoltan! We are sorry.", "We are sorry."),
        ("Maria we are sorry. We can help.", "We can help."),
        ("We are sorry. Thanks julia!", "We are sorry."),
        ("We are sorry. That is odd 2cool4u.", "We are sorry."),
        ("Hallo Jürgen, danke für die Bewertung.", "Hallo Ana, danke für die Bewertung."),
        ("Здравствуйте, Зоя! Спасибо за отзыв.", "Здравствуйте, Ana! Спасибо за отзыв."),
        ("山田様、申し訳ございません。ありがとうございます。", "ありがとうございます。"),
        ("김민수님, 안녕하세요. 감사합니다.", "감사합니다."),
        # Colleagues, present or former.
        ("We are sorry. ^Osric", "We are sorry."),
        ("We are sorry. Thanks 😊 Tilde", "We are sorry. Thanks 😊"),
        ("We are sorry.\n\nRegards,\nMark", "We are sorry.\n\nRegards"),
        ("We are sorry. - Mark, Fernly Support", "We are sorry. - Fernly Support"),
        ("We are sorry. - Fernly Team", "We are sorry. - Fernly Team"),
        ("My name is Sam. We are sorry.", "We are sorry."),
        ("We are sorry. Ask for Zoltan when you write.", "We are sorry."),
    ],
)
def test_names_become_the_new_reviewers_or_go(reply, expected, times):
    assert reused(reply, times) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "Please consider updating your rating.",
        "What would it take to earn 5 stars?",
        "Perhaps a 5-star if you like it?",
        "Bitte überdenken Sie Ihre Bewertung.",
        "Si puedes, cambia tu valoración.",
        "N'hésitez pas à modifier votre note.",
        "We can't find your account.",
        "We have refunded you.",
        "We called you this morning.",
        "Your refund has been processed.",
        "Wir haben Ihnen den Betrag erstattet.",
        "Te hemos enviado un correo.",
        "Your ticket is 48213.",
        "See case #771 for more.",
        "The $12.99 was for one year.",
        "Write to help@fernly.exmaple.",
        "Write to hepl@fernly.example.",
        "We wrote down kit77@mail.example for you.",
        "Follow it at https://fernly.example/requests/48213.",
        "Call 555 0100 2233.",
        "Get 20% off today.",
        "Open {app_name} again.",
        "Thanks for updating your review.",
        "EDIT: it works.",
        "Edit2: it works.",
    ],
)
def test_a_sentence_that_is_never_offered(sentence):
    assert reused(f"We are sorry. {sentence}") == "We are sorry."


@pytest.mark.parametrize(
    "reply",
    [
        "Thanks for the 5 stars!",
        "Can you update the review text with more detail?",
        "Open Settings, e.g. from the menu.\n\n1. Tap Backup.\n2. Tap Restore.",
        "Unfortunately, that is not possible. See https://fernly.example/faq#a-b?c=1.",
    ],
)
def test_a_harmless_reply_is_kept_whole(reply):
    assert reused(reply) == reply


def test_a_link_that_only_echoes_reviews_is_not_the_developers():
    reply = "We are sorry. We do not run https://spam.example/win at all."
    assert reused(reply, times=9, review="Visit https://spam.example/win") == "We are sorry."


def test_what_leans_on_a_dropped_sentence_goes_with_it():
    assert reused("We are sorry. We have refunded you. It takes a while.") == "We are sorry."


def test_advice_is_not_offered_without_its_warning():
    assert reused("Please reinstall the app. Back up first, as Zoltan found.") == ""


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Hi Zoltan, we are sorry.", "Hi, we are sorry."),
        ("Oh no, Zoltan! We are sorry.", "Oh no! We are sorry."),
        ("Dear Zoltan,\n\nwe are sorry.", "We are sorry."),
        ("Zoltan, we are sorry.", "We are sorry."),
    ],
)
def test_with_no_name_the_sentence_still_reads(reply, expected):
    assert reused(reply, name="") == expected


def test_a_gendered_salutation_is_not_guessed():
    assert reused("Lieber Jürgen, danke für die Bewertung.") == "Danke für die Bewertung."


def test_only_what_looks_like_a_name_is_greeted():
    names = voice_with().filter.names
    real = {
        "maria lopez": "Maria",
        "RIZA P": "Riza",
        "Dr. Anne-Marie Roy": "Anne-Marie",
        "Mark T": "Mark",
    }
    assert {author: names.first_name(author) for author in real} == real
    others = [
        "A Google user",
        "xX_k1ller",
        "",
        "D T",
        "Angry Customer",
        "spam.example",
        "Fuckface",
        "Sdfghjk",
    ]
    assert [author for author in others if names.first_name(author)] == []


def test_shortening_drops_the_name_then_pleasantries_and_never_a_contact():
    sentences = tuple(split("Hi ⟨name⟩, write to a@b.example. Thanks 🙂"))
    whole = "Hi Ana, write to a@b.example. Thanks 🙂"
    assert reply_length(whole) == len(whole) + 1
    assert fit(sentences, "Ana", len(whole) + 1) == whole
    assert fit(sentences, "Ana", len(whole)) == "Hi, write to a@b.example. Thanks 🙂"
    assert fit(sentences, "Ana", 30) == "Hi, write to a@b.example."
    assert fit(sentences, "Ana", 20) == ""


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.text()
    | st.lists(st.sampled_from([*".,!\n -^🙂", "Hi", "Sam", "Thanks", "a@b.org"])).map("".join)
)
def test_any_text_splits_without_loss_and_masks_without_error(text):
    assert "".join(join(split(text)).split()) == "".join(text.split())
    voice = Voice(History("a", (Pair(Review("Fine", 3), Reply(text)),)), None)
    assert "⟨" not in fill(voice.replies[0], "")
