"""Links over a real ssh and sshd: Claude Code on a server with no desktop, and an X desktop on the laptop."""

import contextlib
import tempfile
from pathlib import Path

import pytest

from claude import Claude
from desktops import XServer
from home import APART, Home
from mock_model import REPLY
from product import BANNER, OVERDUE, REMINDER, BreakTime
from ssh_server import SshServer
from waiting import DEADLINE, wait_until
from watchers import find_processes, last_poll, wait_for_polls, watchers

WELCOME = "Welcome back"


class Server(BreakTime):
    """Has break-time where `install` puts it, which is not on the PATH."""

    def __init__(self, home, binary, sshd):
        super().__init__(home, binary)
        self.sshd = sshd
        self.run("install", "--claude")

    def find_link_processes(self):
        return find_processes(self.home, ["link", "serve"])


class Laptop(BreakTime):
    """Has no agent. Its commands run in the desktop's login."""

    def __init__(self, home, binary, desktop):
        super().__init__(home, binary)
        self.desktop = desktop
        home.env |= desktop.env

    def add_link(self, server, host="devbox", ssh_options=""):
        server.sshd.authorize(self.home, host, ssh_options)
        assert f"Linked to {host}" in self.run("link", "add", host)
        self.wait_for_list(f"{host}: connected")

    def wait_for_list(self, text):
        wait_until(lambda: text in self.run("link", "list"), lambda: f"{text!r} in:\n{self.run('link', 'list')}")
        return self.run("link", "list")

    def find_link_processes(self):
        return find_processes(self.home, ["BatchMode=yes"])

    def type_until(self, check, what):
        return wait_for_polls(self.home, lambda: self.desktop.press_key() or check(), what)


@pytest.fixture
def create_machine(binary):
    """Returns a function that makes a `Server` or a `Laptop`, each in a scratch home of its own."""
    machines = []
    with contextlib.ExitStack() as stack:

        def create(kind):
            home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bt-", dir="/tmp"))))
            stack.callback(home.end_processes)
            service = (SshServer if kind is Server else XServer)(home)
            machines.append(kind(home, binary, stack.enter_context(contextlib.closing(service))))
            return machines[-1]

        yield create
        assert "fault" not in "".join(machine.log() for machine in machines)


@pytest.fixture
def laptop(create_machine):
    return create_machine(Laptop)


@pytest.fixture
def server(create_machine):
    return create_machine(Server)


@pytest.fixture
def terminal(server, model):
    """Claude Code on the server, in a process namespace, so that the laptop's watcher cannot read its terminal."""
    claude = Claude(server.home, model)
    claude._command = [*APART, *claude._command]
    terminal = claude.open(columns=120)
    yield terminal
    print(terminal.screen())
    terminal.close()


def wait_for_status(machine, key, check):
    wait_until(lambda: check(machine.status()[key]), lambda: f"another {key} in {machine.status()}")


def test_one_reminder_on_the_servers_screen_and_a_snooze_from_each_side(laptop, server, terminal, model):
    # The server's own threshold is never reached.
    server.configure(thresholds=[200])
    laptop.desktop.start_notification_daemon()
    server.worked(OVERDUE)
    laptop.desktop.press_key()
    laptop.add_link(server)
    terminal.wait_for(BANNER)
    laptop.desktop.press_key()
    terminal.ask("fix the failing test", REPLY)
    terminal.wait_for(REMINDER)
    terminal.wait_out_the_queue()
    laptop.desktop.press_key()
    terminal.ask("now the docs", REPLY)
    polled_at = last_poll(laptop.home)
    laptop.type_until(lambda: last_poll(laptop.home) > polled_at, "another poll")
    assert terminal.count(REMINDER) == 1
    assert not laptop.desktop.notifications()
    assert [machine.history().count("reminder") for machine in (laptop, server)] == [1, 1]

    laptop.run("snooze", "20")
    terminal.wait_for_none(BANNER)
    wait_for_status(server, "snoozed_minutes", lambda minutes: 19 <= minutes <= 21)
    terminal.ask("/snooze 45", "Snoozed for 45")
    wait_for_status(laptop, "snoozed_minutes", lambda minutes: 44 <= minutes <= 46)
    assert len(model.turns()) == 2


def test_the_laptop_notifies_during_a_run_and_then_observes_a_break(laptop, server, terminal, model):
    laptop.configure(thresholds=[120], break_minutes=1)
    laptop.desktop.start_notification_daemon()
    server.configure(thresholds=[200])
    server.worked(95)
    laptop.add_link(server)
    laptop.desktop.press_key()
    run = model.start_run(terminal)
    # The reminder now fell due five minutes ago, in a run that gave the screen no chance to show it.
    laptop.configure(thresholds=[90], break_minutes=1)
    [text] = laptop.type_until(laptop.desktop.notifications, "a notification")
    assert REMINDER.search(text)

    # Alone, the server would need 15 minutes with no prompt.
    wait_for_polls(laptop.home, lambda: server.status()["since"] is None, "the break", timeout=60 + DEADLINE)
    terminal.wait_for_none(BANNER)
    run.release()
    terminal.wait_for("all done")
    terminal.wait_out_the_queue()
    laptop.desktop.press_key()
    terminal.ask("now the docs", REPLY)
    assert (terminal.count(WELCOME), terminal.count(REMINDER)) == (1, 0)
    for machine in laptop, server:
        wait_for_status(machine, "since", bool)
        assert machine.status()["worked_minutes"] == 0
        assert machine.history().count("streak") == 1
    assert sum(bool(REMINDER.search(text)) for text in laptop.desktop.notifications()) == 1


def test_a_connection_that_is_killed_mid_streak_is_restored_and_both_sides_merge(laptop, server):
    server.worked(42)
    laptop.add_link(server)
    since = server.status()["since"]
    server.sshd.close()
    laptop.wait_for_list("devbox: not connected; trying again")
    wait_until(lambda: not server.find_link_processes(), "`link serve` to exit")
    server.run("snooze", "30")
    server.turn()
    assert laptop.status()["snoozed_minutes"] == 0

    server.sshd.start()
    assert "last error" in laptop.wait_for_list("devbox: connected")
    wait_for_status(laptop, "snoozed_minutes", lambda minutes: minutes >= 29)
    assert server.status()["since"] == since
    for machine in laptop, server:
        assert machine.status()["worked_minutes"] in (42, 43)
        assert "streak" not in machine.history()


def test_a_login_script_that_prints_text_is_tolerated_and_never_shown(laptop, server):
    server.home.write(".bashrc", r"touch ~/ran; echo 'Welcome to devbox'; echo 'no quota' >&2; printf '\033[1mtip'")
    server.worked(42)
    laptop.add_link(server)
    assert (server.home.path / "ran").exists()
    assert laptop.status()["worked_minutes"] >= 42
    assert laptop.run("link", "list") == "devbox: connected\n"


def test_a_refused_key_is_not_tried_again_until_the_watcher_is_restarted(laptop, server):
    laptop.add_link(server)
    keys = server.sshd.authorized_keys.read_text()
    server.sshd.authorized_keys.write_text("")
    server.home.run("kill", *map(str, server.find_link_processes()))
    assert "Permission denied" in laptop.wait_for_list("not trying again")
    assert "not trying again" in laptop.doctor()
    # The first retries would come 2 and 6 seconds after the refusal.
    refused_at = last_poll(laptop.home)
    laptop.type_until(lambda: last_poll(laptop.home) > refused_at + 8, "later polls")
    assert server.sshd.count_log_lines("[preauth]") == 1
    assert "Permission denied" in laptop.home.run(laptop.binary, "link", "add", "devbox", check=False).stderr

    server.sshd.authorized_keys.write_text(keys)
    laptop.run("watch", "--detach")
    laptop.wait_for_list("devbox: connected")


def test_a_link_is_never_the_master_of_a_shared_connection_but_uses_one(laptop, server):
    socket = laptop.home.root / "master"
    options = f"ControlMaster auto\nControlPath {socket}\nControlPersist yes\nRequestTTY force\nRemoteCommand tmux"
    laptop.add_link(server, ssh_options=options)
    assert not socket.exists()

    laptop.desktop.spawn(laptop.home.path / "bin/ssh", "-N", "-oControlPersist=no", "-oRemoteCommand=none", "devbox")
    wait_until(socket.exists, "the user's own connection")
    login_count = server.sshd.count_log_lines("Accepted")
    laptop.run("link", "add", "devbox")
    laptop.wait_for_list("devbox: connected")
    assert server.sshd.count_log_lines("Accepted") == login_count
    laptop.run("link", "remove", "devbox")
    wait_until(lambda: not server.find_link_processes(), "`link serve` to exit")
    laptop.home.run(laptop.home.path / "bin/ssh", "-O", "check", "devbox")


def test_a_snooze_crosses_two_servers_and_two_laptops(laptop, server, create_machine):
    other_laptop, other_server = create_machine(Laptop), create_machine(Server)
    other_server.worked(42)
    other_laptop.configure(thresholds=[60])
    laptop.add_link(other_server, "gpu")
    laptop.add_link(server)
    other_laptop.add_link(server)
    other_laptop.run("snooze", "30")
    for machine in laptop, other_laptop, server, other_server:
        wait_for_status(machine, "snoozed_minutes", lambda minutes: minutes >= 29)
        wait_for_status(machine, "worked_minutes", lambda minutes: minutes in (42, 43))

    laptop.run("link", "remove", "devbox")
    wait_until(lambda: len(server.find_link_processes()) == 1, "one `link serve` to exit")
    assert "A laptop is linked" in server.run("link", "list")


def test_an_upgrade_of_either_side_keeps_the_link(laptop, server):
    laptop.run("install", "--claude")
    laptop.binary = laptop.data / "bin/break-time"
    laptop.add_link(server)

    def upgrade(machine):
        old_processes = set(machine.find_link_processes())
        program = machine.data / "bin/break-time"
        new_program = machine.home.root / "break-time"
        new_program.write_bytes(program.read_bytes() + b"\0")
        new_program.chmod(0o755)
        machine.home.run(new_program, "install", "--claude")
        laptop.type_until(lambda: set(machine.find_link_processes()) - old_processes, "a new connection")
        laptop.wait_for_list("devbox: connected")

    upgrade(laptop)
    upgrade(server)
    assert "upgraded or removed on the server" in laptop.run("link", "list")
    server.run("snooze", "30")
    wait_for_status(laptop, "snoozed_minutes", lambda minutes: minutes >= 29)


@pytest.mark.parametrize("ending", ["link remove", "uninstall on the laptop", "uninstall on the server"])
def test_no_process_of_a_link_is_left(laptop, server, ending):
    laptop.run("install", "--claude")
    laptop.add_link(server)
    assert watchers(laptop.home)
    assert laptop.find_link_processes()
    assert server.find_link_processes()
    if ending == "link remove":
        laptop.run("link", "remove", "devbox")
        assert not laptop.find_link_processes()
        wait_for_polls(laptop.home, lambda: not watchers(laptop.home), "the watcher to exit")
    elif ending == "uninstall on the laptop":
        laptop.run("uninstall")
        assert not laptop.find_link_processes()
        wait_until(lambda: not watchers(laptop.home), "the watcher to exit")
    else:
        server.run("uninstall")
        laptop.wait_for_list("run `break-time install` there")
    wait_until(lambda: not server.find_link_processes(), "`link serve` to exit")
    assert "No links" in server.run("link", "list")
