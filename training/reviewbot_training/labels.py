"""Joins the labels in benchmarks/labels/ to the reviews that they are of."""

import csv
from dataclasses import dataclass
from pathlib import Path

from reviewbot.reviews import Review, digest
from reviewbot_training.records import records


@dataclass(frozen=True)
class Labelled:
    review: Review
    subjects: list[str]  # the main one first
    flags: list[str]


def key_of(review: Review) -> str:
    return digest(review.app, review.rating, review.text)[:12]


def public_reviews(data: Path) -> dict[str, Review]:
    rows = (row for name in ("play_votes", "pairs") for row in records(data / f"{name}.jsonl.gz"))
    reviews = (Review(row["text"], row["rating"], row["app"]) for row in rows)
    return {key_of(review): review for review in reviews}


def read_labels(path: Path, reviews: dict[str, Review]) -> list[Labelled]:
    """A row names a real review by its key, or has the text of an invented one."""
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Labelled(
                reviews[row["key"]] if "key" in row else Review(row["text"], int(row["rating"])),
                row["subjects"].split(","),
                row["flags"].split(",") if row["flags"] else [],
            )
            for row in csv.DictReader(file, delimiter="\t")
        ]
