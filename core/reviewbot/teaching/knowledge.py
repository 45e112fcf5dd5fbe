"""Adds, updates and removes help articles."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path

from reviewbot.database import statements
from reviewbot.drafting.statements import own_sentences, quoted
from reviewbot.errors import ReviewbotError
from reviewbot.profile import Article
from reviewbot.reviews import Pair
from reviewbot.sources import limits
from reviewbot.sources.files import Source
from reviewbot.teaching.teacher import Teacher


class Knowledge(Teacher):
    def files(self, app: str) -> dict[str, list[Article]]:
        found = defaultdict(list)
        for article in self.database.articles.of(app):
            found[article.path].append(article)
        return dict(found)

    def add(
        self, app: str, paths: Sequence[Path], encoding: str = "utf-8"
    ) -> tuple[Counter[str], list[str]]:
        """Read files and folders again, and drop the files that a folder no longer has.

        Return how many articles were "added", "changed", "unchanged" and "removed", and what could
        not be read.
        """
        from reviewbot.sources.articles import read_articles  # slow to import

        found, folders = read_articles(paths, encoding), [p.resolve() for p in paths if p.is_dir()]
        gone: dict[str, list[Article]] = {
            path: []
            for path in self.files(app)
            if any(map(Path(path).is_relative_to, folders)) and not Path(path).exists()
        }
        return self.replace(app, gone | found.by_file), found.problems

    def add_sent(self, app: str, name: str, content: bytes) -> list[str]:
        """Add a file that a client has sent, and return what could not be read of it."""
        from reviewbot.sources.articles import articles_in

        problems: list[str] = []
        source = Source(name, len(content), lambda: BytesIO(content), Path(name))
        self.replace(app, {name: articles_in(source, "utf-8", problems)})
        return problems

    def remove(self, app: str, source: str) -> int:
        """Remove a file or a folder. Return how many articles it had."""
        paths = list(self.files(app))
        chosen = [path for path in paths if Path(path).is_relative_to(Path(source).resolve())]
        # It may be given by its name alone, from another folder or another machine.
        named = [path for path in paths if source in (path, Path(path).name)]
        if not chosen and len(named) != 1:
            problem = "names several files" if named else "is not among the sources"
            raise ReviewbotError(f"{source} {problem}. See `reviewbot knowledge list`.")
        self.database.snapshot("removal")
        return self.replace(app, dict.fromkeys(chosen or named, ()))["removed"]

    def replace(self, app: str, by_file: Mapping[str, Sequence[Article]]) -> Counter[str]:
        """Put these articles in place of each file's earlier ones."""
        outcomes: Counter[str] = Counter()
        with self.changing(app):
            known, pairs = self.files(app), list(self.database.pairs(app))
            if sum(map(len, (known | dict(by_file)).values())) > limits.ARTICLES:
                raise ReviewbotError(f"An app can have {limits.ARTICLES:,} articles. Add fewer.")
            for path, articles in by_file.items():
                old = known.get(path, [])
                before, after = ({each.title for each in part} for part in (old, articles))
                outcomes["removed"] += sum(each.title not in after for each in old)
                for each in articles:
                    state = "changed" if each.title in before else "added"
                    outcomes["unchanged" if each in old else state] += 1
                if list(articles) != old:
                    self._withdraw(app, path, [a for a in old if a not in articles], pairs)
                    self.database.articles.replace(app, path, articles)
            self._restore(app)
        return outcomes

    def _withdraw(
        self, app: str, path: str, articles: Sequence[Article], pairs: Sequence[Pair]
    ) -> None:
        """Record the sentences that reached a reply only after their file was added."""
        added = self.database.articles.added_at(app, path)
        earlier = {pair.reply.text for pair in pairs if (pair.reply.at or added) < added}
        later = {pair.reply.text for pair in pairs} - earlier | {*self.database.approved(app)}
        if not (articles and later):
            return
        sentences = {s: each for each in articles for s in own_sentences("\n".join(each.passages))}
        used = quoted(sentences, later)
        for sentence in {*used} - {*quoted(used, earlier)}:
            statements.record(self.database.connection, app, sentences[sentence].label, sentence)

    def _restore(self, app: str) -> None:
        """Forget the withdrawal of any sentence that an article has again."""
        connection = self.database.connection
        withdrawn = [s for s in statements.recorded(connection, app) if s.is_from_article]
        texts = [article.text for article in self.database.articles.of(app)] if withdrawn else []
        for statement in withdrawn:
            if any(statement.text in text for text in texts):
                statements.forget(connection, app, statement)
