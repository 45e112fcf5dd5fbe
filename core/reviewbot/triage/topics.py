"""Groups reviews by their problem, and names each group in the reviewers' own words."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import regex
from numpy.typing import NDArray
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from reviewbot.models.arrays import Floats
from reviewbot.text.contacts import CONTACT
from reviewbot.text.phrases import fold, words

APART = 0.42  # the mean distance at which topics stay apart; higher makes fewer and looser ones
JOINS_FROM = 0.65  # the cosine to a topic's centre from which a review joins it
CLUSTERED = 3000  # reviews at most, since clustering is quadratic
SAME_TOPIC = 0.82  # the cosine between two centres from which they are one topic
SAME_NAMED = 0.77  # the same for the mean of that cosine and the one between their names
SMALLEST, SMALLEST_SHARE = 3, 0.005  # of a new topic, among the clustered reviews
NAMED_FROM = 120  # reviews, from all over a group
SHARED_BY = 0.15  # of those, which must use each word of an opening's point
LONGEST_NAME = 5  # words
CANDIDATES = 40
WRITTEN = 0.03  # what an opening's point gains for being a whole clause
LONGEST_POINT = 7  # words
OPENING_LEAD = regex.compile(
    r"^(?:Sorry that|Thanks for suggesting(?! that)) "
    r"(?:you(?:'re| are)? (?:find |feel |seeing )?)?(?:your |the |it )?"
)
ONE_WORD = 0.1  # what a name loses for having only one
WORTH = 0.05  # what a phrase's frequency counts for, beside its cosine to the group
# A word, or a run of one script where words have no spaces.
WORD = regex.compile(
    r"[\p{Han}\p{Katakana}ー]+|\p{Hiragana}+|[\w--[\p{Han}\p{Katakana}\p{Hiragana}]]+(?:'\w+)?",
    regex.VERSION1,
)
CLAUSE_END = regex.compile(r"[^\w\s'-]")
NEGATIONS = {
    *("no", "not", "cannot", "can't", "cant", "won't", "doesn't", "don't", "never", "too"),
    *("nicht", "kein", "keine", "pas", "não", "non", "не", "tidak"),
}
PARTICLES = frozenset(("in", "out", "up", "off", "back"))  # which may end a verb: "log in"
FILLERS = ENGLISH_STOP_WORDS | {"app", "apps", "i'm", "i've", "it's", "just", "really"}
COMMON = 0.15  # the share of other reviews from which a word says nothing of a topic

Rows = NDArray[np.int64]
Gists = Callable[[Sequence[str]], Floats]


def centre_of(gists: Floats) -> Floats:
    mean = gists.mean(0)
    return np.asarray(mean / np.linalg.norm(mean), np.float32)


def most_typical_first(gists: Floats) -> list[int]:
    return list(np.argsort(-(gists @ centre_of(gists)), kind="stable").tolist())


def nearest(gists: Floats, centres: Sequence[Floats]) -> list[int | None]:
    """Return the index of the topic that each review joins, if any."""
    if not centres:
        return [None] * len(gists)
    cosines = gists @ np.array(centres).T
    found = zip(cosines.argmax(1).tolist(), cosines.max(1).tolist(), strict=True)
    return [index if cosine >= JOINS_FROM else None for index, cosine in found]


def same_as(names: Floats, centres: Sequence[Floats]) -> int | None:
    """Return the index of an earlier topic that the last one only rewords, if there is one."""
    alike = (names[:-1] @ names[-1] + np.array(centres)[:-1] @ centres[-1]) / 2
    return int(alike.argmax()) if alike.size and alike.max() >= SAME_NAMED else None


def discover(gists: Floats) -> Iterator[list[int]]:
    """Yield the rows of each new topic, the largest first. Of many, the newest come first."""
    rows = np.arange(len(gists))
    if len(rows) > CLUSTERED:  # the newest, and a spread of the rest
        half = CLUSTERED // 2
        rows = np.r_[rows[:half], np.linspace(half, len(rows) - 1, half).astype(int)]
    if len(rows) < SMALLEST:
        return
    labels = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=APART
    ).fit_predict(gists[rows])
    groups = [rows[labels == label] for label, _ in Counter(labels.tolist()).most_common()]
    groups = _joined_up([each for each in groups if len(each) >= SMALLEST], gists)
    large = (each for each in groups if len(each) >= SMALLEST_SHARE * len(rows))
    yield from (each.tolist() for each in sorted(large, key=len, reverse=True))


def _joined_up(groups: list[Rows], gists: Floats) -> list[Rows]:
    """Join groups whose centres are close. A large problem is worded in many ways, which single
    reviews set apart but their means do not."""
    centres = np.array([centre_of(gists[rows]) for rows in groups])
    while len(groups) > 1:
        cosines = np.triu(centres @ centres.T, 1)
        first, second = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[first, second] < SAME_TOPIC:
            break
        groups[first] = np.r_[groups[first], groups.pop(second)]
        centres = np.delete(centres, second, 0)
        centres[first] = centre_of(gists[groups[first]])
    return groups


class Namer:
    """Finds a phrase that a group's reviews use more than `others`, and that means what they do."""

    def __init__(self, others: Sequence[str], gists_of: Gists) -> None:
        self.gists_of = gists_of
        self.count = len(others) + 1
        self.uses = Counter(phrase for text in others for phrase in _phrases(text))
        self.fillers = FILLERS | words("determiner", "binder", "speech", "starter")

    def name(
        self,
        typical_first: Sequence[str],
        openings: Sequence[str],
        centre: Floats,
        fallback: str,
        taken: Collection[str],
    ) -> str:
        """Take a phrase of two reviews or more, or an opening's point. Neither names anyone."""
        texts = list(
            dict.fromkeys(map(fold, typical_first[:: 1 + len(typical_first) // NAMED_FROM]))
        )
        uses = Counter(phrase for text in texts for phrase in _phrases(text))

        def worth(phrase: tuple[str, ...]) -> float:
            rarity = math.log(self.count / (self.uses[phrase] + 1) + 1)
            telling = sum(not self._is_filler(word) for word in phrase)
            # One word names a subject, and it takes two or a negation to name a problem.
            return math.pow(uses[phrase], 0.7) * rarity * (1, 1.9, 2.3)[min(telling, 3) - 1]

        usable = (phrase for phrase in uses if uses[phrase] > 1 and self._stands(phrase))
        phrases = sorted(usable, key=worth, reverse=True)[:CANDIDATES]
        gains = {_joined(p): WORTH * math.log(worth(p)) - ONE_WORD * (len(p) == 1) for p in phrases}
        best = max(gains.values(), default=0) + WRITTEN
        for point in (OPENING_LEAD.sub("", each).removesuffix(".") for each in openings):
            said = WORD.findall(fold(point))
            # One review's detail would misname the rest.
            shared = (self._is_filler(w) or uses[w,] > max(1, SHARED_BY * len(texts)) for w in said)
            if len(said) <= LONGEST_POINT and all(shared):
                gains[point] = best
        names = list(gains)
        if names:
            scores = self.gists_of(names) @ centre + list(gains.values())
            names = [names[index] for index in np.argsort(-scores)]
        names.append(fallback)
        names += (f"{fallback} {number}" for number in range(2, len(taken) + 3))
        return next(name for name in names if name not in taken)

    def _is_filler(self, word: str) -> bool:
        common = self.uses[word,] > COMMON * self.count + 20
        kana = regex.fullmatch(r"\p{Hiragana}+", word) is not None
        return word not in NEGATIONS and (word in self.fillers or common or kana or len(word) < 2)

    def _stands(self, phrase: tuple[str, ...]) -> bool:
        first, last = phrase[0], phrase[-1]
        verb = len(phrase) > 1 and last in PARTICLES and phrase[-2] in ("log", "sign", "logged")
        ends = verb or not (self._is_filler(last) or last in NEGATIONS)
        amount = any(word.isdigit() and len(word) < 3 for word in phrase)  # not an error's code
        return ends and not (self._is_filler(first) or amount)


def _phrases(text: str) -> list[tuple[str, ...]]:
    clauses = map(WORD.findall, CLAUSE_END.split(fold(CONTACT.sub(",", text[:600]))))
    found = (
        tuple(clause[start : start + size])
        for clause in clauses
        for size in range(1, LONGEST_NAME + 1)
        for start in range(len(clause) - size + 1)
    )
    return list(dict.fromkeys(found))


def _joined(phrase: Sequence[str]) -> str:
    return regex.sub(r"(?<=[\p{Han}\p{Katakana}\p{Hiragana}ー]) ", "", " ".join(phrase))
