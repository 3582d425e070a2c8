"""The pinned Codex, set up in a scratch home to talk to the mock model."""

from client import Client
from home import installed

REVIEW = "Hooks need review"
# The input box is drawn before the session starts; the footer names the model only after.
READY = "mock-model default"

CONFIG = """\
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"

[projects."{project}"]
trust_level = "trusted"
"""


class Codex(Client):
    def __init__(self, home, model):
        program = installed("@openai/codex-linux-*/vendor/*/bin/codex")
        super().__init__(home, ".codex", [program], {"CODEX_HOME": str(home.path / ".codex")})
        home.write(".codex/config.toml", CONFIG.format(url=model.url, project=home.project))

    def open(self, *arguments, trust=False, **options):
        """Starts the screen and waits until it takes a prompt. With no arguments that is the default daemon mode.

        `trust` accepts new hooks the way a person does. Without it, being asked about hooks is a failure.
        """
        terminal = self.start(*arguments, **options)
        if trust:
            terminal.wait_for(REVIEW)
            terminal.choose("› 2. Trust all and continue")
            terminal.accept(REVIEW)
        terminal.wait_for(READY)
        return terminal
