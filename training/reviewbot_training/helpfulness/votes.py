"""Reviews with the votes that readers gave them."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from reviewbot_training.records import records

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


def play(folder: Path) -> list[Voted]:
    about = {
        row["app"]: re.sub(r"<[^>]*>", " ", f"{row['summary'] or ''} {row['description'] or ''}")
        for row in records(folder / "play_apps.jsonl")
    }
    products: dict[str, Product] = {}
    reviews = []
    for row in records(folder / "play_votes.jsonl.gz"):
        app = row["app"]
        product = Product(app, row["app_title"] or "", row["category"] or "", about.get(app, ""))
        product = products.setdefault(app, product)
        reviews.append(by_thumbs(row["text"], row["rating"], product, row["thumbs_up"]))
    return reviews


def amazon(folder: Path) -> list[Voted]:
    """Helpful means over three quarters of the votes, as in the paper."""
    return [
        Voted(
            f"{row['summary'] or ''}\n{row['text']}",
            int(row["stars"]),
            Product(row["product_id"], row["product_title"] or "", row["category"]),
            (row["helpful"] / row["total"] > 0.75, row["helpful"] / row["total"]),
            crowd="",
        )
        for row in records(folder / "amazon_votes.jsonl.gz")
    ]
