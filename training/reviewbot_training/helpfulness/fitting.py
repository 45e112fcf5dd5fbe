"""HSAPA's training loop."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from reviewbot.arrays import Floats
from reviewbot.models.encoder import Encoder
from reviewbot.models.hsapa import HSAPA, UNSEEN, Batch, Config, describe
from reviewbot.models.words import Cutter, Passage, Passages
from reviewbot.reviews import Progress, quietly
from reviewbot_training.helpfulness.votes import Product, Voted

OWN_VECTOR_FROM = 20  # reviews; with fewer, a product's vector would learn them by heart
LEFT_OUT = 0.3  # how often the id and each part of the metadata is hidden, as many apps lack them
CROWD_RATE = 0.05
TOGETHER = 8  # reviews of one product in a batch, which share the work on its metadata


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
    order.sort(key=lambda place: reviews[place].product.id)
    runs = [order[start : start + TOGETHER] for start in range(0, len(order), TOGETHER)]
    draw.shuffle(runs)
    return list(torch.tensor(list(chain(*runs))).split(recipe.batch))


class Trainer:
    def __init__(self, encoder: Encoder) -> None:
        self.table, self.cut = encoder.table, cache(Cutter(encoder.pieces).cut)

    def new(self, config: Config, reviews: Sequence[Voted], recipe: Recipe) -> HSAPA:
        torch.manual_seed(recipe.seed)
        sizes = {"products": 1 + len(own_vectors(reviews)), "outputs": len(reviews[0].labels)}
        model = HSAPA(config.model_copy(update=sizes)).to(self.table.device)
        self.fit(model, reviews, recipe)
        return model

    def fit(
        self, model: HSAPA, reviews: Sequence[Voted], recipe: Recipe, progress: Progress = quietly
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
            places = rows.to(device)
            logits = model(batch).logits + offsets[crowds[places]]
            optimizer.zero_grad()
            F.binary_cross_entropy_with_logits(logits, labels[places], weights[places]).backward()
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
