"""Erases reviews, or a whole app, from everything in reviewbot's folder."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reviewbot.database import DEFAULT_APP, Database
from reviewbot.database.erasure import Rows
from reviewbot.database.snapshots import snapshots
from reviewbot.errors import ReviewbotError
from reviewbot.models import versions
from reviewbot.reviews import Review, normalised


class Erasure:
    """`reviews` is None for the whole app."""

    def __init__(self, database: Database, app: str, reviews: Sequence[Review] | None) -> None:
        self.database, self.app, self.reviews = database, app, reviews
        self.rows = Rows(database.connection, app, reviews)

    def models(self) -> list[Path]:
        """List the models to delete: TRRGen learns from replies, and HSAPA from votes."""
        home, whole = self.database.home, self.reviews is None
        answered = whole or self.rows.have_replies()
        voted = whole or any(review.thumbs_up is not None for review in self.reviews or ())
        ranker = versions.ranker_path(home, self.app)
        found = sorted(versions.folder_of(home, self.app).glob("*"))
        return [path for path in found if (voted if path == ranker else answered)]

    def snapshots(self) -> list[Path]:
        home = self.database.home
        found = [
            path for path in snapshots(home) if path.suffix != ".sqlite" or self.rows.are_in(path)
        ]
        return [*found, *(home / "snapshots").glob("unfinished-*")]

    def run(self) -> None:
        """Erase the database last, so that a second run after a crash still finds what to erase."""
        database = self.database
        for path in (*self.snapshots(), *self.models()):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.rows.overwrite_deleted_text()
        with database.transaction():
            if self.reviews is None:
                database.profiles.path(self.app).unlink(missing_ok=True)
                # An older version left a copy here of what was set before the first import.
                if DEFAULT_APP not in database.apps():
                    database.profiles.path(DEFAULT_APP).unlink(missing_ok=True)
            else:
                self._forget_examples()
                self._forget_names()
            self.rows.delete()
            database.revise([self.app])
        if not self.rows.rewrite_file():
            raise ReviewbotError(
                "It is erased, but store.sqlite-wal may keep a copy until other commands end."
            )

    def _forget_examples(self) -> None:
        """Take the reviews out of saved answers, which have them as examples."""
        texts = {normalised(review.clipped) for review in self.reviews or ()}
        for answer in self.database.answers.of(self.app):
            left = tuple(like for like in answer.like if normalised(like) not in texts)
            if not left:
                self.database.answers.remove(self.app, answer.number or 0)
            elif left != answer.like:
                self.database.answers.save(self.app, replace(answer, like=left))

    def _forget_names(self) -> None:
        """Take names out of retired drafts, which stay retired without them."""
        if retired := self.database.profiles.rules(self.app).retired:
            from reviewbot.text.names import Names  # slow to import

            history = self.database.history(self.app).recent()
            names = Names(history.pairs, history.own_name)
            for text in retired:
                self.database.answers.unretire(self.app, text)
                self.database.answers.retire(self.app, names.mask(text))
