"""Times both pretrained models beside CTranslate2 in 8 bits, on the same weights and reviews."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from sentencepiece import SentencePieceProcessor

from reviewbot.models.download import ENCODER, prepare_opener
from reviewbot.models.encoder import END, MAX_TOKENS, START, Encoder, piece_ids
from reviewbot.models.opener import BATCH, MAX_OPENING_PIECES, PIECES, Opener, source_pieces
from reviewbot.reviews import Review
from speed.timing import Row, timed

Model = Callable[[Sequence[Review]], object]


def _rows(what: str, ours: Model, rival: Model, reviews: Sequence[Review]) -> Iterator[Row]:
    """Alternate the two, since a shared machine's speed drifts."""
    singly, together = reviews[:80], reviews[80:]
    ones = [[timed(partial(model, [each])) for model in (ours, rival)] for each in singly]
    yield Row(f"{what} for one review, against CTranslate2", *np.median(ones, 0).tolist())
    batches = [together[start : start + 64] for start in range(0, len(together), 64)]
    many = [[timed(partial(model, batch)) for model in (ours, rival)] for batch in batches]
    yield Row(f"{what} in a batch, for each review", *(np.sum(many, 0) / len(together)).tolist())


def encoding(encoder: Encoder, reviews: Sequence[Review]) -> Iterator[Row]:
    import ctranslate2
    from huggingface_hub import snapshot_download

    source = snapshot_download(
        ENCODER.repository, revision=ENCODER.revision, allow_patterns=[*ENCODER.files, "tokenizer*"]
    )
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(source).convert(folder, None, "int8", True)
        model = ctranslate2.Encoder(folder)

    def rival(some: Sequence[Review]) -> object:
        pieces = (piece_ids(encoder.pieces, each.text)[: MAX_TOKENS - 2] for each in some)
        rows = sorted(([START, *ids, END] for ids in pieces), key=len)
        parts = (rows[start : start + 8] for start in range(0, len(rows), 8))  # its best size here
        return [np.asarray(model.forward_batch(part).last_hidden_state).sum(1) for part in parts]

    yield from _rows(
        "Encoding", lambda some: encoder.encode([r.text for r in some]), rival, reviews
    )


def openings(reviews: Sequence[Review]) -> Iterator[Row]:
    from ctranslate2 import Translator

    opener, folder = Opener(), prepare_opener()
    opener.load(folder)
    model, pieces = Translator(str(folder)), SentencePieceProcessor(str(folder / PIECES))

    def rival(some: Sequence[Review]) -> object:
        sources = [source_pieces(pieces, each, "") for each in some]
        return model.translate_batch(
            sources, max_batch_size=BATCH, beam_size=1, max_decoding_length=MAX_OPENING_PIECES
        )

    yield from _rows("An opening", partial(opener.write, folder, category=""), rival, reviews)
