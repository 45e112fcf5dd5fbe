import pytest

from reviewbot.publishing import client
from support.fake_stores import PACKAGE, FakeAppStore, FakePlay


@pytest.fixture(params=[FakePlay, FakeAppStore])
def store(request, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(client, "PAUSES", (0, 0, 0, 0))
    with request.param() as fake:
        fake.connect(cli, monkeypatch, tmp_path)
        fake.ids = [
            fake.add("It crashes on start 😡", 1),
            fake.add("=Please add a dark mode", 4, "Ben Castillo"),
            fake.add("Lovely app, thank you", 5, "Signe Holm"),
        ]
        cli("sync", "--app", PACKAGE)
        yield fake
