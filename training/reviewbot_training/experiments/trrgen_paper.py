"""Repeats the TRRGen paper's comparisons (its tables 2, 6 and 12) on other apps' replies.

    python -m reviewbot_training.experiments.trrgen_paper PAIRS.jsonl.gz

Each line of the file has app, category, rating, text and reply. As in the paper, pairs
are split at random, so the test apps are also training apps. Nothing is saved.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import sacrebleu
import torch

from reviewbot.drafting.voice import Voice, app_name
from reviewbot.models.decoding import Decoder
from reviewbot.models.device import choose_device
from reviewbot.models.trrgen import Config, Fusion, TRRGen
from reviewbot.models.vocabulary import END, Slots, Vocabulary, as_prompt
from reviewbot.profile import History
from reviewbot.reviews import Pair, Reply, Review
from reviewbot.text.contacts import CONTACT
from reviewbot.text.sentences import Sentences, join
from reviewbot_training import evaluate
from reviewbot_training.experiments.datasets import records
from reviewbot_training.trrgen import Example, Schedule, collate, in_order, learn_subwords, train

PER_APP = 400
PER_TEMPLATE = 40
SUBWORDS = 4000
TEST, VALIDATION = 1000, 300

# How the rating and the category enter, and whether the app replaces its category.
VARIANTS: dict[str, tuple[Fusion, Fusion, bool]] = {
    "Plain Transformer": ("none", "none", False),
    "Rating only": ("added", "none", False),
    "Category only": ("none", "token", False),
    "TRRGen": ("added", "token", False),
    "TRRGen-Sum": ("added", "added", False),
    "TRRGen-Order": ("token", "token", False),
    "TRRGen with an app token": ("added", "token", True),
}


@dataclass(frozen=True)
class Case:
    pair: Pair
    category: str
    reply: Sentences


def sample(path: Path, rng: random.Random) -> Iterator[Case]:
    """Sample each app's pairs, masked as in section 4.2, where all links share one slot."""
    apps = defaultdict(list)
    for row in records(path):
        apps[row["app"]].append(row)
    for app, rows in apps.items():
        rows = rng.sample(rows, min(len(rows), PER_APP))
        pairs = [Pair(Review(r["text"], r["rating"], app), Reply(r["reply"])) for r in rows]
        voice = Voice(History(app, tuple(pairs)), None)
        slots, seen = Slots(app_name=app_name(voice)), Counter[Sentences]()
        for pair, template in zip(pairs, voice.replies, strict=True):
            masked = tuple(
                s._replace(text=slots.mask(CONTACT.sub(lambda c: f"⟨{c.lastgroup}0⟩", s.text)))
                for s in template
            )
            seen[masked] += 1
            if masked and seen[masked] <= PER_TEMPLATE:
                yield Case(
                    replace(pair, reply=Reply(join(masked))), rows[0]["category"] or "", masked
                )


def train_and_generate(
    variant: str, cases: Sequence[Case], vocabulary: Vocabulary, schedule: Schedule
) -> list[str]:
    """Train one variant, and return its replies to the first TEST cases, which it never saw."""
    rating, category, by_app = VARIANTS[variant]
    labels = [case.pair.review.app if by_app else case.category for case in cases]
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    examples = [
        Example(
            vocabulary.review(case.pair.review.text),
            case.pair.rating,
            numbers[label],
            vocabulary.reply(case.reply),
            np.zeros(0, np.float32),
        )
        for case, label in zip(cases, labels, strict=True)
    ]
    torch.manual_seed(schedule.seed)
    config = Config(
        vocabulary=len(vocabulary), categories=len(numbers), rating=rating, category=category
    )
    model = TRRGen(config).to(choose_device())
    train(model, examples[TEST + VALIDATION :], examples[TEST : TEST + VALIDATION], schedule)
    decoder = Decoder(model)
    with torch.inference_mode():
        return [
            join(vocabulary.sentences([*ids[:-1], END]))
            for batch in in_order(examples[:TEST], 100)
            for ids in decoder.generate(model.encode(collate(batch, model.device)[0]))
        ]


def report(name: str, generated: Sequence[str], test: Sequence[Case]) -> None:
    real = [join(case.reply) for case in test]
    bleu = sacrebleu.corpus_bleu(generated, [real], lowercase=True, force=True)
    figures = " | ".join(f"{figure:.1f}" for figure in (bleu.score, *bleu.precisions))
    print(f"| {name} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    cases = list(sample(options.pairs, rng))
    rng.shuffle(cases)
    test, training = cases[:TEST], cases[TEST + VALIDATION :]
    apps, categories = {case.pair.review.app for case in cases}, {case.category for case in cases}
    print(f"{len(training)} training pairs, {len(apps)} apps, {len(categories)} categories\n")
    print("| System | BLEU-4 | p1 | p2 | p3 | p4 |\n|---|---|---|---|---|---|")

    replies = [join(case.reply) for case in training]
    report("Random selection", rng.choices(replies, k=len(test)), test)
    nearest = evaluate.nearest([c.pair for c in training], [c.pair for c in test])
    report("Nearest neighbour", [drafts[0] for drafts in nearest], test)

    texts = [
        text
        for c in training
        for text in (as_prompt(c.pair.review.text), *(s.text for s in c.reply))
    ]
    vocabulary = Vocabulary(learn_subwords(texts, SUBWORDS, phrases=True), Slots())
    schedule = Schedule(options.steps, check_every=200, seed=options.seed)
    for variant in VARIANTS:
        report(variant, train_and_generate(variant, cases, vocabulary, schedule), test)


if __name__ == "__main__":
    main()
