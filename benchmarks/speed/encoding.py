"""Times both pretrained models beside CTranslate2 in 8 bits, on the same weights and reviews.

Each runs in its own process, since two sets of OpenMP threads in one would slow each other.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context

import numpy as np
import torch
from sentencepiece import SentencePieceProcessor

from reviewbot.models.download import ENCODER, prepare_opener
from reviewbot.models.encoder import END, MAX_TOKENS, START, Encoder, piece_ids
from reviewbot.models.opener import MAX_OPENING_PIECES, PIECES, Opener, source_pieces
from reviewbot.reviews import Review
from speed.timing import Row, timed

Model = Callable[[Sequence[Review]], object]
Load = Callable[[], Model]
THREADS = torch.get_num_threads()


def encoding(reviews: Sequence[Review]) -> Iterator[Row]:
    yield from _rows("Encoding", _our_encoder, _their_encoder, reviews)


def openings(reviews: Sequence[Review]) -> Iterator[Row]:
    yield from _rows("An opening", _our_opener, _their_opener, reviews)


def _rows(what: str, ours: Load, rival: Load, reviews: Sequence[Review]) -> Iterator[Row]:
    """Alternate the two, since a shared machine's speed drifts."""
    blocks = [reviews[start : start + 64] for start in range(0, len(reviews), 64)]
    process = partial(ProcessPoolExecutor, 1, get_context("spawn"))
    with process() as one, process() as other:
        for label, parts in (
            ("for one review, against CTranslate2", [[[r] for r in b] for b in blocks[::2]]),
            ("in a batch, for each review", [[block] for block in blocks[1::2]]),
        ):
            rivals = (one, ours), (other, rival)
            times = [[p.submit(_seconds, m, part).result() for p, m in rivals] for part in parts]
            count = sum(len(batch) for part in parts for batch in part)
            yield Row(f"{what} {label}", *(np.sum(times, 0) / count).tolist())


def _seconds(load: Load, batches: Sequence[Sequence[Review]]) -> float:
    (model := load())([Review("It crashes", 1)])
    time.sleep(0.5)  # until the other's threads have stopped spinning
    return sum(timed(partial(model, batch)) for batch in batches)


@cache
def _our_encoder() -> Model:
    encoder = Encoder(ENCODER.folder(), torch.device("cpu"))
    return lambda some: encoder.encode([each.text for each in some])


@cache
def _their_encoder() -> Model:
    import ctranslate2
    from huggingface_hub import snapshot_download

    source = snapshot_download(
        ENCODER.repository, revision=ENCODER.revision, allow_patterns=[*ENCODER.files, "tokenizer*"]
    )
    pieces = SentencePieceProcessor(str(ENCODER.folder() / "sentencepiece.bpe.model"))
    torch.set_num_threads(1)  # the converter's threads must not outlive it
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(source).convert(folder, None, "int8", True)
        alone, together = (ctranslate2.Encoder(folder, intra_threads=n) for n in (1, THREADS))

    def encode(some: Sequence[Review]) -> object:
        model = together if some[1:] else alone  # threads double its time for one review
        ids = (piece_ids(pieces, each.text)[: MAX_TOKENS - 2] for each in some)
        rows = sorted(([START, *each, END] for each in ids), key=len)
        parts = (rows[start : start + 8] for start in range(0, len(rows), 8))  # its best size here
        return [np.asarray(model.forward_batch(part).last_hidden_state).sum(1) for part in parts]

    return encode


@cache
def _our_opener() -> Model:
    return partial(Opener().write, prepare_opener(), category="")


@cache
def _their_opener() -> Model:
    from ctranslate2 import Translator

    folder = prepare_opener()
    pieces = SentencePieceProcessor(model_proto=(folder / PIECES).read_bytes())
    model = Translator(str(folder), intra_threads=THREADS)

    def write(some: Sequence[Review]) -> object:
        sources = [source_pieces(pieces, each, "") for each in some]
        return model.translate_batch(
            sources, max_batch_size=32, beam_size=1, max_decoding_length=MAX_OPENING_PIECES
        )

    return write
