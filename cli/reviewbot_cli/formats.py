"""Writes drafts as a table, a sheet or JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from reviewbot.drafting.draft import Draft
from reviewbot.publishing.seals import Seal
from reviewbot.reviews import Review
from reviewbot.spreadsheets import write_csv
from reviewbot.triage.assessment import Assessment
from reviewbot_cli.cards import drafts_card, review_card


class Drafted(NamedTuple):
    review: Review
    assessment: Assessment
    drafts: Sequence[Draft]


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"
    XLSX = "xlsx"


def write(drafted: Sequence[Drafted], format: Format, out: TextIO) -> None:
    {Format.TABLE: _table, Format.CSV: _csv, Format.JSONL: _jsonl}[format](drafted, out)


def _jsonl(drafted: Sequence[Drafted], out: TextIO) -> None:
    for review, assessment, drafts in drafted:
        line = {
            "id": review.id,
            "app": review.app,
            "store": review.marketplace,
            "author": review.author,
            "rating": review.rating,
            "text": review.text,
            **assessment.model_dump(exclude={"why"}),
            "earlier": review.earlier and vars(review.earlier),
            "drafts": [draft.model_dump() for draft in drafts],
        }
        # In ASCII, it survives any console or pipe.
        out.write(json.dumps(line) + "\n")


def _csv(drafted: Sequence[Drafted], out: TextIO) -> None:
    write_csv(sheet_of(drafted), out)


def sheet_of(drafted: Sequence[Drafted]) -> Iterator[list[str]]:
    parts = ("draft", "checks", "confidence", "source")
    header = ["id", "app", "author", "rating", "text", "flags", "approved"]
    header += [f"{part}_{number}" for number in (1, 2, 3) for part in parts]
    yield [*header, "helpfulness", "earlier_reply", "store", "seal"]
    for review, assessment, drafts in drafted:
        row = [review.id, review.app, review.author, str(review.rating), review.text]
        row += [" ".join(assessment.flags), ""]
        for draft in drafts:
            row += [draft.text, " ".join(draft.checks), str(draft.confidence), draft.source]
        row += [""] * (len(header) - len(row))
        row += [str(assessment.helpfulness), review.earlier.reply if review.earlier else ""]
        yield [*row, review.marketplace, str(Seal.of(review, [draft.text for draft in drafts]))]


def _table(drafted: Sequence[Drafted], out: TextIO) -> None:
    table = Table(box=box.SQUARE, show_lines=True, expand=True)
    table.add_column("Review", ratio=2, overflow="fold")
    table.add_column("Drafts", ratio=3, overflow="fold")
    for review, assessment, drafts in drafted:
        table.add_row(review_card(review, assessment), drafts_card(drafts))
    Console(file=out).print(table)
