"""The plugin module in Claude Code, and the same folder in older builds."""

import re
import shutil

import pytest

from home import installed
from mock_model import REPLY, Call
from product import BANNER, OVERDUE, REMINDER
from waiting import wait_until

STOPPED = "Operation stopped by hook"
QUEUED = "Queued"
ITERM = {"TERM_PROGRAM": "iTerm.app"}


def run_mid_turn(terminal, command, answer):
    """On a busy machine the module can miss its 50 ms at the Enter key. The command is then queued, and sent again."""
    terminal.submit(command)
    for _ in range(2):
        terminal.wait_until(lambda: terminal.count(answer) or terminal.count(QUEUED), f"{answer!r} to show")
        if not terminal.count(QUEUED):
            break
        terminal.press("Up")
        terminal.wait_for_none(QUEUED)
        terminal.press("Enter")
    terminal.wait_for(answer)


def test_the_module_fits_the_clients_own_types(claude, break_time, home):
    break_time.run("package", home.root)
    folder = home.root / "break-time"
    # Loading a folder in this way writes the declarations, and a strict tsconfig.json, into it.
    claude.open("--plugin-dir", folder)
    wait_until((folder / "tsconfig.json").exists, "the client's declarations")
    checked = home.run(
        shutil.which("node"),
        installed("typescript/bin/tsc"),
        "-p",
        folder,
        "--listFiles",
        "--allowImportingTsExtensions",
    )
    assert "claude.tsx" in checked.stdout


def test_the_banner_comes_mid_run_and_in_an_idle_terminal_and_goes_at_a_snooze(claude, break_time, model):
    break_time.copy_folder()
    break_time.configure(thresholds=[120])
    break_time.worked(OVERDUE)
    busy, idle = claude.open(), claude.open()
    run = model.start_run(busy)
    assert not busy.count(BANNER)

    break_time.configure(thresholds=[90])
    busy.wait_for(BANNER)
    idle.wait_for(BANNER)
    idle.ask("/snooze", "Snoozed for")
    busy.wait_for_none(BANNER)
    assert not idle.count(BANNER)
    assert not idle.count(STOPPED)
    assert len(model.turns()) == 1

    run.release()
    idle.ask("now the docs", REPLY)
    assert not model.turns("without a break") + model.turns("Snoozed for")


@pytest.mark.parametrize("claude", [None, "older"], indirect=True)
def test_commands_run_at_once_mid_run_and_the_model_never_hears_of_them(claude, break_time, model):
    break_time.copy_folder()
    break_time.worked(OVERDUE)
    terminal = claude.open()
    run = model.start_run(terminal)
    run_mid_turn(terminal, "/snooze 10", "Snoozed for 10")
    run_mid_turn(terminal, "/break", "Today:")
    run_mid_turn(terminal, "/break now", "On a break · 10 min left")
    assert terminal.count(claude.BUSY)

    run.release()
    terminal.wait_for("all done")
    terminal.wait_for_turn_end()
    terminal.ask("now the docs", REPLY)
    assert len(model.turns()) == 2
    assert not model.turns("Snoozed for") + model.turns("/snooze 10")
    assert break_time.history().count("snooze") == 1


def test_a_command_that_the_module_takes_too_late_runs_once(claude, break_time, home, model):
    break_time.copy_folder()
    module = home.path / ".claude/skills/break-time/hooks/claude.tsx"
    stall = "for (const end = Date.now() + 200; Date.now() < end; );"
    before, taken, after = module.read_text().rpartition("return {};")
    module.write_text(before + stall + taken + after)
    break_time.worked(OVERDUE)
    terminal = claude.open()
    run = model.start_run(terminal)
    terminal.submit("/snooze 10")
    terminal.wait_for(QUEUED)
    run.release()
    terminal.wait_for("break-time: Snoozed for 10")
    assert break_time.history().count("snooze") == 1


def test_mid_run_a_command_for_the_model_and_the_users_own_wait_their_turn(claude, break_time, home, model):
    break_time.copy_folder()
    home.write(".claude/commands/snooze.md", "Silence the pager for $ARGUMENTS minutes.\n")
    break_time.worked(OVERDUE)
    terminal = claude.open()
    run = model.start_run(terminal)
    terminal.wait_for("/break-time:snooze 10")
    terminal.submit("/snooze 30")
    terminal.wait_for(QUEUED)
    terminal.click("10 more minutes")
    terminal.wait_for("Snoozed for 10")
    terminal.submit("/break-time configure")
    run.release()
    for text in ["Silence the pager for 30 minutes.", "break-time config set KEY VALUE"]:
        terminal.wait_until(lambda text=text: model.turns(text), f"a request with {text!r}")
    assert break_time.history().count("snooze") == 1


def test_the_banner_outlives_the_sessions_folder(claude, break_time, home):
    break_time.copy_folder()
    break_time.worked(OVERDUE)
    terminal = claude.open()
    terminal.wait_for(BANNER)
    shutil.rmtree(home.project)
    terminal.click("Take a break")
    terminal.wait_for("On a break")


@pytest.mark.parametrize("cause", ["a late install", "no data folder", "a CwdChanged hook"])
def test_the_banner_follows_another_terminal_where_claude_code_watches_no_file(claude, break_time, home, model, cause):
    terminal = claude.open() if cause == "a late install" else None
    break_time.copy_folder()
    runs = break_time.record_runs()
    if terminal:
        terminal.ask("/reload-plugins", "Reloaded")
    elif cause == "no data folder":
        shutil.rmtree(break_time.data)
        terminal = claude.open()
    else:
        hook = {"hooks": [{"type": "command", "command": ":"}]}
        home.write(".claude/settings.json", {"hooks": {"CwdChanged": [hook]}})
        terminal = claude.open("--allowedTools", "Bash")
        model.start_run(terminal, Call("Bash", {"command": "mkdir below && cd below"}))
    wait_until(lambda: "banner --json --notify" in runs(), "the module's first question")
    # Each wait is shorter than the minute after which the module would ask anyway.
    break_time.run("break")
    terminal.wait_for("On a break", timeout=40)
    break_time.run("reset")
    terminal.wait_for_none("On a break", timeout=40)


def test_with_no_desktop_one_terminal_is_notified_mid_run(claude, break_time, model):
    break_time.copy_folder()
    break_time.configure(thresholds=[120])
    break_time.worked(OVERDUE + 4)
    terminals = [claude.open(env=ITERM), claude.open(env=ITERM)]
    outputs = [terminal.record() for terminal in terminals]
    run = model.start_run(terminals[0])

    def notifications():
        return re.findall(
            r"\x1b]9;[^\x07\x1b]*9\d minutes", "".join(path.read_text(errors="replace") for path in outputs)
        )

    # The reminder now fell due over five minutes ago, in a run that gave the screen no chance to show it.
    break_time.configure(thresholds=[90])
    wait_until(notifications, "a notification")
    for terminal in terminals:
        terminal.wait_for(BANNER)
    run.release()
    terminals[0].wait_for(REMINDER)
    terminals[0].wait_for_turn_end()
    assert len(notifications()) == 1


@pytest.mark.parametrize("channel", ["auto", "terminal_bell"])
def test_a_terminal_that_claude_code_cannot_show_text_in_gets_the_hooks_sequence(
    claude, break_time, home, model, channel
):
    home.write(".claude/settings.json", {"preferredNotifChannel": channel})
    break_time.copy_folder()
    runs = break_time.record_runs()
    break_time.configure(thresholds=[120])
    break_time.worked(OVERDUE + 4)
    terminal = claude.open(env={"VTE_VERSION": "7600"})
    output = terminal.record()
    run = model.start_run(terminal)
    break_time.configure(thresholds=[90])
    wait_until(lambda: "banner --not-sent" in runs(), "the module to give the notification back")
    run.release()
    wait_until(lambda: b"\x1b]777;notify;break-time;" in output.read_bytes(), "the hook's sequence")
    assert runs().count("banner --not-sent") == 1


@pytest.mark.parametrize("claude", ["older", "oldest"], indirect=True)
def test_an_older_claude_code_shows_the_reminder_and_each_answer_once(claude, break_time, model):
    break_time.copy_folder()
    terminal = claude.open()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    terminal.ask("/snooze 30", "Snoozed for 30")
    terminal.ask("snooze break-time for 45 minutes", "Snoozed for 45")
    assert terminal.count(REMINDER) == 1
    assert terminal.count("Snoozed for") == 2
    assert len(model.turns()) == 1
