"""Drives reviewbot as a user does: through its command line."""

import csv
import io
import json
import os
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import torch

from reviewbot import Assistant
from reviewbot.reviews import Reply, Review
from reviewbot_cli import terminal
from reviewbot_cli.main import main

WIDE = 400
SAMPLE = Path(str(files("reviewbot_cli") / "sample"))
COMMAND = str(Path(sys.executable).with_name("reviewbot"))


@dataclass
class Cli:
    home: Path

    def environment(self, **more):
        return {**os.environ, "REVIEWBOT_HOME": str(self.home), "COLUMNS": str(WIDE), **more}

    def attempt(self, *arguments, typed="", **environment):
        """In this process, which spares the import of torch, unless it needs its own variables."""
        if environment:
            return self._spawned(arguments, typed, environment)
        out, err, code = io.StringIO(), io.StringIO(), 0
        with (
            patch.dict(os.environ, self.environment()),
            # These read COLUMNS when they were imported.
            patch.object(terminal.screen, "_width", WIDE),
            patch.object(terminal.messages, "_width", WIDE),
            patch.multiple(
                sys,
                argv=["reviewbot", *map(str, arguments)],
                stdin=io.StringIO(typed),
                stdout=out,
                stderr=err,
            ),
        ):
            try:
                main()
            except SystemExit as ending:
                code = ending.code or 0
        return subprocess.CompletedProcess(arguments, code, out.getvalue(), err.getvalue())

    def _spawned(self, arguments, typed, environment):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            input=typed,
            env=self.environment(**environment),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=240,
        )

    def __call__(self, *arguments, **environment):
        result = self.attempt(*arguments, **environment)
        assert result.returncode == 0, result.stderr
        return result

    def fails(self, *arguments, **environment):
        result = self.attempt(*arguments, **environment)
        assert result.returncode != 0
        assert "Traceback" not in result.stderr
        return result.stderr

    def start(self, *arguments, until, typed=""):
        """A running command, once it has printed `until`."""
        process = subprocess.Popen(
            [COMMAND, *map(str, arguments)],
            env=self.environment(),
            # A shell's background job ignores Ctrl-C, and passes that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        process.stdin.write(typed)
        process.stdin.flush()
        printed = ""
        while until not in printed:
            line = process.stderr.readline()
            assert line, printed
            printed += line
        return process

    def apps(self):
        return json.loads(self("status", "--json").stdout)["apps"]

    def drafts(self, *arguments):
        return list(
            map(json.loads, self("draft", *arguments, "--format", "jsonl").stdout.splitlines())
        )


class Loaded:
    """Stays loaded while commands change its home, as a running server does."""

    def __init__(self, cli, database):
        self.cli, self.database = cli, database
        self.assistant = Assistant(database, torch.device("cpu"))

    def drafts(self, text, rating, **more):
        return drafted(self.assistant, Review(text, rating, self.database.choose_app(None), **more))

    def texts(self, text, rating, **more):
        return [draft.text for draft in self.drafts(text, rating, **more)]

    def learn(self, rows):
        app = self.database.choose_app(None)
        self.database.add(
            [Review(text, stars, app, reply=Reply(said)) for text, stars, said in rows]
        )


class Server:
    def __init__(self, cli, port=None):
        self.cli, self.port = cli, port or free_port()
        self.url = f"ws://127.0.0.1:{self.port}/socket"
        self.process = cli.start("serve", "--port", self.port, until="Ready")
        self.token = (cli.home / "token").read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.output = self.process.communicate(timeout=30)[1]


def drafted(assistant, review):
    return assistant.draft(assistant.analyse([review]))[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path
