"""Reads the reviews that were labelled by problem, or by the help article that answers them."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reviewbot.models.arrays import Floats
from reviewbot.profile import Article
from reviewbot.reviews import Review
from reviewbot.sources.articles import read_articles
from reviewbot_training.experiments import datasets
from reviewbot_training.experiments.datasets import table_rows

LIKES = ("terse", "sentence", "other_language")
MISSES = ("miss_1", "miss_2")


@dataclass(frozen=True)
class Sheet:
    """One app's reviews. In both tables, 1 is yes, 0 is no and NaN is borderline."""

    name: str
    reviews: list[Review]
    problems: list[dict[str, str]]
    reports: Floats  # (problems, reviews)
    articles: list[Article]
    answers: Floats  # (articles, reviews)

    @property
    def is_test(self) -> bool:
        return self.name.startswith("test-")

    @property
    def is_invented(self) -> bool:
        return self.name.startswith("invented-")


def read_sheets(data: Path, labels: Path) -> list[Sheet]:
    known = datasets.public_reviews(data)
    known |= datasets.history_reviews(data) | datasets.inbox_reviews(data)
    problems, rows = defaultdict(list), defaultdict(list)
    for row in table_rows(labels / "problems.tsv"):
        problems[row["sheet"]].append(row)
    for row in table_rows(labels / "problem-reviews.tsv"):
        rows[row["sheet"]].append(row)
    for row in table_rows(labels / "invented-problem-reviews.tsv"):
        review = Review(row["text"], int(row["rating"]), row["sheet"])
        known[key := datasets.key_of(review)] = review
        rows[row["sheet"]].append(row | {"key": key, "articles": row["problems"]})
    sheets = []
    for name, own in rows.items():
        path = labels / "articles" / f"{name}.md"
        articles = [a for each in read_articles([path]).by_file.values() for a in each]
        reports = _table([row["problems"] for row in own], len(problems[name]))
        answers = _table([row["articles"] for row in own], len(articles))
        reviews = [known[row["key"]] for row in own]
        sheets.append(Sheet(name, reviews, problems[name], reports, articles, answers))
    return sheets


def _table(cells: list[str], rows: int) -> Floats:
    table = np.zeros((rows, len(cells)), np.float32)
    for column, cell in enumerate(cells):
        for label in cell.split():
            table[int(label.rstrip("?")) - 1, column] = np.nan if "?" in label else 1
    return table


def decide(
    chances: Floats, labels: Floats, count: int, doubt: float
) -> tuple[list[int], list[int]]:
    """Play a person who decides on the most doubtful reviews. Return the yeses and the noes."""
    order = np.argsort(np.abs(chances - doubt)).tolist()
    asked = [index for index in order if np.isfinite(labels[index])][:count]
    return [i for i in asked if labels[i]], [i for i in asked if not labels[i]]
