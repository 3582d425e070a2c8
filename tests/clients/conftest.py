"""Fixtures: every test gets its own scratch home, mock model and clients, and leaves no process behind."""

import contextlib
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

import pytest

from claude import Claude
from codex import Codex
from copilot import Copilot
from desktops import XServer
from gemini import Gemini
from home import APART, Home
from mock_model import MockModel
from opencode import OpenCode
from pi import Pi
from product import BreakTime

# How the clients report a hook that exited badly, timed out or printed something that they refuse.
HOOK_FAILURE = re.compile(r"hook\s+(failed|error|timed out)", re.IGNORECASE)


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        return
    # The script's shell is the first process of the namespaces that it makes.
    if os.getppid() != 1 or "BREAK_TIME_BIN" not in os.environ:
        raise pytest.UsageError("start this suite with tests/clients/run, which keeps the clients off the network")


def pytest_xdist_setupnodes(specs):
    for spec in specs:
        spec.python = shlex.join([*APART, sys.executable])


@pytest.fixture(scope="session")
def binary():
    """The break-time program under test."""
    return Path(os.environ["BREAK_TIME_BIN"])


@pytest.fixture
def home():
    # Not pytest's tmp_path: socket paths must be short, and Codex's daemon copies 400 MB into each home.
    with tempfile.TemporaryDirectory(prefix="bt-", dir="/tmp") as root:
        home = Home(Path(root))
        yield home
        home.end_processes()


@pytest.fixture
def break_time(home, binary):
    break_time = BreakTime(home, binary)
    yield break_time
    assert "fault" not in break_time.log()


@pytest.fixture
def x_server(home):
    with contextlib.closing(XServer(home)) as server:
        yield server


@pytest.fixture
def model():
    model = MockModel()
    yield model
    model.close()


@pytest.fixture
def claude(request, home, model):
    """The newest Claude Code, or the older build that a test names as an indirect parameter."""
    yield from _closing(Claude(home, model, getattr(request, "param", None)))


@pytest.fixture
def codex(home, model):
    yield from _closing(Codex(home, model))


@pytest.fixture
def copilot(home, model):
    yield from _closing(Copilot(home, model))


@pytest.fixture
def gemini(home, model):
    yield from _closing(Gemini(home, model))


@pytest.fixture
def opencode(home, model):
    yield from _closing(OpenCode(home, model))


@pytest.fixture
def pi(home, model):
    yield from _closing(Pi(home, model))


def _closing(client):
    yield client
    screens = "\n".join(terminal.screen() for terminal in client.terminals)
    for terminal in client.terminals:
        terminal.close()
    # pytest shows this for a test that failed, and with -rP for the others.
    print(screens)
    assert not HOOK_FAILURE.search(screens)
