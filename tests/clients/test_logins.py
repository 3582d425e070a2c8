"""Which processes share a watcher, in real namespaces, and the end of a login."""

import json
import socket
import subprocess

import pytest

from waiting import wait_until
from watchers import last_poll, wait_for_polls, watchers

PROMPT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt_id": "1", "prompt": "go"})
MOUNT_NAMESPACE = ["unshare", "--mount"]
BUBBLEWRAP = ["bwrap", "--die-with-parent", "--bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]


@pytest.fixture
def prompt_in(home, break_time):
    """Runs the prompt's hook under the command `sandbox`, which then stays alive as a session would."""
    sessions = []

    def run_hook(sandbox, env):
        script = 'echo "$1" | "$0" hook && echo done && exec sleep 600'
        output = home.root / f"session-{len(sessions)}"
        with output.open("w") as file:
            command = [*sandbox, "sh", "-c", script, break_time.binary, PROMPT]
            sessions.append(subprocess.Popen(command, env=home.env | env, stdout=file))
        wait_until(output.read_text, f"the hook under {sandbox}")

    yield run_hook
    for session in sessions:
        session.kill()
        session.wait()


def count_logins(break_time):
    """A hook creates its login's lock file before it returns."""
    return len(list(break_time.data.glob("break-time-watcher-*")))


@pytest.mark.parametrize(
    ("sandbox", "has_desktop"),
    [(MOUNT_NAMESPACE, True), (MOUNT_NAMESPACE, False), ([*BUBBLEWRAP, "--unshare-all"], True), (BUBBLEWRAP, False)],
    ids=["unshare", "unshare with no desktop", "bwrap", "bwrap with no desktop"],
)
def test_thirty_sandboxes_share_the_watcher_of_their_host(x_server, prompt_in, break_time, home, sandbox, has_desktop):
    env = x_server.env if has_desktop else {}
    for _ in range(30):
        prompt_in(sandbox, env)
    break_time.prompt(env=env)
    assert count_logins(break_time) == 1
    wait_until(lambda: len(watchers(home)) == 1 and "Watcher: running" in break_time.doctor(env), "one watcher")


@pytest.mark.parametrize("difference", ["socket", "cookie", "bus", "host name"])
def test_a_sandbox_that_hides_part_of_the_desktop_leaves_the_host_its_own_watcher(
    x_server, prompt_in, break_time, home, difference
):
    options = {
        "socket": ["--tmpfs", "/tmp/.X11-unix"],
        "cookie": ["--bind", "/dev/null", x_server.env["XAUTHORITY"]],
        "bus": ["--tmpfs", x_server.folder],
        "host name": ["--unshare-uts", "--hostname", "container"],
    }
    prompt_in([*BUBBLEWRAP, *options[difference]], x_server.env)
    wait_until(lambda: "only for another login" in break_time.doctor(x_server.env), "the sandbox's watcher")
    break_time.prompt(env=x_server.env)
    wait_until(lambda: "Watcher: running" in break_time.doctor(x_server.env), "the host's watcher")
    assert count_logins(break_time) == 2


def test_a_container_with_no_desktop_has_its_own_watcher_and_uninstall_ends_both(prompt_in, break_time, home):
    prompt_in([*BUBBLEWRAP, "--unshare-pid"], {})
    break_time.prompt()
    wait_until(lambda: len(watchers(home)) == 2 and "Watcher: running" in break_time.doctor(), "two watchers")
    break_time.run("uninstall", "--purge")
    wait_until(lambda: not watchers(home), "both watchers to end")
    assert not break_time.data.exists()


def test_the_watcher_ends_at_logout(x_server, break_time, home):
    break_time.prompt(env=x_server.env)
    wait_until(lambda: "Watcher: running" in break_time.doctor(x_server.env), "the watcher to start")
    x_server.log_out()
    wait_for_polls(home, lambda: not watchers(home), "the watcher to end")


def test_a_detached_watcher_with_no_desktop_ends_with_its_runtime_directory(break_time, home):
    runtime_directory = home.root / "runtime"
    runtime_directory.mkdir()
    break_time.run("watch", "--detach", env={"XDG_RUNTIME_DIR": str(runtime_directory)})
    # The first poll is saved after the watcher has found the directory.
    wait_for_polls(home, lambda: last_poll(home), "the first poll")
    runtime_directory.rmdir()
    wait_for_polls(home, lambda: not watchers(home), "the watcher to end")


def test_doctor_suggests_a_link_only_with_no_desktop(x_server, break_time):
    report = break_time.doctor()
    assert "the count is an estimate" in report
    assert f"`break-time link add {socket.gethostname()}`" in report
    assert "link add" not in break_time.doctor(x_server.env)
