"""One guard: the same rules for every source."""

import pytest

from reviewbot import Inbox, Review
from reviewbot.drafting.draft import Candidate, Draft
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.sentence_filter import Reason, SentenceFilter
from reviewbot.profile import History, Profile, Rules
from reviewbot.reviews import Store
from reviewbot.text.sentences import split

SYNC = "My plants do not sync between my phone and my tablet"
RULES = Rules(profile=Profile(never=("valued customer",)))


@pytest.fixture(scope="module")
def guard(analyser):
    review = Review("It crashes, and I already reinstalled it", 2, author="Ana Roy")
    return Guard(SentenceFilter(History("a", (), RULES), None), *analyser.analyse([review]))


def check(guard, text, source):
    addition = text if source == "completion" else ""
    return guard.check(Candidate(tuple(split(text)), source, "en", addition=addition))


@pytest.mark.parametrize("source", ["history", "trrgen", "saved", "starter", "llm", "completion"])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Please update your rating.", Reason.PLEA),
        ("We have refunded you.", Reason.CLAIM),
        ("Open {app_name} again.", Reason.PLACEHOLDER),
        ("You are a valued customer.", Reason.RETIRED),
        ("See https://unknown.example/help for more.", Reason.CONTACT),
        ("Thanks for the five stars.", Reason.UNSUITABLE),
        ("Please reinstall the app.", Reason.UNSUITABLE),
        (f"We are {'very ' * 80}sorry about the crash.", Reason.LENGTH),
    ],
)
def test_no_source_gets_past_a_rule(guard, source, text, reason):
    assert isinstance(check(guard, "We are sorry about the crash.", source), Draft)
    assert check(guard, text, source) is reason


@pytest.mark.parametrize(
    ("author", "written", "expected"),
    [
        ("Lucky Osei", "Sorry about that, Lucky! Try again.", "Sorry about that, Ana! Try again."),
        ("Lucky", "That sounds annoying Lucky! Try again.", "That sounds annoying Ana! Try again."),
        ("Osei Hope", "Hope, please try again.", "Ana, please try again."),
        ("k1ller99", "Thanks k1ller99! Try again.", "Thanks Ana! Try again."),
        ("A Google user", "Hi Marcus, please try again.", "Hi Ana, please try again."),
        ("Honest Review", "Thanks for the review! Try again.", "Thanks for the review! Try again."),
        ("Ben Ray", "Go to the menu, Backup. We give you Premium.", None),
    ],
)
def test_a_saved_draft_never_greets_its_first_reviewer(fresh, author, written, expected):
    Inbox(fresh.database).answers.save_reply(Review(SYNC, 2, "default", author=author), written)
    assert fresh.texts(SYNC, 2, author="Ana Roy")[0] == (expected or written)


def test_an_answer_with_a_fixed_name_is_refused(cli):
    say = "Sorry about that, Lucky! Try again."
    assert "greets Lucky" in cli.fails("answers", "add", "--like", SYNC, "--say", say)


@pytest.mark.parametrize(
    ("advice", "store"),
    [
        ("Please update the app from Google Play.", Store.PLAY),
        ("See https://play.google.com/store/account for that.", Store.PLAY),
        ("Please update the app from the App Store.", Store.APP_STORE),
        ("Please update the app from the Play Store or the App Store.", None),
    ],
)
def test_no_draft_sends_a_reviewer_to_the_other_store(fresh, advice, store):
    fresh.learn([(f"It is broken {n}", 1, f"Sorry about that. {advice}") for n in range(9)])
    for each in Store:
        offered = " ".join(fresh.texts("It is broken", 1, store=each))
        assert (advice in offered) == (store in (None, each))
