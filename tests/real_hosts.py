"""Run a real coding agent against a scripted model, with no network.

`drive` starts this file again as a script in a network namespace that has only loopback. There it serves the
model on 127.0.0.1 and runs the agent. It needs Linux, `unshare`, `ip`, and root or unprivileged user namespaces.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Step = Sequence[str]
Json = dict[str, Any]
StrPath = str | os.PathLike[str]

PROMPT = "Carry out the scripted steps."
TIMEOUT_SECONDS = 120

GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}

# Codex picks its tools by model name; newer models reach apply_patch only through a JavaScript tool.
CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
allow_login_shell = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
projects.{repo}.trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def drive(
    host: str, binary: StrPath, repo_dir: StrPath, home_dir: StrPath, path_env: str, steps: Sequence[Step]
) -> str:
    """Have `host` perform `steps`, one a turn, and return the JSON request bodies that the model got, one a line.

    A step is ("write", path, content) or ("read", path). Codex ends a written file with a newline. `path_env` is
    the agent's PATH: it must hold node, a shell, git and the hook. The host's settings in `home_dir` are replaced.
    """
    if host not in HOSTS:
        raise ValueError(f"unknown host {host!r}")
    for step in steps:
        if (step[0], len(step)) not in {("write", 3), ("read", 2)}:
            raise ValueError(f"unknown step {step!r}")
    job = {
        "host": host,
        "binary": os.path.abspath(binary),
        "repo": os.path.realpath(repo_dir),
        "home": os.path.realpath(home_dir),
        "path_env": path_env,
        "steps": steps,
    }
    # The PID namespace ends whatever the agent leaves running, also after a timeout.
    command = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        command.append("--map-root-user")
    command += [sys.executable, "-I", __file__]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"{host} failed:\n{done.stderr}")
    sys.stderr.write(done.stderr)
    return done.stdout


def _gemini_setup(repo: str, home: Path, url: str) -> tuple[list[str], dict[str, str]]:
    (home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS), encoding="utf-8")
    env = {"GEMINI_API_KEY": "unused", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    # Naming a model keeps Gemini from spending a request on choosing one.
    return ["--model", "gemini-2.5-flash", "--approval-mode", "auto_edit", "--prompt", PROMPT], env


def _gemini_turn(step: Step | None, turn: int) -> list[Json]:
    match step:
        case ("write", path, content):
            part: Json = {"functionCall": {"name": "write_file", "args": {"file_path": path, "content": content}}}
        case ("read", path):
            part = {"functionCall": {"name": "read_file", "args": {"file_path": path}}}
        case _:
            part = {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _codex_setup(repo: str, home: Path, url: str) -> tuple[list[str], dict[str, str]]:
    config = CODEX_CONFIG.format(repo=json.dumps(repo, ensure_ascii=False), url=url)
    (home / ".codex/config.toml").write_text(config, encoding="utf-8")
    return ["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", PROMPT], {}


def _codex_turn(step: Step | None, turn: int) -> list[Json]:
    match step:
        case ("write", path, content):
            # "Add File" also replaces a file that exists.
            added = "".join(f"+{line}\n" for line in content.removesuffix("\n").split("\n"))
            patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
            item: Json = {"type": "custom_tool_call", "call_id": f"call_{turn}", "name": "apply_patch", "input": patch}
        case ("read", path):
            args = json.dumps({"cmd": shlex.join(["cat", path])})
            item = {"type": "function_call", "call_id": f"call_{turn}", "name": "exec_command", "arguments": args}
        case _:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"response_{turn}"}},
    ]


# For each host: its set-up, its reply to a turn, and the part of a URL that marks a request as a turn.
HOSTS = {
    "gemini": (_gemini_setup, _gemini_turn, ":streamGenerateContent"),
    "codex": (_codex_setup, _codex_turn, "/responses"),
}


def _run_isolated(host: str, binary: str, repo: str, home: str, path_env: str, steps: list[Step]) -> None:
    setup, reply, endpoint = HOSTS[host]
    bodies: list[bytes] = []
    turns = 0

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            nonlocal turns
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            if endpoint not in self.path:
                self.send_error(404)
                return
            events = reply(steps[turns] if turns < len(steps) else None, turns)
            turns += 1
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

    ip = shutil.which("ip") or shutil.which("ip", path="/usr/sbin:/sbin") or "ip"
    subprocess.run([ip, "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    Path(home, f".{host}").mkdir(parents=True, exist_ok=True)
    args, env = setup(repo, Path(home), f"http://127.0.0.1:{server.server_port}")
    subprocess.run(
        [binary, *args],
        cwd=repo,
        env={"HOME": home, "PATH": path_env, **env},
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        timeout=TIMEOUT_SECONDS,
        check=True,
    )
    if turns <= len(steps):
        sys.exit(f"{host} stopped after {turns} of {len(steps) + 1} turns")
    sys.stdout.buffer.write(b"\n".join(bodies))


if __name__ == "__main__":
    _run_isolated(**json.load(sys.stdin))
