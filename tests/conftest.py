import os
import shutil
from functools import cache

import pytest
import torch

from reviewbot.database import Database
from reviewbot.models.classifiers import ReviewClassifier, SentenceClassifier
from reviewbot.models.download import ENCODER
from reviewbot.models.encoder import Encoder
from reviewbot.models.kinds import Classified
from reviewbot.triage.analysis import Analyser
from support.product import SAMPLE, Cli, Loaded, Server

# The opening model would double the suite's time. test_openings.py switches it on.
os.environ["REVIEWBOT_OPENINGS"] = "off"


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "home")


@pytest.fixture
def database(tmp_path):
    with Database(tmp_path) as database:
        yield database


@pytest.fixture(scope="session")
def encoder():
    return Encoder(ENCODER.folder(), torch.device("cpu"))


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
def analyser(encoder):
    return Analyser(encoder, ReviewClassifier.shipped(encoder.device))


@pytest.fixture(scope="session")
def classify(encoder):
    classifier = SentenceClassifier.shipped(encoder.device)
    one = cache(lambda text: Classified.of(classifier.read(encoder, [text])[0]))
    return lambda texts: list(map(one, texts))


@pytest.fixture
def loaded(own):
    """An assistant in this process, on a trained home that the test may change."""
    with Database(own.home) as database:
        yield Loaded(own, database)


@pytest.fixture
def fresh(cli):
    """The same, straight after install."""
    cli.home.mkdir()
    with Database(cli.home) as database:
        yield Loaded(cli, database)
