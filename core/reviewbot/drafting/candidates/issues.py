"""Candidates from a known issue: its reply for today, in the developer's frame."""

from collections.abc import Callable, Iterator, Sequence

from reviewbot.drafting.candidates import starters
from reviewbot.drafting.candidates.saved import sentences_of
from reviewbot.drafting.draft import Candidate, Check
from reviewbot.drafting.framing import Framing
from reviewbot.drafting.reports import Report, Standing
from reviewbot.issues import Issue
from reviewbot.profile import Contacts
from reviewbot.text.editing import fill, without_sign_off
from reviewbot.text.language import language_of
from reviewbot.text.sentences import Sentence, Sentences, join


def candidates(
    issue: Issue,
    report: Report,
    languages: Sequence[str],
    contacts: Contacts,
    framing: Callable[[str], Framing],
) -> Iterator[Candidate]:
    """Yield the reply in the first of `languages` that it has, then ever shorter forms of it."""
    texts = filter(None, (sentences_of(text, contacts) for text in issue.current_replies))
    by_language = {language_of(fill(each, "")): each for each in texts}
    language = next((each for each in (*languages, *by_language) if each in by_language), "")
    if not language or report.up_to_date or report.has_fix:
        return
    body = by_language[language]
    bodies = [_replacing(body, language), body] if report.review.earlier else [body]
    unsure = report.standing is Standing.DOUBTFUL
    checks: tuple[Check, ...] = ("unsure_match",) if unsure else ()
    checks += ("may_have_fix",) if report.has_fix is None else ()
    for sentences in (framed for each in bodies for framed in framing(language).around(each)):
        yield Candidate(
            sentences,
            "issue",
            language,
            report.chance,
            evidence=join(sentences),
            origin=issue.name,
            checks=checks,
        )


def _replacing(body: Sentences, language: str) -> Sentences:
    """Say that it replaces the earlier reply, which the store will no longer show."""
    if language not in starters.languages():
        return body
    *before, last = words = without_sign_off(body, ())
    note = Sentence(starters.library(language).replaces, last.gap)
    return (*before, last._replace(gap=" "), note, *body[len(words) :])
