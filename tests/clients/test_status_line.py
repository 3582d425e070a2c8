"""Our segment beside the user's own status line, on Claude Code's screen."""

import re
import shutil

from waiting import DEADLINE

SEGMENT = re.compile(r"☕\s+4\dm · break in 4\dm")


def share(home, break_time, theirs):
    home.write(".claude/settings.json", {"statusLine": {"type": "command", "command": theirs}})
    break_time.run("install", "--claude", "--statusline")
    break_time.worked(42)


def test_the_segment_shows_whole_beside_a_line_of_any_width(claude, break_time, home):
    share(home, break_time, "head -c $(cat ~/width) /dev/zero | tr '\\0' =")
    for width, between in [(89, " +"), (90, r"\n *"), (120, r"…?\n *")]:
        home.write("width", str(width))
        claude.open(columns=120).wait_for(re.compile(f"===={between}{SEGMENT.pattern}"))


def test_the_segment_alone_is_redrawn_while_nobody_types(claude, break_time):
    break_time.run("install", "--claude", "--statusline")
    terminal = claude.open()
    terminal.wait_for("☕ 0m")
    break_time.worked(42)
    terminal.wait_for(SEGMENT, timeout=60 + DEADLINE)


def test_theirs_shows_on_a_machine_that_has_the_settings_but_not_the_program(claude, break_time, home):
    share(home, break_time, "echo my own line")
    shutil.rmtree(claude.folder / "skills")
    claude.open().wait_for("my own line")
