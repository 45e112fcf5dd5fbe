"""Adapts HSAPA to one app's own votes, and keeps the result only if it ranks better."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from reviewbot.models import versions
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa_files import OWN, load_hsapa, save_hsapa
from reviewbot.reviews import Progress, digest
from reviewbot.store import Store
from reviewbot_training.helpfulness.fitting import Recipe, Trainer
from reviewbot_training.helpfulness.measures import EACH_CLASS, auc
from reviewbot_training.helpfulness.votes import Product, Voted, by_thumbs

NEEDED = 100  # helpful reviews, and as many others
NEWEST = 10_000
RECIPE = Recipe(passes=2, batch=64, rate=5e-4)


@dataclass(frozen=True)
class Outcome:
    before: float
    after: float

    @property
    def kept(self) -> bool:
        return self.after > self.before


def _has(least: int, reviews: Sequence[Voted]) -> bool:
    return least <= sum(review.labels[0] for review in reviews) <= len(reviews) - least


def adapt(store: Store, app: str, encoder: Encoder, progress: Progress) -> Outcome | None:
    """The AUC on a third of the votes, before and after. None if there are too few."""
    profile = store.profiles.get(app)
    product = Product(app, profile.name, profile.category, profile.description)
    lessons: list[Voted] = []
    checks: list[Voted] = []
    for review in store.voted(app, NEWEST):
        # By its text, so that no run validates on what an earlier one learned from.
        side = lessons if int(digest(review.text), 16) % 3 else checks
        side.append(by_thumbs(review.opening, review.rating or 0, product, review.thumbs_up or 0))
    if not (_has(NEEDED, lessons + checks) and _has(EACH_CLASS, checks)):
        return None

    path, trainer = versions.ranker_path(store.home, app), Trainer(encoder)
    shipped = load_hsapa(None, encoder.device)
    serving = load_hsapa(path, encoder.device) if path.exists() else shipped
    model = copy.deepcopy(shipped)
    trainer.fit(model, lessons, RECIPE, progress)
    outcome = Outcome(
        *(auc(checks, trainer.scores(m, checks, {app: OWN})) for m in (serving, model))
    )
    if outcome.kept:
        save_hsapa(model, path)
    return outcome
