"""Lets Selenium drive Firefox without geckodriver, which Debian does not package.

Firefox itself takes WebDriver's commands, as length-prefixed JSON on a loopback port.
"""
import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

START_SECONDS = 120
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.trr.mode": 5,
               "services.settings.server": "data:,#remote-settings-dummy/v1"}
COMMANDS = {
    "actions": "PerformActions", "clickElement": "ElementClick", "findElement": "FindElement",
    "get": "Navigate", "newSession": "NewSession", "screenshot": "TakeScreenshot",
    "sendKeysToElement": "ElementSendKeys", "setTimeouts": "SetTimeouts",
    "setWindowRect": "SetWindowRect", "w3cExecuteScript": "ExecuteScript",
    "w3cExecuteScriptAsync": "ExecuteAsyncScript"}


class Marionette:
    """A command executor for selenium.webdriver.Remote."""

    def __init__(self, connection: socket.socket) -> None:
        self.stream = connection.makefile("rwb")
        self.receive()  # the greeting

    def receive(self) -> Any:
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def execute(self, command: str, parameters: dict[str, Any]) -> dict[str, Any]:
        parameters.pop("sessionId", None)
        message = json.dumps([0, 0, f"WebDriver:{COMMANDS[command]}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{error['error']}: {error['message']}")
        return {"value": result.get("value", result)}


def wait_for_port(firefox: "subprocess.Popen[bytes]", path: Path) -> int:
    deadline = time.monotonic() + START_SECONDS
    while not (path.exists() and path.read_text()):
        if firefox.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError("Firefox did not start")
        time.sleep(0.05)
    return int(path.read_text())


@contextmanager
def start() -> Iterator[Marionette]:
    """Headless and offline, with a profile that is thrown away."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        Path(profile, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        words = ["firefox-esr", "--headless", "--offline", "--marionette", "--profile", profile]
        # The second setting makes Firefox honour services.settings.server.
        settings = [f"HOME={profile}", "MOZ_REMOTE_SETTINGS_DEVTOOLS=1"]
        with subprocess.Popen(["env", *settings, *words]) as firefox:
            try:
                port = wait_for_port(firefox, Path(profile, "MarionetteActivePort"))
                with socket.create_connection(("127.0.0.1", port)) as connection:
                    yield Marionette(connection)
            finally:
                firefox.terminate()
