"""Calls on Linux, with real PipeWire and a virtual microphone."""

import contextlib
import shutil
import signal
import socket
import sys
import threading
from pathlib import Path

import pytest
from jeepney import MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from waiting import DEADLINE, wait_until
from watchers import last_activity, wait_for_pause, wait_for_polls, watchers

NO_CALL, CALL_READING, IN_CALL = "no program both records", "a program records and plays", "this counts as a call"
UNKNOWN = "cannot tell whether a microphone is in use"
CALL_START_SECONDS = 120


class Sound:
    """PipeWire on a desktop, with a speaker and a microphone."""

    def __init__(self, home, desktop):
        self._home, self.desktop = home, desktop
        desktop.spawn(shutil.which("pipewire"))
        wait_until((desktop.folder / "pipewire-0").exists, "PipeWire to start")
        desktop.spawn(shutil.which("wireplumber"))
        self.start_server()

    def start_server(self):
        self.server = self.desktop.spawn(shutil.which("pipewire-pulse"))
        wait_until(lambda: self.pactl("info", check=False), "PipeWire to answer as PulseAudio")
        self.pactl("load-module", "module-null-sink", "sink_name=speaker")
        self.pactl("load-module", "module-null-sink", "sink_name=mic", "media.class=Audio/Source/Virtual")

    def pactl(self, *arguments, check=True):
        return self._home.run(shutil.which("pactl"), *arguments, env=self.desktop.env, check=check).stdout

    def start_streams(self, *command, recordings=0, playbacks=0):
        """Returns the process, once the server lists so many more running streams."""

        def count_streams():
            return [self.pactl("list", kind).count("Corked: no") for kind in ["source-outputs", "sink-inputs"]]

        before = count_streams()
        process = self.desktop.spawn(*command)
        expected = [before[0] + recordings, before[1] + playbacks]
        wait_until(lambda: count_streams() == expected, f"the streams of {command}")
        return process

    def start_call(self, source="mic"):
        caller = Path(__file__).with_name("caller.py")
        return self.start_streams(sys.executable, caller, source, recordings=1, playbacks=1)


@pytest.fixture
def sound(home, x_server):
    return Sound(home, x_server)


@pytest.fixture
def doctor(break_time, x_server):
    return lambda: break_time.doctor(x_server.env)


@contextlib.contextmanager
def locked_screen(x_server):
    """Stands in for logind, with a session whose `LockedHint` is true."""

    def answer():
        while not done.is_set():
            with contextlib.suppress(TimeoutError):
                call = bus.receive(timeout=0.1)
                if call.header.message_type == MessageType.method_call:
                    is_locked_hint = call.body == ("org.freedesktop.login1.Session", "LockedHint")
                    bus.send(new_method_return(call, "v", (("b", is_locked_hint),)))

    done, logind = threading.Event(), threading.Thread(target=answer)
    with open_dbus_connection(x_server.env["DBUS_SYSTEM_BUS_ADDRESS"]) as bus:
        bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.login1"))
        logind.start()
        try:
            yield
        finally:
            done.set()
            logind.join(DEADLINE)


def test_only_one_process_that_records_from_a_microphone_and_plays_is_a_call(sound, doctor):
    sound.start_streams("parec", "--device=mic", "/dev/null", recordings=1)
    assert NO_CALL in doctor()
    sound.start_streams("pacat", "--device=speaker", "/dev/zero", playbacks=1)
    sound.start_streams("pw-loopback", "--capture=mic", "--playback=speaker", recordings=1, playbacks=1)
    sound.start_call(source="speaker.monitor")
    sound.start_streams("pactl", "load-module", "module-loopback", "source=mic", recordings=1, playbacks=1)
    assert NO_CALL in doctor()

    caller = sound.start_call()
    assert CALL_READING in doctor()
    sound.pactl("set-source-mute", "mic", "1")
    assert CALL_READING in doctor()
    caller.terminate()
    wait_until(lambda: NO_CALL in doctor(), "the call to end")


def test_two_sandboxed_programs_with_the_same_process_id_are_no_call(sound, doctor, home):
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--die-with-parent"]
    dictation = shutil.copy(shutil.which("pacat"), home.root / "dictation")
    sound.start_streams(*sandbox, dictation, "--record", "--device=mic", "/dev/null", recordings=1)
    sound.start_streams(*sandbox, "pacat", "--device=speaker", "/dev/zero", playbacks=1)
    assert sound.pactl("list", "clients").count('application.process.id = "2"') == 2
    assert NO_CALL in doctor()


def test_a_call_on_a_restarted_server_is_activity_unless_the_screen_is_locked(sound, doctor, break_time, home):
    sound.desktop.press_key()
    break_time.turn(env=sound.desktop.env)
    wait_for_polls(home, lambda: "break-time" in sound.pactl("list", "clients"), "the watcher to connect")
    sound.server.terminate()
    sound.server.wait(DEADLINE)
    sound.start_server()
    wait_for_pause(home, 2)
    prompted = last_activity(home)
    sound.start_call()
    wait_for_polls(home, lambda: IN_CALL in doctor(), "the call to start", CALL_START_SECONDS + DEADLINE)
    assert last_activity(home) > prompted
    with locked_screen(sound.desktop):
        wait_for_pause(home, 3)
        locked = last_activity(home)
    wait_for_polls(home, lambda: last_activity(home) > locked, "the call to count again")


def test_with_a_hung_sound_server_calls_are_unknown_and_the_desktop_is_still_read(sound, doctor, break_time, home):
    sound.server.send_signal(signal.SIGSTOP)
    sound.desktop.press_key()
    break_time.turn(env=sound.desktop.env)
    prompted = last_activity(home)
    assert UNKNOWN in doctor()
    wait_for_polls(home, lambda: sound.desktop.press_key() or last_activity(home) > prompted, "input to count")
    assert watchers(home)


@pytest.mark.parametrize("is_running", [False, True], ids=["it would be started", "sense_calls is off"])
def test_the_sound_server_is_not_contacted_if(x_server, doctor, break_time, is_running):
    folder = x_server.folder / "pulse"
    folder.mkdir()
    if is_running:
        (folder / "pid").write_text("1")
        break_time.configure(sense_calls=False)
    with socket.create_server(str(folder / "native"), family=socket.AF_UNIX) as server:
        assert ("calls are not detected" if is_running else UNKNOWN) in doctor()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
