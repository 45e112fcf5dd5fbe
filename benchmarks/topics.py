"""Finds an app's topics, and writes a sheet on which a judge says whether reviews fit them.

python benchmarks/topics.py HISTORY.csv > SHEET.txt

The judge marks each review R (its topic's name and examples are about a problem that it states),
W (they are not), M (it has no topic, but states a problem) or N (it has none, and states none).
"""

import random
import sys
import tempfile
from pathlib import Path

from reviewbot import Assistant, Database, Review
from reviewbot.reporting.catalogue import Catalogue
from reviewbot.sources.reviews import read_file

JUDGED = 200  # reviews of one to four stars


def line(review: Review) -> str:
    return " ".join(review.text.split())[:400]


def main(history: Path) -> None:
    with tempfile.TemporaryDirectory() as home, Database(Path(home)) as database:
        database.add(read_file(history).reviews)
        catalogue = Catalogue(Assistant(database), database.known_app())
    for topic, reviews in catalogue.by_topic(catalogue.reviews).items():
        print(f'Topic "{topic.name}", {len(reviews)} reviews, such as:')
        print(*(f"    {line(each)}" for each in reviews[:3]), sep="\n")
    low = [each for each in catalogue.reviews if each.rating != 5]
    for number, review in enumerate(random.Random(0).sample(low, JUDGED), 1):
        own = catalogue.topic_of(review)
        print(f"{number} [{own.name if own else 'no topic'}] {line(review)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
