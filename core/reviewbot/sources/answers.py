"""Reads saved answers from a table."""

import re
from collections import defaultdict
from pathlib import Path

from reviewbot.errors import ReviewbotError
from reviewbot.profile import Answer
from reviewbot.reviews import day_of
from reviewbot.sources import dates
from reviewbot.sources.cells import SPREADSHEET_ERROR
from reviewbot.sources.columns import NAMES, Columns
from reviewbot.sources.files import Source
from reviewbot.sources.tables import read_rows

PARTS = {
    "text": ("like", *NAMES["text"]),
    "reply": ("say", *NAMES["reply"]),
    "version": ("version", "versions"),
    "until": ("until",),
}
YEARS_AHEAD = 10  # the latest that a two-digit year under `until` can mean


def read_answers(path: Path, encoding: str) -> list[Answer]:
    """Read one answer for each reply. Rows with the same reply are its examples."""
    columns = Columns(usual=PARTS)
    columns.advice = "Name that column {} in the header row."
    rows = list(read_rows(Source.of(path), ("text", "reply"), encoding, columns))
    examples = defaultdict(list)
    line = 0
    try:
        order, _ = dates.order_of((row.cells.get("until", "") for row in rows), YEARS_AHEAD)
        for row in rows:
            line, like, reply = row.line, row.cells.get("text", ""), row.cells.get("reply", "")
            if row.overflows or not (like and reply):
                raise ValueError("a row needs one review and one reply")
            if cell := next(filter(SPREADSHEET_ERROR.fullmatch, row.cells.values()), ""):
                raise ValueError(f"{cell} is a spreadsheet's error")
            until = dates.milliseconds(row.cells.get("until", ""), lambda: order)
            # Some spreadsheets write 4.2 as 4,2.
            named = re.sub(r"^(\d+),(\d+)$", r"\1.\2", row.cells.get("version", ""))
            versions = tuple(named.replace(",", " ").split())
            examples[reply, versions, day_of(until) if until else None].append(
                " ".join(like.split())
            )
    except (ValueError, OverflowError) as error:
        where = f"{path.name}, line {line}" if line else path.name
        raise ReviewbotError(f"In {where}: {error}.") from error
    return [Answer(tuple(like), *rest) for rest, like in examples.items()]
