"""A real VS Code (code-server) with the real extension, in Chromium."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.consoles import CHROMIUM, LOOPBACK_ONLY
from support.product import free_port

SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "telemetry.telemetryLevel": "off",
    "chat.disableAIFeatures": True,
}


@contextmanager
def vscode(cli, port, folder):
    vsix = cli("extension", "--target", "vscode", "--port", port).stdout.strip()
    (folder / "User").mkdir(parents=True)
    (folder / "User/settings.json").write_text(json.dumps(SETTINGS))
    command = ["code-server", "--user-data-dir", folder, "--extensions-dir", folder / "extensions"]
    command += ["--config", folder / "config.yaml", "--disable-telemetry", "--disable-update-check"]
    environment = os.environ | {"EXTENSIONS_GALLERY": "{}"}
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True)
    address = f"127.0.0.1:{free_port()}"
    process = subprocess.Popen(
        [*command, "--auth", "none", "--bind-addr", address],
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        assert any("listening on" in line for line in process.stdout)
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=[LOOPBACK_ONLY])
            page = chromium.new_page(viewport={"width": 1400, "height": 800})
            page.goto(f"http://{address}")
            page.get_by_role("tab", name="reviewbot").click()
            yield page
    finally:
        os.killpg(process.pid, signal.SIGTERM)


def command(page, title):
    page.keyboard.press("F1")
    page.get_by_placeholder("Type the name of a command").fill(f">{title}")
    page.get_by_role("option", name=title).first.click()


def inbox_view(page):
    return page.frame_locator("iframe.webview").frame_locator("#active-frame")
