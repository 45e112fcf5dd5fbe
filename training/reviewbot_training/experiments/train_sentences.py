r"""Trains the classifier that finds the kind of a reply's sentence, and tests it.

python -m reviewbot_training.experiments.train_sentences DATA benchmarks/labels \
    core/reviewbot/models/weights/sentences.safetensors
"""

import csv
import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from sklearn.metrics import precision_score, recall_score
from torch import Tensor
from torch.nn import functional as F

from reviewbot.drafting.sentence_filter import NEVER_REUSED_FROM, forbidden
from reviewbot.models.classifiers import SentenceClassifier
from reviewbot.models.device import choose_device
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.models.kinds import ACTS, Classified, Kind
from reviewbot.reviews import digest
from reviewbot.sources.reviews import read_file
from reviewbot.text.editing import fill
from reviewbot.text.sentences import NAME, Sentence, split
from reviewbot_training.experiments.datasets import names_in, records
from reviewbot_training.experiments.fitting import (
    EncodedTexts,
    known_loss,
    minimise,
    save_weights,
    yes_or_no,
)

PASSES = 5
ACT_NAMES = [str(act.name).lower() for act in ACTS]


@dataclass(frozen=True)
class Labelled:
    text: str
    kind: Kind
    has_name: bool
    acts: list[str] | None  # None if they were not labelled


def real_sentences(data: Path) -> dict[str, str]:
    replies = {(row["app"], row["reply"]) for row in records(data / "pairs.jsonl.gz")}
    for path in data.glob("*apps/*/history.csv"):
        replies |= {(row.app, row.reply.text) for row in read_file(path).reviews if row.reply}
    return {digest(app, s.text)[:12]: s.text for app, reply in replies for s in split(reply or "")}


def read_real(path: Path, sentences: Mapping[str, str]) -> list[Labelled]:
    return [
        Labelled(
            sentences[row["key"]],
            Kind[row["kind"].upper()],
            bool(row["name"]),
            names_in(row["acts"]),
        )
        for row in _rows(path)
    ]


def read_invented(path: Path, names: Sequence[str]) -> Iterator[Labelled]:
    """Yield a sentence that has a slot both with a name and without."""
    choose = random.Random(0).choice
    for row in _rows(path):
        text, kind, acts = row["text"], Kind[row["kind"].upper()], names_in(row["acts"])
        yield Labelled(fill((Sentence(text),), ""), kind, False, acts)
        if NAME in text:
            yield Labelled(text.replace(NAME, choose(names)), kind, True, acts)


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def fit(encoder: Encoder, rows: Sequence[Labelled]) -> SentenceClassifier:
    texts = EncodedTexts(encoder, [row.text for row in rows])
    kinds = torch.tensor([row.kind for row in rows], device=encoder.device)
    rest = torch.tensor(
        [[float(row.has_name), *yes_or_no(ACT_NAMES, row.acts)] for row in rows],
        device=encoder.device,
    )
    torch.manual_seed(0)
    classifier = SentenceClassifier().to(encoder.device)

    def loss(batch: Tensor) -> Tensor:
        by_kind, by_rest = classifier(texts[batch])
        return F.cross_entropy(by_kind, kinds[batch]) + known_loss(by_rest, rest[batch])

    minimise(loss, classifier, len(rows), PASSES, rate=2e-3)
    return classifier


def show_test(classifier: SentenceClassifier, encoder: Encoder, rows: Sequence[Labelled]) -> None:
    """Print the share of each kind that is set aside, with and without the classifier."""
    found = list(map(Classified.of, classifier.read(encoder, [row.text for row in rows])))
    risks = [each.never_reused for each in found]
    print("| Kind | Sentences | Patterns alone | Used once | Used often |\n" + "|---" * 5 + "|")
    for kind in Kind:
        own = [(r.text, risk) for r, risk in zip(rows, risks, strict=True) if r.kind is kind]
        shares = (
            sum(bool(forbidden(text)) or risk >= limit for text, risk in own) / max(1, len(own))
            for limit in (2, NEVER_REUSED_FROM[0], NEVER_REUSED_FROM[-1])
        )
        print(f"| {kind.name.lower()} | {len(own)} |", *(f"{share:.0%} |" for share in shares))
    print("\n| Act | Sentences | Precision | Recall |\n" + "|---" * 4 + "|")
    labelled = [(r.acts, c.traits) for r, c in zip(rows, found, strict=True) if r.acts is not None]
    for name, act in zip(ACT_NAMES, ACTS, strict=True):
        true, seen = zip(*((name in acts, act in traits) for acts, traits in labelled), strict=True)
        precision, recall = precision_score(true, seen), recall_score(true, seen)
        print(f"| {name} | {sum(true)} | {precision:.2f} | {recall:.2f} |")


def main(data: Path, labels: Path, output: Path) -> None:
    sentences = real_sentences(data)
    authors = {(row["author"] or "").partition(" ")[0] for row in records(data / "pairs.jsonl.gz")}
    rows = read_real(labels / "sentences.tsv", sentences)
    rows += read_invented(labels / "invented-sentences.tsv", sorted(filter(str.isalpha, authors)))
    encoder = Encoder(ENCODER.folder(), choose_device())
    save_weights(classifier := fit(encoder, rows), output)
    print(f"Trained on {len(rows)} sentences\n")
    show_test(classifier, encoder, read_real(labels / "test-sentences.tsv", sentences))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
