"""The pinned Gemini CLI, set up in a scratch home to talk to the mock model."""

import shutil

from client import Client
from home import installed

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "model": {"name": "gemini-2.5-flash"},
}


class Gemini(Client):
    BUSY = "esc to cancel"

    def __init__(self, home, model):
        command = [shutil.which("node"), installed("@google/gemini-cli/bundle/gemini.js")]
        super().__init__(home, ".gemini", command, {"GEMINI_API_KEY": "mock", "GOOGLE_GEMINI_BASE_URL": model.url})
        home.write(".gemini/settings.json", SETTINGS)
        home.write(".gemini/trustedFolders.json", {str(home.project): "TRUST_FOLDER"})

    def open(self, *arguments, **options):
        """Starts the interactive screen and waits until it takes a prompt."""
        terminal = self.start(*arguments, **options)
        terminal.wait_for("Type your message")
        return terminal
