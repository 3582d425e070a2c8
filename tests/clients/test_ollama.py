"""A real Ollama with a very small model. Its own wording is poor and mostly refused, so no test depends on it."""

import json
import re
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from home import TOOLS, Home
from mock_model import REPLY
from product import REMINDER
from waiting import DEADLINE, wait_until

ANSWERED = re.compile(r"^Source: (model|fallback.* the reply was rejected)", re.MULTILINE)
# Ollama needs the real path, and `target` may be a symbolic link.
MODELFILE = f"FROM {(TOOLS / 'weights').resolve()}\nPARAMETER num_thread 1\nPARAMETER num_ctx 1024\n"

# The same weights behind a chat template that shows them one good reply again and again, so that one is accepted.
EXCHANGE = "<|im_start|>user\nSuggest a break.<|im_end|>\n<|im_start|>assistant\n"
EXAMPLES = f"{EXCHANGE}Stretch your arms and drink some water for 10 minutes.<|im_end|>\n" * 4
COACHED = f'FROM untagged\nPARAMETER temperature 0\nTEMPLATE """{EXAMPLES}{EXCHANGE}{{{{ .Response }}}}"""\n'


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def ollama():
    """The address of a server that has the model as `untagged`, and coached as `tagged:135m`."""
    program = TOOLS / "ollama/bin/ollama"
    with tempfile.TemporaryDirectory(prefix="bt-") as root:
        home = Home(Path(root))
        home.env["OLLAMA_HOST"] = free_address()
        server = subprocess.Popen(
            [program, "serve"], env=home.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        try:
            wait_until(lambda: home.run(program, "list", check=False).returncode == 0, "Ollama to start")
            home.run(program, "create", "untagged", "--file", home.write("Modelfile", MODELFILE))
            home.run(program, "create", "tagged:135m", "--file", home.write("Modelfile", COACHED))
            yield home.env["OLLAMA_HOST"]
        finally:
            home.end_processes()
            server.wait(DEADLINE)


@pytest.fixture(autouse=True)
def ollama_host(home, ollama):
    home.env["OLLAMA_HOST"] = ollama


@pytest.mark.parametrize("name", ["untagged", "tagged:135m"])
def test_the_model_answers_preview_and_doctor_finds_it(break_time, ollama, name):
    break_time.configure(model=name)
    preview = break_time.run("preview", "94")
    assert f"{name} at http://{ollama}/api/generate" in preview
    assert REMINDER.search(preview.partition("Source:")[0])
    assert ANSWERED.search(preview)
    assert re.search(rf"^ok +Ollama: {name} at", break_time.doctor(), re.MULTILINE)
    assert break_time.status()["since"] is None


@pytest.mark.parametrize("name", ["absent", "tagged", "untagged:135m"])
def test_a_missing_model_is_answered_with_the_pull_command(break_time, name):
    break_time.configure(model=name)
    preview = break_time.run("preview")
    assert "Source: fallback" in preview
    assert f"`ollama pull {name}`" in preview
    assert f"`ollama pull {name}`" in break_time.doctor()


def test_a_prompt_in_claude_code_has_the_worker_fetch_the_reminders_wording(claude, break_time):
    break_time.copy_folder()
    terminal = claude.open()
    break_time.worked(80)
    break_time.configure(model="tagged:135m")
    terminal.ask("fix the failing test", REPLY)
    terminal.ask("now the docs", REPLY)
    wait_until(lambda: "wording" in break_time.log(), "the worker to finish", timeout=130)
    assert "worker: wording ready" in break_time.log()
    assert break_time.log().count("worker: started") == 1

    suggestion = json.loads((break_time.data / "draft.json").read_text())["wording"]["Ok"]["text"]
    terminal.ask("/break-time preview", "Source: model")
    break_time.configure(model="tagged:135m", thresholds=[80])
    terminal.ask("and the changelog", suggestion)
