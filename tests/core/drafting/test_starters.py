"""Drafts with no history or a short one, and their language."""

import re
from importlib.resources import files

import pytest

from reviewbot.drafting.candidates.starters import library, replies
from reviewbot.drafting.sentence_filter import checks
from reviewbot.profile import Contacts, Profile, Rules
from reviewbot.reviews import SUBJECTS, reply_length
from reviewbot.text.language import foreign, language_of
from reviewbot.text.sentences import join, split
from reviewbot.text.traits import FORBIDDEN, Trait, traits
from support.product import SAMPLE

LANGUAGES = [path.name[:2] for path in (files("reviewbot.drafting") / "starters").iterdir()]
ADDRESS = "customer.support@a-rather-long-name.example"
SPANISH = "La aplicación se cierra sola cada vez que intento abrirla"
GERMAN = "Die App stürzt jedes Mal ab, wenn ich sie öffnen will"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("contacts", [{}, {"support": ADDRESS}])
def test_every_starter_passes_the_guards(language, contacts):
    ours, english = library(language), library("en")
    assert ours.openings.keys() == english.openings.keys() == set(SUBJECTS) - {"praise", "abuse"}
    assert (ours.steps.keys(), ours.replies.keys()) == (
        english.steps.keys(),
        english.replies.keys(),
    )
    longest = max(ours.openings.values(), key=len)
    texts = [*ours.openings.values(), *(f"{longest} {step}" for step in ours.steps.values())]
    found = [("", tuple(split(text.replace("{contact}", ADDRESS)))) for text in texts]
    known = Contacts(Rules(profile=Profile(contacts=contacts)))
    found += [(k, each.sentences) for k in ours.replies for each in replies(k, language, known)]
    for kind, sentences in found:
        text = join(sentences)
        assert 0 < reply_length(text) <= 350
        assert (text, checks(sentences)) == (text, ())
        banned = FORBIDDEN & ~Trait.FOLLOW_UP if kind.startswith("edited") else FORBIDDEN
        assert [
            s.text for s in sentences if traits(s.text, banned) or foreign(s.text, language)
        ] == []


def test_straight_after_install_each_review_gets_starters(cli):
    lines = cli.drafts(SAMPLE / "inbox.csv")
    assert {draft["source"] for line in lines for draft in line["drafts"]} == {"starter"}
    assert min(len(line["drafts"]) for line in lines) >= 2
    assert "payment" in lines[0]["drafts"][0]["text"]
    assert not re.search(r"[{@]", " ".join(d["text"] for line in lines for d in line["drafts"]))


def test_with_no_history_drafts_are_in_the_reviewers_language(fresh):
    for text, device, expected in [
        (SPANISH, "en_US", "es"),
        ("アプリがすぐに落ちます", "", "ja"),
        ("Top", "de_DE", "de"),
        ("Top", "", "en"),
        ("Sovellus kaatuu heti kun yritän avata sen", "", "en"),
    ]:
        drafts = fresh.texts(text, 3, language=device)
        assert {language_of(draft) for draft in drafts} == {expected}


def test_the_first_draft_follows_the_habit_and_another_is_in_the_reviewers_language(fresh):
    def languages():
        return [language_of(draft) for draft in fresh.texts(GERMAN, 1)]

    fresh.learn(
        [(f"{SPANISH} {n}", 1, "Sorry that it closes. Which phone is it?") for n in range(9)]
    )
    assert languages() == ["en", "en", "de"]
    reply = "Sentimos mucho que se cierre. ¿Qué teléfono tienes?"
    fresh.learn([(f"{SPANISH} hoy {n}", 1, reply) for n in range(20)])
    fresh.learn([(f"It keeps crashing on me {n}", 1, "Sorry about the crash.") for n in range(30)])
    assert languages()[0] == "de"


def test_a_past_reply_in_two_languages_is_not_offered_as_it_is(fresh):
    reply = "Muchas gracias por escribirnos sobre esto. Please tell us which phone you are using."
    fresh.learn([(f"It keeps crashing on me {n}", 1, reply) for n in range(9)])
    drafts = fresh.texts("It keeps crashing on me", 1)
    assert len(drafts) >= 2
    assert not [draft for draft in drafts if "gracias" in draft and "Please" in draft]


def test_the_own_voice_takes_over_where_it_has_something_to_say(fresh):
    fresh.learn([("Love it, works great", 5, "Cheers, that made our day!")])
    assert fresh.texts("I love this app", 5)[0] == "Cheers, that made our day!"
    assert {draft.source for draft in fresh.drafts("It drains my battery", 1)} == {"starter"}


@pytest.mark.parametrize(
    ("text", "repeated"),
    [
        ("It crashes on my Samsung Galaxy S23 with Android 14", "Which phone"),
        ("Can't log in, it says error 403 forbidden", "error message"),
        ("It crashes. I wrote to support twice and got no answer.", "@|get in touch"),
        ("Die App stürzt auf meinem Pixel 7 ständig ab", "Welches"),
    ],
)
def test_a_starter_never_asks_for_what_the_review_has_said(fresh, text, repeated):
    fresh.cli("app", "--contact", f"support={ADDRESS}")
    assert "Which phone" in " ".join(fresh.texts("It crashes", 1))
    assert not re.search(repeated, " ".join(fresh.texts(text, 1)))


def test_one_word_does_not_change_the_teams_language(fresh):
    fresh.learn([(f"Great app number {n}", 5, "Thanks a lot for the review!") for n in range(30)])
    reply = "Muchas gracias por tu comentario."
    fresh.learn([(f"Me encanta esta aplicación, la uso {n}", 5, reply) for n in range(9)])
    assert fresh.texts("Me encanta, la uso todos los días", 5)[0] == reply
    assert fresh.texts("Excelente", 5)[0] == "Thanks a lot for the review!"


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_plain_step_is_left_for_any_review_and_a_follow_ups_note_is_never_reused(language):
    ours = library(language)
    asks = Trait.CONTACT_US | Trait.QUESTION | Trait.CHEER | Trait.DELIGHT | Trait.REGRET
    assert not (traits(ours.steps["noted"]) | traits(ours.steps["useful"])) & asks
    assert Trait.FOLLOW_UP in traits(ours.replaces)


def test_someone_who_wrote_to_support_in_vain_gets_drafts_with_no_history(fresh):
    review = "My account is blocked. I emailed support three times and nobody replies."
    assert len(fresh.texts(review, 1)) >= 2
