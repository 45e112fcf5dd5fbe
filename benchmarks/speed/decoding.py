"""TRRGen beside CTranslate2, with a model of the same shape and the same token counts."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import Any

import numpy as np
import torch
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.writer import Writer
from reviewbot.triage.findings import Finding

from reviewbot.models.decoding import Decoder
from reviewbot.models.trrgen import Config, Source
from speed.timing import Row, timed

ROUNDS = 7  # each side counts its best, since one round can be several times slower than the next


def rival(config: Config, device: str) -> Any:
    """Its weights are random, which costs it no time."""
    import ctranslate2
    from ctranslate2.specs import TransformerSpec

    spec, width = TransformerSpec.from_config(1, config.heads, pre_norm=False), config.width

    def weights(*shape: int) -> np.ndarray:
        return np.random.default_rng(0).normal(0, 0.05, shape).astype(np.float32)

    def linear(part: Any, rows: int, columns: int = width) -> None:
        part.weight, part.bias = weights(rows, columns), weights(rows)

    encoder, decoder = spec.encoder.layer[0], spec.decoder.layer[0]
    for block, sizes in (
        (encoder.self_attention, (3, 1)),
        (decoder.self_attention, (3, 1)),
        (decoder.attention, (1, 2, 1)),
    ):
        for part, size in zip(block.linear, sizes, strict=True):
            linear(part, size * width)
    for layer in (encoder, decoder):
        linear(layer.ffn.linear_0, config.feed_forward)
        linear(layer.ffn.linear_1, width, config.feed_forward)
    for block in (
        encoder.self_attention,
        encoder.ffn,
        decoder.self_attention,
        decoder.attention,
        decoder.ffn,
    ):
        block.layer_norm.gamma, block.layer_norm.beta = weights(width) + 1, weights(width)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights(
        config.vocabulary, width
    )
    linear(spec.decoder.projection, config.vocabulary)
    tokens = ["<unk>", "<s>", "</s>", *map(str, range(3, config.vocabulary))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize()
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        return ctranslate2.Translator(folder, device, intra_threads=torch.get_num_threads())


def rows(writer: Writer, findings: Sequence[Finding]) -> Iterator[Row]:
    """Each decoder starts knowing nothing, and meets each review once."""
    model, vocabulary = writer.bundle.model, writer.bundle.vocabulary
    translator = rival(model.config, model.device.type)

    @torch.inference_mode()
    def ours(decoder: Decoder, source: Source) -> tuple[float, int]:
        start = time.perf_counter()
        replies = decoder.generate(model.encode(source))
        return time.perf_counter() - start, round(mean(map(len, replies)))

    def theirs(batch: Sequence[Finding], tokens: int) -> float:
        sources = [["7"] * (3 + len(vocabulary.review(f.review.text))) for f in batch]
        lengths = {"min_decoding_length": tokens, "max_decoding_length": tokens}
        return timed(lambda: translator.translate_batch(sources, beam_size=1, **lengths))

    for size, count in ((1, 300), (64, len(findings) // 64)):
        batches = [findings[n * size : (n + 1) * size] for n in range(count)]
        inputs = [
            writer.source(list(map(Situation.of, b)), np.array([f.vector for f in b]))
            for b in batches
        ]
        rounds = []
        for _ in range(ROUNDS):
            held, free = Decoder(model, writer.decoder.grammar), Decoder(model)
            times, lengths = zip(*(ours(held, source) for source in inputs), strict=True)
            unheld = median(ours(free, source)[0] for source in inputs)
            rounds.append((median(times), times[0], unheld, median(map(theirs, batches, lengths))))
        usual, first, unheld, other = map(min, zip(*rounds, strict=True))
        note = (
            f"{median(lengths):.0f} tokens a reply; the first time, {first * 1000:.0f} ms; "
            f"with no grammar, {unheld * 1000:.1f} ms"
        )
        yield Row(f"TRRGen, {size} at once, against CTranslate2", usual, other, 1, note)
