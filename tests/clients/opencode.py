"""The pinned OpenCode, set up in a scratch home to talk to the mock model."""

import socket

from client import Client
from home import installed


class OpenCode(Client):
    BUSY = "esc interrupt"
    HEADLESS = "run"

    def __init__(self, home, model):
        env = {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        super().__init__(home, ".config/opencode", [installed("@opencode/cli-linux-*64/bin/opencode")], env)
        options = {"baseURL": f"{model.url}/v1", "apiKey": "mock"}
        self.config = {
            "model": "mock/mock",
            "provider": {"mock": {"npm": "@ai-sdk/anthropic", "options": options, "models": {"mock": {}}}},
            "agent": {"title": {"disable": True}},
        }
        home.write(self.folder / "opencode.json", self.config)
        # Its background service has one fixed port, and tests run side by side.
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.run("service", "set", "port", str(port))
        self.plugin_directory = self.folder / "plugins/break-time"

    def write_command(self, name, prompt):
        """Gives the user a slash command of their own."""
        self.home.write(self.folder / f"commands/{name}.md", prompt)

    def open(self, *arguments, **options):
        """Starts the interactive screen and waits until it takes a prompt."""
        terminal = self.start(*arguments, **options)
        terminal.wait_for("mock")
        return terminal
