"""The approvals in a drafts sheet, each checked against the review that it was written for."""

import re
from collections import Counter
from collections.abc import Sequence

from reviewbot.errors import ReviewbotError
from reviewbot.publishing.approvals import Approved, reply_mark, review_mark
from reviewbot.publishing.sheet_encoding import EncodingCheck
from reviewbot.publishing.sheet_rows import SheetRow, row_outline
from reviewbot.sources.cells import NULLS, SPREADSHEET_ERROR

YES = {"yes", "y", "x", "ok", "true", "approved", "approve", "✓", "✔", "✅"}
NO = {"", "no", "n", "false", "0", "-"}
GREETED = re.compile(r"(?:^\W*\w+,? |, )(\w+)[,!.]")
SAVE_AGAIN = (
    "Save the sheet as xlsx or CSV UTF-8. If its letters are lost already, run `draft` again and "
    "write the reply in the new sheet"
)


class Sheet:
    def __init__(self, rows: Sequence[SheetRow]) -> None:
        self.rows = rows
        self.written = {mark for row in rows if row.checksums for mark, _ in row.checksums.drafts}
        self.names = {row.review.author.split()[0] for row in rows if row.review.author.strip()}
        moved = Counter(
            column for row in rows for column, mark in row.foreign_marks() if mark in self.written
        )
        # One stray draft may have been pasted. Two in a column were sorted, edited ones with them.
        self.sorted = {column for column, times in moved.items() if times > 1}
        self.encoding = EncodingCheck(rows)

    def approved(self) -> tuple[list[Approved], list[str]]:
        """Return what may be sent, and why each other approved row may not."""
        found, problems = [], []
        for row in self.rows:
            try:
                if row.approved not in NO:
                    found.append(self._approval(row))
            except ReviewbotError as error:
                problems.append(f"Line {row.line}: {error}.")
        return found, problems

    def _approval(self, row: SheetRow) -> Approved:
        if row.approved not in {*YES, "1", "2", "3"}:
            raise ReviewbotError(f"`approved` is {row.approved[:20]!r}; write yes, 1, 2 or 3")
        column = 0 if row.approved in YES else int(row.approved) - 1
        text, checksums, review = row.drafts[column], row.checksums, row.review
        if not checksums:
            raise ReviewbotError(
                "its `seal` cell, which ties the reply to its review, was changed or moved"
            )
        same_letters = row_outline(review) == checksums.row
        if not same_letters or (review_mark(review) != checksums.review and "?" not in review.text):
            cause = "its id, app, rating or text was changed or moved"
            if self.encoding.loss:
                cause += f", or an encoding damaged it. {SAVE_AGAIN}"
            raise ReviewbotError(f"the review no longer matches its id; {cause}")
        if column in dict(row.foreign_marks()):
            self._check_place(row, column)
        if SPREADSHEET_ERROR.fullmatch(text) or text in NULLS:
            raise ReviewbotError(f"the reply is {text}, which a spreadsheet put there")
        if damage := self.encoding.damage(row, text):
            raise ReviewbotError(f"{damage}. {SAVE_AGAIN}")
        return Approved(review, text, checksums.review, checksums.replaces)

    def _check_place(self, row: SheetRow, column: int) -> None:
        """Raise an error if a changed draft seems to belong to another row."""
        text = row.drafts[column]
        if column in self.sorted or reply_mark(text) in self.written:
            raise ReviewbotError(
                "the reply was written for another row; was one column sorted alone?"
            )
        greeted = set(GREETED.findall(text)) & self.names
        if strangers := greeted - {*row.review.author.split()}:
            raise ReviewbotError(
                f"the reply greets {min(strangers)}, who wrote another row's review"
            )
