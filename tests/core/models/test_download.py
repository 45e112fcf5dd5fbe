import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from reviewbot.models.download import ENCODER

FILES, REPOSITORY, REVISION = ENCODER.files, ENCODER.repository, ENCODER.revision
NEWER = "f" * 40
WEIGHTS = f"{REVISION} model.safetensors".encode()


class Hub(BaseHTTPRequestHandler):
    """A Hub whose main branch has moved on. Each file holds its own revision and name."""

    def do_HEAD(self):
        *_, revision, name = self.path.split("/")
        commit = NEWER if revision == "main" else revision
        start = int(self.headers.get("Range", "").strip("bytes=-") or 0)
        self.content = f"{commit} {name}".encode()[start:]
        self.send_response(404 if name not in FILES else 206 if start else 200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha1(self.content).hexdigest())
        self.send_header("Content-Length", str(len(self.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content)
        self.server.sent += [self.content] if self.path.endswith(FILES) else []


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        server.sent = []
        yield server
        server.shutdown()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("REVIEWBOT_ENCODER", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path


def cache_main_branch(cache, commit):
    """Write what a download with no revision leaves in the cache, as version 0.1.0 did."""
    repository = cache / f"models--{REPOSITORY.replace('/', '--')}"
    snapshot = repository / "snapshots" / commit
    snapshot.mkdir(parents=True)
    for name in FILES:
        (snapshot / name).touch()
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs/main").write_text(commit)
    return snapshot


def test_a_cache_from_before_the_pin_is_found_offline(cache):
    snapshot = cache_main_branch(cache, REVISION)
    assert ENCODER.folder() == snapshot


def test_another_revision_in_the_cache_is_never_used(cache):
    cache_main_branch(cache, NEWER)
    assert ENCODER.present() is None


def download(cache, hub):
    """Run in its own process, since the library reads its endpoint when it is imported."""
    weights = f"size={len(WEIGHTS)}, sha256={hashlib.sha256(WEIGHTS).hexdigest()!r}"
    code = (
        "from dataclasses import replace; from reviewbot.models.download import ENCODER; "
        f"print(replace(ENCODER, {weights}).folder())"
    )
    variables = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": "0"}
    variables |= {"HF_HUB_CACHE": str(cache), "HF_HOME": str(cache / "home")}
    variables |= {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | variables, text=True, capture_output=True
    )


def test_an_empty_cache_gets_the_pinned_revision_and_then_works_offline(cache, hub):
    folder = Path(download(cache, hub).stdout.strip())
    assert [(folder / name).read_text() for name in FILES] == [f"{REVISION} {n}" for n in FILES]
    assert ENCODER.folder() == folder


def cut_off(cache, content):
    weights = cache_main_branch(cache, REVISION) / "model.safetensors"
    weights.rename(f"{weights}.part").write_bytes(content)
    assert ENCODER.present() is None
    return weights


@pytest.mark.parametrize("got", [10, len(WEIGHTS)])
def test_a_download_that_was_cut_off_fetches_only_the_rest(cache, hub, got):
    weights = cut_off(cache, WEIGHTS[:got])
    download(cache, hub)
    assert (weights.read_bytes(), b"".join(hub.sent)) == (WEIGHTS, WEIGHTS[got:])


def test_damaged_weights_are_refused_and_fetched_again(cache, hub):
    weights = cut_off(cache, b"damaged")
    assert "arrived damaged" in download(cache, hub).stderr
    assert ENCODER.present() is None
    download(cache, hub)
    assert weights.read_bytes() == WEIGHTS
