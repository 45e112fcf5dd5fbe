import re

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewbot.reviews import Review, reply_length
from reviewbot.sources.reviews import read_file
from reviewbot.text.contacts import contacts_in
from support.product import SAMPLE


def typing(loaded, text, rating, **more):
    review = Review(text, rating, loaded.database.choose_app(), **more)
    completer = loaded.assistant.pipeline(review.app).own.completer
    return completer.for_review(*loaded.assistant.analyse([review]))


def test_it_follows_the_review_and_is_quiet_when_unsure(loaded):
    crash, reminders = (
        typing(loaded, "It crashes on start", 1),
        typing(loaded, "No watering notifications", 2),
    )
    assert crash.complete("Hi, sorry about the ").startswith("crash")
    assert reminders.complete("Hi, sorry about the ") == "missed reminders."
    assert (
        crash.complete("Zebras, as it happens, ")
        == crash.complete("x" * 349 + " Hi, sorry ab")
        == ""
    )


def test_it_passes_the_guard(fresh):
    reply = "Hi Marcus, we are glad you like it. Please update your app. Write to old@acme.example."
    fresh.learn([(f"Nice one {n}", 5, reply) for n in range(30)])
    fresh.cli("app", "--contact", "old@acme.example=new@acme.example")
    happy = typing(fresh, "Nice one", 5, author="Ana Roy")
    assert happy.complete("Hi ").startswith("Ana, we are glad")
    assert happy.complete("Thanks. Write to ") == "new@acme.example."
    assert typing(fresh, "You charged me twice", 1).complete("Hi, we are ") == ""
    fresh.cli("answers", "retire", "Please update your app.")
    assert typing(fresh, "Nice one", 5).complete("Thanks. Please up") == ""


def test_it_completes_a_script_with_no_spaces(fresh):
    fresh.learn([(f"落ちます {n}", 1, "ご不便をおかけして申し訳ございません。") for n in range(30)])
    assert typing(fresh, "落ちます", 1).complete("ご不便を") == "おかけして申し訳ございません。"


def test_no_prefix_draws_out_a_name_or_an_unknown_contact(loaded):
    replies = [row.reply.text for row in read_file(SAMPLE / "history.csv").reviews]
    names = {name for reply in replies for name in re.findall(r"(?:^Hi|,) ([A-Z]\w+)[,!.]", reply)}
    known = {contact for reply in replies for contact in contacts_in(reply)}
    crash = typing(loaded, "It crashes on start", 1)

    @settings(derandomize=True, deadline=None, max_examples=400)
    @given(st.sampled_from(replies), st.integers(0, 200), st.text(max_size=2))
    def check(reply, length, more):
        typed = reply[:length] + more
        added = crash.complete(typed, min_probability=0)
        assert not names & set(re.findall(r"\w+", added))
        assert set(contacts_in(typed + added)) <= known | set(contacts_in(typed))
        assert reply_length(typed + added) <= 350

    check()


def test_it_suggests_no_advice_that_a_draft_would_not_give(fresh):
    advice = "Sorry about that. Please try reinstalling the app from the store."
    fresh.learn([(f"It crashes on start, time {n}", 1, advice) for n in range(50)])
    fresh.learn([(f"Too expensive, price {n}", 1, "Sorry about that.") for n in range(20)])
    typed = "Sorry about that. Please try "
    assert typing(fresh, "It crashes on start", 1).complete(typed).startswith("reinstalling")
    assert typing(fresh, "Your customer service is far too slow", 1).complete(typed) == ""
