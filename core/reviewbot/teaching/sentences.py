"""Retires past sentences, marks them as fine, or rewords them."""

from collections.abc import Iterator

from reviewbot.drafting.candidates import starters
from reviewbot.drafting.candidates.composed import is_opening
from reviewbot.drafting.candidates.saved import sentences_of
from reviewbot.drafting.retired import Kept, Retired
from reviewbot.drafting.statements import Withdrawn
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Contacts, Reach, Rules
from reviewbot.teaching.teacher import Teacher
from reviewbot.text.editing import fill
from reviewbot.text.names import Names
from reviewbot.text.sentences import NAME, Sentences, join, split
from reviewbot.text.traits import Trait, traits


class PastSentences(Teacher):
    def retire(self, app: str, text: str, reach: Reach = Reach.EXACT) -> int:
        """Stop offering a text. Return how many replies, answers, articles and starters have it."""
        rules, names = self.database.profiles.rules(app), self._names(app)
        text = _masked(text, names)  # a pasted draft greets its reviewer, whose name is not kept
        retired = Retired.only(text, reach, rules, names.mask)
        replies = list(self._replies(app, rules, names))
        count = sum(
            retired.has_reply(reply) or any(retired.has_sentence(s.text) for s in reply)
            for reply in replies
        )
        # A draft may be composed of an opening and parts that no one reply has.
        parts = {fill((sentence,), "") for reply in replies for sentence in reply}
        drafted = (fill((sentence,), "") for sentence in split(text))
        if not (count or any(part in parts or is_opening(part) for part in drafted)):
            raise ReviewbotError(
                "No past reply, saved answer or starter has that text. Check its spelling, or "
                "forbid a phrase with `reviewbot app --never`."
            )
        self.database.answers.retire(app, text, reach)
        return count

    def unretire(self, app: str, text: str) -> None:
        """Offer a text again. It may be as it was given, or as it is listed."""
        names, listed = self._names(app), self.database.answers.retired(app)
        if not (found := [each for each in listed if _masked(each, names) == _masked(text, names)]):
            raise ReviewbotError("That text is not retired. See `reviewbot answers list`.")
        for each in found:
            self.database.answers.unretire(app, each)

    def keep(self, app: str, text: str, wording: str | None = None) -> None:
        """Offer a past sentence from now on, with no check, and in its new `wording` if given."""
        rules, names = self.database.profiles.rules(app), self._names(app)
        text, key = _masked(text, names), Kept(rules).key
        # To reword an edit again is to reword what it replaced.
        text = next((old for old, new in rules.kept.items() if key(new) == key(text)), text)
        past = (s.text for reply in set(names.masked.values()) for s in split(reply))
        if not any(key(sentence) == key(text) for sentence in past):
            raise ReviewbotError(
                "No past reply has that sentence. Give one whole sentence, as "
                "`reviewbot answers set-aside` or `audit` lists it."
            )
        if wording is not None:
            self._check(app, [wording], "saved")
            wording = join(sentences_of(wording, Contacts(rules)))
        elif traits(text, Trait.PLACEHOLDER):
            raise ReviewbotError("That sentence has an unfilled slot. Reword it with --say.")
        elif source := Withdrawn(rules).timely_source(text):
            raise ReviewbotError(
                f"That came from {source.source}, and holds only for a while. Declare it again "
                "as a known issue or a saved answer."
            )
        elif Retired(rules, names.mask).has_sentence(text):
            raise ReviewbotError("You retired or forbade that. See `reviewbot answers list`.")
        with self.database.transaction():
            for old in rules.kept:
                if key(old) == key(text):
                    self.database.answers.unkeep(app, old)
            self.database.answers.keep(app, text, wording or rules.kept.get(text, text))

    def unkeep(self, app: str, text: str) -> None:
        """Treat a sentence like any other again. It may be in its old words or its new ones."""
        rules = self.database.profiles.rules(app)
        text, key = _masked(text, self._names(app)), Kept(rules).key
        found = [old for old, new in rules.kept.items() if key(text) in (key(old), key(new))]
        if not found:
            raise ReviewbotError("That sentence was not kept. See `reviewbot answers list`.")
        for each in found:
            self.database.answers.unkeep(app, each)

    def _replies(self, app: str, rules: Rules, names: Names) -> Iterator[Sentences]:
        texts = [*map(Kept(rules).edited, names.masked.values())]
        texts += [each.text for each in self.database.profiles.statements(app) if not each.fate]
        texts += [article.text for article in self.database.articles.of(app)]
        yield from (tuple(split(text)) for text in texts)
        yield from starters.all_sentences(Contacts(rules))


def _masked(text: str, names: Names) -> str:
    return names.mask(text.strip().replace("{name}", NAME))
