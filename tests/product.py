"""Drives reviewbot as a user does: through its command line."""

import csv
import json
import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

SAMPLE = Path(str(files("reviewbot_cli") / "sample"))
COMMAND = str(Path(sys.executable).with_name("reviewbot"))


@dataclass
class Cli:
    home: Path

    def environment(self, **more):
        return {**os.environ, "REVIEWBOT_HOME": str(self.home), "COLUMNS": "200", **more}

    def attempt(self, *arguments, **environment):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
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

    def start(self, *arguments, until):
        """A running command, once it has printed `until`."""
        process = subprocess.Popen(
            [COMMAND, *map(str, arguments)],
            env=self.environment(),
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path
