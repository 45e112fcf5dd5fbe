"""The same extension in a real Firefox, driven over WebDriver BiDi."""

import base64
import itertools
import json
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from support.consoles import CONSOLE, NADIA, stand_in
from support.product import free_port

OPTION = "document.querySelector('reviewbot-drafts')?.shadowRoot.querySelector('[role=option]')"
GHOST = "document.querySelector('reviewbot-ghost')?.shadowRoot.querySelector('.rest').textContent"


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count(1)
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]
        self.call("session.subscribe", events=["network.beforeRequestSent"])
        console = {"type": "pattern", "hostname": "play.google.com"}
        self.call("network.addIntercept", phases=["beforeRequestSent"], urlPatterns=[console])

    def send(self, method, **params):
        number = next(self.ids)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        return number

    def call(self, method, **params):
        number = self.send(method, **params)
        while (message := json.loads(self.socket.recv(60))).get("id") != number:
            if message.get("params", {}).get("isBlocked"):
                self.serve(message["params"]["request"])
        assert message["type"] == "success", message
        return message["result"]

    def serve(self, request):
        path = stand_in(request["url"])
        kind = {
            "type": "string",
            "value": "text/html" if path.suffix == ".html" else "text/javascript",
        }
        self.send(
            "network.provideResponse",
            request=request["request"],
            statusCode=200,
            headers=[{"name": "Content-Type", "value": kind}],
            body={"type": "base64", "value": base64.b64encode(path.read_bytes()).decode()},
        )

    def run(self, script):
        found = self.call(
            "script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=True
        )
        return found["result"].get("value")

    def until(self, script):
        for _ in range(300):
            if value := self.run(script):
                return value
            time.sleep(0.1)
        raise AssertionError(script)

    def press(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call(
            "input.performActions",
            context=self.tab,
            actions=[{"type": "key", "id": "k", "actions": actions}],
        )


@contextmanager
def firefox(profile):
    profile.mkdir()
    # Its own traffic goes to a closed port, and so nowhere.
    proxy = {
        "type": 1,
        "http": "127.0.0.1",
        "ssl": "127.0.0.1",
        "http_port": free_port(),
        "ssl_port": free_port(),
    }
    preferences = {f"network.proxy.{name}": value for name, value in proxy.items()}
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(list(p))[1:-1]});\n" for p in preferences.items())
    )
    program, port = shutil.which("firefox-esr") or shutil.which("firefox"), str(free_port())
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", port]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        try:
            assert any("BiDi listening" in line for line in process.stderr)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_firefox_drafts_and_completes(server, tmp_path):
    folder = server.cli("extension", "--target", "firefox", "--port", server.port).stdout.strip()
    lint = subprocess.run(
        ["npx", "web-ext", "lint", "--no-config-discovery", "-s", folder],
        capture_output=True,
        env=server.cli.environment(NO_UPDATE_NOTIFIER="1"),
    )
    assert lint.returncode == 0, lint.stdout
    with firefox(tmp_path / "profile") as session:
        session.call("webExtension.install", extensionData={"type": "path", "path": folder})
        session.call(
            "browsingContext.navigate", context=session.tab, url=CONSOLE.format(1), wait="complete"
        )
        session.run(f"showReviews([{json.dumps(NADIA)}])")
        draft = session.until(f"{OPTION}?.firstChild.textContent")
        assert draft.startswith("Hi Nadia, sorry about the missed reminders")
        session.run(f"{OPTION}.click()")
        assert session.run("typed['Nadia Okafor']") == draft

        session.run("document.querySelector('textarea').select()")
        session.press("Hi Nadia, sorry about the mi")
        session.until(f"{GHOST} === 'ssed reminders.'")
        session.press("\ue004")
        assert session.run("typed['Nadia Okafor']") == "Hi Nadia, sorry about the missed reminders."
