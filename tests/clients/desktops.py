"""Real desktops with no screen, each with a session bus of its own: an X server, Mutter and sway."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from jeepney import DBusAddress, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from home import TOOLS
from waiting import DEADLINE, wait_until

# No service folders, so the bus starts none of the machine's programs.
BUS_CONFIG = """\
<busconfig>
  <listen>{address}</listen>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>
"""


class Desktop:
    """`env` is what a login on it would have, and `name` is what `doctor` calls it."""

    def __init__(self, home, env):
        self._home = home
        self._processes = []
        self.folder = Path(tempfile.mkdtemp(dir=home.root))
        address = f"unix:path={self.folder}/bus"
        # Its own bus also stands in for the system's, which is the machine's.
        buses = {"DBUS_SESSION_BUS_ADDRESS": address, "DBUS_SYSTEM_BUS_ADDRESS": address}
        self.env = {"XDG_RUNTIME_DIR": str(self.folder)} | buses | env
        config = self.folder / "bus.conf"
        config.write_text(BUS_CONFIG.format(address=address))
        self.bus_daemon = self.spawn(shutil.which("dbus-daemon"), f"--config-file={config}")
        self._bus = wait_until(lambda: self._try_bus(address), "the bus to start")
        self._start()

    def hang(self):
        self._server.send_signal(signal.SIGSTOP)

    def log_out(self):
        self._end(self._server)

    def restart(self):
        self.log_out()
        self._start()

    def close(self):
        self._bus.close()
        for process in reversed(self._processes):
            self._end(process)

    def spawn(self, *command, env=None, stdout=None):
        process = subprocess.Popen(command, env=self._home.env | self.env | (env or {}), stdout=stdout)
        self._processes.append(process)
        return process

    def _wait_for_service(self, name):
        wait_until(lambda: self._bus.send_and_get_reply(message_bus.NameHasOwner(name)).body[0], name)

    @staticmethod
    def _try_bus(address):
        with contextlib.suppress(OSError):
            return open_dbus_connection(address)

    @staticmethod
    def _end(process):
        process.send_signal(signal.SIGCONT)
        process.terminate()
        process.wait(DEADLINE)


class XServer(Desktop):
    """Lets in only those who have its cookie, as a person's does."""

    def __init__(self, home):
        # The sockets are in /tmp, which the namespaces share with the machine's own displays.
        number = next(n for n in random.sample(range(1000, 50000), 100) if not Path(f"/tmp/.X11-unix/X{n}").exists())
        self.name = f"X11 :{number}"
        env = {"DISPLAY": f":{number}", "XAUTHORITY": str(home.root / f"cookies-{number}")}
        for display in [f":{number + 1}", f":{number}"]:
            home.run(shutil.which("xauth"), "add", display, ".", os.urandom(16).hex(), env=env)
            # The server would take every cookie in a file, so its own holds just the right one.
            home.run(shutil.which("xauth"), "extract", f"{env['XAUTHORITY']}-server", display, env=env)
        super().__init__(home, env)

    def press_key(self):
        self._xdotool("key", "shift")

    def play_video(self):
        self.spawn(shutil.which("mpv"), "--really-quiet", "--vo=x11", "av://lavfi:color=size=64x64:rate=1")

    def start_notification_daemon(self):
        with (self.folder / "shown").open("w") as shown:
            self.spawn(shutil.which("dunst"), "-print", stdout=shown)
        self._wait_for_service("org.freedesktop.Notifications")

    def notifications(self):
        """The text of each one that the daemon has shown."""
        shown = (self.folder / "shown").read_text()
        return [entry.split("'\n\ticon:")[0] for entry in shown.split("\tbody: '")[1:]]

    def _start(self):
        # Without -noreset the idle time starts again whenever the last client leaves.
        options = ["-noreset", "-nolisten", "tcp", "-screen", "0", "640x240x24"]
        cookie = ["-auth", f"{self.env['XAUTHORITY']}-server"]
        self._server = self.spawn(shutil.which("Xvfb"), self.env["DISPLAY"], *options, *cookie)
        wait_until(lambda: self._xdotool("getmouselocation", check=False).returncode == 0, "Xvfb to start")

    def _xdotool(self, *arguments, check=True):
        return self._home.run(shutil.which("xdotool"), *arguments, env=self.env, check=check)


class Mutter(Desktop):
    """GNOME's compositor. Keys come through its interface for remote desktops."""

    REMOTE = "org.gnome.Mutter.RemoteDesktop"
    SHIFT = 42
    name = "GNOME (Wayland)"

    def __init__(self, home):
        super().__init__(home, {"WAYLAND_DISPLAY": "wayland-0", "XDG_CURRENT_DESKTOP": "ubuntu:GNOME"})

    def press_key(self):
        for down in [True, False]:
            self._call(self._remote, "NotifyKeyboardKeycode", "ub", (self.SHIFT, down))

    def _start(self):
        options = ["--headless", "--wayland", "--no-x11", "--virtual-monitor", "640x480"]
        env = {"GSETTINGS_BACKEND": "memory"}
        self._server = self.spawn(shutil.which("mutter"), *options, env=env)
        self._wait_for_service(self.REMOTE)
        self._wait_for_service("org.gnome.Mutter.IdleMonitor")
        [session] = self._call(
            DBusAddress("/org/gnome/Mutter/RemoteDesktop", self.REMOTE, self.REMOTE), "CreateSession"
        )
        self._remote = DBusAddress(session, self.REMOTE, f"{self.REMOTE}.Session")
        self._call(self._remote, "Start")

    def _call(self, *call):
        return unwrap_msg(self._bus.send_and_get_reply(new_method_call(*call)))


class Sway(Desktop):
    """From Debian 13, since the one in Debian 12 is older than `ext-idle-notify`."""

    name = "sway (Wayland)"

    def __init__(self, home):
        super().__init__(home, {"WAYLAND_DISPLAY": "wayland-1", "XDG_CURRENT_DESKTOP": "sway"})

    def press_key(self, check=True):
        return self._home.run(*self._unpacked("wtype"), "a", env=self.env, check=check)

    def _start(self):
        config = self.folder / "sway.conf"
        config.write_text("xwayland disable\nswaybg_command -\n")
        env = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
        self._server = self.spawn(*self._unpacked("sway"), "--config", config, env=env)
        wait_until(lambda: self.press_key(check=False).returncode == 0, "sway to start")

    @staticmethod
    def _unpacked(program):
        [loader] = (TOOLS / "sway/usr/lib").glob("*/ld-linux-*.so.?")
        return [loader, "--library-path", loader.parent, TOOLS / "sway/usr/bin" / program]
