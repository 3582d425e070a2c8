"""Copilot CLI and Gemini CLI as `install` sets them up, and one streak through the four clients with hooks."""

import shutil

import pytest

from mock_model import REPLY, Call, Hold, Say
from product import OVERDUE, REMINDER


@pytest.fixture(params=["copilot", "gemini"])
def client(request, break_time):
    client = request.getfixturevalue(request.param)
    break_time.run("install")
    return client


def test_the_reminder_shows_and_commands_are_answered_with_no_model_request(client, break_time, home, model):
    # Copilot CLI runs a project's Claude Code hooks as well as ours.
    break_time.merge_example("example-settings.json", into=home.project / ".claude/settings.json")
    terminal = client.open()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    for command in ["/snooze 30", "/snooze 30", "snooze break-time"]:
        terminal.ask(command, "Snoozed for")
    terminal.ask("/break-time stats", "Total")
    assert (terminal.count(REMINDER), terminal.count("Snoozed for")) == (1, 3)
    assert break_time.history().count("snooze") == 3
    assert len(model.turns()) == 1


def test_a_headless_run_does_not_count_even_on_a_terminal(client, break_time, model):
    runs = break_time.record_runs()
    assert REPLY in client.run(stdin="hello").stdout
    assert "hook" in runs()
    client.start("-p", "hello again").wait_for(REPLY)
    assert model.turns("hello again")
    assert break_time.status()["since"] is None


def test_what_copilot_says_to_itself_does_not_count(copilot, break_time, model):
    break_time.run("install")
    terminal = copilot.open("--allow-all", "--autopilot", "--max-autopilot-continues", "1")
    hold = Hold()
    subagent = {"name": "look", "description": "look", "agent_type": "general-purpose", "prompt": "look around"}
    terminal.submit(model.script(hold, Call("task", subagent), Say("delegated")))
    hold.wait()
    break_time.run("reset")
    hold.release()
    for prompt in ["look around", "You have not yet marked"]:
        terminal.wait_until(lambda prompt=prompt: model.turns(prompt), f"a request with {prompt!r}")
    assert break_time.status()["since"] is None


def test_gemini_works_on_with_the_folder_half_deleted(gemini, break_time, model):
    break_time.run("install")
    shutil.rmtree(gemini.folder / "extensions/break-time/bin")
    gemini.open().ask("fix the failing test", REPLY)
    assert len(model.turns()) == 1


def test_one_streak_through_all_four_clients_gives_one_reminder(claude, codex, copilot, gemini, break_time):
    break_time.run("install")
    terminals = [claude.open(), codex.open("--no-daemon", trust=True), copilot.open(), gemini.open()]
    break_time.configure(thresholds=[120])
    break_time.worked(OVERDUE)
    since = break_time.status()["since"]
    for terminal in terminals[:2]:
        terminal.ask("fix the failing test", REPLY)
    break_time.configure(thresholds=[90])
    terminals[2].ask("now the docs", REMINDER)
    for terminal in terminals[3], terminals[0], terminals[1]:
        terminal.ask("and the changelog", REPLY)
    for terminal in terminals:
        terminal.ask("break-time status", "Next reminder in")
    assert [terminal.count(REMINDER) for terminal in terminals] == [0, 0, 1, 0]
    assert break_time.status()["since"] == since
