"""The folder that `package` writes, installed through each client's own plugin commands."""

import json

import pytest

from mock_model import REPLY
from product import OVERDUE, REMINDER


@pytest.fixture
def folder(break_time, home):
    parent = home.root / "my downloads"
    break_time.run("package", parent)
    return parent / "break-time"


def doctor(home, folder):
    """As someone with no Rust runs it: from the folder."""
    done = home.run(folder / "bin/break-time", "doctor", check=False)
    return done.returncode, done.stdout


def test_claude_code_installs_it_and_then_reminds_and_answers(claude, break_time, home, folder, model):
    claude.run("plugin", "install", "break-time", "--marketplace", folder)
    terminal = claude.open()
    break_time.worked(OVERDUE)
    for command in ["/break", "/break-time status"]:
        terminal.ask(command, "without a break")
    assert not model.requests
    terminal.ask("fix the failing test", REMINDER)
    terminal.ask("/snooze 30", "Snoozed for")

    code, report = doctor(home, folder)
    assert code == 0
    assert "Claude Code: the hook is registered by the plugin" in report
    assert "hooks" not in json.loads((claude.folder / "settings.json").read_text())


def test_doctor_agrees_with_claude_code_on_when_the_plugin_hides_the_copied_folder(claude, break_time, home, folder):
    def seen():
        code, report = doctor(home, folder)
        return "Not loaded" in claude.run("plugin", "list").stdout, "hides" in report, code

    break_time.copy_folder()
    assert seen() == (False, False, 0)
    claude.run("plugin", "install", "break-time", "--marketplace", folder)
    assert seen() == (True, True, 0)
    claude.run("plugin", "disable", "break-time@break-time")
    assert seen() == (True, True, 1)

    fix = "plugin uninstall break-time@break-time"
    assert f"claude {fix}" in doctor(home, folder)[1]
    claude.run(*fix.split())
    assert seen() == (False, False, 0)


def test_codex_installs_it_and_then_reminds_and_answers(codex, break_time, home, folder, model):
    codex.run("plugin", "marketplace", "add", folder)
    codex.run("plugin", "add", "break-time@break-time")
    code, report = doctor(home, folder)
    assert code == 1
    assert "not trusted" in report

    terminal = codex.open("--no-daemon", trust=True)
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    terminal.ask("break-time status", "without a break")
    terminal.ask("how long have I been working?", REPLY)
    assert model.turns("break-time:break-time")
    assert not model.turns("source-command")
    assert not (codex.folder / "hooks.json").exists()
    code, report = doctor(home, folder)
    assert code == 0
    assert "Codex: the hook is registered by the plugin" in report

    assert "codex plugin remove break-time@break-time" in break_time.run("install", "--codex")
    assert "doubled" in doctor(home, folder)[1]
