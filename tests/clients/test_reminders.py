"""Reminders on the real screens, with the example files merged by hand; and automation, which gets none."""

import json
import time

import pytest

from mock_model import REPLY, Call, Fail, Say
from product import OVERDUE, REMINDER

FOR_THE_AGENT = "Mention it briefly"


@pytest.fixture
def claude(claude, break_time):
    break_time.merge_example("example-settings.json", into=claude.folder / "settings.json")
    return claude


@pytest.fixture
def codex(codex, break_time):
    break_time.merge_example("example-hooks.json", into=codex.folder / "hooks.json")
    return codex


@pytest.fixture(params=["claude", "codex"])
def open_client(request):
    client = request.getfixturevalue(request.param)
    return client.open if request.param == "claude" else lambda: client.open("--no-daemon", trust=True)


def test_the_reminder_is_shown_once_and_is_kept_from_the_model(open_client, break_time, model):
    terminal = open_client()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    terminal.ask("now the docs", REPLY)
    terminal.ask("break-time status", "Next reminder in")
    assert terminal.count(REMINDER) == 1
    assert len(model.turns()) == 2
    assert not REMINDER.search(json.dumps(model.turns()[-1].body, ensure_ascii=False))


def test_agent_delivery_reaches_the_model_and_not_the_screen(open_client, break_time, model):
    break_time.configure(delivery="agent")
    terminal = open_client()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REPLY)
    terminal.ask("break-time status", "Next reminder in")
    [turn] = model.turns()
    assert "fix the failing test" in turn
    assert FOR_THE_AGENT in turn
    assert REMINDER.search(json.dumps(turn.body, ensure_ascii=False))
    assert terminal.count(REMINDER) == 0


def test_a_reminder_that_an_api_error_held_back_comes_with_the_next_prompt(claude, break_time, model):
    terminal = claude.open()
    break_time.worked(OVERDUE)
    terminal.ask(model.script(Fail()), "mock failure")
    assert terminal.count(REMINDER) == 0
    terminal.wait_out_the_queue()
    terminal.ask("try again", REMINDER)


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_where_a_preview_shows_a_local_models_text_the_agent_never_reads_an_answer(request, name, break_time, model):
    client = request.getfixturevalue(name)
    break_time.run("install", "--gemini")
    terminal = client.open("--no-daemon", trust=True) if name == "codex" else client.open()
    terminal.ask("break-time preview", "Source:")
    terminal.ask("now the docs", REPLY)
    assert not model.turns("Source:")


def test_a_mistake_in_the_settings_is_told_once(open_client, break_time):
    break_time.configure(style="shouty")
    terminal = open_client()
    terminal.ask("fix the failing test", REPLY)
    terminal.wait_for("poetic")
    terminal.ask("now the docs", REPLY)
    assert terminal.count("poetic") == 1


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("claude", ["-p"]),
        ("codex", ["exec", "--dangerously-bypass-hook-trust"]),
        ("codex", ["exec", "--dangerously-bypass-hook-trust", "--ephemeral"]),
    ],
    ids=["claude -p", "codex exec", "codex exec --ephemeral"],
)
def test_a_headless_run_neither_counts_nor_is_reminded(request, name, arguments, break_time, home, model):
    client = request.getfixturevalue(name)
    break_time.configure(delivery="agent")
    # A hook that never ran would pass too, so the one on PATH leaves a mark.
    calls, wrapper = home.root / "calls", home.root / "bin/break-time"
    wrapper.write_text(f'#!/bin/sh\necho called >> "{calls}"\nexec "{break_time.binary}" "$@"\n')

    assert REPLY in client.run(*arguments, "hello").stdout
    assert calls.exists()
    assert break_time.status()["since"] is None

    break_time.worked(OVERDUE)
    done = client.run(*arguments, "hello again")
    assert not REMINDER.search(done.stdout + done.stderr)
    assert not model.turns(FOR_THE_AGENT)
    assert break_time.status()["next_reminder_in_minutes"] == 0


def test_a_recurring_cron_neither_counts_nor_is_reminded(claude, break_time, model):
    cron = Call("CronCreate", {"cron": "* * * * *", "prompt": "check the build", "recurring": True})
    terminal = claude.open("--allowedTools", "CronCreate")
    break_time.configure(thresholds=[120])
    break_time.worked(OVERDUE)
    terminal.ask(model.script(cron, Say("scheduled it")), "scheduled it")
    left = time.time()
    break_time.configure(thresholds=[90])

    # A wake-up within seconds of the prompt could not be told from it.
    terminal.wait_until(lambda: model.turns()[-1].at > left + 5, "a wake-up well after the prompt", timeout=180)
    terminal.wait_for(REPLY, times=len([turn for turn in model.turns() if turn.at > left]))
    terminal.wait_for_turn_end()
    assert terminal.count(REMINDER) == 0
    assert not break_time.saw_person_after(left)
    terminal.wait_out_the_queue()
    terminal.ask("back again", REMINDER)
