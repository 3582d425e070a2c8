"""The npm package, served by a registry on loopback: through `npx`, and as a plugin."""

import base64
import hashlib
import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from product import OVERDUE, REMINDER, ROOT

MARKETPLACE = ROOT / "npm"
# The module asks the program for this, and draws it on a line of its own.
BANNER = re.compile(r"^\W*9\d min without a break", re.MULTILINE)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm") / "the package"
    env = os.environ | {"HOME": str(folder.parent)}
    subprocess.run([ROOT / ".ci/npm-package", folder], env=env, check=True)
    subprocess.run(["npm", "pack", "--silent", "--offline", folder], cwd=folder.parent, env=env, check=True)
    return folder


@pytest.fixture(scope="module")
def registry(package):
    """The address of a registry that has only our package."""
    manifest = json.loads((package / "package.json").read_text())
    [tarball] = (path.read_bytes() for path in package.parent.glob("*.tgz"))
    replies = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = replies.get(self.path, b"{}")
            self.send_response(200 if self.path in replies else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url, version = f"http://127.0.0.1:{server.server_port}", manifest["version"]
        path = f"/break-time/-/break-time-{version}.tgz"
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(tarball).digest()).decode()
        versions = {version: manifest | {"dist": {"tarball": url + path, "integrity": integrity}}}
        listing = {"name": "break-time", "dist-tags": {"latest": version}, "versions": versions}
        replies |= {"/break-time": json.dumps(listing).encode(), path: tarball}
        threading.Thread(target=server.serve_forever).start()
        yield url
        server.shutdown()


@pytest.fixture
def with_npm(home, registry):
    """The variables of a command that has Node and npm. A Node that is started without them fails."""
    home.write(".npmrc", f"registry={registry}/\nignore-scripts=true\naudit=false\nupdate-notifier=false\n")
    home.write("no-node/node", "#!/bin/sh\nexit 1\n").chmod(0o755)
    env = {"PATH": f"{Path(shutil.which('node')).parent}:{home.env['PATH']}"}
    home.env["PATH"] = f"{home.path / 'no-node'}:{home.env['PATH']}"
    return env


def test_the_package_has_no_script_no_dependency_and_the_programs_version(package, break_time):
    manifest = json.loads((package / "package.json").read_text())
    assert not [key for key in manifest if key == "scripts" or key.lower().endswith("dependencies")]
    assert break_time.run("--version").split() == ["break-time", manifest["version"]]


def test_npx_is_the_whole_set_up_and_the_hooks_outlive_npms_cache(claude, codex, break_time, home, with_npm):
    def npx(*arguments):
        return home.run(shutil.which("npx"), "--yes", "break-time", *arguments, env=with_npm, check=False)

    installed = npx("install")
    assert installed.returncode == 0, installed.stderr
    assert "export PATH=" in installed.stdout
    assert npx("doctor").returncode == 1, "Codex's hooks are not trusted yet"
    shutil.rmtree(home.path / ".npm")

    in_claude, in_codex = claude.open(), codex.open("--no-daemon", trust=True)
    break_time.worked(OVERDUE)
    in_claude.ask("fix the failing test", REMINDER)
    in_codex.ask("snooze break-time", "Snoozed for")

    assert npx("uninstall").returncode == 0
    assert not list(home.path.glob(".*/skills/break-time"))


def test_claude_code_installs_it_as_a_plugin_with_its_banner(claude, break_time, home, with_npm):
    claude.run("plugin", "install", "break-time", "--marketplace", MARKETPLACE, env=with_npm)
    shutil.rmtree(home.path / ".npm", ignore_errors=True)
    terminal = claude.open()
    break_time.worked(OVERDUE)
    terminal.ask("fix the failing test", REMINDER)
    terminal.wait_for(BANNER)
    terminal.ask("/snooze 30", "Snoozed for")
    assert "Claude Code: the hook is registered by the plugin" in break_time.run("doctor")


def test_on_another_system_the_launcher_says_so_and_blocks_no_prompt(package, home):
    copy = shutil.copytree(package, home.root / "copy", ignore=shutil.ignore_patterns("programs"))
    for command in [[copy / "bin/break-time"], [shutil.which("node"), copy / "launcher.mjs"]]:
        done = home.run(*command, "hook", check=False)
        assert (done.returncode, "no program for" in done.stderr) == (1, True)
