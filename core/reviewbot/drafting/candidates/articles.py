"""Candidates from a help article: its own sentences or steps, else its title and link."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from reviewbot.drafting.candidates import starters
from reviewbot.drafting.draft import Candidate, Check
from reviewbot.drafting.framing import Framing
from reviewbot.drafting.guard import Guard
from reviewbot.profile import Article
from reviewbot.text.language import language_of
from reviewbot.text.sentences import Sentence, Sentences, join, split
from reviewbot.text.traits import Trait, traits

LEADS_FROM = 0.4  # the chance that it answers; below this it is the last draft, with a check
FIRST_BONUS = 0.15  # in cosine; an article's first sentence is mostly its answer
STARTS = 12  # sentences that a quotation may begin with
MOST_PARTS = 3  # sentences, or lists of steps
ITEM = re.compile(r"(?:\d+\.|-) ")


def candidates(
    article: Article, chance: float, guard: Guard, framing: Callable[[str], Framing]
) -> Iterator[Candidate]:
    """Yield ever shorter forms of the most relevant quotation, and last the title and link."""
    language = language_of(article.text[:1000])
    checks: tuple[Check, ...] = () if chance >= LEADS_FROM else ("unsure_match",)
    model = Candidate(
        (), "article", language, round(chance, 3), origin=article.title, checks=checks
    )
    for body in _bodies(article, language, guard):
        for sentences in framing(language).around(body, thank=True):
            candidate = replace(model, sentences=sentences, evidence=join(sentences))
            # The guard would cut a faulty sentence, and half an instruction is worse than none.
            if not any(guard.objection(sentence.text, candidate) for sentence in body):
                yield candidate


def _bodies(article: Article, language: str, guard: Guard) -> Iterator[Sentences]:
    link = Sentence(article.url)
    for quotation in _quotations(article, guard):
        if article.url:
            yield (*quotation[:-1], quotation[-1]._replace(gap="\n"), link)
        yield quotation
    if article.url and language in starters.languages():
        yield Sentence(f"{starters.library(language).article} “{article.title}”", "\n"), link


def _quotations(article: Article, guard: Guard) -> Iterator[Sentences]:
    """Yield runs from the sentence that is most like the review. A list of steps stays whole."""
    parts = [part for passage in article.passages for part in _parts(passage)]
    starts = [n for n, part in enumerate(parts) if n == 0 or _can_begin(part)][:STARTS]
    guard.filter.read(parts[n][0].text for n in starts)

    def relevance(n: int) -> float:
        cosine = guard.filter.vector(parts[n][0].text) @ guard.analysis.vector
        return float(cosine) + (FIRST_BONUS if n == 0 else 0)

    start = max(starts, key=relevance)
    run = parts[start : start + MOST_PARTS]
    for end in range(len(run), 0, -1):
        quotation = tuple(sentence for part in run[:end] for sentence in part)
        rest = parts[start + end : start + end + 1]
        # Without the steps or the warning that follow, it would not be the answer.
        needed = any(len(part) > 1 or Trait.WARNING in traits(part[0].text) for part in rest)
        has_steps = any(len(part) > 1 for part in run[:end])
        if not quotation[-1].text.endswith(":") and (has_steps or not needed or not article.url):
            yield quotation


def _parts(passage: str) -> list[Sentences]:
    """Split a paragraph into its sentences, and keep a list with the sentence that leads to it."""
    first, *items = passage.splitlines()
    if ITEM.match(first):
        first, items = "", [first, *items]
    sentences = split(first)
    if sentences:
        sentences[-1] = sentences[-1]._replace(gap="\n")
    if not items:
        return [(sentence,) for sentence in sentences]
    steps = (*sentences[-1:], *(Sentence(item, "\n") for item in items))
    return [*((sentence,) for sentence in sentences[:-1]), steps]


def _can_begin(part: Sentences) -> bool:
    return not (traits(part[0].text) & Trait.DEPENDENT or ITEM.match(part[0].text))
