"""Counts the reviewers' names that masking misses, when it cannot see the author column.

python benchmarks/masking.py PAIRS.jsonl.gz [--tuning] [--show]

Each line of the file has app, author, rating, text and reply. The rules were tuned on one half of
the apps, which --tuning selects; the default is the other half.
"""

import argparse
import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from reviewbot.drafting.voice import Voice
from reviewbot.profile import History
from reviewbot.reviews import Pair, Reply, Review
from reviewbot.text.editing import fill
from reviewbot.text.sentences import split

PAIRS_PER_APP = 600


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text.lower())) - {"google", "user", "the"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--show", action="store_true", help="print each leak")
    options = parser.parse_args()
    apps = defaultdict(list)
    with gzip.open(options.pairs, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            if (zlib.crc32(row["app"].encode()) % 2 == 0) == options.tuning:
                apps[row["app"]].append(row)

    counts = Counter(apps=len(apps))
    for app, rows in apps.items():
        rows = rows[-PAIRS_PER_APP:]
        pairs = (Pair(Review(row["text"], row["rating"]), Reply(row["reply"])) for row in rows)
        voice = Voice(History(app, tuple(pairs)), None)
        for row, masked in zip(rows, voice.replies, strict=True):
            name = words(row.get("author") or "") & words(row["reply"])
            leaked = name & words(fill(masked, ""))
            counts.update(replies=1, named=bool(name), leaked=bool(leaked), unusable=not masked)
            counts.update(sentences=len(split(row["reply"])), sentences_kept=len(masked))
            if leaked and options.show:
                print(leaked, repr(fill(masked, "")))
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
