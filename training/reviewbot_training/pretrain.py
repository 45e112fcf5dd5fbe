"""Trains one TRRGen on many apps, for a studio's next app to start from."""

from collections.abc import Sequence

import torch

from reviewbot.assistant import Assistant
from reviewbot.errors import ReviewbotError
from reviewbot.models.bundle import Bundle
from reviewbot.models.device import gpu_errors
from reviewbot.models.encoder import WIDTH
from reviewbot.models.trrgen import Config, TRRGen
from reviewbot.models.vocabulary import Slots, Vocabulary
from reviewbot.profile import History
from reviewbot.reviews import Progress
from reviewbot.triage.analysis import vectors_of
from reviewbot_training.finetune import MIN_PAIRS, examples_of, masked_texts, slots_for
from reviewbot_training.trrgen import WORD_DROPOUT, Example, Result, Schedule, learn_subwords, train

SUBWORDS = 4000
PAIRS_PER_APP = 1000  # or the largest app would set the voice
VALIDATE_EVERY = 20


def pretrain(
    assistant: Assistant, histories: Sequence[History], steps: int, progress: Progress
) -> tuple[Bundle, Result]:
    voices = []
    for history in histories:
        voices.append(assistant.histories.voice(history.recent(PAIRS_PER_APP), progress))
        progress("Masking replies", len(voices), len(histories))
    if sum(len(voice.usable) for voice in voices) < MIN_PAIRS:
        raise ReviewbotError(f"Training needs {MIN_PAIRS} usable replies. Import more.")
    subwords = learn_subwords((text for v in voices for text in masked_texts(v)), SUBWORDS)
    categories = tuple(sorted({"", *(history.profile.category for history in histories)}))
    with gpu_errors(assistant.device):
        examples: list[Example] = []
        for voice in voices:
            vectors = vectors_of(assistant.histories.embed(voice.history.pairs, progress))
            category = categories.index(voice.history.profile.category)
            vocabulary = Vocabulary(subwords, slots_for(voice))
            examples += examples_of(voice, vectors, vocabulary, category, len(vectors)).values()

        vocabulary = Vocabulary(subwords, Slots())
        torch.manual_seed(0)
        config = Config(vocabulary=len(vocabulary), categories=len(categories), context=WIDTH)
        model = TRRGen(config).to(assistant.device)
        validation = examples[::VALIDATE_EVERY]
        del examples[::VALIDATE_EVERY]
        schedule = Schedule(steps, check_every=100, word_dropout=WORD_DROPOUT)
        result = train(model, examples, validation, schedule, progress)
    return Bundle(model, vocabulary, categories), result
