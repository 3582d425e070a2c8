"""The pinned Claude Codes, set up in a scratch home to talk to the mock model."""

from client import Client
from home import installed

API_KEY = "sk-ant-mock-00000000000000000000"


class Claude(Client):
    def __init__(self, home, model, build=None):
        """`build` names one of the older ones in package.json: "older" or "oldest"."""
        within = f"claude-code-{build}/node_modules/" if build else ""
        env = {
            "ANTHROPIC_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        super().__init__(home, ".claude", [installed(f"{within}@anthropic-ai/claude-code-linux-*/claude")], env)
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [API_KEY[-20:]], "rejected": []},
            "projects": {str(home.project): {"hasTrustDialogAccepted": True}},
        }
        home.write(".claude.json", first_run_answers)

    def open(self, *arguments, **options):
        """Starts the interactive screen and waits until it takes a prompt."""
        terminal = self.start("--permission-mode", "default", *arguments, **options)
        terminal.wait_for("❯")
        return terminal
