"""HSAPA: the model's invariants, the shipped weights, and their adaptation."""

import random
from importlib.resources import files

import pytest
import torch

from reviewbot.models import versions
from reviewbot.models.hsapa import HSAPA, Batch
from reviewbot.models.hsapa_input import Cutter, Passages
from reviewbot.profile import Profile
from reviewbot.reviews import Review, no_progress
from reviewbot.triage.helpfulness import Ranker
from reviewbot_training.experiments.hsapa_paper import VARIANTS
from reviewbot_training.hsapa import adapt

REPORT = (
    "Since the last update the app logs me out every time I switch to another one, and my offline "
    "maps are gone. I have to enter the code again, which is impossible on a trail with no signal. "
    "Please bring back the old behaviour."
)
TEXTS = [
    "Nice",
    REPORT,
    "",
    "😀😀",
    "アプリが起動しません。直してください",
    "แอปเปิดไม่ได้เลย",
    "a " * 900,
]


def verdict(model, encoder, texts):
    cut = Cutter(encoder.pieces).cut
    about = [cut(f"Maps for {text[:30]}") for text in texts]
    reviews = Passages.of(list(map(cut, texts)), encoder.table)
    rating = torch.tensor([1 + len(text) % 5 for text in texts])
    places = torch.arange(len(texts))
    batch = Batch(reviews, rating, Passages.of(about, encoder.table), places, places * 0)
    return model(batch), reviews.word_counts.tolist()


@pytest.mark.parametrize("config", VARIANTS.values(), ids=VARIANTS)
def test_padding_and_order_change_no_score_and_attention_sums_to_one(encoder, config):
    torch.manual_seed(0)
    model = HSAPA(config).eval()
    together, counts = verdict(model, encoder, TEXTS)
    alone = torch.cat([verdict(model, encoder, [text])[0].logits for text in TEXTS])
    backwards = verdict(model, encoder, TEXTS[::-1])[0].logits.flip(0)
    assert len(alone.unique()) == len(TEXTS)
    torch.testing.assert_close(together.logits, alone)
    torch.testing.assert_close(together.logits, backwards)
    for weights in together.attention.values():
        sums = torch.stack([part.sum() for part in weights.split(counts)])
        torch.testing.assert_close(sums, torch.ones(len(TEXTS)))


def test_the_shipped_model_scores_any_text_and_puts_a_report_first(encoder, analyser):
    analyses = analyser.analyse([Review(text, 2) for text in TEXTS[:-1]])
    scored = Ranker(encoder, Profile()).score(analyses)
    scores = [each.helpfulness for each in scored]
    assert all(0 < score < 1 for score in scores)
    assert max(scores) == scores[1] > 5 * scores[0]
    assert ["".join(part.text for part in each.why) for each in scored] == TEXTS[:-1]
    assert len((files("reviewbot.models") / "weights/hsapa.safetensors").read_bytes()) <= 8_000_000


def test_adapting_needs_votes_and_is_kept_only_if_it_ranks_better(database, encoder, analyser):
    draw = random.Random(0)

    def reviews(start, end):
        # Unlike most readers, this app's vote for short reviews about the compass.
        for number in range(start, end):
            liked = number % 2
            text = "The compass is off" if liked else REPORT[: draw.randrange(60, 200)]
            yield Review(f"{text} {number}", 2, "a", thumbs_up=9 * liked)

    path = versions.ranker_path(database.home, "a")
    database.add(list(reviews(0, 100)))
    assert adapt(database, "a", encoder, no_progress) is None
    database.add(list(reviews(100, 2000)))
    outcome = adapt(database, "a", encoder, no_progress)
    assert outcome.before < 0.5 < outcome.after
    analyses = analyser.analyse([Review("The compass is off", 2), Review(REPORT[:100], 2)])
    compass, other = Ranker(encoder, Profile(), path).score(analyses)
    assert compass.helpfulness > other.helpfulness

    kept = path.stat().st_mtime_ns
    assert not adapt(database, "a", encoder, no_progress).kept
    assert path.stat().st_mtime_ns == kept


def test_why_weighs_only_words_that_mean_something(fresh):
    text = "My reminders and my photos vanished after the update, so the app is no use to me"
    (analysis,) = fresh.assistant.analyse([Review(text, 1, "a")])
    weighed = {span.text.lower() for span in analysis.why if span.sentiment or span.product}
    assert {"reminders", "vanished"} <= weighed
    assert not weighed & {"my", "and", "the", "so", "is", "to", "me"}
