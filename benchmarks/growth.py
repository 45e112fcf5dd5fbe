"""Scores the drafts as a history grows, in the same way as `reviewbot evaluate`.

python benchmarks/growth.py APPS
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean

from completion import without_forbidden, without_names
from reviewbot import Assistant
from reviewbot.database import Database
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.profile import History
from reviewbot.reviews import Pair
from reviewbot.sources.reviews import read_file
from reviewbot_training.evaluate import score

SIZES = (0, 10, 50, 200)


def measure(app: Path, assistant: Assistant) -> list[list[float]]:
    """Return a row of scores for each size of history."""
    key = json.loads((app / "answers.json").read_bytes())
    history = read_file(app / "history-200.csv").reviews
    pairs = [Pair(review, review.reply) for review in history if review.reply]
    name, embeddings = pairs[0].review.app, assistant.histories.embed(pairs)
    inbox = list(read_file(app / "inbox.csv").reviews)
    analyses = assistant.analyse([replace(review, app=name, author="") for review in inbox])
    real = []
    for review in inbox:
        answer = key["answers"][review.id]
        words = without_names(answer["reply"], {*key["past_names"], *answer["names"]})
        real.append(" ".join(without_forbidden(words)))
    rows = []
    for size in SIZES:
        newest = slice(len(pairs) - size, None)
        voice = assistant.histories.voice(History(name, tuple(pairs[newest])))
        offered = Pipeline(voice, embeddings[newest], None).draft(analyses)
        texts = [[" ".join(draft.text.split()) for draft in drafts] for drafts in offered]
        scores = score(texts, real, [analysis.rating for analysis in analyses])
        own = 100 * mean(drafts[0].source != "starter" for drafts in offered)
        rows.append([own, scores.chrf, scores.bleu, scores.relevance or 50, scores.saved])
    return rows


def main(apps: Path) -> None:
    with tempfile.TemporaryDirectory() as home, Database(Path(home)) as database:
        assistant = Assistant(database)
        measured = [measure(app, assistant) for app in sorted(apps.iterdir())]
    print("| Past replies | First draft is no starter, % | chrF | BLEU-4 | Relevance | Saved |")
    print("|---" * 6 + "|")
    for size, *rows in zip(SIZES, *measured, strict=True):
        print(f"| {size} |", *(f"{mean(column):.1f} |" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
