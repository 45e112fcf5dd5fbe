"""Retires a text, once it is sure that the text will stop something."""

from reviewbot.drafting.retirement import Retirement
from reviewbot.drafting.starting import all_starters
from reviewbot.errors import ReviewbotError
from reviewbot.store import Store
from reviewbot.text.names import Names
from reviewbot.text.tokens import split


def retire(store: Store, app: str, text: str) -> int:
    """How many past replies, saved answers and starters hold it."""
    history = store.history(app).recent()
    names, profile = Names(history), history.profile.model_copy(update={"never": ()})
    text = names.mask(text)  # a pasted draft greets its reviewer, whose name is not for keeping
    rules = history.rules.model_copy(update={"profile": profile, "retired": (text,)})
    retirement = Retirement(rules, names.mask)
    texts = [*names.masked.values(), *(answer.text for answer in store.answers.of(app))]
    sources = [*(tuple(split(text)) for text in texts), *all_starters(retirement.contacts)]
    held = sum(
        retirement.bars_whole(template) or any(retirement.bars(s.text) for s in template)
        for template in sources
    )
    if not held:
        raise ReviewbotError(
            "No past reply, saved answer or starter holds that text. Check its spelling, or "
            "forbid a phrase with `reviewbot app --never`."
        )
    store.answers.retire(app, text)
    return held


def restore(store: Store, app: str, text: str) -> None:
    """Takes the text as it was given, or as it is listed."""
    history = store.history(app).recent()
    mask = Names(history).mask
    found = [each for each in history.rules.retired if mask(each) == mask(text)]
    if not found:
        raise ReviewbotError("That text is not retired. See `reviewbot answers list`.")
    for each in found:
        store.answers.restore(app, each)
