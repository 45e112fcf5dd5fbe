"""Real histories, each cut before its newest reviews, which then serve as an inbox."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from reviewbot.profile import History
from reviewbot.reviews import Pair, Reply, Review
from reviewbot.sources.reviews import read_file
from reviewbot_training.experiments.datasets import records

HELD_BACK = 150
MOST_PAIRS = 750  # of an app in pairs.jsonl.gz


def slices(data: Path) -> dict[str, tuple[History, list[Review]]]:
    """Return each app's earlier history, and the reviews that came next."""
    by_app = defaultdict(list)
    for row in sorted(records(data / "pairs.jsonl.gz"), key=lambda row: row["at"] or ""):
        review = Review(row["text"], row["rating"], row["app"], author=row["author"] or "")
        by_app[row["app"]].append(Pair(review, Reply(row["reply"])))
    histories = {app: pairs[-MOST_PAIRS:] for app, pairs in by_app.items()}
    for path in sorted(data.glob("apps/*/history.csv")):
        pairs = [Pair(replace(r, reply=None), r.reply) for r in read_file(path).reviews if r.reply]
        histories[pairs[0].review.app] = pairs
    return {
        app: (History(app, tuple(pairs[:-HELD_BACK])), [pair.review for pair in pairs[-HELD_BACK:]])
        for app, pairs in histories.items()
        if len(pairs) > HELD_BACK
    }
