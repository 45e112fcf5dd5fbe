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


class Hub(BaseHTTPRequestHandler):
    """A Hub whose main branch has moved on. Each file holds its own revision and name."""

    def do_HEAD(self):
        *_, revision, name = self.path.split("/")
        commit = NEWER if revision == "main" else revision
        self.content = f"{commit} {name}".encode()
        self.send_response(200 if name in FILES else 404)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha1(self.content).hexdigest())
        self.send_header("Content-Length", str(len(self.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content)


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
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


def test_an_empty_cache_gets_the_pinned_revision_and_then_works_offline(cache, hub):
    # In its own process, since the library reads its endpoint when it is imported.
    code = "from reviewbot.models.download import ENCODER; print(ENCODER.folder())"
    variables = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "0"}
    variables |= {"HF_HOME": str(cache / "home"), "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | variables, text=True
    )
    folder = Path(printed.strip())
    assert [(folder / name).read_text() for name in FILES] == [f"{REVISION} {n}" for n in FILES]
    assert ENCODER.folder() == folder
