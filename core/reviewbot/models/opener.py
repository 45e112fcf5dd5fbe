"""The pretrained TRRGen: flan-t5-base with our adapter, which writes a reply's first sentence.

The category and the rating come before the review's words, as in the paper's equation 17.
CTranslate2 runs it in 8 bits, and cannot add a vector to every word as equation 10 does.
"""

import math
import os
import re
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import Review

PIECES = "spiece.model"
BATCH = 16
# A step of decoding is too short to share among many threads, so each half of the cores takes its
# own batches. The halves share the weights.
REPLICAS, MOST_THREADS = 2, 4
REMEMBERED = 500  # openings
MAX_REVIEW_PIECES = 144
MAX_OPENING_PIECES = 40
SHORTEST_CLAUSE = 6  # pieces
NEXT_CLAUSE = re.compile(
    r"(?:, )?(?:because|even|although|despite|but|while|which|since|after|when|instead|such as)\b"
    r"|(?:, )?(?:and|so) (?:you|your|it|the|that|then|were|was|are|is|have|had|find|feel|\w+n't)\b"
)


@dataclass(frozen=True)
class Written:
    text: str
    log_probabilities: tuple[float, ...]  # of each piece, and of the end


def source_pieces(pieces: SentencePieceProcessor, review: Review, category: str) -> list[str]:
    """Equation 17: the category, the rating and then the review's words, as T5's pieces."""
    name = category.partition("_")[0].lower() or "app"
    fields = pieces.encode(f"{name} {review.rating or 3}:", out_type=str)
    words = pieces.encode(review.clipped.replace("’", "'"), out_type=str)
    return [*fields, *words[:MAX_REVIEW_PIECES], "</s>"]


class Opener:
    """Loads the model on first use, and remembers its latest openings. Threads may share it.

    Each `folder` is one that `convert` wrote.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._model: _Model | None = None
        self._written: OrderedDict[tuple[str, str, str], list[Written]] = OrderedDict()
        self._used = time.monotonic()

    def load(self, folder: Path) -> None:
        with self._lock:
            self._used = time.monotonic()
            if not self._model or self._model.folder != folder:
                self._model = _Model(folder)

    def write(self, folder: Path, reviews: Sequence[Review], category: str) -> list[list[Written]]:
        """Return each review's opening and, if that has several clauses, its first one alone."""
        keys = [(category, str(review.rating), review.clipped) for review in reviews]
        found = {key: known for key in keys if (known := self._written.get(key))}
        if new := {key: r for key, r in zip(keys, reviews, strict=True) if key not in found}:
            with self._lock:
                self.load(folder)
                assert self._model
                found.update(zip(new, self._model.write([*new.values()], category), strict=True))
                self._written.update(found)
                while len(self._written) > REMEMBERED:
                    self._written.popitem(last=False)
        return [found[key] for key in keys]

    def free_if_idle(self, seconds: float) -> None:
        with self._lock:
            if time.monotonic() - self._used >= seconds:
                self._model = None
                self._written.clear()


class _Model:
    def __init__(self, folder: Path) -> None:
        from ctranslate2 import Translator

        self.folder = folder
        threads = max(1, min(MOST_THREADS, (os.cpu_count() or 1) // REPLICAS))
        try:
            self.pieces = SentencePieceProcessor(model_proto=(folder / PIECES).read_bytes())
            # Its CUDA build needs other libraries than torch brings, so it stays on the CPU.
            self.translator = Translator(str(folder), inter_threads=REPLICAS, intra_threads=threads)
        except (OSError, RuntimeError, ValueError) as error:
            raise ReviewbotError(
                f"The opening model in {folder} is damaged. Delete it and run `reviewbot download`."
            ) from error

    def write(self, reviews: Sequence[Review], category: str) -> list[list[Written]]:
        sources = [source_pieces(self.pieces, review, category) for review in reviews]
        order = sorted(range(len(sources)), key=lambda row: len(sources[row]))  # to pad least
        size = min(BATCH, math.ceil(len(order) / REPLICAS))
        parts = [order[start : start + size] for start in range(0, len(order), size)]
        steps: list[list[float]] = [[] for _ in sources]

        def note(rows: list[int], step: Any) -> None:
            steps[rows[step.batch_id]].append(step.log_prob)

        futures: dict[int, Any] = {}
        for rows in parts:
            started = self.translator.translate_batch(
                [sources[row] for row in rows],
                asynchronous=True,
                beam_size=1,
                max_decoding_length=MAX_OPENING_PIECES,
                return_scores=True,
                callback=partial(note, rows),
            )
            futures.update(zip(rows, started, strict=True))
        pieces = [futures[row].result().hypotheses[0] for row in range(len(sources))]
        return list(map(self._wordings, pieces, steps))

    def _wordings(self, pieces: list[str], log_probabilities: list[float]) -> list[Written]:
        whole = Written(self.pieces.decode(pieces), tuple(log_probabilities))
        # Most distortions are in how a second clause is tied to the first.
        for count in range(SHORTEST_CLAUSE, len(pieces)):
            starts_word = pieces[count].startswith(("▁", ","))
            dangles = pieces[count - 1] in ("▁even", "▁only", "▁just", "▁right", "▁and", "▁or")
            if (
                starts_word
                and not dangles
                and NEXT_CLAUSE.match(self.pieces.decode(pieces[count:]))
            ):
                first = self.pieces.decode(pieces[:count]) + "."
                return [whole, Written(first, (*log_probabilities[:count], 0.0, 0.0))]
        return [whole]


def convert(base: Path, adapter: bytes, folder: Path) -> None:
    """Add a LoRA adapter to the base model's weights, and write them in 8 bits."""
    import transformers
    from ctranslate2.converters import TransformersConverter
    from safetensors.torch import load

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *arguments: Any, **options: Any) -> Any:
            model = super().load_model(*arguments, **options)
            parts = load(adapter)
            for name in (name for name in parts if "lora_A" in name):
                layer = name.removeprefix("base_model.model.").removesuffix(".lora_A.weight")
                down, up = parts[name].float(), parts[name.replace("lora_A", "lora_B")].float()
                model.get_submodule(layer).weight += up @ down
            return model

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    Converter(str(base), copy_files=[PIECES]).convert(str(folder), quantization="int8")
