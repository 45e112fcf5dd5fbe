"""TRRGen for one app, and the two stages of its training."""

import copy
from dataclasses import replace

import torch

from reviewbot.arrays import Floats
from reviewbot.drafting.voice import Voice
from reviewbot.models.bundle import Bundle
from reviewbot.models.encoder import WIDTH
from reviewbot.models.trrgen import Config, TRRGen
from reviewbot.models.vocabulary import Vocabulary
from reviewbot.reviews import Progress
from reviewbot_training.corpus import examples_of, masked_texts, slots_for
from reviewbot_training.examples import Example
from reviewbot_training.loop import WORD_DROPOUT, Schedule, train
from reviewbot_training.subwords import learn_subwords

SUBWORDS = 2000  # the paper's release has 8,000, for a hundred times the pairs
MAX_STEPS = 600
PASSES = 30  # over a short history


class Apprentice:
    """`vectors` has a row for each of the voice's pairs."""

    def __init__(
        self, voice: Voice, vectors: Floats, device: torch.device, base: Bundle | None = None
    ) -> None:
        self.voice, self.vectors = voice, vectors
        category, slots = voice.history.profile.category, slots_for(voice)
        torch.manual_seed(0)
        if base:
            vocabulary, categories = Vocabulary(base.vocabulary.model, slots), base.categories
            model = copy.deepcopy(base.model)
        else:
            subwords = learn_subwords(masked_texts(voice), SUBWORDS, phrases=True)
            vocabulary, categories = Vocabulary(subwords, slots), ("", category)
            model = TRRGen(Config(vocabulary=len(vocabulary), categories=2, context=WIDTH))
        known = category if category in categories else ""
        self.bundle = Bundle(model.to(device), vocabulary, categories, known)

    def study(self, cut: int, progress: Progress) -> None:
        """Learns the pairs before `cut`, until it stops getting better at the rest."""
        examples = self.examples(cut).items()
        earlier = [example for place, example in examples if place < cut]
        newest = [example for place, example in examples if place >= cut]
        train(self.bundle.model, earlier, newest, schedule_for(cut), progress)

    def catch_up(self, progress: Progress) -> None:
        """A short, gentle run that takes in the newest pairs, which matter most."""
        count = len(self.vectors)
        examples = [replace(e, weight=e.weight**2) for e in self.examples(count).values()]
        schedule = schedule_for(count)
        schedule = replace(schedule, steps=schedule.steps // 5, rate=schedule.rate / 2, warm_up=5)
        train(self.bundle.model, examples, (), schedule, progress, "Learning the newest replies")

    def examples(self, now: int) -> dict[int, Example]:
        category = self.bundle.categories.index(self.bundle.category)
        return examples_of(self.voice, self.vectors, self.bundle.vocabulary, category, now)


def schedule_for(pairs: int) -> Schedule:
    steps = min(MAX_STEPS, max(60, pairs * PASSES // Schedule.batch))
    return Schedule(steps, check_every=max(15, steps // 14), word_dropout=WORD_DROPOUT)
