"""What only the kernel can show: which sockets are opened, and a disk that is really full."""

import json
import subprocess
import time

import pytest

from product import OVERDUE, REMINDER


@pytest.mark.parametrize("display", [":77", "localhost:10.0"], ids=["a dead X server", "X forwarding"])
def test_with_no_model_and_no_location_no_network_socket_is_opened(break_time, home, display):
    trace = home.root / "trace"
    home.env["DISPLAY"] = display
    break_time.worked(OVERDUE)

    def traced(*arguments, event=None):
        stdin = json.dumps({"hook_event_name": event, "session_id": "a", "prompt_id": "1", "prompt": "go"})
        strace = ["strace", "--follow-forks", "--trace=socket", "--output-append-mode", "-o", trace]
        return home.run(*strace, break_time.binary, *arguments, stdin=stdin).stdout

    # strace would wait for a watcher to end, so that starts untraced, and one poll is traced on its own.
    break_time.hook("PostToolUse", "0")
    traced("watch", "--once")
    traced("hook", event="UserPromptSubmit")
    assert REMINDER.search(traced("hook", event="Stop"))
    for command in ["status", "statusline", "snooze", "stats", "preview", "config", "doctor", "reset"]:
        traced(command)
    assert ("AF_UNIX" in trace.read_text()) == (display == ":77")
    assert "AF_INET" not in trace.read_text()


def test_a_full_disk_loses_no_setting_and_no_history(break_time, home):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64k,mode=700", "small", break_time.data], check=True)
    try:
        break_time.configure(thresholds=[30], repeat_minutes=0)
        settings, start = (break_time.data / "config.toml").read_text(), int(time.time()) - 7200
        break_time.turn(at=start)
        with pytest.raises(OSError, match="No space"):
            (break_time.data / "filler").write_bytes(bytes(100_000))

        shown = [break_time.turn(at=start + minute * 60) for minute in [10, 20, 30, 35, 40, 70]]
        assert [bool(text) for text in shown] == [False, False, True, False, False, False]
        refused = home.run(break_time.binary, "config", "set", "style", "poetic", check=False)
        assert refused.returncode == 1
        assert "no room" in refused.stderr
        assert ((break_time.data / "config.toml").read_text(), break_time.history()) == (settings, "")

        (break_time.data / "filler").unlink()
        break_time.turn(at=start + 75 * 60)
        expected = [[1, "reminder", start + 1800, 0], [1, "streak", start, 2400], [1, "estimate", start + 2400, 0]]
        assert [json.loads(line) for line in break_time.history().splitlines()] == expected
    finally:
        subprocess.run(["umount", break_time.data], check=True)
