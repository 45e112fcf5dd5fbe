"""Learns a SentencePiece vocabulary that keeps case, emoji and any script."""

import io
from collections.abc import Iterable

from sentencepiece import SentencePieceTrainer

from reviewbot.models import vocabulary as ids


def learn_subwords(texts: Iterable[str], size: int, phrases: bool = False) -> bytes:
    """`size` is a ceiling: a short history yields fewer subwords.

    With `phrases`, a piece may span words. A developer's stock sentences then take a few
    tokens each, which makes training and decoding that much faster.
    """
    lines = list(texts)
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type="bpe",
        # Every script's letters must fit beside the slots and the 256 bytes.
        vocab_size=max(size, len(set("".join(lines))) + 1000),
        hard_vocab_limit=False,
        character_coverage=0.9995,
        split_by_whitespace=not phrases,
        max_sentencepiece_length=24,
        byte_fallback=True,
        normalization_rule_name="identity",
        pad_id=ids.PAD,
        unk_id=ids.UNKNOWN,
        bos_id=ids.START,
        eos_id=ids.END,
        control_symbols=ids.GAP_SYMBOLS,
        user_defined_symbols=ids.SLOT_SYMBOLS,
        minloglevel=2,
    )
    return model.getvalue()
