"""break-time in a scratch home: its commands, the ways to install it, and work that happened before the test began."""

import json
import re
import shutil
import time
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# A streak of this length is past the default threshold. The pattern allows for a slow test, and does not match the
# banner or the status.
OVERDUE = 92
REMINDER = re.compile(r"☕\D*9\d\s+minutes\b")
BANNER = re.compile(r"☕ 9\d min without a break")

# Without these, the hour of the run would choose the wording, and a worker would look for Ollama.
STEADY = {"late_hours": [], "model": ""}


class Clock:
    """A time that stands still until the test moves it."""

    def __init__(self, file):
        self.file = file
        self._start = int(time.time())
        self.set(minute=0)

    def set(self, minute):
        """Moves to so many minutes after the test began."""
        self.now = self._start + round(minute * 60)
        self.file.with_suffix(".new").write_text(str(self.now))
        self.file.with_suffix(".new").replace(self.file)


class BreakTime:
    def __init__(self, home, binary):
        self.home = home
        self.binary = binary
        self.data = home.path / ".break-time"
        self.configure()

    def run(self, *arguments, **options):
        """Runs a shell command and returns what it printed."""
        return self.home.run(self.binary, *arguments, **options).stdout

    def doctor(self, env=None):
        """Its report, whether or not it finds a fault."""
        return self.run("doctor", env=env, check=False)

    def configure(self, **settings):
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in (STEADY | settings).items()]
        self.home.write(".break-time/config.toml", "".join(lines))

    def status(self, at=None):
        """`status --json` now, or as it would be at a Unix time if nothing more happened."""
        return json.loads(self.run("status", "--json", env=self._clock(at)))

    def saw_person_after(self, moment):
        """Whether there was activity after a Unix time: only then does the streak outlive the default idle gap."""
        return self.status(at=moment + 15 * 60 + 2)["since"] is not None

    def history(self):
        path = self.data / "history.jsonl"
        return path.read_text() if path.exists() else ""

    def log(self):
        path = self.data / "log"
        return path.read_text() if path.exists() else ""

    def copy_folder(self):
        """The install with no installer: `package`, then a plain copy into Claude Code's skills."""
        staging = self.home.root / "package"
        self.run("package", staging)
        shutil.copytree(staging / "break-time", self.home.path / ".claude/skills/break-time")
        shutil.rmtree(staging)

    def replace_programs(self, script):
        """Puts a shell script in the place of every copy of the program in a client."""
        programs = [path for path in self.home.path.glob(".*/**/break-time/bin/break-time") if path.is_file()]
        assert programs, "the program is not installed in any client"
        for program in programs:
            # An open session may be running the old file.
            replacement = self.home.write(program.with_suffix(".new"), f"#!/bin/sh\n{script}\n")
            replacement.chmod(0o755)
            replacement.replace(program)

    def record_runs(self):
        """Wraps the installed program. Returns a function that lists the arguments of each run so far."""
        runs = self.home.root / "runs"
        runs.touch()
        self.replace_programs(f'echo "$@" >> "{runs}"\nexec "{self.binary}" "$@"')
        return lambda: runs.read_text().splitlines()

    def use_test_clock(self):
        """Has every installed copy of the program read the clock that is returned. No watcher starts then."""
        clock = Clock(self.home.root / "clock")
        variables = f'BREAK_TIME_HOME="{self.data}" BREAK_TIME_NOW=$(cat "{clock.file}")'
        self.replace_programs(f'{variables} exec "{self.binary}" "$@"')
        return clock

    def merge_example(self, example, into):
        """The manual install: the program on PATH, and an example's hooks in the client's file."""
        folder = self.home.root / "bin"
        folder.mkdir(exist_ok=True)
        shutil.copy(self.binary, folder / "break-time")
        self.home.env["PATH"] = f"{folder}:{self.home.env['PATH']}"
        settings = json.loads(into.read_text()) if into.exists() else {}
        self.home.write(into, settings | json.loads((ROOT / example).read_text()))

    def hook(self, event, turn, at=None, env=None, prompt="go on"):
        """Feeds the hook one event of a Claude Code session that is not on any screen."""
        payload = {"hook_event_name": event, "session_id": "elsewhere", "prompt_id": turn, "prompt": prompt}
        return self.run("hook", stdin=json.dumps(payload), env=self._clock(at) | (env or {}))

    def prompt(self, at=None, env=None):
        """Starts a turn in that session and returns its id."""
        turn = str(uuid.uuid4())
        self.hook("UserPromptSubmit", turn, at, env)
        return turn

    def turn(self, at=None, env=None):
        """A whole turn in that session. Returns what the hook printed at its Stop."""
        return self.hook("Stop", self.prompt(at, env), at, env)

    def worked(self, minutes):
        """Leaves a live streak of this length, with no reminder shown yet."""
        now = int(time.time())
        *earlier, last = (now - minutes_ago * 60 for minutes_ago in range(minutes, 2, -4))
        for at in earlier:
            assert not self.turn(at=at), "the past used up the reminder"
        # From here on an open session's banner can give the reminder, and a Stop would show it. A command has no Stop.
        answer = self.hook("UserPromptSubmit", str(uuid.uuid4()), last, prompt="break-time status")
        assert json.loads(answer)["continue"] is False

    def _clock(self, at):
        return {} if at is None else {"BREAK_TIME_HOME": str(self.data), "BREAK_TIME_NOW": str(int(at))}
