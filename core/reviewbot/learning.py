"""What the developer's work in a client teaches reviewbot."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reviewbot.drafting.answer_text import check_answer
from reviewbot.drafting.signing import body_of
from reviewbot.reviews import History, Reply, Review, now
from reviewbot.storage.answers import Answer
from reviewbot.storage.merging import Merge, Outcome
from reviewbot.storage.uses import record_use
from reviewbot.store import Store
from reviewbot.text.names import Names
from reviewbot.text.tokens import join, split


def learn_reply(store: Store, review: Review, text: str, offered: Sequence[str] | None) -> None:
    """`offered` is None for a reply that was on the page already, and so is of unknown age."""
    row = replace(review, reply=Reply(text, None if offered is None else now()))
    with store.writing():
        store.add_app(row.app)
        key, outcome = Merge(store.db, [row], None).merge(row)
        if outcome in (Outcome.ADDED, Outcome.UPDATED):
            store.revise([row.app])
        record_use(store.db, key, text, offered or ())


def save_draft(store: Store, review: Review, text: str) -> None:
    """As the answer for reviews like this one, without this reviewer's name or the sign-off."""
    rules = store.profiles.rules(review.app)
    if rules.profile.sign_off:
        text = join(body_of(tuple(split(text)), rules))
    if name := Names(History(review.app, ())).first_name(review.author):
        text = re.sub(rf"(?<![\w/.@]){re.escape(name)}(?![\w@])", "{name}", text)
    check_answer(text, review.app, rules, store.marketplace(review.app).limit)
    store.answers.save(review.app, Answer((review.opening,), text))
