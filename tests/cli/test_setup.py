import os
import plistlib
import shlex
from xml.etree import ElementTree

import pytest

from reviewbot_cli.autostart import login_item
from reviewbot_cli.commands.extension import refresh_extensions
from reviewbot_server import auth
from support.product import write_csv


@pytest.fixture
def user(tmp_path, monkeypatch, encoder):
    """A home folder, with a systemctl that only takes notes."""
    (tools := tmp_path / "tools").mkdir()
    (tools / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n')
    (tools / "systemctl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    return tmp_path


def test_setup_learns_writes_starts_refreshes_and_is_removed(cli, user):
    export = write_csv(
        user / "my reviews.csv", [["review", "rating", "reply"], ["Slow", 2, "Sorry!"]]
    )
    result = cli("setup", typed=f"nowhere.csv\n'{export}'\ny\n")
    assert "Download reports" in result.stderr
    assert cli.apps()[0]["replies"] == 1
    folder, unit = user / "reviewbot-for-chrome", user / ".config/systemd/user/reviewbot.service"
    assert result.stdout == cli("extension").stdout == f"{folder}\n"
    (start,) = (line for line in unit.read_text().splitlines() if line.startswith("ExecStart="))
    assert shlex.split(start)[1:] == ["-m", "reviewbot_cli", "serve", "--port", "8731"]
    assert "--user enable reviewbot" in (user / "calls").read_text()

    current = (folder / "page/shared/client.js").read_bytes()
    (folder / "page/shared/client.js").write_text("// from an older version")
    refresh_extensions(cli.home)
    assert (folder / "page/shared/client.js").read_bytes() == current

    cli("setup", "--remove")
    assert not folder.exists()
    assert not unit.exists()
    assert "--user disable --now" in (user / "calls").read_text()
    assert cli.apps()[0]["replies"] == 1


def test_the_other_systems_login_items_are_well_formed(tmp_path):
    home = tmp_path / "a & b"
    job = plistlib.loads(login_item(home, 9000, "darwin").content)
    assert (job["ProgramArguments"][-1], job["EnvironmentVariables"]["REVIEWBOT_HOME"]) == (
        "9000",
        str(home),
    )
    task = ElementTree.fromstring(login_item(home, 9000, "win32").content)
    assert str(home) in task.find(".//{*}Arguments").text
    assert (job["ProcessType"], task.find(".//{*}Priority").text) == ("Interactive", "5")
    assert job["StandardErrorPath"] == str(home / "serve.log")


def test_a_code_works_once_briefly_and_not_after_five_wrong_ones(tmp_path, monkeypatch):
    code = auth.new_code(tmp_path)
    assert [auth.redeem(tmp_path, tried) for tried in ("1", code, code)] == [False, True, False]
    code = auth.new_code(tmp_path)
    assert not any(auth.redeem(tmp_path, tried) for tried in (*"12345", code))
    monkeypatch.setattr(auth, "CODE_MINUTES", -1)
    assert not auth.redeem(tmp_path, auth.new_code(tmp_path))


def test_status_suggests_a_finetune_when_enough_is_new(loaded):
    assert "finetune" not in loaded.cli("status").stdout
    loaded.learn([(f"Slow {n}", 2, "Sorry!") for n in range(40)])
    assert "40 replies are new" in loaded.cli("status").stdout
