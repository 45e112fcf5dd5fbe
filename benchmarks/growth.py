"""How the drafts change as a history grows, by the scores of `reviewbot evaluate`.

python benchmarks/growth.py APPS
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from statistics import mean

from reviewbot.triage.examiner import Examiner
from reviewbot.triage.meanings import Meanings

from completion import allowed, unnamed
from reviewbot.drafting.pipeline import Drafter
from reviewbot.drafting.voice import Voice
from reviewbot.models.device import choose_device
from reviewbot.models.download import encoder_folder
from reviewbot.models.encoder import Encoder
from reviewbot.profile import History
from reviewbot.reviews import Pair
from reviewbot.sources.reviews import read_file
from reviewbot_training.evaluate import score

SIZES = (0, 10, 50, 200)


def measure(app: Path, examiner: Examiner) -> list[list[float]]:
    key, inbox = (
        json.loads((app / "answers.json").read_bytes()),
        list(read_file(app / "inbox.csv").reviews),
    )
    pairs = [
        Pair(row, row.reply) for row in read_file(app / "history-200.csv").reviews if row.reply
    ]
    meanings = Meanings.of(examiner.examine([pair.review for pair in pairs]))
    findings = examiner.examine([replace(review, author="") for review in inbox])
    answers = [key["answers"][review.id] for review in inbox]
    real = [
        " ".join(allowed(unnamed(a["reply"], {*key["past_names"], *a["names"]}))) for a in answers
    ]
    rows = []
    for size in SIZES:
        newest = slice(len(pairs) - size, None)
        voice = Voice(History(pairs[0].review.app, tuple(pairs[newest])))
        offered = Drafter(voice, meanings[newest], None).draft(findings)
        texts = [[" ".join(draft.text.split()) for draft in drafts] for drafts in offered]
        scores = score(texts, real, [review.rating or 3 for review in inbox])
        own = 100 * mean(drafts[0].source != "starter" for drafts in offered)
        rows.append([own, scores.chrf, scores.bleu, scores.relevance or 50, scores.saved])
    return rows


def main(apps: Path) -> None:
    examiner = Examiner(Encoder(encoder_folder(), choose_device()))
    measured = [measure(app, examiner) for app in sorted(apps.iterdir())]
    print(
        "| Past replies | First draft is your own, % | chrF | BLEU-4 | Relevance | Saved |\n"
        + "|---" * 6
        + "|"
    )
    for size, *rows in zip(SIZES, *measured, strict=True):
        print(f"| {size} |", *(f"{mean(column):.1f} |" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
