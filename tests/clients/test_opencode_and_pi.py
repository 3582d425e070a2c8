"""The plugins for OpenCode and Pi, as `install` sets them up."""

import json
import re
import shutil

import pytest

from home import PACKAGES, installed
from mock_model import REPLY, Call, Hold, Say
from product import BANNER, OVERDUE, REMINDER, ROOT
from waiting import wait_until

STACK_TRACE = re.compile(r"Error|ENOENT|Plugin failed|\bat .*:\d+")


@pytest.fixture(params=["opencode", "pi"])
def client(request, break_time):
    client = request.getfixturevalue(request.param)
    # As with a dotfiles repository.
    client.folder.symlink_to(client.folder.rename(client.home.path / ".dotfiles"))
    break_time.run("install", f"--{request.param}")
    return client


def test_the_plugins_fit_the_clients_own_types(home):
    shutil.copytree(ROOT / "plugins", home.project / "plugins")
    (home.project / "node_modules").symlink_to(PACKAGES)
    checked = home.run(
        shutil.which("node"), installed("typescript/bin/tsc"), "-p", "plugins", "--listFiles", check=False
    )
    assert checked.returncode == 0, [line for line in checked.stdout.splitlines() if not line.startswith("/")]
    unchecked = [path.name for path in (ROOT / "plugins").glob("*.ts*") if f"/{path.name}\n" not in checked.stdout]
    # Claude Code writes its own declarations, so test_banner.py checks that module.
    assert unchecked == ["claude.tsx"]


def test_a_streak_begun_in_claude_code_goes_on_with_reminder_banner_and_commands(client, claude, break_time, model):
    break_time.run("install", "--claude")
    break_time.configure(thresholds=[120])
    break_time.worked(OVERDUE)
    since = break_time.status()["since"]
    in_claude, terminal = claude.open(), client.open(columns=50)
    in_claude.ask("fix the failing test", REPLY)

    break_time.configure(thresholds=[90])
    terminal.wait_for(BANNER)
    terminal.ask("now the docs", REPLY)
    terminal.wait_for(REMINDER)
    assert break_time.status()["since"] == since

    run = model.start_run(terminal)
    terminal.click("10 more minutes")
    terminal.wait_for("Snoozed for 10")
    in_claude.wait_for_none(BANNER)
    for command, answer in [
        ("/snooze 30", "Snoozed for 30"),
        ("snooze break-time for 45 minutes", "Snoozed for 45"),
        ("/break-time stats", "Total"),
        ("/break now", "On a break · 10 min left"),
    ]:
        terminal.submit(command)
        terminal.wait_for(answer)
    in_claude.wait_for("On a break")
    assert terminal.count(client.BUSY)

    run.release()
    terminal.wait_for("all done")
    terminal.wait_for_turn_end()
    terminal.ask("/break-time configure", REPLY)
    assert len(model.turns()) == 4
    assert model.turns("/break-time configure")
    assert not [text for text in ["for 45 minutes", "Snoozed for", "☕", "/break now"] if model.turns(text)]
    assert break_time.history().count("snooze") == 3
    assert in_claude.count(REMINDER) == 0


def test_the_users_own_command_stays_theirs_and_a_reply_needs_no_name(client, break_time, model):
    client.write_command("snooze", "Silence the pager for $ARGUMENTS minutes.\n")
    break_time.worked(OVERDUE)
    terminal = client.open(columns=120)
    terminal.wait_for("/break now · /break-time:snooze 10", timeout=40)
    terminal.ask("/snooze 30", REPLY)
    assert model.turns("Silence the pager for 30 minutes.")
    terminal.wait_for("or /break-time:snooze 10 to put it off")
    terminal.wait_out_the_queue()
    terminal.ask("15 more minutes", "Snoozed for 15")
    terminal.ask("/break-time:snooze 20", "Snoozed for 20")
    assert break_time.history().count("snooze") == 2
    assert len(model.turns()) == 1


def test_agent_delivery_reaches_the_model_in_the_same_request(client, break_time, model):
    break_time.configure(delivery="agent", thresholds=[120])
    break_time.worked(OVERDUE)
    terminal = client.open()
    terminal.ask("fix the failing test", REPLY)
    break_time.configure(delivery="agent")
    terminal.wait_out_the_queue()
    terminal.ask("now the docs", REPLY)
    assert ["Mention it briefly" in turn for turn in model.turns()] == [False, True]


def test_an_idle_session_runs_the_program_once_and_a_headless_run_does_not_count(client, break_time, model):
    runs = break_time.record_runs()
    terminal = client.open()
    wait_until(runs, "the plugin's first question")
    assert REPLY in client.run(client.HEADLESS, "hello").stdout
    client.start(client.HEADLESS, "hello again").wait_for(REPLY)
    assert break_time.status()["since"] is None
    # The one answer holds for 10 minutes.
    assert len(runs()) == 1
    assert json.loads(break_time.run(*runs()[0].split()))["ask_again_in_seconds"] == 600

    terminal.ask("fix the failing test", REPLY)
    assert break_time.status()["since"]


def test_a_missing_slow_or_crashing_program_loses_no_prompt(client, break_time, model):
    program = client.plugin_directory / "bin/break-time"
    program.rename(program.with_name("moved"))
    terminal = client.open()
    terminal.ask("/snooze 30", REPLY)
    assert model.turns("/snooze 30")

    program.touch()
    for index, script in enumerate(["exec sleep 600", "kill -SEGV $$", "echo null", "echo {; exit 3"]):
        break_time.replace_programs(script)
        terminal.ask(f"prompt number {index}", REPLY)
        assert model.turns(f"prompt number {index}")
    assert len(model.turns()) == 5
    assert not STACK_TRACE.search(terminal.screen())


def test_with_no_desktop_the_terminal_is_notified(client, break_time, model):
    break_time.configure(thresholds=[120])
    break_time.worked(OVERDUE + 4)
    terminal = client.open(env={"TERM_PROGRAM": "iTerm.app"})
    output = terminal.record()
    model.start_run(terminal)
    break_time.configure(thresholds=[90])
    notification = re.compile(r"\x1b]9;[^\x07\x1b]*9\d minutes")
    wait_until(lambda: notification.search(output.read_text(errors="replace")), "a notification")


def test_in_opencode_a_subagent_and_a_scripts_prompt_to_an_open_session_do_not_count(opencode, break_time, model):
    break_time.run("install", "--opencode")
    terminal = opencode.open()
    hold = Hold()
    subagent = {"agent": "general", "description": "look", "prompt": "look around"}
    terminal.submit(model.script(hold, Call("subagent", subagent), Say("delegated")))
    hold.wait()
    break_time.run("reset")
    hold.release()
    terminal.wait_for("delegated")
    assert model.turns("look around")
    terminal.wait_out_the_queue()
    opencode.run("run", "--continue", "a scripted step")
    terminal.wait_for("a scripted step")
    assert break_time.status()["since"] is None

    terminal.wait_out_the_queue()
    terminal.submit("then the docs", key="C-x")
    terminal.press("Enter")
    wait_until(lambda: model.turns("then the docs"), "the prompt that was sent with the queue key")
    assert break_time.status()["since"]


def test_pi_starts_with_a_file_of_the_plugin_missing(pi, break_time):
    break_time.run("install", "--pi")
    (pi.plugin_directory / "bridge.ts").unlink()
    assert not STACK_TRACE.search(pi.open().ask("fix the failing test", REPLY))
    assert "bridge.ts" in break_time.doctor()


def test_pi_keeps_its_banner_and_commands_in_a_new_session(pi, break_time, model):
    break_time.run("install", "--pi")
    break_time.worked(OVERDUE)
    terminal = pi.open()
    terminal.wait_for(BANNER)
    terminal.ask("/new", "New session")
    terminal.ask("/reload", "Reloaded")
    terminal.wait_for(BANNER)
    terminal.ask("/break now", "On a break")
    assert not model.turns()
    assert not STACK_TRACE.search(terminal.screen())
