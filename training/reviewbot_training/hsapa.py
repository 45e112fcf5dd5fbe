"""Trains HSAPA on readers' votes, scores it, and adapts the shipped model to one app."""

import copy
import math
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from statistics import mean
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional as F

from reviewbot.database import Database
from reviewbot.models import versions
from reviewbot.models.arrays import Floats
from reviewbot.models.bundle import OWN, load_hsapa, save_hsapa
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import HSAPA, UNSEEN, Batch, Config, describe
from reviewbot.models.hsapa_input import Cutter, Passage, Passages
from reviewbot.reviews import Progress, digest, no_progress
from reviewbot.triage.helpfulness import UNRATED

OWN_VECTOR_FROM = 20  # reviews; with fewer, a product's vector would overfit
# How often the id and each part of the metadata is hidden, since many apps lack them.
METADATA_DROPOUT = 0.3
OFFSET_RATE = 0.05  # the learning rate of each group's offset
RUN_LENGTH = 8  # reviews of one product in a row, which share its metadata's encoding

# Helpful means three thumbs or more. The other two thresholds are auxiliary labels.
THUMBS = (3, 1, 10)

MIN_PER_CLASS = 30  # the reviews of each class that a group needs to be scored
LONG = 80  # characters, from which length alone says less

MIN_HELPFUL = 100  # helpful reviews, and as many others, to adapt to an app
MAX_REVIEWS = 10_000  # the most reviews to adapt on


@dataclass(frozen=True)
class Product:
    id: str
    title: str = ""
    category: str = ""
    description: str = ""

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.id.encode()) % 5 == 0


@dataclass(frozen=True)
class VotedReview:
    """A review, labelled by its readers' votes."""

    text: str
    rating: int
    product: Product
    labels: tuple[float, ...]  # the first is whether it is helpful
    group: str  # reviews that had the same readers, so that their votes are comparable


def label_by_thumbs(text: str, rating: int, product: Product, thumbs: int) -> VotedReview:
    labels = tuple(thumbs >= least for least in THUMBS)
    return VotedReview(text, rating, product, labels, product.id)


@dataclass(frozen=True)
class Schedule:
    passes: int = 2  # more overfit the training apps
    batch: int = 256
    rate: float = 3e-3
    decay: float = 0.05
    balance: float = 0.5  # 1 gives each group the same weight, and 0 each review
    seed: int = 0


ADAPTING = Schedule(passes=2, batch=64, rate=5e-4)


def product_ids(reviews: Iterable[VotedReview]) -> dict[str, int]:
    """Number the products that have enough reviews for a vector of their own."""
    counts = Counter(review.product.id for review in reviews)
    common = sorted(name for name, count in counts.items() if count >= OWN_VECTOR_FROM)
    return {name: number for number, name in enumerate(common, UNSEEN + 1)}


def _batch_indices(
    reviews: Sequence[VotedReview], schedule: Schedule, rng: random.Random
) -> Iterable[Tensor]:
    order = rng.sample(range(len(reviews)), len(reviews))
    order.sort(key=lambda index: reviews[index].product.id)
    runs = [order[start : start + RUN_LENGTH] for start in range(0, len(order), RUN_LENGTH)]
    rng.shuffle(runs)
    return list(torch.tensor(list(chain(*runs))).split(schedule.batch))


class Trainer:
    def __init__(self, encoder: Encoder) -> None:
        self.table, self.cut = encoder.table, cache(Cutter(encoder.pieces).cut)

    def new(self, config: Config, reviews: Sequence[VotedReview], schedule: Schedule) -> HSAPA:
        torch.manual_seed(schedule.seed)
        sizes: dict[str, Any] = {
            "products": 1 + len(product_ids(reviews)),
            "outputs": len(reviews[0].labels),
        }
        model = HSAPA(replace(config, **sizes)).to(self.table.device)
        self.fit(model, reviews, schedule)
        return model

    def fit(
        self,
        model: HSAPA,
        reviews: Sequence[VotedReview],
        schedule: Schedule,
        progress: Progress = no_progress,
    ) -> None:
        """Train the model, with a learned offset for each group.

        All reviews of a popular app get more votes. Without the offsets, the model would learn to
        recognise such apps, and not to rank within them.
        """
        torch.manual_seed(schedule.seed)
        rng, ids, device = random.Random(schedule.seed), product_ids(reviews), self.table.device
        names = {name: n for n, name in enumerate(dict.fromkeys(r.group for r in reviews))}
        groups = torch.tensor([names[review.group] for review in reviews], device=device)
        labels = torch.tensor([review.labels for review in reviews], device=device).float()
        sizes = groups.bincount().float()
        weights = sizes.clamp(min=100)[groups, None] ** -schedule.balance
        weights /= weights.mean()
        votes = labels.new_ones(len(names), labels.shape[1]).index_add(0, groups, labels)
        base_logits = (votes / (sizes[:, None] + 2)).logit()
        offsets = (base_logits - model.classifier.bias).detach().requires_grad_()
        optimizer = torch.optim.AdamW(
            model.parameters(), schedule.rate, weight_decay=schedule.decay, fused=True
        )
        optimizer.add_param_group({"params": offsets, "lr": OFFSET_RATE, "weight_decay": 0})
        steps = schedule.passes * math.ceil(len(reviews) / schedule.batch)
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (0.05 * steps), 1 - step / steps)
        )
        model.train()
        batches = (
            rows for _ in range(schedule.passes) for rows in _batch_indices(reviews, schedule, rng)
        )
        for step, rows in enumerate(batches, 1):
            batch = self._batch([reviews[row] for row in rows.tolist()], ids, rng)
            rows = rows.to(device)
            logits = model(batch).logits + offsets[groups[rows]]
            optimizer.zero_grad()
            F.binary_cross_entropy_with_logits(logits, labels[rows], weights[rows]).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            rates.step()
            progress("Training HSAPA", step, steps)
        with torch.no_grad():  # scores are now those of a typical group
            model.classifier.bias.add_(offsets[sizes >= sizes.median()].median(0).values)
        model.eval()

    @torch.inference_mode()
    def scores(self, model: HSAPA, reviews: Sequence[VotedReview], ids: dict[str, int]) -> Floats:
        """Return each review's logit. `ids` names the products that have their own vectors."""
        parts: list[Tensor] = [
            model(self._batch(reviews[start : start + 512], ids)).logits[:, 0].cpu()
            for start in range(0, len(reviews), 512)
        ]
        return np.asarray(torch.cat(parts).numpy(), np.float32)

    def _batch(
        self, reviews: Sequence[VotedReview], ids: dict[str, int], rng: random.Random | None = None
    ) -> Batch:
        def shown() -> bool:
            return rng is None or rng.random() > METADATA_DROPOUT

        def metadata(product: Product) -> Passage:
            parts = (product.title, product.category, product.description)
            return self.cut(describe(*(part if shown() else "" for part in parts)))

        products = {p: n for n, p in enumerate(dict.fromkeys(review.product for review in reviews))}
        columns = torch.tensor(
            [
                (
                    review.rating,
                    products[review.product],
                    ids.get(review.product.id, UNSEEN) if shown() else UNSEEN,
                )
                for review in reviews
            ],
            device=self.table.device,
        )
        return Batch(
            reviews=Passages.of([self.cut(review.text) for review in reviews], self.table),
            rating=columns[:, 0],
            metadata=Passages.of(list(map(metadata, products)), self.table),
            described_by=columns[:, 1],
            product=columns[:, 2],
        )


def auc(reviews: Sequence[VotedReview], scores: Floats, shortest: int = 0) -> float:
    """Return the mean AUC over groups, on reviews of at least `shortest` characters."""
    groups = defaultdict(list)
    for index, review in enumerate(reviews):
        if len(review.text) >= shortest:
            groups[review.group].append(index)
    found = []
    for rows in groups.values():
        helpful = [reviews[index].labels[0] for index in rows]
        if MIN_PER_CLASS <= sum(helpful) <= len(helpful) - MIN_PER_CLASS:
            found.append(float(roc_auc_score(helpful, scores[rows])))
    return mean(found)


@dataclass(frozen=True)
class Adaptation:
    """The AUC on held-out votes, before and after adapting."""

    before: float
    after: float

    @property
    def kept(self) -> bool:
        return self.after > self.before


def _has_both_classes(least: int, reviews: Sequence[VotedReview]) -> bool:
    return least <= sum(review.labels[0] for review in reviews) <= len(reviews) - least


def adapt(database: Database, app: str, encoder: Encoder, progress: Progress) -> Adaptation | None:
    """Train on an app's own votes, and keep the result if it ranks a held-out third better.

    Return None if there are too few votes.
    """
    profile = database.profiles.get(app)
    product = Product(app, profile.name, profile.category, profile.description)
    training: list[VotedReview] = []
    validation: list[VotedReview] = []
    for review in database.voted(app, MAX_REVIEWS):
        # Split by the text, so that no run validates on what an earlier one learned from.
        side = training if int(digest(review.text), 16) % 3 else validation
        side.append(
            label_by_thumbs(
                review.clipped, review.rating or UNRATED, product, review.thumbs_up or 0
            )
        )
    if not (
        _has_both_classes(MIN_HELPFUL, training + validation)
        and _has_both_classes(MIN_PER_CLASS, validation)
    ):
        return None

    path, trainer = versions.ranker_path(database.home, app), Trainer(encoder)
    shipped = load_hsapa(None, encoder.device)
    active = load_hsapa(path, encoder.device) if path.exists() else shipped
    model = copy.deepcopy(shipped)
    trainer.fit(model, training, ADAPTING, progress)
    adaptation = Adaptation(
        *(auc(validation, trainer.scores(m, validation, {app: OWN})) for m in (active, model))
    )
    if adaptation.kept:
        save_hsapa(model, path)
    return adaptation
