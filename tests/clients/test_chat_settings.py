"""Settings changed from chat on the real screens, and what the skill lets an agent do unasked."""

import pytest

from mock_model import Call, Say


def test_codex_changes_the_style_from_chat_with_no_model_request(codex, break_time, model):
    break_time.run("install", "--codex")
    terminal = codex.open(trust=True)
    terminal.ask("break-time set style poetic", "Reminders are poetic")
    assert break_time.run("config", "get", "style").strip() == "poetic"
    terminal.ask("break-time set ollama_url 127.0.0.1:1", "only a shell can change it")
    assert not break_time.run("config", "get", "ollama_url").strip()
    terminal.ask("snooze break-time until 3pm", "15:00")
    assert not model.requests


def test_stats_fit_claude_code_in_a_pane_of_50_columns(claude, break_time):
    break_time.copy_folder()
    terminal = claude.open(columns=50)
    break_time.worked(42)
    terminal.ask("/break-time stats", "Total")
    assert "worked longest  over   ▲" in terminal.screen()


@pytest.mark.parametrize("command", ["uninstall --purge", "config set ollama_url 127.0.0.1:1"])
def test_the_skill_lets_an_agent_set_a_stop_time_but_must_ask_for_more(claude, break_time, model, command):
    break_time.copy_folder()
    allowed = Call("Bash", {"command": "break-time config set stop_at 18:00"})
    model.play(allowed, Call("Bash", {"command": f"break-time {command}"}), Say("done"))
    terminal = claude.open()
    terminal.submit("/break-time configure")
    terminal.wait_for("Do you want to proceed?")
    assert break_time.run("config", "get", "stop_at").strip() == "18:00"
    assert not break_time.run("config", "get", "ollama_url").strip()
