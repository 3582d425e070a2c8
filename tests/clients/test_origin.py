"""Who is typing: sessions that only look unattended, and prompts that only look typed."""

import json
import re

from mock_model import REPLY, Call, Hold, Say
from product import OVERDUE, REMINDER
from waiting import wait_until


def test_a_background_session_counts_only_once_the_person_is_in_it(claude, break_time, model):
    break_time.copy_folder()
    job = re.search(r"claude attach (\w+)", claude.run("--bg", "a scripted job").stdout)[1]
    wait_until(lambda: model.turns("a scripted job"), "the job's request")
    assert break_time.status()["since"] is None

    terminal = claude.start("attach", job)
    terminal.wait_for(REPLY)
    terminal.wait_for_turn_end()
    (break_time.data / "state.json").unlink()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    terminal.ask("/snooze 30", "Snoozed for")


def test_a_message_between_two_sessions_does_not_count(claude, break_time, home, model):
    break_time.copy_folder()
    home.write(".claude/settings.json", {"crossSessionInbound": "accept"})
    sender, receiver = claude.open("--allowedTools", "SendMessage"), claude.open("--name", "beta")
    hold = Hold()
    message = {"to": "beta", "summary": "news", "message": "the build is done", "notify_when_idle": True}
    sender.submit(model.script(hold, Call("SendMessage", message), Say("sent it")))
    hold.wait()
    break_time.run("reset")
    hold.release()
    receiver.wait_for(REPLY)
    wait_until(lambda: model.turns("which you asked to be notified about"), "the notice that beta is idle")
    assert break_time.status()["since"] is None
    receiver.wait_out_the_queue()
    receiver.ask("thanks", REPLY)
    assert break_time.status()["since"]


def test_codex_tells_a_goal_and_a_resumed_thread_by_their_turns(codex, break_time, home, model):
    break_time.run("install", "--codex")
    terminal = codex.open("--no-daemon", trust=True)
    first_turn, later = Hold(), Hold()
    model.play(first_turn, Say("one step"), later)
    terminal.submit("/goal make it work")
    first_turn.wait()
    terminal.submit("snooze break-time")
    first_turn.release()
    terminal.wait_for("Snoozed for")
    later.wait()
    assert not terminal.count("Hook stopped")
    codex.terminals.pop().close()
    home.end_processes()
    model.play()

    [transcript] = codex.folder.glob("sessions/**/*.jsonl")
    thread = json.loads(transcript.read_text().splitlines()[0])["payload"]["id"]
    break_time.run("reset")
    codex.run("exec", "--disable", "goals", "resume", thread, "a scripted step")
    assert model.turns("a scripted step")
    assert break_time.status()["since"] is None
