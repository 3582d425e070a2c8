"""Measures what the banner and the watcher cost in a real client. A benchmark, not a test. Linux only.

    target/clients/venv/bin/python tests/clients/banner_cost.py target/release/break-time [MINUTES [claude|opencode|pi]]

`tests/clients/run` installs what it needs. It runs in real time, for 60 minutes unless you say otherwise.

CPU: two homes have three open sessions each, one home with the module and one without. In both, a user works on an X
server, with a key every 20 seconds and a prompt every 4 minutes. A reminder falls due 15 minutes before the end, and is
ignored. The prompts go to a session with no screen, because the cost of drawing a turn varies by more than all that is
measured here. The module's cost is the difference between the homes, including the programs that the sessions ran.
The row for a whole streak weights the two measured parts by their real lengths.

Runs: in two more homes, a wrapper counts how often one session runs the program. One has no streak (idle), and the
other has the same streak with `banner = false` (off).
"""

import argparse
import contextlib
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from claude import Claude
from desktops import XServer
from home import Home, enter_namespaces
from mock_model import MockModel
from opencode import OpenCode
from pi import Pi
from product import BreakTime
from watchers import watchers

CLIENTS = {"claude": Claude, "opencode": OpenCode, "pi": Pi}
SESSIONS = 3
THRESHOLD = 90
AFTER_REMINDER = 15
SETTLING_MINUTES = 2
KEY_SECONDS = 20
KEYS_PER_PROMPT = 12


def cpu_seconds(process):
    """Of all its threads, and of the children that it has waited for."""
    folder = Path(f"/proc/{process}")
    own = sum(int((thread / "schedstat").read_text().split()[0]) for thread in (folder / "task").iterdir())
    children = (folder / "stat").read_text().rpartition(") ")[2].split()[13:15]
    return own / 1e9 + sum(map(int, children)) / os.sysconf("SC_CLK_TCK")


class Machine:
    def __init__(self, stack, binary, client_name, **settings):
        self.home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bt-", dir="/tmp"))))
        stack.callback(self.home.end_processes)
        self.desktop = stack.enter_context(contextlib.closing(XServer(self.home)))
        self.desktop.start_notification_daemon()
        self.home.env |= self.desktop.env
        self.client = CLIENTS[client_name](self.home, stack.enter_context(contextlib.closing(MockModel())))
        self.break_time = BreakTime(self.home, binary)
        self.break_time.configure(**settings)
        self.break_time.run("install", f"--{client_name}")

    def remove_module(self):
        if not isinstance(self.client, Claude):
            return shutil.rmtree(self.client.plugin_directory)
        path = self.client.folder / "skills/break-time/hooks/hooks.json"
        self.home.write(path, {"hooks": json.loads(path.read_text())["hooks"]})

    def sessions_cpu(self):
        return sum(cpu_seconds(terminal.process()) for terminal in self.client.terminals)

    def watcher_cpu(self):
        [watcher] = watchers(self.home)
        return cpu_seconds(watcher)


def measure(stack, binary, minutes, client_name):
    with_module, without, unused = (Machine(stack, binary, client_name) for _ in range(3))
    banner_off = Machine(stack, binary, client_name, banner=False)
    without.remove_module()
    counters = [machine.break_time.record_runs() for machine in (unused, banner_off)]
    for machine in [with_module, without] * SESSIONS + [unused, banner_off]:
        machine.client.open(rows=40)
    working = [with_module, without, banner_off]
    for machine in working:
        machine.break_time.worked(THRESHOLD + AFTER_REMINDER - minutes - SETTLING_MINUTES)
        machine.desktop.press_key()
        machine.break_time.turn()
    time.sleep(SETTLING_MINUTES * 60)

    def totals():
        runs = [len(counter()) for counter in counters]
        return [with_module.sessions_cpu(), without.sessions_cpu(), with_module.watcher_cpu(), *runs]

    def work(minutes):
        """Returns by how much each total grew."""
        before, start = totals(), time.monotonic()
        for step in range(minutes * 60 // KEY_SECONDS):
            for machine in working:
                machine.desktop.press_key()
                if step % KEYS_PER_PROMPT == 0:
                    machine.break_time.turn()
            shown.append(all(terminal.count("without a break") for terminal in with_module.client.terminals))
            time.sleep(max(0, start + (step + 1) * KEY_SECONDS - time.monotonic()))
        return [end - begin for begin, end in zip(before, totals(), strict=True)]

    shown, quiet_minutes = [], minutes - AFTER_REMINDER
    quiet, reminded = work(quiet_minutes), work(AFTER_REMINDER)
    assert any(shown), "the banner did not show in every session"
    streak = [a * THRESHOLD / quiet_minutes + b for a, b in zip(quiet, reminded, strict=True)]

    columns = ["module s", "no module s", "watcher s", "our cost s", "runs idle", "runs off"]
    print(f"{'for each hour':26}", *(f"{column:>12}" for column in columns))
    for name, figures, length in [
        ("before the reminder", quiet, quiet_minutes),
        ("after it", reminded, AFTER_REMINDER),
        (f"a streak of {THRESHOLD + AFTER_REMINDER} minutes", streak, THRESHOLD + AFTER_REMINDER),
    ]:
        ours, theirs, watcher, idle, off = (figure * 60 / length for figure in figures)
        cost = ours - theirs + watcher
        print(f"{name:26}", *(f"{figure:12.2f}" for figure in [ours, theirs, watcher, cost, idle, off]))


if __name__ == "__main__":
    enter_namespaces()
    parser = argparse.ArgumentParser()
    parser.add_argument("binary", type=Path)
    parser.add_argument("minutes", type=int, nargs="?", default=60)
    parser.add_argument("client", choices=CLIENTS, nargs="?", default="claude")
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        measure(stack, arguments.binary.resolve(), arguments.minutes, arguments.client)
