"""`install`, an upgrade and `uninstall`, as the real clients see them."""

import re
import shutil

import pytest

from mock_model import REPLY, Call, Hold, Say
from product import OVERDUE, REMINDER, ROOT
from waiting import wait_until

SEGMENT = re.compile(r"☕\s+4\dm · break in 4\dm")


def test_codex_works_after_install_and_trust_and_still_does_after_an_upgrade(codex, break_time, home):
    break_time.run("install", "--codex")
    before_trust = home.run(break_time.binary, "doctor", check=False)
    assert before_trust.returncode != 0
    assert "not trusted" in before_trust.stdout

    first = codex.open(trust=True)
    break_time.worked(OVERDUE)
    first.ask("fix the failing test", REMINDER)
    assert "Codex: last called" in break_time.run("doctor")

    # Bytes after the end of a program change its hash and nothing else.
    newer = home.root / "newer"
    shutil.copy(break_time.binary, newer)
    with newer.open("ab") as file:
        file.write(b"a newer build")
    home.run(newer, "install", "--codex")
    [installed] = home.path.glob(".*/skills/break-time/bin/break-time")
    assert installed.read_bytes() == newer.read_bytes()
    newer.unlink()

    first.ask("break-time status", "without a break")
    second = codex.open()
    second.ask("snooze break-time", "Snoozed for")
    break_time.run("doctor")


def test_codex_does_not_warn_when_the_users_hooks_are_in_config_toml(codex, break_time, home):
    config = codex.folder / "config.toml"
    theirs = '\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "touch ~/theirs-ran"\n'
    config.write_text(config.read_text() + theirs)
    break_time.run("install", "--codex")
    terminal = codex.open("--no-daemon", trust=True)
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    wait_until((home.path / "theirs-ran").exists, "their hook")
    break_time.run("doctor")

    def warns():
        return "hooks from both" in codex.run("exec", "go on").stderr

    assert not warns()
    second_file = home.write(".codex/hooks.json", (ROOT / "example-hooks.json").read_text())
    assert warns()
    second_file.unlink()

    break_time.run("uninstall")
    assert theirs in config.read_text()
    codex.open("--no-daemon").ask("break-time status", REPLY)


@pytest.mark.parametrize(
    ("file", "text", "setting"),
    [
        ("claude-code/managed-settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("claude-code/managed-settings.d/10.json", '{"allowManagedHooksOnly": true}', "allowManagedHooksOnly"),
        ("codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"),
    ],
)
def test_doctor_finds_managed_settings_that_switch_hooks_off(break_time, home, file, text, setting):
    break_time.run("install", "--claude", "--codex")
    home.write(f"etc/{file}", text)
    # The mount exists only in this command's own namespace.
    line = 'mount --bind ~/etc /etc && exec "$0" doctor'
    report = home.run("unshare", "--mount", "sh", "-c", line, break_time.binary, check=False).stdout
    assert f"`{setting}` in /etc/{file}" in report


def test_codex_phrases_are_answered_with_no_model_request(codex, break_time, model):
    break_time.run("install", "--codex")
    terminal = codex.open(trust=True)
    break_time.worked(42)
    terminal.ask("break-time status", "without a break")
    terminal.ask("break-time stats", "Total")
    terminal.ask("snooze break-time for 2 hours", "Snoozed for")
    assert break_time.status()["snoozed_minutes"] in (119, 120)
    terminal.ask("$break-time reset", "The count has restarted")
    assert break_time.status()["since"] is None
    assert not model.requests

    terminal.ask("how long have I been working?", REPLY)
    assert model.turns("break-time/SKILL.md")


def test_a_phrase_typed_mid_turn_in_codex_is_applied_once_and_the_turn_goes_on(codex, break_time, model):
    break_time.run("install", "--codex")
    hold, step = Hold(), Call("exec_command", {"cmd": "true"})
    terminal = codex.open(trust=True)
    terminal.submit(model.script(hold, step, step, Say("all done")))
    wait_until(hold.reached.is_set, "the request")
    terminal.submit("snooze break-time for 2 hours")
    terminal.wait_for("Messages to be submitted")
    hold.release()
    terminal.wait_for("all done")
    terminal.wait_for_turn_end()
    assert terminal.count("Snoozed for") == 1
    assert break_time.history().count("snooze") == 1
    assert "already handled" in model.turns()[-1]


def test_one_streak_and_one_reminder_span_both_clients(claude, codex, break_time):
    break_time.run("install")
    in_claude, in_codex = claude.open(), codex.open("--no-daemon", trust=True)
    break_time.worked(OVERDUE)
    in_claude.ask("fix the failing test", REMINDER)
    in_codex.ask("review the fix", REPLY)
    assert in_codex.count(REMINDER) == 0
    in_codex.ask("snooze break-time", "Snoozed for")
    in_claude.ask("/break", re.compile(r"Snoozed\s+for"))


def test_an_open_claude_code_follows_install_and_uninstall_after_the_reload_that_they_ask_for(claude, break_time):
    terminal = claude.open()
    assert "/reload-plugins" in break_time.run("install", "--claude")
    terminal.ask("/reload-plugins", "Reloaded")
    terminal.ask("/break", "without a break")

    report = break_time.run("uninstall")
    terminal.ask("/reload-plugins", "Reloaded")
    terminal.ask("break-time status", REPLY)
    assert "/reload-plugins" in report


def test_the_status_line_is_shared_and_uninstall_gives_it_back(claude, break_time, home):
    theirs = {"type": "command", "command": "grep -o session_id | sed 's/.*/mine, with &/' # my own"}
    settings = home.write(".claude/settings.json", {"statusLine": theirs})
    original = settings.read_bytes()
    break_time.run("install", "--claude", "--statusline")
    break_time.worked(42)
    terminal = claude.open()
    terminal.wait_for(re.compile(rf"mine, with session_id +{SEGMENT.pattern}"))

    break_time.run("uninstall")
    assert settings.read_bytes() == original
    terminal.wait_until(lambda: terminal.count("mine, with session_id") and not terminal.count(SEGMENT), "theirs alone")


def test_notify_puts_the_notification_sequence_on_claude_codes_terminal(claude, break_time):
    break_time.configure(notify=True)
    break_time.run("install", "--claude")
    terminal = claude.open()
    output = terminal.record()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    sequence = re.compile(rb"\x1b\]9;break-time: [^\x07\x1b]*9\d minutes[^\x07\x1b]*\x07")
    wait_until(lambda: sequence.search(output.read_bytes()), "the notification")


def test_notify_does_not_cost_codex_its_reminder(codex, break_time):
    break_time.configure(notify=True)
    break_time.run("install", "--codex")
    terminal = codex.open("--no-daemon", trust=True)
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
