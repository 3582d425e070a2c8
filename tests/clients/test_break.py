"""Taking a break in the real clients: its start, its countdown, its end and the return."""

import contextlib
import re

import pytest

from desktops import XServer
from mock_model import REPLY, Hold, Say
from waiting import wait_until

WELCOME = "Welcome back"


def test_a_click_starts_a_break_that_counts_down_everywhere_and_ends_with_one_notification(
    claude, break_time, home, model
):
    """In real time, on a real desktop."""
    with contextlib.closing(XServer(home)) as desktop:
        desktop.start_notification_daemon()
        break_time.copy_folder()
        break_time.configure(break_minutes=2)
        busy, other = claude.open(env=desktop.env, columns=120), claude.open(env=desktop.env, columns=50)
        break_time.worked(80)
        run = Hold()
        desktop.press_key()
        busy.submit(model.script(run, Say("all done")))
        busy.wait_until(
            lambda: desktop.press_key() or busy.count("a good moment for a break"), "the offer", timeout=120
        )

        busy.click("Take a break")
        for minutes in [2, 1]:
            for terminal in busy, other:
                terminal.wait_for(f"On a break · {minutes} min left", timeout=120)
        wait_until(desktop.notifications, "the end of the break", timeout=120)
        other.wait_for_none("On a break")
        assert busy.count(claude.BUSY)
        assert len(model.turns()) == 1

        run.release()
        busy.wait_for("all done")
        desktop.press_key()
        other.ask("now the docs", REPLY)
        busy.ask("and the changelog", REPLY)
        assert (other.count(WELCOME), busy.count(WELCOME)) == (1, 0)
        [notification] = desktop.notifications()
        assert "break is over" in notification
        assert break_time.status()["worked_minutes"] == 0
        assert not model.turns(WELCOME) + model.turns("Enjoy your break")


def test_codex_confirms_a_break_and_welcomes_the_user_back(codex, break_time, model):
    break_time.run("install", "--codex")
    clock = break_time.use_test_clock()
    terminal = codex.open(trust=True)
    terminal.ask("fix the failing test", REPLY)
    clock.set(minute=5)
    terminal.ask("break-time break 8", "Enjoy your break: 8 minutes")
    assert break_time.status(at=clock.now + 120)["break_left_minutes"] == 6
    clock.set(minute=14)
    terminal.ask("now the docs", "You were away for 9 minutes")
    clock.set(minute=15)
    terminal.ask("and the changelog", REPLY)
    assert terminal.count(WELCOME) == 1
    assert len(model.turns()) == 3
    assert not model.turns(WELCOME)


def test_a_prompt_queued_in_codex_does_not_end_a_pause(codex, break_time, model):
    break_time.run("install", "--codex")
    clock = break_time.use_test_clock()
    terminal = codex.open(trust=True)
    run = Hold()
    terminal.submit(model.script(run, Say("all done")))
    run.wait()
    terminal.submit("then the docs", key="Tab")
    terminal.wait_for("Queued")

    # The desktop has seen no input since the prompts, 25 minutes ago.
    clock.set(minute=25)
    test_clock = {"BREAK_TIME_HOME": str(break_time.data), "BREAK_TIME_NOW": str(clock.now)}
    break_time.run("watch", "--once", env=test_clock | {"BREAK_TIME_IDLE": str(25 * 60)})
    run.release()
    terminal.wait_for(REPLY)
    terminal.wait_for_turn_end()
    assert model.turns("then the docs")
    assert break_time.status(at=clock.now)["since"] is None

    clock.set(minute=26)
    terminal.ask("back again", REPLY)
    status = break_time.status(at=clock.now)
    assert (status["since"] is not None, status["worked_minutes"]) == (True, 0)


@pytest.mark.parametrize("name", ["claude", "opencode", "pi"])
def test_a_microbreak_counts_down_while_the_agent_works_with_one_run_of_the_program(request, name, break_time, model):
    client = request.getfixturevalue(name)
    break_time.run("install", f"--{name}")
    break_time.worked(22)
    break_time.configure(microbreak_minutes=20, microbreak_seconds=10)
    runs = break_time.record_runs()
    terminal = client.open()
    wait_until(runs, "the banner's first question")
    model.start_run(terminal)
    terminal.wait_for("👀 10 seconds:")
    countdown, seconds_seen, run_counts = re.compile(r"👀 .*\. (\d+) s\b"), [], []

    def has_ended():
        if shown := countdown.search(terminal.screen()):
            seconds_seen.append(int(shown[1]))
            run_counts.append(len(runs()))
        return seconds_seen and not shown

    terminal.wait_until(has_ended, "the countdown to run and end")
    assert seconds_seen == sorted(seconds_seen, reverse=True)
    assert len(set(seconds_seen)) >= 3
    assert run_counts[-1] - run_counts[0] <= 1
    assert terminal.count(client.BUSY)
    assert not model.turns("👀")


def test_buttons_end_a_break_and_the_day(claude, break_time, model):
    break_time.copy_folder()
    break_time.worked(42)
    terminal = claude.open(columns=120)
    terminal.ask("/break now", "On a break · 10 min left")
    terminal.click("End the break")
    terminal.wait_for("too short to restart the count")
    terminal.wait_for_none("On a break")
    assert break_time.status()["worked_minutes"] >= 42

    break_time.configure(daily_limit_minutes=40)
    terminal.click("Done for today")
    terminal.wait_for(re.compile(r"You worked 4\d minutes today"))
    terminal.wait_for(re.compile(r"On a break +\[ End the break \]"))
    assert not model.turns()


def test_codex_shows_a_microbreak_and_ends_a_break_and_the_day(codex, break_time, model):
    break_time.run("install", "--codex")
    terminal = codex.open(trust=True)
    break_time.worked(22)
    break_time.configure(microbreak_minutes=20)
    terminal.ask("fix the failing test", "👀 20 seconds:")
    terminal.wait_for(REPLY)
    terminal.wait_out_the_queue()
    terminal.ask("break-time break", "Enjoy your break: 10 minutes")
    terminal.ask("break-time break end", "too short to restart the count")
    terminal.ask("done for today", re.compile(r"You worked 2\d minutes today"))
    assert not model.turns("👀") + model.turns("Enjoy your")
