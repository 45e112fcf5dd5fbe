import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch.nn import functional as F

from reviewbot.models.decoding import Decoder, padded, sentence_grammar
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.models.int8 import int8_is_faster
from reviewbot.models.trrgen import Config, Source, TRRGen
from reviewbot.models.vocabulary import END, GAPS, MAX_REPLY, START, Slots, Vocabulary
from reviewbot.sources.reviews import read_file
from reviewbot.text.sentences import split
from reviewbot_training.trrgen import (
    Example,
    Schedule,
    collate,
    learn_subwords,
    train,
    validation_loss,
)
from support.product import SAMPLE

CPU = torch.device("cpu")
SOURCE = Source(
    words=torch.tensor([[11, 12, 13, END], [14, END, 0, 0]]),
    rating=torch.tensor([1, 5]),
    category=torch.tensor([0, 1]),
    vector=torch.eye(2, 6),
    age=torch.zeros(2),
)


def tiny(**more):
    torch.manual_seed(0)
    return TRRGen(Config(vocabulary=30, categories=2, width=16, feed_forward=32, **more)).eval()


def test_the_category_is_the_first_token_and_the_rating_is_added_to_every_word():
    model = tiny()
    x = model.embed_review(SOURCE)
    assert torch.equal(x[:, 0], model.categories(SOURCE.category))
    assert torch.equal(x[:, 1:], model.embed(SOURCE.words) + model.ratings(SOURCE.rating)[:, None])


@pytest.mark.parametrize(
    ("rating", "category", "leading"),
    [("none", "none", 0), ("added", "added", 0), ("token", "token", 2)],
)
def test_each_variant_of_the_paper_adds_or_prepends_its_features(rating, category, leading):
    model = tiny(rating=rating, category=category)
    x = model.embed_review(SOURCE)
    assert x.shape[1] == leading + 4
    other = model.embed_review(replace(SOURCE, rating=torch.tensor([2, 2])))
    assert torch.equal(x, other) == (rating == "none")


def decode_token_by_token(model, memory, grammar):
    """Decode greedily, with a full pass for every token."""
    reply = [START]
    while reply[-1] != END and len(reply) <= MAX_REPLY:
        states = model.attend_to_review(model.attend(torch.tensor([reply])), memory)
        scores = model.logits(states)[0, -1]
        reply.append(max(grammar.next if grammar else range(30), key=scores.__getitem__))
        grammar = grammar and grammar.next[reply[-1]]
    return reply[1:]


@pytest.mark.parametrize("with_grammar", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_decoding_matches_a_full_pass_for_every_token(with_grammar, seed):
    model, draw = tiny(context=6), random.Random(seed)
    torch.manual_seed(seed)
    sentences = [draw.choices(range(8, 13), k=draw.randrange(1, 9)) for _ in range(20)]
    grammar = sentence_grammar(sentences) if with_grammar else None
    with torch.no_grad():
        for weights in model.parameters():
            weights.normal_(std=0.5)
        words = padded([draw.choices(range(8, 30), k=draw.randrange(1, 9)) for _ in range(6)])
        memory = model.encode(replace(SOURCE.select([0, 1] * 3), words=words))
        expected = [decode_token_by_token(model, memory.select([row]), grammar) for row in range(6)]
    decoder = Decoder(model, grammar)
    for rows in ([0], [0, 1, 2], [3], [5, 4, 3, 2, 1, 0], [4]):
        assert decoder.generate(memory.select(rows)) == [expected[row] for row in rows]


def test_tokens_that_the_grammar_forces_cost_no_pass():
    model, passes = tiny(), []
    pairs = examples({1: [20, 21, 22, 23, 24]})
    train(model, pairs, (), Schedule(60, batch=4, rate=0.01, warm_up=5))
    memory = model.encode(collate(pairs, CPU)[0])
    model.cross_attention.register_forward_hook(lambda *_: passes.append(1))
    decoder = Decoder(model, sentence_grammar([[20, 21, 22, 23, 24], [25]]))
    assert decoder.generate(memory) == [[20, 21, 22, 23, 24, END]]
    assert len(passes) == 2  # one picks the sentence, and one picks END


def test_a_sentence_that_is_too_long_is_cut():
    model, sentence = tiny(), [9] * (MAX_REPLY + 20)
    replies = Decoder(model, sentence_grammar([sentence])).generate(model.encode(SOURCE))
    assert replies == [sentence[:MAX_REPLY]] * 2


def test_padding_a_review_does_not_change_the_loss():
    model, reply = tiny(context=6), torch.tensor([[START, 9, END]])
    padded = SOURCE.select(torch.tensor([1]))
    bare = replace(padded, words=padded.words[:, :2])
    torch.testing.assert_close(*(model.token_loss(model.encode(s), reply) for s in (padded, bare)))


def examples(replies):
    return [
        Example([11, END], rating, 0, [START, *reply, END], np.zeros(0, np.float32))
        for rating, reply in replies.items()
    ]


def test_trrgen_learns_to_answer_by_rating_and_a_grammar_limits_it_to_whole_sentences():
    model, pairs = tiny(), examples({1: [20, 21, 22], 5: [23]})
    train(model, pairs, (), Schedule(80, batch=8, rate=0.01, warm_up=5))
    with torch.no_grad():
        memory = model.encode(collate(pairs, CPU)[0])
    assert Decoder(model).generate(memory) == [[20, 21, 22, END], [23, END]]
    limited = Decoder(model, sentence_grammar([[20, 25, 22], [23]])).generate(memory)
    assert limited == [[20, 25, 22, END], [23, END]]


def test_training_stops_on_validation_loss_and_keeps_the_best_weights():
    model, validation, steps = tiny(), examples({1: [27, 28, 29]}), []
    schedule = Schedule(500, batch=8, rate=0.01, warm_up=5, check_every=10)
    result = train(
        model, examples({1: [20, 21]}), validation, schedule, lambda *step: steps.append(step[1])
    )
    assert max(steps) == result.steps + 30 < 500
    assert validation_loss(model, validation) == pytest.approx(result.loss)


def test_slots_and_any_script_survive_encoding_and_decoding():
    text = "Fernly: see https://a.example/x or https://a.example/y.\n\n"
    text += "Mail help@a.example, ⟨name⟩ 🌱 ありがとう"
    slots = Slots.learn("Fernly", [text])
    assert slots.mask(text).startswith("⟨app⟩: see ⟨link0⟩ or ⟨link1⟩.\n\nMail ⟨email0⟩,")
    vocabulary = Vocabulary(learn_subwords(["only plain english here"], 500), slots)
    ids = vocabulary.reply(split(text))
    assert GAPS["\n\n"] in ids
    assert vocabulary.sentences(ids[1:]) == tuple(split(text))


@pytest.fixture(scope="module")
def exact():
    return Encoder(ENCODER.folder(), CPU, exact=True)


def test_the_encoder_agrees_with_the_transformers_library(exact):
    # The first three components, as transformers 5 computes them from the same weights.
    reference = {
        "The app crashes when I open it.": [-0.03311102, -0.09153327, 0.05311831],
        "Sehr gut 👍": [0.02878328, -0.03944265, -0.01223334],
        "アプリが起動しません": [-0.04062634, -0.04535811, 0.10763413],
    }
    np.testing.assert_allclose(
        exact.encode(list(reference))[:, :3], list(reference.values()), atol=1e-5
    )


def test_rows_read_from_the_file_agree_with_the_whole_table(exact):
    whole = load_file(ENCODER.folder() / "model.safetensors")["embeddings.word_embeddings.weight"]
    for pieces in ([], [0], [len(whole) - 1, 7, 90_000, 7, 0]):
        ids = torch.tensor(pieces, dtype=torch.long)
        assert torch.equal(exact.table[ids], whole[ids])


def test_the_8_bit_encoder_agrees_with_the_exact_one_alone_and_in_a_batch(exact, monkeypatch):
    monkeypatch.setattr("reviewbot.models.encoder.int8_is_faster", lambda _: True)
    texts = [review.text for review in read_file(SAMPLE / "inbox.csv").reviews]
    texts += ["", "Good", "Nice", "アプリが起動しません", "😡" * 9, "It crashes. " * 200]
    rounded = Encoder(ENCODER.folder(), CPU)
    together = rounded.encode(texts)
    cosines = (together * exact.encode(texts)).sum(1)
    assert 0.99 < cosines.min() < 0.9999
    np.testing.assert_allclose(together, [rounded.encode([t])[0] for t in texts], atol=1e-6)


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="needs Linux's list of CPU flags")
def test_8_bits_are_used_only_on_a_cpu_with_vnni():
    assert int8_is_faster(CPU) == ("avx512_vnni" in Path("/proc/cpuinfo").read_text().split())
    assert not int8_is_faster(torch.device("cuda"))


@pytest.mark.parametrize("first", [0, 2])
def test_each_reply_in_a_batch_has_the_loss_that_it_has_alone(first):
    model, replies = tiny(context=6), [[START, 9, 10, END], [START, 12, 13, 14, 15, 16, END]]
    memory = model.encode(SOURCE)
    together = model.token_loss(memory, padded(replies), first)
    for row, ids in enumerate(map(torch.tensor, replies)):
        states = model.attend_to_review(model.attend(ids[None, :-1]), memory.select([row]))[0]
        alone = F.cross_entropy(model.logits(states), ids[1:], reduction="none")[first:]
        torch.testing.assert_close(together[row], F.pad(alone, (0, 7 - len(ids))))
