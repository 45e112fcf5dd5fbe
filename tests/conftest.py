import shutil

import pytest
import torch

from product import SAMPLE, Cli, Server
from reviewbot.models.encoder import Encoder
from reviewbot.models.encoder_files import encoder_folder
from reviewbot.store import Store


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "home")


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as store:
        yield store


@pytest.fixture(scope="session")
def encoder():
    return Encoder(encoder_folder(), torch.device("cpu"))


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A home that has learned the sample. Tests that write take `own` instead."""
    cli = Cli(tmp_path_factory.mktemp("trained"))
    cli("finetune", SAMPLE / "history.csv", "--app", "example.fernly")
    return cli


@pytest.fixture
def own(trained, cli):
    shutil.copytree(trained.home, cli.home)
    return cli


@pytest.fixture(scope="session")
def server(trained):
    with Server(trained) as server:
        yield server
