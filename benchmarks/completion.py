"""Measures next-word accuracy beside a 5-gram model, and the keystrokes that completion saves.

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

from reviewbot import Assistant
from reviewbot.database import Database
from reviewbot.drafting.completion import Typing
from reviewbot.sources.reviews import read_file
from reviewbot.text.sentences import join, split
from reviewbot.text.traits import FORBIDDEN, traits

TYPE_EVERY = 10  # every tenth reply is typed out key by key


def without_names(text: str, names: set[str]) -> list[str]:
    text = re.sub(r"(,? ?)([^\W\d_]{2,})", lambda m: "" if m[2].lower() in names else m[0], text)
    return text.split()


def without_forbidden(words: list[str]) -> list[str]:
    """Remove the sentences that no draft may have, such as a plea for stars."""
    return join([s for s in split(" ".join(words)) if not traits(s.text, FORBIDDEN)]).split()


def five_gram(past: Sequence[list[str]], replies: Iterable[list[str]]) -> float:
    """Return the accuracy of a recency-weighted 5-gram with backoff, which ignores the review."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)

    def contexts(words: list[str], index: int) -> list[tuple[str, ...]]:
        return [
            tuple(["", *words][index + 1 - n : index + 1]) for n in range(min(4, index + 1), -1, -1)
        ]

    for age, words in enumerate(reversed(past)):
        for index, word in enumerate(words):
            for context in contexts(words, index):
                counts[context][word] += round(1e6 / (1 + age / 150) ** 2)
    best = {context: seen.most_common(1)[0][0] for context, seen in counts.items()}
    return mean(
        next(best[context] for context in contexts(words, index) if context in best) == word
        for words in replies
        for index, word in enumerate(words)
    )


def accuracy(typings: Sequence[Typing], replies: Sequence[list[str]]) -> float:
    return mean(
        (guess := typing.next_word(" ".join([*words[:index], ""]))) is not None
        and guess.text == word
        for typing, words in zip(typings, replies, strict=True)
        for index, word in enumerate(words)
    )


def keystrokes(typing: Typing, reply: str) -> Counter[str]:
    """Type a reply and count the keys. Tab is pressed only for a wholly right suggestion."""
    counts, done, last = Counter(characters=len(reply)), 0, ""
    while done < len(reply):
        offered = typing.complete(reply[:done]) if done else ""
        right = bool(offered) and reply.startswith(offered, done)
        counts.update(
            keys=1, accepted=right, shown=bool(offered) and reply[:done] + offered != last
        )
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
    replies = [without_names(answer["reply"], names | set(answer["names"])) for answer in answers]
    with Database(home) as database:
        assistant, name = Assistant(database), database.choose_app()
        past = [without_names(pair.reply.text, names) for pair in database.pairs(name)]
        own = assistant.pipeline(name).own
        analyses = assistant.analyse([replace(review, app=name, author="") for review in inbox])
    assert own
    # `Assistant.complete` says nothing when unsure, but accuracy needs a guess for every word.
    typings = [Typing(own.completer, analysis) for analysis in analyses]
    texts = [" ".join(words) for words in replies[::TYPE_EVERY]]
    typed = sum(map(keystrokes, typings[::TYPE_EVERY], texts), Counter[str]())
    allowed = list(map(without_forbidden, replies))
    shares = [five_gram(past, replies), accuracy(typings, replies)]
    shares += [five_gram(list(map(without_forbidden, past)), allowed), accuracy(typings, allowed)]
    for typing in typings:
        typing.losses = None  # leaves TRRGen out
    saved = 1 - typed["keys"] / typed["characters"]
    return [*shares, accuracy(typings, allowed), saved, typed["accepted"] / typed["shown"]]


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
