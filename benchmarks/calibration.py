"""Compares each draft's confidence with the share of the real reply that it saved.

    python benchmarks/calibration.py DRAFTS.jsonl... --answers ANSWERS.json...

DRAFTS is the output of `reviewbot draft`. ANSWERS holds {"answers": {id: {"reply": text}}}.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from reviewbot_training.evaluate import saved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drafts", type=Path, nargs="+")
    parser.add_argument("--answers", type=Path, nargs="+", required=True)
    options = parser.parse_args()
    answers = {}
    for path in options.answers:
        answers.update(json.loads(path.read_bytes())["answers"])
    bands = defaultdict(list)
    for path in options.drafts:
        for line in map(json.loads, path.read_bytes().splitlines()):
            shares = saved(
                [draft["text"] for draft in line["drafts"]], answers[line["id"]]["reply"]
            )
            for draft, share in zip(line["drafts"], shares, strict=True):
                bands[min(4, int(draft["confidence"] * 5))].append((draft["confidence"], share))
    print("| Confidence | Drafts | Mean confidence | Mean saved |\n|---|---|---|---|")
    for band, cases in sorted(bands.items()):
        predicted, actual = map(mean, zip(*cases, strict=True))
        label = f"{band / 5:.1f} to {(band + 1) / 5:.1f}"
        print(f"| {label} | {len(cases)} | {predicted:.2f} | {actual:.2f} |")


if __name__ == "__main__":
    main()
