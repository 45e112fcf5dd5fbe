import json

import pytest

from reviewbot_training.evaluate import score
from support.product import SAMPLE

REAL = ["please restart your phone now", "write to our billing team", "thanks for the kind words"]


def test_the_real_replies_score_full_marks_and_a_canned_one_has_no_relevance():
    perfect = score([[reply] for reply in REAL], REAL, [1, 1, 1])
    assert list(vars(perfect).values()) == pytest.approx([100] * 4)
    canned = score([[REAL[0]]] * 3, REAL, [1, 1, 1])
    assert (canned.relevance, canned.saved) == pytest.approx((50, 100 / 3))


def test_evaluate_scores_beside_the_baselines_and_saves_nothing(own):
    report = json.loads(own("evaluate", "--json").stdout)
    scores = report["scores"]
    assert report["held_back"] == 19
    assert scores["canned reply"]["relevance"] == 50
    assert scores["reviewbot"]["chrf"] > scores["canned reply"]["chrf"]
    assert own.apps()[0]["model"] == 1


def test_finetune_continues_from_a_pretrained_model(own, tmp_path):
    own("app", "--category", "lifestyle")
    own("import", SAMPLE / "history.csv", "--app", "other")
    own("pretrain", "--output", tmp_path / "base", "--steps", 10)
    own("finetune", "--app", "example.fernly", "--base", tmp_path / "base")
    (version,) = own.home.glob("models/*/2")
    assert (version / "vocabulary.model").read_bytes() == (
        tmp_path / "base/vocabulary.model"
    ).read_bytes()
    assert json.loads((version / "manifest.json").read_bytes())["category"] == "LIFESTYLE"
