"""A real sshd on loopback whose only account lives in a scratch home, and an `ssh` that knows it as a host.

OpenSSH takes the home directory from the passwd entry. So sshd gets a passwd file of its own, and `ssh` gets `-F`.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from waiting import DEADLINE, wait_until

USER = "dev"

SERVER_CONFIG = """\
ListenAddress 127.0.0.1:{port}
HostKey {directory}/host_key
AuthorizedKeysFile {directory}/authorized_keys
PidFile none
PasswordAuthentication no
KbdInteractiveAuthentication no
# /tmp is writable by all.
StrictModes no
"""

CLIENT_CONFIG = """\
Host {host}
    HostName 127.0.0.1
    Port {port}
    User {user}
    IdentityFile {key}
    IdentitiesOnly yes
    HostKeyAlias {host}
    UserKnownHostsFile {known_hosts}
    GlobalKnownHostsFile /dev/null
"""


class SshServer:
    def __init__(self, home):
        self._home = home
        self._directory = home.root / "sshd"
        self._directory.mkdir()
        self.authorized_keys = self._directory / "authorized_keys"
        self._host_key = _generate_key(home, self._directory / "host_key")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._port = listener.getsockname()[1]
        (self._directory / "config").write_text(SERVER_CONFIG.format(port=self._port, directory=self._directory))
        (self._directory / "passwd").write_text(f"{USER}:x:1000:1000::{home.path}:/bin/bash\n")
        self.start()

    def start(self):
        # As a user other than root, sshd needs no system directory and changes no user id.
        sandbox = ["bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000", "--gid", "1000"]
        passwd = ["--ro-bind", self._directory / "passwd", "/etc/passwd"]
        sshd = [shutil.which("sshd", path="/usr/sbin:/usr/bin"), "-D", "-f", self._directory / "config"]
        start_count = self.count_log_lines("Server listening")
        command = [*sandbox, *passwd, *sshd, "-E", self._directory / "log"]
        self._process = subprocess.Popen(command, env=self._home.env)
        wait_until(lambda: self.count_log_lines("Server listening") > start_count, "sshd to listen")

    def close(self):
        """Kills the listener and every session, with no goodbye to the clients."""
        for process_id in _list_descendants(self._process.pid):
            with contextlib.suppress(OSError):
                if b"sshd" in Path(f"/proc/{process_id}/comm").read_bytes():
                    os.kill(process_id, signal.SIGKILL)
        self._process.wait(DEADLINE)

    def count_log_lines(self, text):
        log = self._directory / "log"
        return log.read_text().count(text) if log.exists() else 0

    def authorize(self, client_home, host, options=""):
        """Makes `ssh HOST` log in here from `client_home`. `options` are more lines for that host's configuration."""
        directory = client_home.path / ".ssh"
        directory.mkdir(exist_ok=True)
        key, known_hosts = directory / f"key-{host}", directory / "known_hosts"
        _append(self.authorized_keys, _generate_key(client_home, key))
        _append(known_hosts, f"{host} {self._host_key}")
        config = CLIENT_CONFIG.format(host=host, port=self._port, user=USER, key=key, known_hosts=known_hosts)
        _append(directory / "config", f"{config}{options}\n")
        wrapper = client_home.write("bin/ssh", f'#!/bin/sh\nexec {shutil.which("ssh")} -F {directory}/config "$@"\n')
        wrapper.chmod(0o755)
        client_home.env["PATH"] = f"{wrapper.parent}:{client_home.env['PATH']}"


def _generate_key(home, path):
    """Returns the public key."""
    home.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path)
    return Path(f"{path}.pub").read_text()


def _append(path, text):
    with path.open("a") as file:
        file.write(text)


def _list_descendants(process_id):
    with contextlib.suppress(OSError):
        children = [int(child) for child in Path(f"/proc/{process_id}/task/{process_id}/children").read_text().split()]
        return children + [descendant for child in children for descendant in _list_descendants(child)]
    return []
