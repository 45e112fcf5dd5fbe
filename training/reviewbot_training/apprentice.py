"""TRRGen for one app: its vocabulary, its examples, and the two stages of its training."""

import copy
from collections import Counter
from dataclasses import replace

import torch

from reviewbot.drafting import recency
from reviewbot.drafting.voice import Voice
from reviewbot.models.bundle import Bundle
from reviewbot.models.encoder import WIDTH, Floats
from reviewbot.models.trrgen import Config, TRRGen
from reviewbot.models.vocabulary import Slots, Vocabulary, as_prompt
from reviewbot.reviews import Progress
from reviewbot.text.phrases import fold
from reviewbot.text.tokens import tokenize
from reviewbot_training.examples import Example
from reviewbot_training.loop import Result, Schedule, train
from reviewbot_training.subwords import learn_subwords

SUBWORDS = 2000  # the paper's release has 8,000, for a hundred times the pairs
MAX_STEPS = 600
PASSES = 30  # over a short history
WORD_DROPOUT = 0.4  # makes it lean on the review vector, which generalises better than words


def app_name(voice: Voice) -> str:
    """The name that was set, else the commonest capitalised word that the package spells."""
    profile = voice.history.profile
    found = Counter(
        token.text
        for sentence in voice.sentences
        for token in tokenize(sentence)[1:]
        if token.capitalised and len(token.text) > 3 and token.key in fold(profile.app)
    )
    return profile.name or min(found, key=lambda word: (-found[word], word), default="")


def slots_for(voice: Voice) -> Slots:
    return Slots.learn(app_name(voice), (s.text for reply in voice.templates for s in reply))


class Apprentice:
    """`vectors` has a row for each of the voice's pairs; the last `held_back` validate."""

    def __init__(
        self,
        voice: Voice,
        vectors: Floats,
        held_back: int,
        device: torch.device,
        base: Bundle | None = None,
    ) -> None:
        self.voice, self.vectors, self.held_back = voice, vectors, held_back
        category, slots = voice.history.profile.category, slots_for(voice)
        torch.manual_seed(0)
        if base:
            model = copy.deepcopy(base.model)
            subwords, categories = base.vocabulary.model, base.categories
        else:
            reviews = (as_prompt(pair.review.text) for pair in voice.history.pairs)
            replies = (sentence.text for template in voice.templates for sentence in template)
            texts = map(slots.mask, (*replies, *reviews))
            subwords, categories = learn_subwords(texts, SUBWORDS, phrases=True), ("", category)
            size = len(Vocabulary(subwords, slots))
            model = TRRGen(Config(vocabulary=size, categories=2, context=WIDTH))
        known = category if category in categories else ""
        self.bundle = Bundle(model.to(device), Vocabulary(subwords, slots), categories, known)

    def _examples(self, start: int, end: int, newest: int) -> list[Example]:
        """Pairs from `newest` on are of age 0."""
        vocabulary, ages = self.bundle.vocabulary, recency.ages(newest)
        examples = []
        for place in range(start, end):
            pair, template = self.voice.history.pairs[place], self.voice.templates[place]
            age = float(ages[place]) if place < newest else 0
            if template:
                examples.append(
                    Example(
                        review=vocabulary.review(pair.review.text),
                        rating=pair.review.rating or 3,
                        category=self.bundle.categories.index(self.bundle.category),
                        reply=vocabulary.reply(template),
                        vector=self.vectors[place],
                        age=age,
                        weight=2 ** (-age / 2) * (0.3 if pair.stale else 1),
                    )
                )
        return examples

    def study(self, progress: Progress) -> Result:
        """Learns all but the newest pairs, until it stops getting better at those."""
        count = len(self.vectors)
        cut = count - self.held_back
        examples, validation = self._examples(0, cut, cut), self._examples(cut, count, cut)
        return train(self.bundle.model, examples, validation, self._schedule(cut), progress)

    def catch_up(self, progress: Progress) -> None:
        """A short, gentle run that takes in the newest pairs, which matter most."""
        count = len(self.vectors)
        examples = [replace(e, weight=e.weight**2) for e in self._examples(0, count, count)]
        schedule = self._schedule(count)
        schedule = replace(schedule, steps=schedule.steps // 5, rate=schedule.rate / 2, warm_up=5)
        train(self.bundle.model, examples, (), schedule, progress, "Learning the newest replies")

    def _schedule(self, pairs: int) -> Schedule:
        steps = min(MAX_STEPS, max(60, pairs * PASSES // Schedule.batch))
        return Schedule(steps, check_every=max(15, steps // 14), word_dropout=WORD_DROPOUT)
