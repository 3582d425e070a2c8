"""The pinned Copilot CLI, set up in a scratch home to talk to the mock model."""

from client import Client
from home import TOOLS, installed


class Copilot(Client):
    BUSY = "Working esc"

    def __init__(self, home, model):
        env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_MODEL": "mock",
            "COPILOT_AUTO_UPDATE": "false",
            # The program unpacks itself there, which takes seconds.
            "COPILOT_PKG_CACHE_HOME": str(TOOLS / "copilot"),
        }
        super().__init__(home, ".copilot", [installed("@github/copilot-linux-*/copilot")], env)
        home.write(".copilot/config.json", {"trustedFolders": [str(home.project)]})

    def open(self, *arguments, **options):
        """Starts the interactive screen and waits until it takes a prompt."""
        terminal = self.start(*arguments, **options)
        terminal.wait_for("commands")
        return terminal
