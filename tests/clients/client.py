"""What the drivers of all clients share: a pinned program, run in a scratch home against the mock model."""

from terminal import Terminal


class Client:
    # Shown for as long as a turn runs.
    BUSY = "esc to interrupt"

    def __init__(self, home, folder, command, env):
        self.home = home
        self.folder = home.path / folder
        self.folder.mkdir(parents=True, exist_ok=True)
        self.terminals = []
        self._command = command
        self._env = env

    def start(self, *arguments, env=None, **size):
        """Starts the interactive screen and waits for nothing."""
        terminal = Terminal(self.home, [*self._command, *arguments], self._env | (env or {}), self.BUSY, **size)
        self.terminals.append(terminal)
        return terminal

    def run(self, *arguments, env=None, **options):
        """Runs with no screen: `run("-p", prompt)`, `run("exec", prompt)`."""
        return self.home.run(*self._command, *arguments, env=self._env | (env or {}), **options)
