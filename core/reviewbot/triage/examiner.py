"""Reads what each review is about, its language, and whether it needs a person."""

from collections.abc import Sequence

from reviewbot.arrays import Floats
from reviewbot.models.encoder import Encoder
from reviewbot.models.reader import CONCERNS, SUBJECTS, Reader
from reviewbot.reviews import Progress, Review, quietly
from reviewbot.text.language import language_of
from reviewbot.text.phrases import says
from reviewbot.triage.assessment import FLAGS
from reviewbot.triage.findings import Finding

# The chance from which each is raised. Lower values miss fewer, and raise more in vain.
RAISED_FROM = {
    "safety": 0.05,
    "legal": 0.25,
    "privacy": 0.2,
    "billing": 0.4,
    "already_contacted": 0.4,
}
SAFETY_IN_PRAISE = 0.5  # thanks for better sleep or less anxiety sound much like it
SURE = 0.5
SUBJECT_FROM = 0.37  # below this a general reply is better than a guess


class Examiner:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.reader = encoder, Reader.shipped(encoder.device)

    def examine(self, reviews: Sequence[Review], progress: Progress = quietly) -> list[Finding]:
        read = self.reader.read(self.encoder, reviews, progress)
        return [_finding(*parts) for parts in zip(reviews, *read, strict=True)]


def _finding(review: Review, vector: Floats, subjects: Floats, concerns: Floats) -> Finding:
    chances = dict(zip(CONCERNS, concerns.tolist(), strict=True))
    chances["edited"] = review.earlier is not None
    # A figure of speech costs a person one look, and a miss may cost far more.
    life_at_risk = says("life_at_risk", review.opening)
    subject = SUBJECTS[subjects.argmax()] if subjects.max() >= SUBJECT_FROM else ""
    needed = RAISED_FROM | ({"safety": SAFETY_IN_PRAISE} if subject == "praise" else {})
    flags = tuple(
        flag
        for flag in FLAGS
        if chances[flag] >= needed.get(flag, SURE) or (flag == "safety" and life_at_risk)
    )
    return Finding(
        review,
        vector,
        subjects,
        subject=subject,
        language=review.written_in or language_of(review.opening, review.language),
        flags=flags,
        sure_of=tuple(flag for flag in flags if chances[flag] >= SURE),
        life_at_risk=life_at_risk,
    )
