import shutil

import pytest
import torch

from product import SAMPLE, Cli, Desk, Server
from reviewbot.models.encoder import Encoder
from reviewbot.models.encoder_files import encoder_folder
from reviewbot.store import Store
from reviewbot.triage.examiner import Examiner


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


@pytest.fixture(scope="session")
def examiner(encoder):
    return Examiner(encoder)


@pytest.fixture
def desk(own):
    """The pipeline in process, on a trained home that the test may change."""
    with Store(own.home) as store:
        yield Desk(own, store)


@pytest.fixture
def fresh(cli):
    """The same, straight after install."""
    cli.home.mkdir()
    with Store(cli.home) as store:
        yield Desk(cli, store)
