"""A scratch home folder with a project in it, and the only environment that a program under test gets."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from waiting import DEADLINE, wait_until

TOOLS = Path(__file__).resolve().parents[2] / "target/clients"
PACKAGES = TOOLS / "npm/node_modules"

# Runs a command in a process namespace. A watcher reads the terminal of every agent that it can see, so tests that run
# side by side must not see each other's. The shell stays as the first process, to reap the others.
APART = ["unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c", '"$@"; exit', "sh"]


def enter_namespaces():
    """Restarts a script as tests/clients/run starts the suite: with only loopback, and nothing that outlives it."""
    if os.getppid() != 1:
        user = [] if os.getuid() == 0 else ["--map-root-user"]
        shell = ["sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit', "sh"]
        namespaces = ["--net", "--pid", "--kill-child", "--mount-proc"]
        os.execvp("unshare", ["unshare", *user, *namespaces, *shell, sys.executable, *sys.argv])


def installed(pattern):
    """The one program of the suite's own npm install that matches `pattern`."""
    found = sorted(PACKAGES.glob(pattern))
    assert found, f"no {pattern} in {PACKAGES}: start the suite with tests/clients/run"
    return found[0]


class Home:
    def __init__(self, root):
        self.root = root
        self.path = root / "home"
        self.project = self.path / "project"
        self.project.mkdir(parents=True)
        (root / "tmp").mkdir()
        # Add to this before a client starts: its hooks inherit it.
        self.env = {
            "HOME": str(self.path),
            "TMPDIR": str(root / "tmp"),
            "PATH": "/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        self.run(shutil.which("git"), "init", "--quiet")

    def write(self, name, content):
        """Writes text, or anything else as JSON, to a path under the home folder."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")
        return path

    def run(self, *command, env=None, stdin="", check=True):
        """Runs a program to its end in the project folder."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE,
        )
        assert not check or done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def end_processes(self):
        """Ends whatever was started with this home, such as Codex's daemon, which outlives its terminal."""
        wait_until(lambda: not self._kill_all(), "the processes of the scratch home to end")

    def _kill_all(self):
        mark = f"HOME={self.path}".encode()
        killed = False
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if mark in (process / "environ").read_bytes().split(b"\0"):
                    os.kill(int(process.name), signal.SIGKILL)
                    killed = True
        return killed
