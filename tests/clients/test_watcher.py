"""The watcher behind the real clients, after a plain `install`, in real time: nothing wakes it early.

Each sitting takes over a minute, so they run side by side, and each test reports on one.
"""

import contextlib
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from claude import Claude
from codex import Codex
from copilot import Copilot
from desktops import XServer
from gemini import Gemini
from home import APART, Home
from mock_model import REPLY, Hold, MockModel, Say
from product import REMINDER, BreakTime
from waiting import DEADLINE, wait_until
from watchers import is_dormant, last_activity, last_poll, wait_for_pause, watchers

CLIENTS = [Claude, Codex, Copilot, Gemini]
SHORT_GAP = {"idle_gap_minutes": 1, "break_minutes": 1}
OVER_THE_GAP = 70
# A minute between questions, and a poll to notice one.
OVER_A_QUESTION = 95
POLL_INTERVAL = 30
# Input after a pause stays a possible return for two minutes.
INPUT_RUN_TIMEOUT = 120

# tmux tells a program its background colour, as other terminals do, only once one has been set.
WITH_BACKGROUND = ["sh", "-c", 'printf "\\033]11;#000000\\007"; exec "$@"', "sh"]

# Clients that start all at once on a small machine miss their deadlines.
STARTING = threading.Lock()


class Sitting(contextlib.ExitStack):
    """One user's machine. Its client is in a process namespace, so that its watcher sees no other's terminal.

    With no `kind`, it has no client.
    """

    def __init__(self, binary, kind, with_desktop):
        super().__init__()
        self._binary, self._kind, self._with_desktop = binary, kind, with_desktop

    def begin(self, **settings):
        self.home = Home(Path(self.enter_context(tempfile.TemporaryDirectory(prefix="bt-", dir="/tmp"))))
        self.callback(self.home.end_processes)
        self.model = self.enter_context(contextlib.closing(MockModel()))
        self.break_time = BreakTime(self.home, self._binary)
        self.break_time.configure(**settings)
        with STARTING:
            self.desktop = self.enter_context(contextlib.closing(XServer(self.home))) if self._with_desktop else None
            if self._kind:
                self._open_client()

    def _open_client(self):
        client = self._kind(self.home, self.model)
        client._command = [*APART, *WITH_BACKGROUND, *client._command]
        self.break_time.run("install", f"--{self._kind.__name__.lower()}")
        options = {"trust": True} if self._kind is Codex else {}
        self.terminal = client.open(env=self.desktop.env if self.desktop else {}, **options)

    def replay_past(self, prompt_minutes_ago, input_minutes_ago):
        """One turn, then desktop input until `input_minutes_ago`, with polls up to the present on the test clock."""
        start = int(time.time()) - prompt_minutes_ago * 60
        last_input = start + (prompt_minutes_ago - input_minutes_ago) * 60
        self.break_time.turn(at=start)
        for at in range(start, start + prompt_minutes_ago * 60, 60):
            clock = {"BREAK_TIME_HOME": str(self.break_time.data), "BREAK_TIME_NOW": str(at)}
            self.break_time.run("watch", "--once", env=clock | {"BREAK_TIME_IDLE": str(max(at - last_input, 0))})

    def start_watcher(self):
        """With the command that a hook uses. A real hook call would be agent activity."""
        return self.desktop.spawn(self._binary, "watch")

    def press_key(self):
        if self.desktop:
            self.desktop.press_key()
        else:
            self.terminal.press("Right")

    def type_until(self, check, what):
        def is_done():
            self.press_key()
            return check()

        wait_until(is_done, what, timeout=OVER_THE_GAP + DEADLINE)

    def ask(self, text):
        self.press_key()
        self.terminal.ask(text, REPLY)

    def start_a_long_run(self):
        hold = Hold()
        self.callback(hold.release)
        self.press_key()
        self.terminal.submit(self.model.script(hold, Say("done at last")))
        assert hold.reached.wait(60)


def keys_between_distant_prompts_keep_the_streak(sitting):
    sitting.begin(**SHORT_GAP)
    sitting.ask("fix the failing test")
    since, asked = sitting.break_time.status()["since"], last_activity(sitting.home)
    sitting.type_until(lambda: last_activity(sitting.home) > asked + OVER_THE_GAP, "keys to count as activity")
    sitting.ask("now the docs")
    assert sitting.break_time.status()["since"] == since is not None


def a_running_agent_is_no_input(sitting):
    """A client that asks its terminal questions, as Gemini CLI does each minute, must not look like typing."""
    sitting.begin()
    sitting.start_a_long_run()
    wait_for_pause(sitting.home, OVER_A_QUESTION, hurry=False)
    paused = last_activity(sitting.home)
    sitting.type_until(lambda: last_activity(sitting.home) > paused, "keys to count as activity")


def an_idle_desktop_is_a_break_and_the_watcher_stays_for_the_return(sitting):
    sitting.begin(**SHORT_GAP)
    sitting.start_a_long_run()
    # A pause as short as this one is a break only if it was announced.
    sitting.break_time.run("break")
    wait_for_pause(sitting.home, OVER_THE_GAP, hurry=False)
    assert sitting.break_time.status()["since"] is None
    assert watchers(sitting.home)


def an_unseen_reminder_is_sent_to_the_desktop(sitting):
    sitting.begin(thresholds=[120])
    sitting.desktop.start_notification_daemon()
    sitting.break_time.worked(95)
    sitting.start_a_long_run()
    # The reminder now fell due five minutes ago, in a run that gave the screen no chance to show it.
    sitting.break_time.configure(thresholds=[90])
    sitting.type_until(sitting.desktop.notifications, "a notification")
    notified = last_poll(sitting.home)
    wait_until(lambda: last_poll(sitting.home) > notified, "another poll")
    [text] = sitting.desktop.notifications()
    assert REMINDER.search(text)
    assert "\x1b" not in text


def work_with_no_prompt_for_over_an_hour_is_notified(sitting):
    sitting.begin(thresholds=[120])
    sitting.desktop.start_notification_daemon()
    sitting.replay_past(prompt_minutes_ago=94, input_minutes_ago=0)
    sitting.break_time.configure(thresholds=[90])
    watcher = sitting.start_watcher()
    sitting.type_until(sitting.desktop.notifications, "a notification")
    notified = last_poll(sitting.home)
    wait_until(lambda: last_poll(sitting.home) > notified, "another poll")
    [text] = sitting.desktop.notifications()
    assert REMINDER.search(text)
    assert watcher.poll() is None


def a_failed_notification_is_sent_once_there_is_a_service(sitting):
    sitting.begin(thresholds=[120])
    sitting.replay_past(prompt_minutes_ago=93, input_minutes_ago=0)
    sitting.break_time.configure(thresholds=[90])
    sitting.start_watcher()
    sitting.type_until(lambda: "notification: not sent" in sitting.break_time.log(), "a failed notification")
    sitting.desktop.start_notification_daemon()
    sitting.type_until(sitting.desktop.notifications, "a notification")
    [text] = sitting.desktop.notifications()
    assert REMINDER.search(text)


def nothing_is_written_while_the_user_is_away(sitting):
    def stat_files():
        paths = [sitting.break_time.data, *sitting.break_time.data.rglob("*")]
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths}

    sitting.begin()
    sitting.replay_past(prompt_minutes_ago=25, input_minutes_ago=20)
    watcher = sitting.start_watcher()
    # The X server's start looks like one input, as a bumped desk does.
    wait_until(lambda: not is_dormant(sitting.home), "the first poll")
    wait_until(lambda: is_dormant(sitting.home), "the user to be away", timeout=INPUT_RUN_TIMEOUT + DEADLINE)
    files = stat_files()
    # A poll that saves nothing leaves no condition to wait for.
    time.sleep(2 * POLL_INTERVAL + 5)
    assert stat_files() == files
    assert watcher.poll() is None
    sitting.type_until(lambda: stat_files() != files, "a poll to save the user's return")


SITTINGS = {
    f"{story.__name__}, {kind.__name__ if kind else 'no client'}, {'desktop' if with_desktop else 'terminal'}": (
        story,
        kind,
        with_desktop,
    )
    for story, kinds, desktops in [
        (nothing_is_written_while_the_user_is_away, [None], [True]),
        (work_with_no_prompt_for_over_an_hour_is_notified, [None], [True]),
        (a_failed_notification_is_sent_once_there_is_a_service, [None], [True]),
        (an_idle_desktop_is_a_break_and_the_watcher_stays_for_the_return, [Claude], [True]),
        (keys_between_distant_prompts_keep_the_streak, CLIENTS, [True, False]),
        (a_running_agent_is_no_input, CLIENTS, [False]),
        (an_unseen_reminder_is_sent_to_the_desktop, [Claude, Codex], [True]),
    ]
    for kind in kinds
    for with_desktop in desktops
}


@pytest.fixture(scope="module")
def outcomes(request, binary):
    """Begins every sitting whose test was selected."""

    def play(story, kind, with_desktop):
        with Sitting(binary, kind, with_desktop) as sitting:
            story(sitting)
            assert "fault" not in sitting.break_time.log()

    names = [item.callspec.params["name"] for item in request.session.items if item.module is request.module]
    with ThreadPoolExecutor(len(names)) as pool:
        yield {name: pool.submit(play, *SITTINGS[name]) for name in names}


@pytest.mark.parametrize("name", SITTINGS)
def test_sitting(outcomes, name):
    outcomes[name].result()
