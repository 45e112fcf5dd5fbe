"""Each model on each device: a batch there must match its rows run one by one on the CPU.

`make test` runs the CPU cases, and `make test-gpu` the CUDA ones. The weights are seeded and
random, so nothing is downloaded. Import nothing here that needs more than torch, numpy, pytest,
regex, safetensors and sentencepiece: a GPU machine may have no way to install it.
"""

import copy
import random

import numpy as np
import pytest
import torch

from reviewbot.models import hsapa, trrgen
from reviewbot.models.classifiers import ReviewClassifier, SentenceClassifier
from reviewbot.models.decoding import Decoder, sentence_grammar
from reviewbot.models.encoder import WIDTH, Encoder
from reviewbot.models.hsapa_input import Cutter, Passages
from reviewbot.models.vocabulary import END, MAX_REPLY, START
from reviewbot.reviews import Review
from reviewbot_training import trrgen as training
from reviewbot_training.experiments.random_encoder import write_random_encoder

CPU = torch.device("cpu")
SUBWORDS = 2000  # TRRGen's
CPU_TOLERANCE = 2e-5
GPU_TOLERANCE = 3e-3  # cuDNN uses TF32, and fused layers may approximate GELU
TEXTS = [
    "The app crashes when I open it. I lost all my notes!",
    "Good",
    "",
    "I was charged twice.\nNobody answers my emails. Please refund me.",
    "アプリが起動しません 😡",
    "It is slow. " * 60,  # longer than the encoder reads
]


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.fail(f"This test needs a CUDA GPU, and torch {torch.__version__} finds none.", False)
    torch.manual_seed(0)
    return torch.device(request.param)


@pytest.fixture
def tolerance(device):
    return GPU_TOLERANCE if device.type == "cuda" else CPU_TOLERANCE


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_random_encoder(folder := tmp_path_factory.mktemp("encoder"), TEXTS)
    return folder


@pytest.fixture(scope="module")
def cpu_encoder(folder):
    return Encoder(folder, CPU, exact=True)


@pytest.fixture
def encoder(folder, device):
    return Encoder(folder, device, exact=True)


def assert_rows_match(actual, expected, tolerance):
    np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0)
    # If all rows were alike, a model that mixed them up would pass.
    assert np.ptp(expected, axis=0).max() > 10 * GPU_TOLERANCE


def test_the_encoder_matches_the_cpu(encoder, cpu_encoder, tolerance):
    expected = [cpu_encoder.encode([text])[0] for text in TEXTS]
    assert_rows_match(encoder.encode(TEXTS), expected, tolerance)


def test_the_fast_encoder_points_the_same_way(folder, device, cpu_encoder):
    cosines = (Encoder(folder, device).encode(TEXTS) * cpu_encoder.encode(TEXTS)).sum(1)
    assert cosines.min() > 0.999


def test_the_classifier_matches_the_cpu(device, encoder, cpu_encoder, tolerance):
    classifier = ReviewClassifier().eval()
    reviews = [Review(text, 1 + index % 5, "app") for index, text in enumerate(TEXTS)]
    expected = zip(*(classifier.read(cpu_encoder, [review]) for review in reviews), strict=True)
    actual = classifier.to(device).read(encoder, reviews)
    for part, rows in zip(actual, expected, strict=True):
        assert_rows_match(part, np.concatenate(rows), tolerance)


def test_the_sentence_classifier_matches_the_cpu(device, encoder, cpu_encoder, tolerance):
    classifier = SentenceClassifier().eval()
    expected = [classifier.read(cpu_encoder, [text])[0] for text in TEXTS]
    assert_rows_match(classifier.to(device).read(encoder, TEXTS), expected, tolerance)


def hsapa_batch(encoder, rows):
    cut, ids = Cutter(encoder.pieces).cut, torch.tensor(rows, device=encoder.device)
    about = [hsapa.describe("Notes", "TOOLS", "Keeps your notes."), hsapa.describe("Bank", "", "")]
    return hsapa.Batch(
        reviews=Passages.of([cut(TEXTS[row]) for row in rows], encoder.table),
        rating=ids % 6,
        metadata=Passages.of([cut(text) for text in about], encoder.table),
        described_by=ids % 2,
        product=ids % 2,
    )


def test_hsapa_and_its_gradients_match_the_cpu(device, encoder, cpu_encoder, tolerance):
    reference = hsapa.HSAPA(hsapa.Config(products=2, outputs=3, dropout=0))
    model, rows = copy.deepcopy(reference).to(device), list(range(len(TEXTS)))
    alone = [reference(hsapa_batch(cpu_encoder, [row])) for row in rows]
    together = model(hsapa_batch(encoder, rows))
    logits = torch.cat([verdict.logits for verdict in alone])
    assert_rows_match(together.logits.detach().cpu().numpy(), logits.detach().numpy(), tolerance)
    for branch in ("sentiment", "product"):
        weights = torch.cat([verdict.attention[branch] for verdict in alone])
        torch.testing.assert_close(
            together.attention[branch].cpu(), weights, atol=tolerance, rtol=0
        )

    logits.mean().backward()
    together.logits.mean().backward()
    actual, expected = (
        torch.cat([part.grad.flatten().cpu() for part in each.parameters()])
        for each in (model, reference)
    )
    assert (actual - expected).norm() < 10 * tolerance * expected.norm()


def new_trrgen():
    # No dropout, since each device draws other random numbers.
    return trrgen.TRRGen(
        trrgen.Config(vocabulary=SUBWORDS, categories=2, context=WIDTH, dropout=0)
    ).eval()


def random_sentences(count):
    draw = random.Random(0)
    return [draw.choices(range(8, SUBWORDS), k=draw.randrange(2, 12)) for _ in range(count)]


def random_examples(count):
    sentences = random_sentences(2 * count)
    vectors = torch.nn.functional.normalize(torch.randn(count, WIDTH)).numpy()
    return [
        training.Example(
            review=[*sentences[index], END],
            rating=1 + index % 5,
            category=index % 2,
            reply=[START, *sentences[count + index], END],
            vector=vectors[index],
        )
        for index in range(count)
    ]


@pytest.mark.parametrize("with_grammar", [False, True])
@torch.no_grad()
def test_decoding_picks_the_tokens_that_the_cpu_scores_highest(device, tolerance, with_grammar):
    reference, examples = new_trrgen(), random_examples(6)
    for weights in reference.cross_attention.parameters():
        weights.normal_(std=0.3)  # so that the review decides the reply
    model = copy.deepcopy(reference).to(device)
    grammar = sentence_grammar(random_sentences(50)) if with_grammar else None
    replies = Decoder(model, grammar).generate(model.encode(training.collate(examples, device)[0]))
    assert len({tuple(reply) for reply in replies}) > 1
    for example, reply in zip(examples, replies, strict=True):
        assert reply[-1] == END or len(reply) == MAX_REPLY
        memory = reference.encode(training.collate([example], CPU)[0])
        states = reference.attend(torch.tensor([[START, *reply[:-1]]]))
        all_logits, node = reference.logits(reference.attend_to_review(states, memory))[0], grammar
        for token, logits in zip(reply, all_logits, strict=True):
            allowed = logits[list(node.next)] if node else logits
            assert logits[token] >= allowed.max() - tolerance  # a near tie may go either way
            node = node.next[token] if node else None


def test_training_in_mixed_precision_learns_like_float32_on_the_cpu(device, monkeypatch):
    reference, examples = new_trrgen(), random_examples(16)
    model, dtypes = copy.deepcopy(reference).to(device), set()
    schedule = training.Schedule(steps=12, batch=16, rate=1e-3, warm_up=2)
    before = training.validation_loss(reference, examples)
    expected = training.train(reference, examples, examples, schedule).loss

    if device == CPU:  # where the product stays in float32
        autocast = torch.autocast("cpu", torch.bfloat16)
        monkeypatch.setattr(training, "mixed_precision", lambda _: autocast)
    elif not torch.cuda.is_bf16_supported(including_emulation=False):
        pytest.fail("This test needs a GPU with bfloat16.", False)
    model.decoder_feed_forward.up.register_forward_hook(lambda _, x, y: dtypes.add(y.dtype))
    actual = training.train(model, examples, examples, schedule).loss
    assert dtypes == {torch.bfloat16, torch.float32}  # the steps, and the validation
    assert actual < before - 1
    assert actual == pytest.approx(expected, rel=0.03)
