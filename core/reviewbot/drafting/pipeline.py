"""The one drafting pipeline: recall and TRRGen propose, the guards dispose, and three are chosen."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reviewbot.drafting import guards
from reviewbot.drafting.choice import Option, choose, savings
from reviewbot.drafting.draft import Draft
from reviewbot.drafting.editing import Template, fill
from reviewbot.drafting.guards import Guards
from reviewbot.drafting.matcher import Matcher
from reviewbot.drafting.overlap import Expectation, Overlap
from reviewbot.drafting.repertoire import Repertoire
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.drafting.writer import Writer
from reviewbot.errors import ReviewbotError
from reviewbot.models.bundle import Bundle, Calibration
from reviewbot.models.encoder import Floats
from reviewbot.reviews import Review
from reviewbot.text.lexicon import language_of

SHORTLIST = 40
LIKELY = 60
CLOSE = 0.6
FAR = 0.5
VOTE = 0.0
JUDGE = 0.0


class Drafter:
    """`vectors` has a row for each of the voice's pairs."""

    def __init__(self, voice: Voice, vectors: Floats, bundle: Bundle | None) -> None:
        usable = [place for place, template in enumerate(voice.templates) if template]
        pairs = [voice.history.pairs[place] for place in usable]
        self.voice, self.vectors = voice, vectors[usable]
        self.replies = [voice.templates[place] for place in usable]
        self.matcher = Matcher(pairs, self.vectors)
        self.overlap = Overlap(self.replies, [pair.review.rating or 3 for pair in pairs])
        self.repertoire = Repertoire(self.replies)
        self.recalled = list(dict.fromkeys(reversed(self.replies)))
        self.candidates = self.overlap.candidates(self.recalled)
        self.writer = Writer(bundle, voice) if bundle else None
        self.words = cache(lambda template: fill(template, "").split())
