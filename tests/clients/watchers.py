"""The watchers of a scratch home: their processes, and what their polls have saved."""

import contextlib
import fcntl
import json
import os
from pathlib import Path

from waiting import DEADLINE, wait_until


def find_processes(home, arguments):
    """The ids of the processes of `home` whose command line contains `arguments`."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_match = "\0".join([*arguments, ""]).encode() in (process / "cmdline").read_bytes()
            if is_match and f"HOME={home.path}".encode() in (process / "environ").read_bytes().split(b"\0"):
                found.append(int(process.name))
    return found


def watchers(home):
    """Their process ids."""
    return find_processes(home, ["break-time", "watch"])


def poll_soon(home):
    """Spares a test the 30 seconds between polls: touching its lock file makes a watcher poll."""
    for lock in home.path.glob(".break-time/break-time-watcher-login-*"):
        with contextlib.suppress(FileNotFoundError):
            os.utime(lock)


def wait_for_polls(home, check, what, timeout=DEADLINE):
    return wait_until(lambda: poll_soon(home) or check(), what, timeout)


def last_activity(home):
    """In seconds, on the timer's own clock."""
    return _timer(home)["activity"]["last_activity"]


def last_poll(home):
    return _timer(home)["activity"]["last_poll"]


def is_dormant(home):
    """Whether a poll has found the user away."""
    return _timer(home)["activity"]["polling"] == "dormant"


def wait_for_pause(home, seconds, hurry=True):
    """Waits until a poll has found no activity for this long."""

    def has_paused():
        if hurry:
            poll_soon(home)
        activity = _timer(home)["activity"]
        return activity["last_poll"] - activity["last_activity"] >= seconds

    wait_until(has_paused, f"a pause of {seconds} s", timeout=2 * seconds + DEADLINE)


def _timer(home):
    with (home.path / ".break-time/state.json").open() as state:
        fcntl.flock(state, fcntl.LOCK_SH)
        return json.loads(state.readline())["timer"]
