"""Real git repositories, and the real command run in them with a scratch home and a clean environment."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from contextlib import chdir, redirect_stdout
from functools import cache
from pathlib import Path
from unittest import mock

import jsonschema
import pytest
import tomli_w
from referencing import Registry

from resolver.cli import app

PROJECT = Path(__file__).parent.parent
COMMAND = shutil.which("rulewalk", path=sysconfig.get_path("scripts"))
RULE, FILE, POLICY = "@rule:testing-rules", ".engineeringrules/testing-rules.md", "context-rules.toml"
WEB, PAY = "apps/web/src/a.ts", "services/pay/src/a.ts"
WORKSPACE = {
    "package.json": '{"name": "mono", "workspaces": ["apps/*", "services/*"]}',
    "apps/web/package.json": '{"name": "@acme/web"}',
    "apps/admin/package.json": '{"name": "@acme/admin"}',
    "services/pay/package.json": '{"name": "@acme/pay"}',
    WEB: "export {}\n",
    PAY: "export {}\n",
}
AGENT = {"RULEWALK_AGENT": "bot"}
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, pipes or terminals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that takes any bytes, and case, in names")


class Link(str):
    """In a table of files: a symbolic link to this destination."""


def entry(decision, *repos, rules=("testing-rules",), **more):
    if decision == "exempt":
        more.setdefault("why", "Generated code")
    fields = {"repos": repos, "decision": decision, "rules": rules, **{k.rstrip("_"): v for k, v in more.items()}}
    return "[[declare]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


def toml(data):
    return tomli_w.dumps(data)


@cache
def validator(name):
    schema = json.loads((PROJECT / "schemas" / f"{name}.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema, registry=Registry(), format_checker=jsonschema.FormatChecker())


def hints(text):
    found = [json.loads(m[1]) for line in text.splitlines() if (m := re.match(r"\s*CONTEXT-HINT/1 (.*)", line))]
    for hint in found:
        validator("hint").validate(hint)
    return found


def codes(output):
    return sorted(warning["code"] for warning in output["warnings"])


def states(manifest):
    return {file["path"]: file["state"] for file in manifest["files"]}


def loaded(manifest):
    return [path for path, state in states(manifest).items() if state == "loaded"]


def verdict(decision):
    return decision["decision"], decision["source"], decision["file"]


def shortcuts(manifest):
    return [decision["shortcut"] for decision in manifest["context_decisions"]]


class Repo:
    def __init__(self, root, home):
        self.root, self.home = Path(root), Path(home)
        self.home.mkdir(exist_ok=True)
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        kept["PATH"] = os.pathsep.join([os.path.dirname(COMMAND), kept["PATH"]])
        self.env = {**kept, "HOME": str(home), "USERPROFILE": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        (self.home / ".gitconfig").write_text("[user]\nname = Lead\nemail = lead@example.com\n")

    @classmethod
    def create(cls, base, files, name="mono"):
        repo = cls(base / name, base / "home")
        repo.root.mkdir(parents=True)
        repo.git("init", "-qb", "main", "--template=")
        repo.write(files)
        repo.commit()
        return repo

    def at(self, path):
        return Repo(self.root / path, self.home)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None or isinstance(content, Link):
                path.unlink(missing_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content)
            elif content is not None:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def git(self, *arguments):
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change", "--allow-empty")

    def start(self, *arguments, cwd=".", env=None, **streams):
        command = [COMMAND, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.root / cwd, env={**self.env, **(env or {})}, **streams)

    def run(self, *arguments, exit=0, stdin=b"", **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(*arguments, **pipes, **options) as process:
            try:
                out, err = process.communicate(stdin if isinstance(stdin, bytes) else stdin.encode(), timeout=60)
            finally:
                process.kill()
        done = subprocess.CompletedProcess(arguments, process.returncode, out.decode(), err.decode())
        assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
        assert done.returncode == exit, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def out(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def error(self, *arguments, exit=2, **options):
        done = self.run(*arguments, exit=exit, **options)
        assert done.stdout == ""
        return done.stderr

    def json(self, schema, *arguments, **options):
        """Every JSON output that a test sees is validated on the way."""
        value = json.loads(self.out(*arguments, "--json", **options))
        validator(schema).validate(value)
        return value

    def resolve(self, *arguments, **options):
        return self.json("manifest", "resolve", *arguments, **options)

    def decide(self, path, *arguments, shortcut=RULE, **options):
        return self.resolve(shortcut, path, *arguments, **options)["context_decision"]

    def check(self, *arguments, **options):
        return self.json("check", "check", *arguments, **options)["findings"]

    def findings(self, code, *arguments, **options):
        """Where `check` reports this code."""
        return [(f["path"], f["line"]) for f in self.check(*arguments, **options) if f["code"] == code]

    def branch(self, files=None):
        """Leave main, and commit a change."""
        self.git("checkout", "-qb", "change")
        self.write(files or {}).commit()
        return self

    def memory(self, *arguments, **options):
        return self.json("memory", "memory", *arguments, **options)

    def propose(self, key, text, *arguments, env=AGENT, cwd="."):
        return self._set_up("propose", key, "--text", text, "--why", "Seen", *arguments, env=env, cwd=cwd)

    def remember(self, key, text, *arguments, **options):
        return self._set_up("approve", self.propose(key, text, *arguments, **options), env={}, cwd=".")

    def _set_up(self, *arguments, env, cwd):
        """A memory command that only prepares a test. It runs in this process, to spare the suite a start-up."""
        output = io.TextIOWrapper(io.BytesIO())
        with mock.patch.dict(os.environ, self.env | env, clear=True), chdir(self.root / cwd), redirect_stdout(output):
            assert app.run(["memory", *arguments, "--json"]) == 0
        return json.loads(output.buffer.getvalue())["id"]

    def refused(self, *arguments, **options):
        """The reason for a memory action's refusal, which must have changed nothing."""
        before = self.snapshot()
        reason = self.error("memory", *arguments, exit=1, **options)
        assert self.snapshot() == before
        return reason

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if ".git" not in path.parts and path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def records(self, field="state"):
        return {record["id"]: record[field] for record in self.memory("list")["records"]}

    def recall(self, *arguments, **options):
        """The keys that are found, and why each other is withheld."""
        found = self.json("recall", "memory", "recall", *arguments, **options)
        return [hit["key"] for hit in found["results"]], [hit["reason"] for hit in found["withheld"]]

    def packages(self, key="origin", **options):
        found = self.json("packages", "packages", **options)["packages"]
        return {package["path"]: package[key] for package in found if package["path"] != "."}

    def on_terminal(self, *arguments, env=None, typed=""):
        import pty

        ours, theirs = pty.openpty()
        output = b""
        with self.start(*arguments, env=env, stdin=theirs, stdout=theirs, stderr=theirs):
            os.close(theirs)
            os.write(ours, typed.encode())
            try:
                while chunk := os.read(ours, 65536):
                    output += chunk
            except OSError:
                pass
        os.close(ours)
        return output.decode()
