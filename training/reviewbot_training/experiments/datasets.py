"""Reads the public data sets of reviews and votes, and joins the labels to their reviews."""

import csv
import gzip
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reviewbot.reviews import Review, digest
from reviewbot.sources.reviews import read_file
from reviewbot_training.hsapa import Product, VotedReview, label_by_thumbs


@dataclass(frozen=True)
class Labelled:
    """A review's labels. Each list is None if it was not labelled."""

    review: Review
    subjects: list[str] | None  # the main one first
    flags: list[str] | None
    facts: list[str] | None


def records(path: Path) -> Iterator[dict[str, Any]]:
    """Read a JSON Lines file, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def key_of(review: Review) -> str:
    return digest(review.app, review.rating, review.text)[:12]


def public_reviews(data: Path) -> dict[str, Review]:
    rows = (row for name in ("play_votes", "pairs") for row in records(data / f"{name}.jsonl.gz"))
    reviews = (Review(row["text"], row["rating"], row["app"]) for row in rows)
    return {key_of(review): review for review in reviews}


def history_reviews(data: Path) -> dict[str, Review]:
    """Read the reviews in the benchmark apps' histories."""
    paths = sorted(data.glob("*apps/*/history.csv"))
    return {key_of(review): review for path in paths for review in read_file(path).reviews}


def inbox_reviews(data: Path) -> dict[str, Review]:
    paths = sorted(data.glob("*apps/*/inbox.csv"))
    return {key_of(review): review for path in paths for review in read_file(path).reviews}


def table_rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t")


def names_in(cell: str) -> list[str] | None:
    """Read a cell's list. "?" stands for one that was not labelled."""
    return None if cell == "?" else cell.replace(",", " ").split()


def read_labels(path: Path, reviews: Mapping[str, Review]) -> list[Labelled]:
    """Read a file of labels. A row has a real review's key, or an invented review's text."""
    return [
        Labelled(
            reviews[row["key"]] if "key" in row else Review(row["text"], int(row["rating"])),
            *(names_in(row.get(column, "?")) for column in ("subjects", "flags", "facts")),
        )
        for row in table_rows(path)
    ]


def play_votes(folder: Path) -> list[VotedReview]:
    """Read Google Play's reviews, with their thumbs and each app's metadata."""
    about = {
        row["app"]: re.sub(r"<[^>]*>", " ", f"{row['summary'] or ''} {row['description'] or ''}")
        for row in records(folder / "play_apps.jsonl")
    }
    products: dict[str, Product] = {}
    reviews = []
    for row in records(folder / "play_votes.jsonl.gz"):
        app = row["app"]
        product = Product(app, row["app_title"] or "", row["category"] or "", about.get(app, ""))
        product = products.setdefault(app, product)
        reviews.append(label_by_thumbs(row["text"], row["rating"], product, row["thumbs_up"]))
    return reviews


def amazon_votes(folder: Path) -> list[VotedReview]:
    """Read Amazon's reviews. Helpful means over three quarters of the votes, as in the paper."""
    return [
        VotedReview(
            f"{row['summary'] or ''}\n{row['text']}",
            int(row["stars"]),
            Product(row["product_id"], row["product_title"] or "", row["category"]),
            (row["helpful"] / row["total"] > 0.75, row["helpful"] / row["total"]),
            group="",
        )
        for row in records(folder / "amazon_votes.jsonl.gz")
    ]
