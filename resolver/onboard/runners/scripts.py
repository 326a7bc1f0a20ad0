"""The scripts of a `package.json`, run by the package manager that the lock file names; and Deno's tasks."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from resolver.formats.globs import Glob
from resolver.model.paths import join, lineage, split
from resolver.onboard import shell
from resolver.onboard.runners.task import Task, is_wanted, written_out
from resolver.onboard.sources import Sources

MANIFEST = "package.json"
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "pnpm-workspace.yaml": "pnpm",
    ".yarnrc.yml": "yarn",
}
_EXEC = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx"}
_CALL = re.compile(r"\b(?:(?:npm|pnpm|yarn)(?: run)?|bun run|node --run|deno task)(?: -s| --silent)? +([\w:.-]+)(.*)")
_RUN_ALL = re.compile(r"\b(?:run-[sp]|npm-run-all2?|concurrently)\b(.*)")


@dataclass(frozen=True)
class Manager:
    name: str
    files: tuple[str, ...] = ()

    def run(self, script: str) -> str:
        # `bun test` and `yarn check` are built in, and would not run the script.
        short = script != "check" if self.name == "yarn" else script == "test" and self.name != "bun"
        return f"{self.name} {'' if short else 'run '}{shlex.quote(script)}"

    @property
    def exec(self) -> str:
        return _EXEC[self.name]


def manager(sources: Sources, directory: str) -> Manager:
    """The nearest lock file's. Where several lie together or there is none, `packageManager` decides."""
    for step in lineage(directory):
        file = sources.first(step, MANIFEST)
        named = sources.string(file, "packageManager").partition("@")[0]
        lock = sources.first(step, *(name for name in _LOCKS if _LOCKS[name] == named)) or sources.first(step, *_LOCKS)
        if lock:
            return Manager(_LOCKS[split(lock)[1]], (lock,))
        if file and named in _EXEC:
            return Manager(named, (file,))
    return Manager("npm")


def tasks(sources: Sources, directory: str) -> Iterator[Task]:
    scripts = _scripts(sources, file := join(directory, MANIFEST), "scripts")
    tool = manager(sources, directory) if scripts else Manager("npm")
    for name in filter(is_wanted, scripts):
        body = written_out(name, lambda current: _step(scripts, current))
        passing = (" --" if tool.name == "npm" else "") if _takes_arguments(scripts, name) else None
        yield Task(name, tool.run(name), tuple(dict.fromkeys((file, *tool.files))), body, passing)
    if deno := sources.first(directory, "deno.json", "deno.jsonc"):
        listed = _scripts(sources, deno, "tasks")
        for name in filter(is_wanted, listed):
            yield Task(name, f"deno task {name}", (deno,), written_out(name, lambda current: _step(listed, current)))


def _scripts(sources: Sources, file: str, key: str) -> dict[str, str]:
    found = {}
    for name, body in sources.table(file, key).items():
        body = body.get("command", "") if key == "tasks" and isinstance(body, dict) else body
        if isinstance(body, str):
            found[name] = body
        elif is_wanted(name):
            sources.mistyped(file, (key, name), "text")
    return found


def _step(scripts: dict[str, str], name: str) -> tuple[str, list[str]]:
    own, called = [], [hook for hook in (f"pre{name}", f"post{name}") if hook in scripts]
    for step in shell.steps(scripts[name]):
        if (call := _CALL.search(step)) and call[1] in scripts:
            called.append(call[1])
            own += [f"{scripts[call[1]]} {call[2]}"] if call[2].strip() else []
        elif (several := _RUN_ALL.search(step)) and (matched := _matching(scripts, several[1])):
            called += matched
        else:
            own.append(step)
    # A callee that was given arguments is judged with them: `vitest` watches, and `vitest --run` does not.
    given = [other for other in called if any(line.startswith(f"{scripts[other]} ") for line in own)]
    return "\n".join(own), [other for other in called if other not in given]


def _matching(scripts: dict[str, str], arguments: str) -> list[str]:
    words = [re.sub(r"^(?:npm|pnpm|yarn|bun):", "", word) for word in re.findall(r"[\w:*.-]+", arguments)[:20]]
    globs = [Glob(word.split(":")) for word in words]
    return [name for name in scripts if any(glob.matches(name.split(":")) for glob in globs)]


def _takes_arguments(scripts: dict[str, str], name: str) -> bool:
    """Whether the script is one program, directly or through one call that hands arguments on."""
    steps = shell.steps(scripts[name])
    if len(steps) == 1 and (call := _CALL.match(steps[0])) and call[1] in scripts:
        steps = [] if steps[0].startswith("npm") else shell.steps(scripts[call[1]])
        if steps and (inner := _CALL.match(steps[0])) and inner[1] in scripts:
            return False
    return len(steps) == 1 and not _RUN_ALL.search(steps[0]) and not shell.fans_out(steps[0])
