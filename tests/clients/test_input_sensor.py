"""What the watcher reads on real desktops and terminals, and what it does when they fail."""

import contextlib
import json
import re
import shutil
import socket
import struct
import threading

import pytest

from desktops import Mutter, Sway, XServer
from terminal import Terminal
from waiting import DEADLINE, wait_until
from watchers import last_activity, last_poll, wait_for_pause, wait_for_polls, watchers

# Longer than a compositor takes to report a pause, and than the rules take for one touch of the mouse.
PAUSE = 6


@pytest.fixture(params=[XServer, Mutter, Sway], ids=lambda kind: kind.__name__)
def desktop(request, home):
    with contextlib.closing(request.param(home)) as desktop:
        yield desktop


@pytest.fixture
def terminal_of(home):
    """Runs `cat` on a terminal, under another program's name."""
    with contextlib.ExitStack() as terminals:

        def start(name):
            terminal = Terminal(home, [shutil.copy(shutil.which("cat"), home.root / name)])
            return terminals.enter_context(contextlib.closing(terminal))

        yield start


def wait_until_counted(press_key, home):
    before = last_activity(home)

    def is_counted():
        press_key()
        return last_activity(home) > before

    wait_for_polls(home, is_counted, "input to count as activity")


def test_input_is_activity_and_a_hung_desktop_gives_none_until_it_is_restarted(desktop, break_time, home):
    desktop.press_key()
    break_time.turn(env=desktop.env)
    prompted = last_activity(home)
    wait_for_pause(home, PAUSE)
    assert last_activity(home) == prompted
    assert f"{desktop.name} answers" in break_time.doctor(desktop.env)

    desktop.press_key()
    wait_for_polls(home, lambda: last_activity(home) > prompted, "one key to count as activity")

    desktop.press_key()
    desktop.hang()
    watcher = watchers(home)
    assert f"{desktop.name} does not answer in time" in break_time.doctor(desktop.env)
    wait_for_pause(home, PAUSE)

    desktop.restart()
    wait_until_counted(desktop.press_key, home)
    assert watchers(home) == watcher


def test_a_video_player_on_x11_is_not_activity(x_server, break_time, home):
    x_server.play_video()
    x_server.press_key()
    break_time.turn(env=x_server.env)
    wait_for_pause(home, 25)
    # `doctor` reads the server's own counter, which mpv resets every 10 seconds.
    assert int(re.search(r"last input was (\d+) s", break_time.doctor(x_server.env))[1]) < 25
    wait_until_counted(x_server.press_key, home)


@pytest.mark.parametrize("rest", [0, 10_000], ids=["an empty greeting", "a greeting that trickles"])
def test_a_broken_x_server_neither_stops_the_polls_nor_keeps_the_watcher_alive(break_time, home, rest):
    def greet(client):
        with contextlib.suppress(OSError), client:
            client.sendall(struct.pack("BBHHH", 1, 0, 11, 0, rest))
            while not done.wait(0.2):
                client.sendall(b"\0" if rest else b"")

    def serve():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=greet, args=[server.accept()[0]], daemon=True).start()

    done, number = threading.Event(), 50_000 + rest
    # An abstract socket belongs to the suite's own network namespace. Its real servers have lower numbers.
    with socket.create_server(f"\0/tmp/.X11-unix/X{number}", family=socket.AF_UNIX) as server:
        threading.Thread(target=serve, daemon=True).start()
        break_time.turn(env={"DISPLAY": f":{number}"})
        wait_for_pause(home, PAUSE)
        assert f"X11 :{number} does not answer in time" in break_time.doctor({"DISPLAY": f":{number}"})
        break_time.run("uninstall", "--purge")
        wait_until(lambda: not watchers(home), "the watcher to end")
        done.set()


def test_a_compositor_that_offers_version_2_is_asked_to_ignore_idle_inhibitors(break_time, home):
    """No compositor at hand is that new, so this one is played by the test."""

    def event(sender, number, arguments):
        return struct.pack("IHH", sender, number, 8 + len(arguments)) + arguments

    def interface(number, name, version):
        return struct.pack(f"II{len(name) // 4 * 4 + 4}sI", number, len(name) + 1, name, version)

    def request():
        target, number, length = struct.unpack("IHH", client.recv(8, socket.MSG_WAITALL))
        return target, number, client.recv(length - 8, socket.MSG_WAITALL)

    with socket.create_server(str(home.root / "wayland"), family=socket.AF_UNIX) as compositor:
        break_time.prompt(env={"WAYLAND_DISPLAY": str(home.root / "wayland")})
        compositor.settimeout(DEADLINE)
        with compositor.accept()[0] as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", DEADLINE, 0))
            [registry], callback = struct.unpack("I", request()[2]), request()[2]
            offered = [interface(1, b"wl_seat", 9), interface(2, b"ext_idle_notifier_v1", 2)]
            done = event(*struct.unpack("I", callback), 0, bytes(4))
            client.sendall(b"".join(event(registry, 0, one) for one in offered) + done)
            seat, notifier, (target, number, arguments) = request()[2], request()[2], request()
    assert notifier[:-4] == offered[1]
    get_input_idle_notification = 2
    assert (struct.pack("I", target), number, arguments[-4:]) == (notifier[-4:], get_input_idle_notification, seat[-4:])


def test_a_login_at_the_desktop_is_read_though_one_over_ssh_came_first(x_server, terminal_of, break_time, home):
    terminal_of("codex")
    break_time.turn()
    wait_until(lambda: watchers(home), "a watcher")
    x_server.press_key()
    break_time.turn(env=x_server.env)
    wait_until_counted(x_server.press_key, home)


def test_only_an_agents_terminal_counts_even_if_the_desktop_is_gone(terminal_of, break_time, home):
    agent, other = terminal_of("claude"), terminal_of("editor")
    break_time.prompt(env={"WAYLAND_DISPLAY": str(home.root / "gone")})
    prompted = last_activity(home)
    # Linux moves a terminal's access time in steps of 8 seconds.
    wait_for_polls(home, lambda: other.press("a", "Enter") or last_poll(home) > prompted + 14, "polls while typing")
    assert last_activity(home) == prompted
    wait_until_counted(lambda: agent.press("a", "Enter"), home)


def test_with_nothing_to_read_the_watcher_ends_and_until_then_hooks_start_no_other(break_time, home):
    break_time.prompt()
    wait_until(lambda: "Watcher: running" in break_time.doctor({}), "the watcher to start")
    event = json.dumps({"hook_event_name": "Stop", "session_id": "a", "prompt_id": "1"})
    trace = home.run("strace", "--trace=%process,%network", break_time.binary, "hook", stdin=event).stderr
    assert [line.split("(")[0] for line in trace.splitlines() if "(" in line] == ["execve", "exit_group"]
    wait_for_polls(home, lambda: not watchers(home), "the watcher to end")


def test_markup_in_a_notification_stays_text_and_doctor_knows_whether_one_can_be_sent(x_server, break_time, home):
    assert "no notification service" in break_time.doctor(x_server.env)
    x_server.start_notification_daemon()
    assert "sends notifications to" in break_time.doctor(x_server.env)
    home.write(".break-time/templates/en/friendly.j2", "<b>{{ minutes }}</b> & more")
    break_time.configure(notify=True, style="friendly")
    break_time.worked(92)
    x_server.press_key()
    turn = break_time.prompt(env=x_server.env)
    # Until the watcher has read the desktop, the terminal would be asked to notify.
    wait_until_counted(x_server.press_key, home)
    break_time.hook("Stop", turn, env=x_server.env)
    [text] = wait_for_polls(home, x_server.notifications, "a notification")
    assert re.search(r"&lt;b&gt;9\d&lt;/b&gt; &amp; more", text)
    wait_for_pause(home, PAUSE)
    assert len(x_server.notifications()) == 1
    assert "notification: sent" in break_time.log()
