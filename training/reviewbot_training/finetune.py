"""One app's fine-tune, from its history to a new model version."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from reviewbot.assistant import Assistant
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.voice import Voice, ages, app_name, filled_profile
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import Bundle
from reviewbot.models.device import gpu_errors
from reviewbot.models.encoder import WIDTH
from reviewbot.models.trrgen import Config, TRRGen
from reviewbot.models.vocabulary import Slots, Vocabulary, as_prompt
from reviewbot.profile import History, Profile
from reviewbot.reviews import Progress, no_progress, now
from reviewbot.triage.analysis import vectors_of
from reviewbot_training.evaluate import Report, evaluate
from reviewbot_training.hsapa import Adaptation, adapt
from reviewbot_training.trrgen import WORD_DROPOUT, Example, Schedule, learn_subwords, train

MIN_PAIRS = 20
MAX_HELD_BACK = 200
SUBWORDS = 2000  # the paper's release has 8,000, for a hundred times the pairs
MAX_STEPS = 600
PASSES = 30  # over a short history
STALE_WEIGHT = 0.3


@dataclass(frozen=True)
class Finetuned:
    usable: int  # replies that are safe to reuse
    ranking: Adaptation | None  # None if there were too few votes
    version: int | None = None  # None if there were too few replies
    report: Report | None = None  # from before the model learned the newest replies


def finetune(
    assistant: Assistant,
    history: History,
    base: Path | None = None,
    progress: Progress = no_progress,
    on_profile: Callable[[Profile], object] = lambda _: None,
) -> Finetuned:
    """Fill the profile from the replies, adapt HSAPA, and train a new version of TRRGen.

    `on_profile` is told the profile if it changed. The previous version stays active until the end.
    """
    database, app = assistant.database, history.app
    voice = assistant.histories.voice(history, progress)
    with gpu_errors(assistant.device):
        start = Bundle.load(base, assistant.device) if base else None
        if (profile := filled_profile(voice)) != history.profile:
            database.profiles.set(app, profile)
            on_profile(profile)
        ranking = adapt(database, app, assistant.encoder, progress)
        if len(voice.usable) < MIN_PAIRS:
            return Finetuned(len(voice.usable), ranking)
        embeddings, cut = assistant.histories.embed(history.pairs, progress), _held_back_from(voice)
        trainer = Trainer(voice, vectors_of(embeddings), assistant.device, start)
        trainer.fit(cut, progress)
        earlier = Pipeline(
            assistant.histories.voice(history.before(cut)), embeddings[:cut], trainer.bundle
        )
        report = evaluate(voice, earlier, assistant, progress)
        trainer.fit_newest(progress)
    with versions.new_version(database.home, app) as folder:
        trainer.bundle.save(folder)
        replies = next(each.replies for each in database.counts() if each.app == app)
        scores = vars(report.scores["reviewbot"])
        versions.Record(at=now(), replies=replies, scores=scores).save(folder)
    return Finetuned(len(voice.usable), ranking, versions.number(database.home, app), report)


def trial_run(assistant: Assistant, history: History, progress: Progress = no_progress) -> Report:
    """Fine-tune without the newest pairs, and score the drafts on those. Nothing is saved."""
    voice = assistant.histories.voice(history, progress)
    if len(voice.usable) < MIN_PAIRS:
        raise ReviewbotError(
            f"An evaluation needs {MIN_PAIRS} replies that are safe to reuse, and there are "
            f"{len(voice.usable)}. Import more replies."
        )
    cut = _held_back_from(voice)
    with gpu_errors(assistant.device):
        earlier = assistant.histories.voice(history.before(cut))
        embeddings = assistant.histories.embed(history.pairs, progress)
        trainer = Trainer(earlier, vectors_of(embeddings[:cut]), assistant.device)
        trainer.fit(_held_back_from(earlier), progress)
        trainer.fit_newest(progress)
        pipeline = Pipeline(earlier, embeddings[:cut], trainer.bundle)
        return evaluate(voice, pipeline, assistant, progress)


def _held_back_from(voice: Voice) -> int:
    """Return the index at which the newest eighth of the usable pairs begins."""
    return voice.usable[-min(MAX_HELD_BACK, len(voice.usable) // 8 + 1)]


class Trainer:
    """Trains one app's TRRGen. `vectors` has a row for each of the voice's pairs."""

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

    def fit(self, cut: int, progress: Progress) -> None:
        """Learn the pairs before `cut`, until the loss on the rest stops falling."""
        examples = self.examples(cut).items()
        earlier = [example for index, example in examples if index < cut]
        newest = [example for index, example in examples if index >= cut]
        train(self.bundle.model, earlier, newest, schedule_for(cut), progress)

    def fit_newest(self, progress: Progress) -> None:
        """Learn the newest pairs, which matter most, in a short run at a lower rate."""
        count = len(self.vectors)
        examples = [replace(e, weight=e.weight**2) for e in self.examples(count).values()]
        schedule = schedule_for(count)
        schedule = replace(schedule, steps=schedule.steps // 5, rate=schedule.rate / 2, warm_up=5)
        train(self.bundle.model, examples, (), schedule, progress, "Learning the newest replies")

    def examples(self, cut: int) -> dict[int, Example]:
        category = self.bundle.categories.index(self.bundle.category)
        return examples_of(self.voice, self.vectors, self.bundle.vocabulary, category, cut)


def schedule_for(pairs: int) -> Schedule:
    steps = min(MAX_STEPS, max(60, pairs * PASSES // Schedule.batch))
    return Schedule(steps, check_every=max(15, steps // 14), word_dropout=WORD_DROPOUT)


def slots_for(voice: Voice) -> Slots:
    return Slots.learn(app_name(voice), (s.text for reply in voice.replies for s in reply))


def masked_texts(voice: Voice) -> Iterator[str]:
    slots = slots_for(voice)
    for pair, reply in zip(voice.history.pairs, voice.replies, strict=True):
        yield from (slots.mask(sentence.text) for sentence in reply)
        yield slots.mask(as_prompt(pair.review.text))


def examples_of(
    voice: Voice, vectors: Floats, vocabulary: Vocabulary, category: int, cut: int
) -> dict[int, Example]:
    """Return the usable pairs by their index in the history. Those from `cut` on have age 0."""
    pair_ages = ages(cut).tolist() + [0.0] * (len(vectors) - cut)
    return {
        index: Example(
            review=vocabulary.review(pair.review.text),
            rating=pair.rating,
            category=category,
            reply=vocabulary.reply(reply),
            vector=vectors[index],
            age=pair_ages[index],
            weight=2 ** (-pair_ages[index] / 2) * (STALE_WEIGHT if pair.stale else 1),
        )
        for index, (pair, reply) in enumerate(zip(voice.history.pairs, voice.replies, strict=True))
        if reply
    }
