"""`Assistant`, the only way to the models: it analyses, drafts, completes and tailors."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from reviewbot.caches import AppCache, kept_vectors
from reviewbot.database import Database
from reviewbot.database.analyses import Summary, keep_summaries, summaries
from reviewbot.drafting import chat
from reviewbot.drafting.audit import Aside, Audit, all_set_aside, going_with
from reviewbot.drafting.declared import Declared, Examples, HelpCentre, Matches
from reviewbot.drafting.draft import Change, Draft, Opening
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.openings import write_openings
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.reports import Report, Reports, reply_of, searched
from reviewbot.drafting.tailoring import EXAMPLES, Tailoring
from reviewbot.errors import ReviewbotError
from reviewbot.histories import Histories
from reviewbot.issues import Issue
from reviewbot.models import versions
from reviewbot.models.arrays import Floats
from reviewbot.models.classifiers import ReviewClassifier
from reviewbot.models.device import choose_device, gpu_errors
from reviewbot.models.download import ENCODER, opener_folder
from reviewbot.models.encoder import Encoder
from reviewbot.models.opener import Opener
from reviewbot.models.problems import ProblemMatcher, topic_gist
from reviewbot.reviews import Earlier, Progress, Review, digest, no_progress
from reviewbot.settings import Settings
from reviewbot.text.names import Names
from reviewbot.triage.analysis import RULES_VERSION, Analyser, Analysis, recently_edited, urgency
from reviewbot.triage.helpfulness import Ranker

BATCH = 64
STORED_TOGETHER = 500  # analyses; Ctrl-C loses at most so many
AUDITED = 200  # reviews


class Assistant:
    """Follows the database: a new reply, model or profile applies to the next call.

    The device is the one in the settings, unless one is given. With `warn`, a damaged TRRGen is
    reported there and left out, and is no error. `opener` may be one that is loading already,
    or that runs in another process.
    """

    def __init__(
        self,
        database: Database,
        device: torch.device | None = None,
        warn: Callable[[str], None] | None = None,
        opener: Opener | None = None,
    ) -> None:
        self.database, self.warn = database, warn
        self.device = device or choose_device(Settings.of(database.home).device)
        with gpu_errors(self.device):
            self.encoder = Encoder(ENCODER.folder(), self.device)
            self.analyser = Analyser(self.encoder, ReviewClassifier.shipped(self.device))
            self.histories = Histories(database, self.analyser, warn)
        self.opener, self._threads = opener or Opener(), torch.get_num_threads()
        threadpool_limits(1, "blas")  # NumPy's idle threads would spin, and so slow torch's own
        self._rankers = AppCache[Ranker]()
        self._declared = AppCache[Declared]()
        self._reported: dict[Review, Analysis] = {}  # so that a decision need not wait for them
        self._help_centres = AppCache[HelpCentre]()

    def analyse(
        self, reviews: Sequence[Review], progress: Progress = no_progress
    ) -> list[Analysis]:
        """Find each review's subject, flags and helpfulness. Every review must name its app."""
        with gpu_errors(self.device):
            analyses = self.analyser.analyse(reviews, progress)
            for app, rows in _by_app(reviews):
                scored = self._ranker(app).score([analyses[row] for row in rows])
                for row, analysis in zip(rows, scored, strict=True):
                    analyses[row] = analysis
        return analyses

    def most_urgent(
        self,
        reviews: Sequence[Review],
        limit: int,
        wanted: Callable[[Summary], bool] = lambda _: True,
        progress: Progress = no_progress,
    ) -> tuple[list[Analysis], int]:
        """Rank all of these stored reviews. Return the first `limit`, and how many are `wanted`."""
        known = self._summaries(reviews)
        fresh: dict[int | None, Analysis] = {}
        for analysis in self._fill(known, reviews, progress):
            if len(fresh) < 2 * limit:  # saves analysing them again, in bounded memory
                fresh[analysis.review.key] = analysis
        passing = _by_urgency([review for review in reviews if wanted(known[review.key])], known)
        rest = [review for review in passing[:limit] if review.key not in fresh]
        fresh |= {analysis.review.key: analysis for analysis in self.analyse(rest, progress)}
        return [fresh[review.key] for review in passing[:limit]], len(passing)

    def by_urgency(self, reviews: Sequence[Review]) -> list[Review]:
        return _by_urgency(reviews, self.summaries(reviews, reviews))

    def summaries(
        self, reviews: Sequence[Review], wanted: Sequence[Review], progress: Progress = no_progress
    ) -> dict[int | None, Summary]:
        """Return what is known of these stored reviews, after analysing the `wanted` ones."""
        known = self._summaries(reviews)
        for _ in self._fill(known, wanted, progress):
            pass
        return known

    def _fill(
        self, known: dict[int | None, Summary], reviews: Sequence[Review], progress: Progress
    ) -> Iterator[Analysis]:
        """Analyse and store those that are not `known`, and add them to it."""
        missing = [review for review in reviews if review.key not in known]
        for start in range(0, len(missing), STORED_TOGETHER):
            progress("Reading reviews", start, len(missing))
            for analysis, summary in self.store_analyses(missing[start : start + STORED_TOGETHER]):
                known[analysis.review.key] = summary
                yield analysis

    def not_analysed(self, reviews: Sequence[Review]) -> list[Review]:
        """List the stored reviews that ranking would first have to analyse."""
        known = self._summaries(reviews)
        return [review for review in reviews if review.key not in known]

    def store_analyses(self, reviews: Sequence[Review]) -> list[tuple[Analysis, Summary]]:
        analyses = self.analyse(reviews)
        with gpu_errors(self.device):
            rows = iter(self._read([each.review for each in analyses if each.states_problem]))
        found = []
        for each, inputs in zip(analyses, self._inputs(reviews), strict=True):
            gist = topic_gist(next(rows)).astype("<f2").tobytes() if each.states_problem else b""
            about = each.flags, each.helpfulness, each.subject, each.language
            found.append((each, Summary(inputs, *about, gist)))
        with self.database.transaction():
            keep_summaries(self.database.connection, [(a.review.key, s) for a, s in found])
        return found

    def draft(
        self,
        analyses: Sequence[Analysis],
        progress: Progress = no_progress,
        declined: Sequence[Collection[str]] | None = None,
    ) -> list[list[Draft]]:
        """Return up to three drafts for each review, best first, and none of those `declined`."""
        drafts: dict[int, list[Draft]] = {}
        with gpu_errors(self.device):
            for app, rows in _by_app([analysis.review for analysis in analyses]):
                pipeline = self.pipeline(app, progress)
                for start in range(0, len(rows), BATCH):
                    batch = rows[start : start + BATCH]
                    unwanted = declined and [declined[row] for row in batch]
                    chosen = [analyses[row] for row in batch]
                    matches = self.matches(app, chosen, progress)
                    found = pipeline.draft(chosen, self.openings(app, chosen), matches, unwanted)
                    drafts.update(zip(batch, found, strict=True))
                    progress("Drafting", len(drafts), len(analyses))
        return [drafts[row] for row in range(len(analyses))]

    def matches(
        self, app: str, analyses: Sequence[Analysis], progress: Progress = no_progress
    ) -> list[Matches] | None:
        """Find each review's known issues, saved answers and articles. None if the app has none."""
        database = self.database
        own, articles = (database.issues.of(app), database.answers.of(app)), database.articles
        revision = articles.revision(app)
        if not (any(own) or any(revision)):
            return None
        state, read = (
            (*own, database.profiles.statements(app)),
            partial(self.read, progress=progress),
        )
        declared = self._declared.get(app, state, lambda _: Declared(*state, self.matcher, read))
        help_centre = self._help_centres.get(
            app, revision, lambda _: HelpCentre(articles.of(app), self.matcher, read)
        )
        # Not kept, since the database holds nothing of a review that was only drafted for.
        rows = self._read([analysis.review for analysis in analyses])
        return declared.match(analyses, rows, help_centre)

    def reports(
        self,
        issue: Issue,
        stored: Sequence[Review],
        since: int | None = None,
        progress: Progress = no_progress,
    ) -> list[Report]:
        """Find which of an app's reviews have to do with the issue, the likeliest first."""
        if not stored:
            return []
        reports = Reports(issue, self.database.profiles.statements(stored[0].app))
        compared = searched(issue, stored, since)
        with gpu_errors(self.device):
            found = Examples.of(issue, self._read).chances(
                self.matcher, compared, self.read(compared, progress)
            )
            chances = {review.key: chance for review, chance in zip(compared, found, strict=True)}
            near = [r for r in stored if reports.concerns(r, chances.get(r.key, 0))]
            known = {review: self._reported.get(review) for review in near}
            fresh = iter(self.analyse([review for review in near if not known[review]]))
            analyses = [known[review] or next(fresh) for review in near]
        self._reported = {analysis.review: analysis for analysis in analyses}
        standing = (reports.of(each, chances.get(each.review.key, 0)) for each in analyses)
        return sorted(filter(None, standing), key=lambda report: -report.chance)

    def issue_draft(
        self, issue: Issue, report: Report, progress: Progress = no_progress
    ) -> Draft | None:
        """Return the issue's reply for one review, in place of any that it has. None if barred."""
        review = report.review
        if review.reply and not review.earlier:
            review = replace(review, earlier=Earlier(reply_of(review), review.rating, edited=False))
            report = replace(report, analysis=replace(report.analysis, review=review))
        with gpu_errors(self.device):
            return self.pipeline(review.app, progress).issue_draft(issue, report)

    def audit(self, app: str, waiting: Sequence[Review], progress: Progress = no_progress) -> Audit:
        """Draft for the newest reviews from the history alone, to see which sentences are used."""
        pipeline = self.pipeline(app, progress)
        answered = [pair.review for pair in reversed(pipeline.voice.history.pairs[-AUDITED:])]
        reviews = [replace(review, author="") for review in [*waiting, *answered][:AUDITED]]
        if not reviews:
            raise ReviewbotError(f"{app} has no reviews to draft for. Import some first.")
        drafts: list[list[Draft]] = []
        with gpu_errors(self.device):
            analyses = self.analyser.analyse(reviews, progress)
            for start in range(0, len(analyses), BATCH):
                drafts += pipeline.draft(analyses[start : start + BATCH])
                progress("Drafting", len(drafts), len(analyses))
            return Audit(pipeline.voice, drafts)

    def set_aside(self, app: str, progress: Progress = no_progress) -> list[Aside]:
        """List the past sentences that are never offered, the commonest first."""
        with gpu_errors(self.device):
            return all_set_aside(self.pipeline(app, progress).voice)

    def would_retire(self, app: str, text: str, progress: Progress = no_progress) -> list[str]:
        """List the other sentences that would go with this text, at the widest `Reach`."""
        declared = (each.text for each in self.database.profiles.statements(app) if not each.fate)
        with gpu_errors(self.device):
            return going_with(text, self.pipeline(app, progress).voice, declared)

    @cached_property
    def matcher(self) -> ProblemMatcher:
        return ProblemMatcher.shipped(torch.device("cpu"))

    def read(self, texts: Sequence[Review], progress: Progress = no_progress) -> list[Floats]:
        """Return the matcher's row for each text. The database keeps them for the next time."""
        keys = self._reading_keys(texts)
        with gpu_errors(self.device):
            rows = kept_vectors(
                self.database,
                dict(zip(keys, texts, strict=True)),
                lambda new: self._read(new, progress),
            )
        return [rows[key] for key in keys]

    def gists(self, phrases: Sequence[str]) -> Floats:
        """Place phrases among the problems that reviews state."""
        with gpu_errors(self.device):
            return np.array(list(map(topic_gist, self._read([Review(p, None) for p in phrases]))))

    def not_read(self, texts: Sequence[Review]) -> list[Review]:
        keys = self._reading_keys(texts)
        kept = self.database.digests_with_vectors(keys)
        return [text for text, key in zip(texts, keys, strict=True) if key not in kept]

    def _reading_keys(self, texts: Sequence[Review]) -> list[str]:
        version = self.matcher.version
        return [digest(version, each.rating, each.text) for each in texts]

    def _read(self, texts: Sequence[Review], progress: Progress = no_progress) -> list[Floats]:
        """Compute the matcher's rows, rounded as the database would keep them."""
        rows = self.matcher.read(self.encoder, self.analyser.classifier, texts, progress)
        return [row.astype("<f2").astype(np.float32) for row in rows]

    def openings(self, app: str, analyses: Sequence[Analysis]) -> list[Opening | None] | None:
        """Write an opening for each review. Return None if that model is off or not downloaded."""
        if not (folder := opener_folder(self.database.home)):
            return None
        write = partial(
            self.opener.write, folder, category=self.database.profiles.get(app).category
        )
        try:
            return write_openings(analyses, write, self.encoder)
        except ReviewbotError as error:
            if not self.warn:
                raise
            self.warn(str(error))
            return None

    def leading(self, analysis: Analysis, declined: Collection[str] = ()) -> list[Draft]:
        """Return the first of `draft`'s drafts, where they are certain without writing any."""
        app = analysis.review.app
        with gpu_errors(self.device):
            (matches,) = self.matches(app, [analysis]) or [Matches()]
            if not (matches.issues or matches.answers or matches.articles):
                return []
            return self.pipeline(app).leading(analysis, matches, declined)

    def share_cpu(self, shared: bool) -> None:
        """Use one thread while another process writes openings, since several would stall."""
        torch.set_num_threads(1 if shared else self._threads)

    def names(self, app: str) -> Names:
        """Return what the app's history shows of which words are people's names."""
        return self.pipeline(app).voice.filter.names

    def complete(self, analysis: Analysis, typed: str) -> str:
        """Continue a reply that is being typed. Return "" when unsure."""
        with gpu_errors(self.device):
            own = self.pipeline(analysis.review.app).own
            return own.completer.for_review(analysis).complete(typed) if own else ""

    def tailor(self, analysis: Analysis, draft: str, change: Change) -> Draft:
        """Have the larger model in the settings fit, shorten or translate a draft."""
        tailoring = self.tailoring(analysis, draft, change)
        settings = Settings.of(self.database.home)
        return tailoring.finish(asyncio.run(chat.ask(settings, tailoring.prompt())))

    def tailoring(self, analysis: Analysis, draft: str, change: Change) -> Tailoring:
        """Return the steps of `tailor`, for a caller that must not wait for the larger model."""
        pipeline = self.pipeline(analysis.review.app)
        examples = pipeline.own.matcher.nearest_replies(analysis, EXAMPLES) if pipeline.own else []
        return Tailoring(Guard(pipeline.voice.filter, analysis), examples, draft, change)

    def warming(self, app: str) -> Iterator[None]:
        """Load an app in short steps, and keep it for the next start. Errors wait for a request."""
        with suppress(ReviewbotError):
            own = self.pipeline(app).own
            yield
            self.draft(self.analyse([Review("Thanks", 5, app)]))
            for named in (True, False) if own else ():
                yield
                assert own
                own.completer.ngrams(named)
            yield from own.past.warming() if own else ()
            self.pipeline(app)
            self.histories.save(app)

    def pipeline(self, app: str, progress: Progress = no_progress) -> Pipeline:
        return self.histories.pipeline(app, progress)

    def _summaries(self, reviews: Sequence[Review]) -> dict[int | None, Summary]:
        stored = summaries(self.database.connection, {review.app for review in reviews})
        return {
            review.key: summary
            for review, inputs in zip(reviews, self._inputs(reviews), strict=True)
            if (summary := stored.get(review.key)) and summary.inputs == inputs
        }

    def _inputs(self, reviews: Sequence[Review]) -> list[str]:
        """Return a digest of everything that each review's analysis depends on."""
        models = {
            app: digest(
                RULES_VERSION, self.analyser.version, self.matcher.version, self._ranker_state(app)
            )
            for app in {review.app for review in reviews}
        }
        return [
            digest(models[r.app], r.rating, r.text, r.language, recently_edited(r)) for r in reviews
        ]

    def _ranker_state(self, app: str) -> tuple[str, str, str, int]:
        profile, path = (
            self.database.profiles.get(app),
            versions.ranker_path(self.database.home, app),
        )
        adapted_at = path.stat().st_mtime_ns if path.exists() else 0
        return profile.name, profile.category, profile.description, adapted_at

    def _ranker(self, app: str) -> Ranker:
        def load(_: Ranker | None) -> Ranker:
            path = versions.ranker_path(self.database.home, app)
            return Ranker(
                self.encoder, self.database.profiles.get(app), path if path.exists() else None
            )

        return self._rankers.get(app, self._ranker_state(app), load)


def _by_urgency(reviews: Sequence[Review], known: Mapping[int | None, Summary]) -> list[Review]:
    return sorted(reviews, key=lambda r: urgency(known[r.key].flags, known[r.key].helpfulness))


def _by_app(reviews: Sequence[Review]) -> Iterator[tuple[str, list[int]]]:
    """Yield each app's rows, shortest review first, so that a batch needs little padding."""
    order = sorted(range(len(reviews)), key=lambda row: len(reviews[row].text))
    for app in dict.fromkeys(review.app for review in reviews):
        yield app, [row for row in order if reviews[row].app == app]
