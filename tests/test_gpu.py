"""The CUDA path (`make test-gpu`), and the way back from it to the CPU."""

import pytest
import torch

from product import SAMPLE, drafted
from reviewbot.drafting.drafters import Drafters
from reviewbot.models import device
from reviewbot.models.encoder import Encoder
from reviewbot.reviews import Review
from reviewbot.sources.files import read_file
from reviewbot.store import Store
from reviewbot_server.api import DraftingAPI
from reviewbot_server.protocol import DraftRequest
from sockets import ask, paired


@pytest.fixture
def full_gpu(monkeypatch):
    def load(self, folder, where):
        if where.type == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 MiB")
        real(self, folder, where)

    real = Encoder.__init__
    monkeypatch.setattr(Encoder, "__init__", load)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(device, "_gpu_failed", False)


def test_a_command_falls_back_to_the_cpu(trained, full_gpu):
    result = trained("draft", SAMPLE / "inbox.csv")
    assert "Using the CPU" in result.stderr
    assert "Hi Nadia" in result.stdout


def test_the_worker_falls_back_to_the_cpu(trained, full_gpu, caplog):
    request = DraftRequest(type="draft", id="1", review={"text": "It crashes", "rating": 1})
    ((first, *_),) = DraftingAPI(trained.home, (devices := []).append).predict([request])
    assert devices == ["cpu"]
    assert "crash" in first.draft.text
    assert "Using the CPU" in caplog.text


@pytest.mark.gpu
def test_it_trains_on_the_gpu_and_drafts_there_as_on_the_cpu(cli):
    assert "trained on cuda" in cli("finetune", SAMPLE / "history.csv", "--app", "a").stderr
    reviews = [Review(row.text, row.rating, "a") for row in read_file(SAMPLE / "inbox.csv").reviews]
    with Store(cli.home) as store:
        both = [Drafters(store, torch.device(name)) for name in ("cuda", "cpu")]
        for review in reviews:
            gpu, cpu = (drafters.assess([review])[0] for drafters in both)
            assert gpu.assessment.helpfulness == pytest.approx(cpu.assessment.helpfulness, abs=2e-3)
            assert len({drafted(drafters, review)[0].text for drafters in both}) == 1


@pytest.mark.gpu
def test_the_server_drafts_and_completes_on_the_gpu(server):
    with paired(server) as socket:
        assert ask(socket)[0]["draft"]["text"].startswith("Hi Ana, sorry about the crash")
        assert ask(socket, type="complete", text="Hi Ana, sorry about the ")[0]["completion"]


@pytest.mark.gpu
def test_a_gpu_that_is_really_full_falls_back(trained, monkeypatch):
    monkeypatch.setattr(device, "_gpu_failed", False)
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        assert "Using the CPU" in trained("draft", SAMPLE / "inbox.csv").stderr
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
