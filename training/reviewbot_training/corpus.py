"""Turns a developer's voice into what TRRGen trains on."""

from collections.abc import Iterator

from reviewbot.arrays import Floats
from reviewbot.drafting import recency
from reviewbot.drafting.habits import app_name
from reviewbot.drafting.voice import Voice
from reviewbot.models.vocabulary import Slots, Vocabulary, as_prompt
from reviewbot_training.examples import Example

STALE_WEIGHT = 0.3


def slots_for(voice: Voice) -> Slots:
    return Slots.learn(app_name(voice), (s.text for reply in voice.templates for s in reply))


def masked_texts(voice: Voice) -> Iterator[str]:
    slots = slots_for(voice)
    for pair, template in zip(voice.history.pairs, voice.templates, strict=True):
        yield from (slots.mask(sentence.text) for sentence in template)
        yield slots.mask(as_prompt(pair.review.text))


def examples_of(
    voice: Voice, vectors: Floats, vocabulary: Vocabulary, category: int, now: int
) -> dict[int, Example]:
    """The usable pairs, by their place in the history. Those from `now` on are of age 0."""
    ages = recency.ages(now).tolist() + [0.0] * (len(vectors) - now)
    return {
        place: Example(
            review=vocabulary.review(pair.review.text),
            rating=pair.review.rating or 3,
            category=category,
            reply=vocabulary.reply(template),
            vector=vectors[place],
            age=ages[place],
            weight=2 ** (-ages[place] / 2) * (STALE_WEIGHT if pair.stale else 1),
        )
        for place, (pair, template) in enumerate(
            zip(voice.history.pairs, voice.templates, strict=True)
        )
        if template
    }
