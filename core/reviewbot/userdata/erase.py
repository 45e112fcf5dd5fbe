"""Erases reviews, or a whole app, from everything in reviewbot's folder."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from reviewbot.database import DEFAULT_APP, Database, erasure, statements
from reviewbot.database.apps import Apps
from reviewbot.database.erasure import Connection, Found
from reviewbot.database.identity import is_distinctive, person
from reviewbot.database.profiles import names_of
from reviewbot.database.tombstones import Tombstones
from reviewbot.errors import ReviewbotError
from reviewbot.files import slug
from reviewbot.issues import Issue, Mark
from reviewbot.models import versions
from reviewbot.profile import Answer
from reviewbot.reviews import normalised
from reviewbot.text.sentences import NAME
from reviewbot.userdata.copies import Copy, Kind, copies_in
from reviewbot.userdata.search import Search, mentions

# Files are also searched byte by byte, for text that no table of theirs lists. Each needle costs a
# pass over each file. A piece is short enough to survive the page breaks of a database.
NEEDLES = 200
PIECE = re.compile(r'[^"\\\n]{40,80}')


class Home:
    """The database and every copy of it. An app may be left only in a copy."""

    def __init__(self, database: Database) -> None:
        self.database, self.copies = database, copies_in(database.home)
        live = database.apps()
        former = {name: app for app in live for name in names_of(database.connection, app)}
        self._apps = former | {app: app for app in live}

    def app_of(self, name: str) -> str:
        """Return today's id of an app that a copy names."""
        return self._apps.get(name, name)

    def find_app(self, wanted: str | None, whole_name: bool = False) -> str:
        ids = set(self.database.apps())
        if wanted not in ids and (wanted or not ids):
            for copy in self.copies:
                ids.update(self.app_of(a) for apps in copy.ask(erasure.apps_in) for a in apps or ())
        if not ids:
            raise ReviewbotError("reviewbot has no app, so there is nothing to erase.")
        apps = Apps(sorted(ids), self.database.profiles)
        app = apps.existing(wanted)
        if whole_name and wanted and not apps.named(wanted):
            raise ReviewbotError(f"To erase all of {app} without a question, give its whole name.")
        return app


class Erasure:
    """Works out what is to go, and deletes it on `run`. A subclass says what is erased."""

    def __init__(self, home: Home) -> None:
        self.home, self.database = home, home.database
        self.texts: set[str] = set()  # normalised
        self.needles: set[bytes] = set()
        self.model_paths: set[Path] = set()
        self.sources: set[Copy] = set()  # those in which a second run would find it again

    @cached_property
    def holders(self) -> list[Copy]:
        """List the files and folders that hold it, or may."""
        return list(filter(self._holds, self.home.copies))

    def paths(self, kind: Kind) -> list[Path]:
        return [copy.path for copy in self.holders if copy.kind is kind]

    def run(self) -> None:
        """Erase in an order that lets a second run finish the work after a crash."""
        connection = self.database.connection
        # Another command may have taken a snapshot while the question waited.
        later = [copy for copy in copies_in(self.database.home) if copy not in self.home.copies]
        held = (*self.holders, *filter(self._holds, later))
        doomed = [copy for copy in held if copy.kind is not Kind.OTHER]
        erasure.overwrite_deleted_text(connection)
        with self.database.transaction():
            self._prepare()
        for copy in doomed:
            if copy not in self.sources:
                copy.delete()
        with self.database.transaction():
            self._delete_rows()
        for copy in self.sources:
            copy.delete()
        if not erasure.rewrite_file(connection):
            raise ReviewbotError(
                "It is erased, but store.sqlite-wal may keep a copy while another command is "
                "reading. Run this again once that has ended."
            )

    def _prepare(self) -> None:
        """Do what needs the copies, before they are deleted."""

    def _delete_rows(self) -> None:
        raise NotImplementedError

    def _is_example(self, example: str) -> bool:
        return normalised(example) in self.texts

    def _holds(self, copy: Copy) -> bool:
        def lists_it(connection: Connection) -> bool:
            reviews = erasure.keys_by_text(connection, lambda text: normalised(text) in self.texts)
            return bool(reviews) or any(map(self._is_example, erasure.examples_in(connection)))

        always = copy.kind in (Kind.UNFINISHED, Kind.FITTED)
        if always or copy in self.sources or copy.path in self.model_paths:
            return True
        # One that cannot be read cannot be shown to be free of the text.
        answers = (bool(self.texts) if each is None else each for each in copy.ask(lists_it))
        return any(answers) or copy.has_any(self.needles)

    def _add_models(self, app: str, generator: bool, ranker: bool) -> None:
        """Mark the app's models, and the zips that have them."""
        folder = self.database.home
        for name in names_of(self.database.connection, app):
            if self.home.app_of(name) != app:  # a package that was once set by mistake
                continue
            ranker_path = versions.ranker_path(folder, name)
            found = versions.folder_of(folder, name).glob("*")
            self.model_paths.update(p for p in found if (ranker if p == ranker_path else generator))
            if generator:  # a backup's folder, and the start of a bundle's list of replies
                self.needles |= _encoded([f"models/{slug(name)}/", f'{{"app":{_quoted(name)},"r'])
            elif ranker:
                self.needles |= _encoded([f"models/{slug(name)}/{ranker_path.name}"])


class AppErasure(Erasure):
    def __init__(self, home: Home, app: str) -> None:
        super().__init__(home)
        self.app = app
        texts = list(filter(is_distinctive, erasure.texts_of(self.database.connection, app)))
        self.texts, self.needles = set(map(normalised, texts)), _needles(texts)
        self._add_models(app, generator=True, ranker=True)
        for copy in home.copies:
            if any(app in map(home.app_of, apps or ()) for apps in copy.ask(erasure.apps_in)):
                self.sources.add(copy)

    def _delete_rows(self) -> None:
        database = self.database
        names = {*names_of(database.connection, self.app), DEFAULT_APP}
        erasure.delete_app(database.connection, self.app)
        # An older version left a copy of what was set before the first import under DEFAULT_APP.
        for name in names - set(database.apps()):
            database.profiles.path(name).unlink(missing_ok=True)


class ReviewErasure(Erasure):
    """Erases the reviews that match in `app`, or in any app if that is None."""

    def __init__(self, home: Home, search: Search, app: str | None) -> None:
        super().__init__(home)
        self.search = search
        self.live, self.copied = self._find(app)
        self.found = [*self.live, *self.copied]
        written = [version for each in self.found for version in each.versions]
        texts = list(dict.fromkeys(text for v in written for text in (v.text, v.clipped)))
        self.texts = set(map(normalised, texts))
        self.names = {
            name for name in (search.author, *(v.author for v in written)) if person(name)
        }
        # Words alone can also find an example of a review that was never imported.
        self.phrase = "" if search.id or search.author else normalised(search.text)

        self.needles = _needles(texts)
        if self.found:
            self.needles |= _encoded(islice((n for n in self.names if " " in n.strip()), NEEDLES))
        elif self.phrase:
            self.needles = _encoded([search.text.strip()])
        self.apps = {self._app(each) for each in self.found}
        for name in self.apps:
            own = [each for each in self.found if self._app(each) == name]
            # TRRGen learns from replies, and HSAPA from votes.
            voted = any(each.latest.thumbs_up is not None for each in own)
            self._add_models(name, generator=any(each.answered for each in own), ranker=voted)

    def only_in_copies(self) -> list[Found]:
        """List each review once that the database itself no longer has."""
        seen, found = {mark for each in self.live for mark in each.marks()}, []
        for each in reversed(self.copied):
            if seen.isdisjoint(each.marks()):
                found.append(each)
            seen |= each.marks()
        return found

    def changed_answers(self) -> list[tuple[str, Answer, Answer | None]]:
        """List each saved answer that changes: its app, itself, and what is left of it."""
        found = []
        for app in self.database.apps():
            for answer in self.database.answers.of(app):
                like = tuple(example for example in answer.like if not self._is_example(example))
                text = self._without_names(answer.text, "{name}", first_names=False)
                left = replace(answer, like=like, text=text)
                if left != answer or self._quotes(text):
                    found.append((app, answer, left if like and not self._quotes(text) else None))
        return found

    def changed_issues(self) -> list[tuple[str, Issue]]:
        """List each known issue that changes: its app, and what is left of it."""
        found = []
        for app in self.database.apps():
            for issue in self.database.issues.of(app):
                changes = {
                    "like": tuple(text for text in issue.like if not self._is_example(text)),
                    "marks": tuple(mark for mark in issue.marks if not self._is_erased(mark)),
                    "replies": {
                        state: tuple(filter(None, map(self._cleaned, texts)))
                        for state, texts in issue.replies.items()
                    },
                }
                if (left := issue.model_copy(update=changes)) != issue:
                    found.append((app, left))
        return found

    def _is_erased(self, mark: Mark) -> bool:
        """A mark may have outlived its review, if that review's import was undone."""
        alone = not (self.search.id or self.search.text)
        theirs = alone and normalised(mark.author or "") == normalised(self.search.author) != ""
        return theirs or self._is_example(mark.text)

    def _cleaned(self, text: str) -> str:
        """Return the developer's own text without the author's name, or "" if it has the review."""
        return "" if self._quotes(text) else self._without_names(text, "{name}", first_names=False)

    def own_texts_left(self) -> list[str]:
        """List the developer's own texts that have the words which were searched for."""
        database, texts = self.database, list[str]()
        for app in database.apps():
            texts += [each.text for each in database.profiles.statements(app) if not each.fate]
            texts += [*database.answers.retired(app), *database.answers.kept(app).values()]
            texts += [article.text for article in database.articles.of(app)]
        return [text for text in texts if self.phrase and self.phrase in normalised(text)]

    def _app(self, review: Found) -> str:
        return self.home.app_of(review.latest.app)

    def _find(self, app: str | None) -> tuple[list[Found], list[Found]]:
        """Search everywhere. Then find the same reviews where they have other words or no name."""

        def matching(connection: Connection) -> list[Found]:
            found = erasure.load(connection, self.search.keys_in(connection))
            return [each for each in found if app in (None, self._app(each))]

        direct = matching(self.database.connection)
        for copy in self.home.copies:
            if found := [each for part in copy.ask(matching) for each in part or ()]:
                self.sources.add(copy)
                direct += found
        marks = {(self._app(each), mark) for each in direct for mark in each.marks()}
        ids = {review_id for _, (review_id, _) in marks}

        def same(connection: Connection) -> list[Found]:
            found = erasure.load(connection, erasure.keys_by_id(connection, ids))
            return [f for f in found if any((self._app(f), m) in marks for m in f.marks())]

        if not direct:
            return [], []
        copied = [f for copy in self.home.copies for part in copy.ask(same) for f in part or ()]
        return same(self.database.connection), copied

    def _is_example(self, example: str) -> bool:
        """Tell whether an example is an erased review, a long part of one, or has one in it."""
        text = normalised(example)
        if text in self.texts or (self.phrase and self.phrase in text) or self._quotes(text):
            return True
        return is_distinctive(text) and any(text in whole for whole in self.texts)

    def _quotes(self, text: str) -> bool:
        text = normalised(text)
        return any(whole in text and is_distinctive(whole) for whole in self.texts)

    def _prepare(self) -> None:
        tombstones, answers = Tombstones(self.database.connection), self.database.answers
        for each in dict.fromkeys(self.found):
            tombstones.add(self._app(each), each.ids, each.versions)
        if self.changed_answers() or self.changed_issues():
            erasure.delete_vectors(self.database.connection)
        for app, answer, left in self.changed_answers():
            if left:
                answers.save(app, left)
            else:
                answers.remove(app, answer.number or 0)
        for app, issue in self.changed_issues():
            self.database.issues.save(app, issue)
        for app in self.database.apps():
            self._clean_statements(app)
        for app in self.apps:
            self._mask_retired(app)
            self._drop_kept(app)
            self._drop_topics(app)

    def _drop_topics(self, app: str) -> None:
        """Forget the alerts, and the topics that may be named after an erased review's words."""
        topics = self.database.topics
        topics.forget_alerts(app)
        named = (each for each in topics.of(app).values() if not each.renamed)
        topics.remove(t.key for t in named if any(normalised(t.name) in x for x in self.texts))

    def _clean_statements(self, app: str) -> None:
        """Clean the record of former texts, to which the steps before have just added."""
        connection = self.database.connection
        for each in statements.recorded(connection, app):
            text = (
                ""
                if self.phrase and self.phrase in normalised(each.text)
                else self._cleaned(each.text)
            )
            if text != each.text:
                statements.forget(connection, app, each)
                if text:
                    statements.record(connection, app, each.source, text)

    def _drop_kept(self, app: str) -> None:
        """Forget the kept sentences that only an erased reply had, or that name its reviewer."""
        if kept := self.database.answers.kept(app):
            from reviewbot.drafting.statements import quoted  # slow to import

            erased = {each.key for each in self.live}
            pairs = self.database.pairs(app)
            others = quoted(kept, {p.reply.text for p in pairs if p.review.key not in erased})
            for text, wording in kept.items():
                if text not in others or {self._cleaned(text), self._cleaned(wording)} != {
                    text,
                    wording,
                }:
                    self.database.answers.unkeep(app, text)

    def _delete_rows(self) -> None:
        # A key may have gone to another review while the question waited.
        connection = self.database.connection
        marks = {each.key: each.marks() for each in self.live}
        same = [each for each in erasure.load(connection, marks) if each.marks() & marks[each.key]]
        if self.found:
            erasure.delete_reviews(connection, same)
        self.database.revise({each.latest.app for each in same})

    def _mask_retired(self, app: str) -> None:
        """Take names out of retired drafts, which stay retired without them."""
        if retired := self.database.answers.retired(app):
            from reviewbot.text.names import Names  # slow to import

            history = self.database.history(app).recent()
            names = Names(history.pairs, history.own_name)
            for text, reach in retired.items():
                self.database.answers.unretire(app, text)
                if not self._quotes(text):
                    masked = self._without_names(names.mask(text), NAME, first_names=True)
                    self.database.answers.retire(app, masked, reach)

    def _without_names(self, text: str, slot: str, first_names: bool) -> str:
        names = [name for name in self.names if " " in name.strip()]
        if first_names:
            names += [name.split()[0] for name in self.names]
        for name in names:
            for start, end in reversed(list(mentions(name, text))):
                text = text[:start] + slot + text[end:]
        return text


def _needles(texts: Sequence[str]) -> set[bytes]:
    pieces = (piece for text in texts for piece in PIECE.findall(text))
    return _encoded(islice(chain(filter(is_distinctive, texts), pieces), NEEDLES))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _encoded(texts: Iterable[str]) -> set[bytes]:
    return {text.encode().lower() for text in texts}
