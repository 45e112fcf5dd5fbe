"""HSAPA's training loop."""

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

OWN_VECTOR_FROM = 20  # reviews; with fewer, a product's vector would learn them by heart
LEFT_OUT = 0.3  # how often the id and each part of the metadata is hidden, as many apps lack them
CROWD_RATE = 0.05
TOGETHER = 8  # reviews of one product in a batch, which share the work on its metadata


# Helpful means three thumbs or more. The other two are learned beside it, as more to learn from.
THUMBS = (3, 1, 10)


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
class Voted:
    text: str
    rating: int
    product: Product
    labels: tuple[float, ...]  # the first is whether it is helpful
    crowd: str  # reviews that had the same readers, so that their votes compare


def by_thumbs(text: str, rating: int, product: Product, thumbs: int) -> Voted:
    return Voted(text, rating, product, tuple(thumbs >= least for least in THUMBS), product.id)


@dataclass(frozen=True)
class Recipe:
    passes: int = 2  # more learn the training apps by heart
    batch: int = 256
    rate: float = 3e-3
    decay: float = 0.05
    balance: float = 0.5  # 1 gives each crowd the same say, and 0 each review
    seed: int = 0


def own_vectors(reviews: Iterable[Voted]) -> dict[str, int]:
    counts = Counter(review.product.id for review in reviews)
    common = sorted(name for name, count in counts.items() if count >= OWN_VECTOR_FROM)
    return {name: number for number, name in enumerate(common, UNSEEN + 1)}


def _shuffled(reviews: Sequence[Voted], recipe: Recipe, draw: random.Random) -> Iterable[Tensor]:
    order = draw.sample(range(len(reviews)), len(reviews))
    order.sort(key=lambda index: reviews[index].product.id)
    runs = [order[start : start + TOGETHER] for start in range(0, len(order), TOGETHER)]
    draw.shuffle(runs)
    return list(torch.tensor(list(chain(*runs))).split(recipe.batch))


class Trainer:
    def __init__(self, encoder: Encoder) -> None:
        self.table, self.cut = encoder.table, cache(Cutter(encoder.pieces).cut)

    def new(self, config: Config, reviews: Sequence[Voted], recipe: Recipe) -> HSAPA:
        torch.manual_seed(recipe.seed)
        sizes: dict[str, Any] = {
            "products": 1 + len(own_vectors(reviews)),
            "outputs": len(reviews[0].labels),
        }
        model = HSAPA(replace(config, **sizes)).to(self.table.device)
        self.fit(model, reviews, recipe)
        return model

    def fit(
        self,
        model: HSAPA,
        reviews: Sequence[Voted],
        recipe: Recipe,
        progress: Progress = no_progress,
    ) -> None:
        """Each crowd gets an offset of its own. A much-read app's reviews all get more votes, and
        without one the model would learn to spot such apps, not to rank within them."""
        torch.manual_seed(recipe.seed)
        draw, ids, device = random.Random(recipe.seed), own_vectors(reviews), self.table.device
        names = {name: n for n, name in enumerate(dict.fromkeys(r.crowd for r in reviews))}
        crowds = torch.tensor([names[review.crowd] for review in reviews], device=device)
        labels = torch.tensor([review.labels for review in reviews], device=device).float()
        sizes = crowds.bincount().float()
        weights = sizes.clamp(min=100)[crowds, None] ** -recipe.balance
        weights /= weights.mean()
        votes = labels.new_ones(len(names), labels.shape[1]).index_add(0, crowds, labels)
        usual = (votes / (sizes[:, None] + 2)).logit()
        offsets = (usual - model.classifier.bias).detach().requires_grad_()
        optimizer = torch.optim.AdamW(
            model.parameters(), recipe.rate, weight_decay=recipe.decay, fused=True
        )
        optimizer.add_param_group({"params": offsets, "lr": CROWD_RATE, "weight_decay": 0})
        steps = recipe.passes * math.ceil(len(reviews) / recipe.batch)
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (0.05 * steps), 1 - step / steps)
        )
        model.train()
        batches = (rows for _ in range(recipe.passes) for rows in _shuffled(reviews, recipe, draw))
        for step, rows in enumerate(batches, 1):
            batch = self._batch([reviews[row] for row in rows.tolist()], ids, draw)
            rows = rows.to(device)
            logits = model(batch).logits + offsets[crowds[rows]]
            optimizer.zero_grad()
            F.binary_cross_entropy_with_logits(logits, labels[rows], weights[rows]).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            rates.step()
            progress("Training HSAPA", step, steps)
        with torch.no_grad():  # scores are now those of a typical crowd
            model.classifier.bias.add_(offsets[sizes >= sizes.median()].median(0).values)
        model.eval()

    @torch.inference_mode()
    def scores(self, model: HSAPA, reviews: Sequence[Voted], ids: dict[str, int]) -> Floats:
        """`ids` names the products whose own vectors the model has."""
        parts: list[Tensor] = [
            model(self._batch(reviews[start : start + 512], ids)).logits[:, 0].cpu()
            for start in range(0, len(reviews), 512)
        ]
        return np.asarray(torch.cat(parts).numpy(), np.float32)

    def _batch(
        self, reviews: Sequence[Voted], ids: dict[str, int], draw: random.Random | None = None
    ) -> Batch:
        def shown() -> bool:
            return draw is None or draw.random() > LEFT_OUT

        def metadata(product: Product) -> Passage:
            parts = (product.title, product.category, product.description)
            return self.cut(describe(*(part * shown() for part in parts)))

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


EACH_CLASS = 30  # the reviews of each class that a crowd needs to be scored
LONG = 80  # characters, from which length alone says less


def auc(reviews: Sequence[Voted], scores: Floats, shortest: int = 0) -> float:
    """The mean over crowds, on reviews of at least `shortest` characters."""
    crowds = defaultdict(list)
    for index, review in enumerate(reviews):
        if len(review.text) >= shortest:
            crowds[review.crowd].append(index)
    found = []
    for rows in crowds.values():
        helpful = [reviews[index].labels[0] for index in rows]
        if EACH_CLASS <= sum(helpful) <= len(helpful) - EACH_CLASS:
            found.append(float(roc_auc_score(helpful, scores[rows])))
    return mean(found)


NEEDED = 100  # helpful reviews, and as many others
NEWEST = 10_000
RECIPE = Recipe(passes=2, batch=64, rate=5e-4)


@dataclass(frozen=True)
class Adaptation:
    before: float
    after: float

    @property
    def kept(self) -> bool:
        return self.after > self.before


def _has(least: int, reviews: Sequence[Voted]) -> bool:
    return least <= sum(review.labels[0] for review in reviews) <= len(reviews) - least


def adapt(database: Database, app: str, encoder: Encoder, progress: Progress) -> Adaptation | None:
    """The AUC on a third of the votes, before and after. None if there are too few."""
    profile = database.profiles.get(app)
    product = Product(app, profile.name, profile.category, profile.description)
    training: list[Voted] = []
    validation: list[Voted] = []
    for review in database.voted(app, NEWEST):
        # By its text, so that no run validates on what an earlier one learned from.
        side = training if int(digest(review.text), 16) % 3 else validation
        side.append(
            by_thumbs(review.clipped, review.rating or UNRATED, product, review.thumbs_up or 0)
        )
    if not (_has(NEEDED, training + validation) and _has(EACH_CLASS, validation)):
        return None

    path, trainer = versions.ranker_path(database.home, app), Trainer(encoder)
    shipped = load_hsapa(None, encoder.device)
    active = load_hsapa(path, encoder.device) if path.exists() else shipped
    model = copy.deepcopy(shipped)
    trainer.fit(model, training, RECIPE, progress)
    adaptation = Adaptation(
        *(auc(validation, trainer.scores(m, validation, {app: OWN})) for m in (active, model))
    )
    if adaptation.kept:
        save_hsapa(model, path)
    return adaptation
