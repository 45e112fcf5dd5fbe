import json

import pytest
import torch

from reviewbot.errors import ReviewbotError
from reviewbot.models.bundle import Bundle
from reviewbot.models.trrgen import Config, TRRGen
from reviewbot.models.vocabulary import Slots, Vocabulary
from reviewbot_training.trrgen import learn_subwords

CPU = torch.device("cpu")


@pytest.fixture
def saved(tmp_path):
    slots = Slots("Fernly", {"help@a.example": "⟨email0⟩"})
    vocabulary = Vocabulary(learn_subwords(["only plain english here"], 500), slots)
    model = TRRGen(Config(vocabulary=len(vocabulary), categories=2, width=16, context=6))
    bundle = Bundle(model, vocabulary, ("", "TOOLS"), "TOOLS")
    bundle.save(tmp_path)
    return bundle


def test_a_saved_bundle_loads_unchanged(saved, tmp_path):
    loaded = Bundle.load(tmp_path, CPU)
    assert loaded.model.config == saved.model.config
    assert loaded.vocabulary.slots == saved.vocabulary.slots
    assert loaded.category == saved.category
    torch.testing.assert_close(loaded.model.state_dict(), saved.model.state_dict())


@pytest.mark.parametrize(
    "change", [{"vocabulary": 10**9}, {"heads": 0}, {"width": "wide"}, {"rating": "other"}]
)
def test_a_manifest_with_a_bad_config_is_refused(saved, tmp_path, change):
    path = tmp_path / "manifest.json"
    manifest = json.loads(path.read_bytes())
    manifest["config"] |= change
    path.write_text(json.dumps(manifest))
    with pytest.raises(ReviewbotError, match="Train it again"):
        Bundle.load(tmp_path, CPU)
