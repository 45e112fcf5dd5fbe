"""Reads saved answers from a table."""

import re
from collections import defaultdict
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer
from reviewbot.reviews import day_of
from reviewbot.sources import dates
from reviewbot.sources.columns import NAMES, Columns
from reviewbot.sources.files import Source
from reviewbot.sources.tables import read_rows

PARTS = {
    "text": ("like", *NAMES["text"]),
    "reply": ("say", *NAMES["reply"]),
    "version": ("version", "versions"),
    "until": ("until",),
}


def read_answers(path: Path, encoding: str) -> list[Answer]:
    """Rows with the same reply are examples for one answer."""
    columns = Columns(usual=PARTS)
    columns.advice = "Name that column {} in the header row."
    rows = list(read_rows(Source.of(path), ("text", "reply"), encoding, columns))
    examples = defaultdict(list)
    line = 0
    try:
        days_lead = dates.day_first(row.cells.get("until", "") for row in rows)
        for row in rows:
            line, like, reply = row.line, row.cells.get("text", ""), row.cells.get("reply", "")
            if row.overflows or not (like and reply):
                raise ValueError("a row needs one review and one reply")
            until = dates.milliseconds(row.cells.get("until", ""), lambda: days_lead)
            # Some spreadsheets write 4.2 as 4,2.
            named = re.sub(r"^(\d+),(\d+)$", r"\1.\2", row.cells.get("version", ""))
            versions = tuple(named.replace(",", " ").split())
            examples[reply, versions, day_of(until) if until else None].append(
                " ".join(like.split())
            )
    except (ValueError, OverflowError) as error:
        raise ReviewbotError(f"In {path.name}{f', line {line}' * bool(line)}: {error}.") from error
    return [Answer(tuple(like), *rest) for rest, like in examples.items()]
