"""The folder that `package` writes, copied into Claude Code's skills with no other set-up."""

import json
import re

import pytest

from mock_model import REPLY, Call, Hold, Say
from product import OVERDUE, REMINDER
from waiting import wait_until

STATUS = re.compile(r"\d+ minutes without a break")
RESET = "The count has restarted"


@pytest.fixture
def claude(claude, break_time):
    break_time.copy_folder()
    return claude


def test_the_folder_passes_validation(claude):
    report = claude.run("plugin", "validate", claude.folder / "skills/break-time").stdout
    assert report.rstrip().endswith("Validation passed")


def test_the_folder_alone_gives_a_reminder(claude, break_time):
    terminal = claude.open()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)


def test_the_commands_that_only_show_are_answered_with_no_model_request(claude, break_time, model):
    terminal = claude.open()
    break_time.worked(42)
    for command in ["/break", "/break-time", "/break-time status", "/break-time:break", "break-time status"]:
        terminal.ask(command, STATUS)
    terminal.ask("/break-time preview", "Source: fallback")
    terminal.ask("/break-time stats", "Total")
    assert break_time.status()["worked_minutes"] >= 42
    assert not model.requests


def test_the_commands_that_change_the_timer_are_answered_with_no_model_request(claude, break_time, model):
    terminal = claude.open()
    for command, minutes in [
        ("/snooze", 60),
        ("/snooze 25", 25),
        ("/break-time snooze 1h30m", 90),
        ("snooze break-time for 2 hours", 120),
        ("break-time 스누즈", 60),
    ]:
        terminal.ask(command, "Snoozed for")
        assert break_time.status()["snoozed_minutes"] in (minutes - 1, minutes)
    terminal.ask("/snooze off", "back on")
    assert break_time.status()["snoozed_minutes"] == 0

    for command in ["/break-reset", "/break-time reset"]:
        break_time.prompt()
        assert break_time.status()["since"]
        terminal.ask(command, RESET)
        assert break_time.status()["since"] is None

    for command, minutes in [("/break now", 10), ("/break 5", 5), ("/break-time break 20", 20)]:
        terminal.ask(command, "Enjoy your break")
        assert break_time.status()["break_left_minutes"] == minutes
    assert not model.requests


def test_a_plain_reply_to_a_reminder_is_carried_out_with_no_model_request(claude, break_time, model):
    terminal = claude.open()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    terminal.wait_out_the_queue()
    terminal.ask("5 more minutes", "Snoozed for 5")
    assert len(model.turns()) == 1


def test_the_model_later_learns_that_an_answered_prompt_needs_nothing_from_it(claude, model):
    # Claude Code keeps the prompt in the conversation, and of the hook's output only the stop reason.
    terminal = claude.open()
    terminal.ask("snooze break-time", "Snoozed for")
    terminal.ask("now the docs", REPLY)
    [turn] = model.turns("snooze break-time")
    assert re.search(r"stopped by hook: [^\\]*Snoozed for", json.dumps(turn.body))


def test_a_snooze_argument_never_reaches_a_shell(claude, break_time, home, model):
    claude.open().ask("/snooze 5; touch x", "Usage")
    assert not (home.project / "x").exists()
    assert break_time.status()["snoozed_minutes"] == 0
    assert not model.requests


def test_real_work_and_leaving_both_reach_the_model(claude, break_time, model):
    terminal = claude.open()
    terminal.ask("stop the timer in the snooze handler of break-time", REPLY)
    assert break_time.status()["since"]
    assert break_time.status()["snoozed_minutes"] == 0
    terminal.ask("I'm taking a break now", REPLY)
    assert terminal.count("Enjoy your break")
    assert break_time.status()["break_left_minutes"] == 10
    assert model.turns("I'm taking a break now")


@pytest.mark.parametrize("path", [".claude/commands/snooze.md", "project/.claude/commands/snooze.md"])
def test_the_persons_own_snooze_command_stays_theirs(claude, break_time, home, model, path):
    home.write(path, "Silence the pager for $ARGUMENTS minutes.\n")
    terminal = claude.open()
    terminal.ask("/snooze 30", REPLY)
    assert model.turns("Silence the pager for 30 minutes.")
    assert break_time.status()["snoozed_minutes"] == 0
    terminal.ask("/break-time:snooze 30", "Snoozed for")


def test_a_phrase_typed_mid_turn_is_applied_once_and_the_turn_goes_on(claude, break_time, model):
    hold = Hold()
    terminal = claude.open()
    terminal.submit(model.script(hold, Call("Bash", {"command": "echo one"}), Say("all done")))
    hold.wait()
    terminal.submit("snooze break-time for 2 hours")
    wait_until(lambda: break_time.status()["snoozed_minutes"], "the snooze")
    hold.release()
    terminal.wait_for("all done")
    terminal.wait_for_turn_end()
    assert terminal.count("Snoozed for") == 1
    assert break_time.history().count("snooze") == 1
    assert "already handled" in model.turns()[-1]


def test_with_hooks_off_the_command_files_still_do_their_job(claude, break_time, home, model):
    home.write(".claude/settings.json", {"disableAllHooks": True})
    terminal = claude.open()
    break_time.worked(42)

    def model_runs(command, typed):
        # A permission prompt would keep the turn from ending.
        model.play(Call("Bash", {"command": command}), Say("passed on"))
        terminal.ask(typed, "passed on")

    terminal.ask("/break", REPLY)
    assert STATUS.search(json.dumps(model.turns()[-1].body))
    model_runs("break-time snooze 30m", typed="/snooze 30")
    assert break_time.status()["snoozed_minutes"] in (29, 30)
    model_runs("break-time stats", typed="/break-time stats")
    assert "Total" in model.turns()[-1]
    model_runs("break-time break 5m", typed="/break 5")
    assert break_time.status()["break_left_minutes"] == 5
    model_runs("break-time reset", typed="/break-reset")
    assert break_time.status()["since"] is None

    for command in ["/snooze 5; touch x", "/break 5; touch x"]:
        terminal.ask(command, REPLY)
    assert not (home.project / "x").exists()


def test_configure_reaches_the_model_with_the_skill_and_config_set_runs(claude, break_time, model):
    show = Call("Bash", {"command": "break-time config"})
    rhythm = {
        "question": "Which rhythm?",
        "header": "Rhythm",
        "multiSelect": False,
        "options": [{"label": "45/90/120", "description": "three levels"}, {"label": "90", "description": "one"}],
    }
    change = Call("Bash", {"command": "break-time config set thresholds 45,90,120"})
    model.play(show, Call("AskUserQuestion", {"questions": [rhythm]}), change, Say("changed it"))
    terminal = claude.open()
    terminal.submit("/break-time configure")
    terminal.accept("three levels")
    terminal.wait_for("changed it")
    assert "break-time config set KEY VALUE" in model.turns()[0]
    assert "repeat_minutes = 30" in model.turns()[1]
    assert re.findall(r"\d+", break_time.run("config", "get", "thresholds")) == ["45", "90", "120"]


def test_the_example_settings_beside_the_folder_double_nothing(claude, break_time, home, model):
    break_time.merge_example("example-settings.json", into=claude.folder / "settings.json")
    terminal = claude.open()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    terminal.ask("/snooze 30", "Snoozed for")
    terminal.ask("/break-reset", RESET)
    assert terminal.count(REMINDER) == 1
    assert terminal.count("Snoozed for") == 1
    assert terminal.count(RESET) == 1
    assert break_time.history().count("snooze") == 1
    assert len(model.turns()) == 1
    assert "doubled" in break_time.doctor()
