"""A whole day in three terminals and both clients, on a clock that the test moves."""

import json
import re
import time

from mock_model import REPLY, Call, Hold, Say

ANY_REMINDER = re.compile(r"☕\D*\d+\s+minutes\b")


def test_a_day_with_a_long_run_a_loop_a_snooze_lunch_and_a_change_of_style(claude, codex, break_time, home, model):
    # Morning wherever this runs, so that the day does not turn.
    home.env["TZ"] = f"DAY{time.gmtime().tm_hour - 9:+}"
    break_time.run("install")
    clock = break_time.use_test_clock()
    at = clock.set

    def work(terminal, *minutes):
        for minute in minutes:
            at(minute)
            terminal.ask(f"step {minute:03}", REPLY)

    left, right = claude.open(), codex.open(trust=True)
    looping = claude.open("--allowedTools", "CronCreate")
    work(left, 0)

    at(10)
    long_run = Hold()
    right.submit(model.script(long_run, Say("that took a while")))
    long_run.wait()
    at(32)
    long_run.release()
    right.wait_for("that took a while")
    right.wait_for_turn_end()
    at(33)
    left.ask("/break", "counts as work")

    at(40)
    cron = Call("CronCreate", {"cron": "* * * * *", "prompt": "check the build", "recurring": True})
    looping.ask(model.script(cron, Say("scheduled it")), "scheduled it")
    work(right, 53, 66, 79)
    at(85)
    left.ask("/snooze 20", "Snoozed for")
    work(left, 95)
    assert left.count(ANY_REMINDER) == 0
    work(right, 106)
    right.wait_for("106 minutes")

    at(112)
    looping.wait_for(REPLY, times=looping.count(REPLY) + 1, timeout=180)
    looping.wait_for_turn_end()
    at(150)
    break_time.run("config", "set", "style", "poetic")
    work(left, *range(150, 240, 14), 241)
    left.wait_for("91 minutes")
    left.ask("/break-time stats", "Total")

    assert [terminal.count(ANY_REMINDER) for terminal in (left, right, looping)] == [1, 1, 0]
    test_clock = {"BREAK_TIME_HOME": str(break_time.data), "BREAK_TIME_NOW": str(clock.now)}
    [today] = json.loads(break_time.run("stats", "--json", "--days", "1", env=test_clock))["days"]
    assert [streak["minutes"] for streak in today["streaks"]] == [106, 91]
    assert (today["reminders"], today["reminders_followed"], today["snoozes"]) == (2, 1, 1)
