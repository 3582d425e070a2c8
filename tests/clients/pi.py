"""The pinned Pi, set up in a scratch home to talk to the mock model."""

from client import Client
from home import installed


class Pi(Client):
    BUSY = "Working"
    HEADLESS = "-p"

    def __init__(self, home, model):
        command = [installed("node-linux-*/bin/node"), installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js")]
        super().__init__(home, ".pi/agent", [*command, "--provider", "mock", "--model", "mock"], {"PI_OFFLINE": "1"})
        provider = {"baseUrl": model.url, "api": "anthropic-messages", "apiKey": "mock", "models": [{"id": "mock"}]}
        home.write(".pi/agent/models.json", {"providers": {"mock": provider}})
        home.write(".pi/agent/settings.json", {"quietStartup": True})
        self.plugin_directory = self.folder / "extensions/break-time"

    def write_command(self, name, prompt):
        """Gives the user a slash command of their own."""
        self.home.write(self.folder / f"prompts/{name}.md", prompt)

    def open(self, *arguments, **options):
        """Starts the interactive screen and waits until it takes a prompt."""
        terminal = self.start(*arguments, **options)
        terminal.wait_for("(auto)")
        return terminal
