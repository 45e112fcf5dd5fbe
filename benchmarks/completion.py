"""Next-word accuracy beside a 5-gram model, and the keystrokes that completion saves.

    python benchmarks/completion.py APPS HOMES

APPS has a folder for each app, with history.csv, inbox.csv and answers.json. Each app is
fine-tuned into a folder under HOMES, unless that is there already.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

from reviewbot.completion.completer import Typing
from reviewbot.drafting.drafters import Drafters

from reviewbot.database import Database
from reviewbot.models.device import choose_device
from reviewbot.sources.reviews import read_file
from reviewbot.text.sentences import join, split
from reviewbot.text.traits import FORBIDDEN, traits

TYPED = 10  # every tenth reply is typed out key by key


def unnamed(text: str, names: set[str]) -> list[str]:
    text = re.sub(r"(,? ?)([^\W\d_]{2,})", lambda m: "" if m[2].lower() in names else m[0], text)
    return text.split()


def allowed(words: list[str]) -> list[str]:
    """Without what no draft may say, such as a plea for stars."""
    return join([s for s in split(" ".join(words)) if not traits(s.text, FORBIDDEN)]).split()


def five_gram(past: Sequence[list[str]], replies: Iterable[list[str]]) -> float:
    """Recency-weighted, backing off to shorter contexts, and blind to the review."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)

    def contexts(words: list[str], place: int) -> list[tuple[str, ...]]:
        return [
            tuple(["", *words][place + 1 - n : place + 1]) for n in range(min(4, place + 1), -1, -1)
        ]

    for age, words in enumerate(reversed(past)):
        for place, word in enumerate(words):
            for context in contexts(words, place):
                counts[context][word] += round(1e6 / (1 + age / 150) ** 2)
    best = {context: found.most_common(1)[0][0] for context, found in counts.items()}
    return mean(
        next(best[context] for context in contexts(words, place) if context in best) == word
        for words in replies
        for place, word in enumerate(words)
    )


def accuracy(typings: Sequence[Typing], replies: Sequence[list[str]]) -> float:
    return mean(
        (guess := typing.next_word(" ".join([*words[:place], ""]))) is not None
        and guess.text == word
        for typing, words in zip(typings, replies, strict=True)
        for place, word in enumerate(words)
    )


def keystrokes(typing: Typing, reply: str) -> Counter[str]:
    """Tab is pressed only for a suggestion that is right as a whole."""
    counts, done, last = Counter(characters=len(reply)), 0, ""
    while done < len(reply):
        offered = typing.complete(reply[:done]) if done else ""
        right = bool(offered) and reply.startswith(offered, done)
        counts.update(keys=1, taken=right, shown=bool(offered) and reply[:done] + offered != last)
        last = reply[:done] + offered
        done += len(offered) if right else 1
    return counts


def measure(app: Path, home: Path) -> list[float]:
    if not home.exists():
        command = [sys.executable, "-m", "reviewbot_cli", "finetune", str(app / "history.csv")]
        subprocess.run(command, env=os.environ | {"REVIEWBOT_HOME": str(home)}, check=True)
    key = json.loads((app / "answers.json").read_bytes())
    names, inbox = set(key["past_names"]), list(read_file(app / "inbox.csv").reviews)
    answers = [key["answers"][review.id] for review in inbox]
    replies = [unnamed(answer["reply"], names | set(answer["names"])) for answer in answers]
    with Database(home) as database:
        drafters, name = Drafters(database, choose_device()), database.choose_app(None)
        past = [unnamed(pair.reply.text, names) for pair in database.pairs(name)]
        completer = drafters.drafter(name).completer
        assert completer
        findings = drafters.examiner.examine([replace(review, author="") for review in inbox])
    typings = list(map(completer.typing, findings))
    typed = sum(map(keystrokes, typings[::TYPED], map(" ".join, replies[::TYPED])), Counter[str]())
    clean = list(map(allowed, replies))
    found = [five_gram(past, replies), accuracy(typings, replies)]
    found += [five_gram(list(map(allowed, past)), clean), accuracy(typings, clean)]
    for typing in typings:
        typing.judge = None
    saved = 1 - typed["keys"] / typed["characters"]
    return [*found, accuracy(typings, clean), saved, typed["taken"] / typed["shown"]]


def main(apps: Path, homes: Path) -> None:
    print("| App | All: 5-gram | reviewbot | Allowed: 5-gram | reviewbot | without TRRGen ", end="")
    print("| Keystrokes saved | Suggestions right |\n" + "|---" * 8 + "|")
    rows = []
    for app in sorted(apps.iterdir()):
        rows.append(measure(app, homes / app.name))
        print(f"| {app.name} |", *(f"{share:.1%} |" for share in rows[-1]), flush=True)
    print("| Mean |", *(f"{mean(column):.1%} |" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
