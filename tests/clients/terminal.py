"""One program on a tmux screen: type into it and wait for what it shows."""

import contextlib
import re
import shlex
import shutil
import subprocess
import time
import uuid

from waiting import DEADLINE, wait_until

# For this many seconds after a burst of keys, the clients take Enter as part of a paste. Nothing on the screen shows
# the end of that time. It is counted from the echo, so a slow machine only makes the wait safer.
PASTE_WINDOW = 0.4

# break-time takes a prompt within two whole seconds of its session's Stop for a queued one.
QUEUE_WINDOW = 3


def _squeezed(text):
    return "".join(text.split())


class Terminal:
    """Tall by default, because the clients keep no scrollback and tests count what is shown."""

    def __init__(self, home, command, env=None, busy=None, columns=80, rows=200):
        """`busy` is what the program shows for as long as a turn runs."""
        self._busy = busy
        self._home = home
        self._socket = home.root / f"tmux-{uuid.uuid4().hex[:8]}"
        variables = [f"{name}={value}" for name, value in (home.env | (env or {})).items()]
        program = shlex.join(["env", "-i", *variables, *map(str, command)])
        self._tmux(
            *("start-server", ";", "set", "-g", "remain-on-exit", "on", ";", "set", "-g", "status", "off", ";"),
            *("new-session", "-d", "-x", str(columns), "-y", str(rows), "-c", home.project, f"exec {program}"),
        )

    def screen(self):
        """The text on the screen, with each run of empty lines as one."""
        return re.sub(r"\n{3,}", "\n\n", self._tmux("capture-pane", "-p", "-S", "-").rstrip())

    def styled(self):
        """The screen with its bold and colours, as escape sequences."""
        return self._tmux("capture-pane", "-p", "-e", "-S", "-").rstrip()

    def count(self, text):
        """How often a text, or a compiled pattern, is shown. A text may be wrapped and indented in any way."""
        if isinstance(text, re.Pattern):
            return len(text.findall(self.screen()))
        return _squeezed(self.screen()).count(_squeezed(text))

    def wait_for(self, wanted, times=1, timeout=DEADLINE):
        """Waits until a text, or a compiled pattern, is shown `times` times. Returns the screen."""
        self.wait_until(lambda: self.count(wanted) >= times, f"{wanted!r} to show {times} time(s)", timeout)
        return self.screen()

    def wait_until(self, check, what, timeout=DEADLINE):
        """As `waiting.wait_until`, with the screen in the failure."""
        return wait_until(check, lambda: f"{what}; the screen:\n{self.screen()}", timeout)

    def press(self, *keys):
        """Presses keys by their tmux names: Enter, Escape, Down, C-c."""
        self._tmux("send-keys", *keys)

    def wait_for_none(self, text, timeout=DEADLINE):
        """Waits until a text, or a compiled pattern, is no longer shown."""
        self.wait_until(lambda: not self.count(text), f"{text!r} to go", timeout)

    def click(self, text):
        """Clicks the last place where a text is shown."""
        self.wait_for(text)
        lines = self._tmux("capture-pane", "-p").splitlines()
        row, line = [(row, line) for row, line in enumerate(lines, 1) if text in line][-1]
        column = line.index(text) + len(text) // 2
        for end in "Mm":
            self._tmux("send-keys", "-l", f"\x1b[<0;{column};{row}{end}")

    def type(self, text):
        """Types one line and waits for its echo."""
        # A leading "!" is a mode switch, and is not echoed as text.
        tail = text.lstrip("!")[-20:]
        before = self.count(tail)
        self._tmux("send-keys", "-H", *(f"{byte:02x}" for byte in text.encode()))
        self.wait_until(lambda: self.count(tail) > before, f"the echo of {text!r}")

    def submit(self, text, key="Enter"):
        """Types one line and sends it."""
        self.type(text)
        time.sleep(PASTE_WINDOW)
        self.press(key)

    def ask(self, text, answer):
        """Submits a line, and waits until `answer` is shown once more than before and the turn is over."""
        before = self.count(answer)
        self.submit(text)
        self.wait_for(answer, before + 1)
        return self.wait_for_turn_end()

    def wait_for_turn_end(self):
        """The reply is drawn before the Stop hooks run, and a line typed until then would be a mid-turn one."""
        self.wait_for_none(self._busy)
        return self.screen()

    def wait_out_the_queue(self):
        """After this, a prompt counts as typed by the user and not as queued during the last turn."""
        self.wait_for_turn_end()
        time.sleep(QUEUE_WINDOW)

    def choose(self, item):
        """Moves a dialog's cursor down until `item`, cursor included, is shown. An ignored key is sent again."""

        def step_down():
            self.press("Down")
            with contextlib.suppress(AssertionError):
                return self.wait_for(item, timeout=5)

        self.wait_until(step_down, f"{item!r} to be chosen")

    def accept(self, dialog):
        """Presses Enter on a dialog. A dialog ignores keys for its first moments, so this may take several."""
        self.wait_for(dialog)
        self.wait_until(lambda: self.press("Enter") or not self.count(dialog), f"{dialog!r} to close")

    def record(self):
        """Returns a file that receives every byte that the program writes from now on, escape sequences included."""
        path = self._socket.with_suffix(".out")
        path.touch()
        self._tmux("pipe-pane", f"cat >> {shlex.quote(str(path))}")
        return path

    def process(self):
        """The program's process id."""
        return int(self._tmux("display-message", "-p", "#{pane_pid}"))

    def close(self):
        self._tmux("kill-server", check=False)

    def _tmux(self, *arguments, check=True):
        command = [shutil.which("tmux"), "-u", "-f", "/dev/null", "-S", self._socket, *arguments]
        return subprocess.run(
            command, env=self._home.env, capture_output=True, encoding="utf-8", timeout=DEADLINE, check=check
        ).stdout
