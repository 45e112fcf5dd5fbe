"""One TRRGen over many apps, for a studio's next app to start from."""

from collections.abc import Sequence

import torch

from reviewbot.drafting.voice import Voice
from reviewbot.errors import ReviewbotError
from reviewbot.models.bundle import Bundle
from reviewbot.models.device import best_device
from reviewbot.models.encoder import WIDTH, Encoder
from reviewbot.models.encoder_files import encoder_folder
from reviewbot.models.trrgen import Config, TRRGen
from reviewbot.models.vocabulary import Slots, Vocabulary
from reviewbot.reviews import History, Progress
from reviewbot.store import Store
from reviewbot.triage.examiner import Examiner
from reviewbot.triage.meanings import remembered
from reviewbot_training.corpus import examples_of, masked_texts, slots_for
from reviewbot_training.examples import Example
from reviewbot_training.finetuning import MIN_PAIRS
from reviewbot_training.loop import WORD_DROPOUT, Result, Schedule, train
from reviewbot_training.subwords import learn_subwords

SUBWORDS = 4000
PAIRS_PER_APP = 1000  # or the largest app would set the voice
VALIDATE_EVERY = 20


class Pretraining:
    def __init__(self, store: Store, histories: Sequence[History]) -> None:
        self.store, self.histories, self.device = store, histories, best_device()
        self.examiner = Examiner(Encoder(encoder_folder(), self.device))

    def run(self, steps: int, progress: Progress) -> tuple[Bundle, Result]:
        voices = []
        for history in self.histories:
            voices.append(Voice(history.recent(PAIRS_PER_APP)))
            progress("Masking replies", len(voices), len(self.histories))
        if sum(len(voice.usable) for voice in voices) < MIN_PAIRS:
            raise ReviewbotError(f"Training needs {MIN_PAIRS} usable replies. Import more.")
        subwords = learn_subwords((text for v in voices for text in masked_texts(v)), SUBWORDS)
        categories = tuple(sorted({"", *(history.profile.category for history in self.histories)}))
        examples: list[Example] = []
        for voice in voices:
            vectors = remembered(self.examiner, voice.history.pairs, self.store, progress).vectors
            category = categories.index(voice.history.profile.category)
            vocabulary = Vocabulary(subwords, slots_for(voice))
            examples += examples_of(voice, vectors, vocabulary, category, len(vectors)).values()

        vocabulary = Vocabulary(subwords, Slots())
        torch.manual_seed(0)
        config = Config(vocabulary=len(vocabulary), categories=len(categories), context=WIDTH)
        model = TRRGen(config).to(self.device)
        validation = examples[::VALIDATE_EVERY]
        del examples[::VALIDATE_EVERY]
        schedule = Schedule(steps, check_every=100, word_dropout=WORD_DROPOUT)
        result = train(model, examples, validation, schedule, progress)
        return Bundle(model, vocabulary, categories), result
