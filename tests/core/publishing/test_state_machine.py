"""Seeded runs of all that can happen around `publish`. REVIEWBOT_SEEDS sets how many."""

import multiprocessing
import os
import random
from contextlib import suppress
from itertools import count

import pytest

from reviewbot import Database, Inbox
from reviewbot.inbox import Conflict
from reviewbot.publishing.sheet_rows import Checksums
from reviewbot_cli.commands import publish
from support.fake_stores import PACKAGE, let_time_pass
from support.product import write_csv

SEEDS, STEPS = int(os.environ.get("REVIEWBOT_SEEDS", 2)), 60
HEADER = ["id", "app", "store", "rating", "text", "approved", "draft_1", "seal"]


class Team:
    """Acts at random, and judges each reply as the store accepts it. Every text is used once."""

    def __init__(self, cli, store, sheet, seed):
        self.cli, self.store, self.sheet, self.random = cli, store, sheet, random.Random(seed)
        self.numbers, self.rows, self.running = count(), [], None
        self.approved = {}  # a text, to the review's id and words and the reply that it may replace
        store.before_accepting = self.judge

    def judge(self, review_id, text):
        review = self.store.reviews[review_id]
        assert text in self.approved, f"{text} is not approved, or was sent before"
        meant, words, replaces = self.approved.pop(text)
        assert (meant, words) == (review_id, review.text), f"{text} is for other words"
        assert review.reply in ("", replaces), f"{text} overwrote {review.reply}"
        self.meanwhile(but=review_id)

    def meanwhile(self, *_, but=None):
        # No client can see a change between its last read and the store's handling of its request.
        others = [review for key, review in self.store.reviews.items() if key != but]
        self.random.choice([self.colleague_replies, self.reviewer_edits, self.undo, bool])(others)

    def approve(self, _=None):
        with Database(self.cli.home) as database:
            inbox = Inbox(database)
            for review in inbox.waiting(PACKAGE):
                if self.random.random() < 0.5:
                    continue
                text = f"Reply {next(self.numbers)}."
                self.approved[text] = (
                    review.id,
                    review.text,
                    review.earlier and review.earlier.reply,
                )
                if self.random.random() < 0.6:
                    inbox.approve(review, text)
                    continue
                row = [review.id, PACKAGE, review.store, review.rating, review.text, "yes", text]
                self.rows = [
                    *(r for r in self.rows if r[0] != review.id),
                    [*row, Checksums.of(review, [text])],
                ]
        write_csv(self.sheet, [HEADER, *self.rows])

    def undo(self, _):
        with Database(self.cli.home) as database, suppress(Conflict):
            if decisions := [each for each in Inbox(database).decisions(PACKAGE) if each.text]:
                decision = self.random.choice(decisions)
                Inbox(database).reopen(decision.review, decision.text)
                self.approved.pop(decision.text, None)

    def change_approval(self, reviews):
        self.undo(reviews)
        self.approve()

    def colleague_replies(self, reviews):
        self.random.choice(reviews).answer(f"Colleague {next(self.numbers)}.")

    def reviewer_edits(self, reviews):
        self.random.choice(reviews).edit(f"Edit {next(self.numbers)}")

    def new_review(self, _):
        self.store.add(f"Review {next(self.numbers)}", 2)
        self.cli("sync", *(["--full"] if self.random.random() < 0.5 else []))

    def time_passes(self, _=None):
        self.store.catch_up()
        let_time_pass(self.cli, 61)

    def kill(self):
        self.running.kill()

    def publish(self, _):
        troubles = [None, 401, 403, 409, 429, 503, lambda: 503, lambda: None, self.kill]
        self.store.troubles = self.random.choices(troubles, k=self.random.randrange(4))
        self.store.read_troubles = [(500, {})] * self.random.choice([0, 0, 1, 6])
        self.store.lagging = self.random.random() < 0.5
        arguments = ["publish", self.random.choice(["--yes"] * 4 + ["--dry-run"])]
        if self.rows and self.random.random() < 0.5:
            arguments.append(self.sheet)
        if self.kill in self.store.troubles:
            fork = multiprocessing.get_context("fork")
            self.running = fork.Process(target=self.cli.attempt, args=arguments)
            self.running.start()
            self.running.join()
        else:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(publish, "confirm", self.meanwhile)
                self.cli.attempt(*arguments)
        self.store.troubles, self.store.read_troubles = [], []


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_unapproved_doubled_or_overwritten_is_sent(cli, store, tmp_path, seed):
    team = Team(cli, store, tmp_path / "drafts.csv", seed)
    store.PAGE = 100
    actions = [team.approve, team.new_review, team.publish, team.publish] * 3
    actions += [team.undo, team.change_approval, team.colleague_replies, team.reviewer_edits]
    for action in team.random.choices([*actions, team.time_passes], k=STEPS):
        action(list(store.reviews.values()))
        assert store.violations == []

    # Once all is calm, every approval that still stands goes out.
    store.lagging, team.meanwhile = False, lambda **_: None
    team.time_passes()
    cli("sync", "--full")
    with Database(cli.home) as database:
        standing = {d.text for d in Inbox(database).decisions(PACKAGE) if d.text and not d.held}
    cli.attempt("publish", "--yes")
    assert standing <= {text for _, text in store.posts} != set()
