"""Model versions, and the bundles that share one."""

import hashlib
import json
import subprocess
import zipfile

import pytest

from support.fake_http import Fake
from support.product import SAMPLE, Cli


class Files(Fake):
    def __init__(self, content):
        super().__init__()
        self.content = content

    def answer(self, request):
        if request.path == "/cut.zip":
            return 200, self.content[:1000], ("Content-Length", len(self.content))
        if request.path.endswith("bundle.zip"):
            return 200, self.content, ("ETag", '"1"'), ("X-Repo-Commit", "0" * 40)
        return 404, {}


def model_files(cli):
    return {path: path.read_bytes() for path in cli.home.glob("models/*/[0-9]*/*")}


def test_a_team_shares_a_voice_without_the_sign_off(own, tmp_path):
    own("answers", "retire", "billing@fernly.example", "--yes")
    own("app", "--contact", "care@new.example")
    before = own.drafts(SAMPLE / "inbox.csv")
    own("app", "--sign-off", "– Wilhelmina")
    path = tmp_path / "voice.zip"
    assert "holds 144 past replies" in own("models", "export", path).stderr
    with zipfile.ZipFile(path) as bundle:
        assert not [name for name in bundle.namelist() if b"Wilhelmina" in bundle.read(name)]

    mate = Cli(tmp_path / "mate")
    with Files(path.read_bytes()) as host:
        assert "download failed" in mate.fails("download", f"{host.url}/cut.zip")
        assert "SHA-256" in mate.fails("download", f"{host.url}/bundle.zip", "--sha256", "0")
        assert mate.apps() == []
        mate(
            "download",
            f"{host.url}/bundle.zip",
            "--sha256",
            hashlib.sha256(host.content).hexdigest(),
        )
        assert mate.drafts(SAMPLE / "inbox.csv") == before
        mate("download", "team/voice", HF_ENDPOINT=host.url, NO_PROXY="127.0.0.1")
    assert [(app["replies"], app["model"]) for app in mate.apps()] == [(144, 2)]


@pytest.mark.parametrize(
    ("name", "listed", "message"),
    [
        ("../escaped.py", True, "which no bundle has"),
        ("trrgen.safetensors", False, "fails its checksum"),
        ("trrgen.safetensors", True, "damaged"),
    ],
)
def test_a_bad_bundle_changes_nothing(trained, cli, tmp_path, name, listed, message):
    trained("models", "export", tmp_path / "good.zip")
    with (
        zipfile.ZipFile(tmp_path / "good.zip") as good,
        zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad,
    ):
        contents = {member: good.read(member) for member in good.namelist()} | {name: b"junk"}
        index = json.loads(contents["reviewbot.json"])
        index["sha256"] |= {name: hashlib.sha256(b"junk").hexdigest()} if listed else {}
        for member, content in (contents | {"reviewbot.json": json.dumps(index)}).items():
            bad.writestr(member, content)
    assert message in cli.fails("download", tmp_path / "bad.zip")
    assert (cli.apps(), model_files(cli), list(tmp_path.rglob("escaped*"))) == ([], {}, [])


def test_models_lists_scores_and_rolls_back_further_each_time(own):
    (first,) = own.home.glob("models/*/1")
    for number in "23":
        subprocess.run(["cp", "-r", first, first.with_name(number)], check=True)
    assert "Version 2 is active again" in own("models", "rollback").stderr
    assert "Version 1 is active again" in own("models", "rollback").stderr
    assert "no such version" in own.fails("models", "rollback")
    last = own("models").stdout.strip().splitlines()[-1].split()
    assert (last[0], last[2], last[-4:]) == ("5", "144", ["copy", "of", "1,", "active"])
    assert 0 < float(last[3].rstrip("%")) <= 100
