"""JavaScript's tasks: `package.json` scripts with their package manager, Deno's tasks and Nx's targets."""

import re
import shlex
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from resolver.formats.globs import Glob
from resolver.model.paths import join, lineage, normalise, parent, relative, split
from resolver.onboard import shell
from resolver.onboard.evidence import Sources, strings, tables, unique
from resolver.onboard.tasks import Recipe, Task, expand_task, is_wanted
from resolver.workspace.ecosystems import dig, name_at, relaxed_json_object

PACKAGE_JSON = "package.json"
_LOCKS = {
    "rush.json": "rush",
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
_SEPARATORS = {"npm": " --"}
_CALL = re.compile(r"\b(?:(?:npm|pnpm|yarn)(?: run)?|bun run|node --run|deno task)(?: -s| --silent)? +([\w:.-]+)(.*)")
_RUN_ALL = re.compile(r"\b(?:run-[sp]|npm-run-all2?|concurrently)\b(.*)")
# The start of a config file's name, the option that renames the target, and the target's usual name.
_NX_PLUGINS: dict[str, tuple[str | tuple[str, ...], str, str]] = {
    "@nx/jest/plugin": ("jest.config.", "targetName", "test"),
    "@nx/vite/plugin": ("vitest.config.", "testTargetName", "test"),
    "@nx/vitest": ("vitest.config.", "testTargetName", "test"),
    "@nx/eslint/plugin": (("eslint.config.", ".eslintrc"), "targetName", "lint"),
    "@nx/js/typescript": ("tsconfig.json", "", "typecheck"),
}


class NodeManager(NamedTuple):
    name: str
    file: str | None = None

    def run(self, script: str) -> str:
        if self.name == "rush":
            return f"rushx {shlex.quote(script)}"
        # `bun test` and `yarn check` are built in, and would not run the script.
        if (self.name == "yarn" and script != "check") or (self.name != "bun" and script == "test"):
            return f"{self.name} {shlex.quote(script)}"
        return f"{self.name} run {shlex.quote(script)}"

    @property
    def exec(self) -> str:
        return _EXEC.get(self.name, "npx")


def node_manager(sources: Sources, directory: str) -> NodeManager:
    """The nearest lock file's. Where several lie together or there is none, `packageManager` decides."""
    for step in lineage(directory):
        manager = sources.once(_manager_in, step)
        if manager:
            return manager
    return NodeManager("npm")


def _manager_in(sources: Sources, directory: str) -> NodeManager | None:
    file = sources.first(directory, PACKAGE_JSON)
    named = sources.string(file, "packageManager").partition("@")[0]
    preferred = [name for name in _LOCKS if _LOCKS[name] == named]
    lock = sources.first(directory, *preferred, *_LOCKS)
    if lock:
        return NodeManager(_LOCKS[split(lock)[1]], lock)
    if named in _EXEC:
        return NodeManager(named, file)
    return None


def script_tasks(sources: Sources, directory: str) -> Iterator[Task]:
    file = join(directory, PACKAGE_JSON)
    scripts = _scripts(sources, file, "scripts")
    if not scripts:
        return
    manager = node_manager(sources, directory)
    if manager.name == "rush" and not _rush_project(sources, directory):
        return
    for name in filter(is_wanted, scripts):
        separator = None
        if _takes_arguments(scripts, name):
            separator = _SEPARATORS.get(manager.name, "")
        body = expand_task(name, partial(_step, scripts))
        yield Task(name, manager.run(name), (file,), body, separator)


def _rush_project(sources: Sources, directory: str) -> str | None:
    """The name under which `rush.json` lists the directory."""
    file = sources.nearest(directory, "rush.json") or ""
    folders = sources.parse(file, _rush_folders) or {}
    return folders.get(relative(directory, parent(file))) if folders else None


def _rush_folders(text: str) -> dict[str | None, str | None]:
    projects = tables(relaxed_json_object(text).get("projects"))
    return {normalise(name_at(item, "projectFolder") or ""): name_at(item, "packageName") for item in projects}


def rush_tasks(sources: Sources, directory: str) -> Iterator[Task]:
    """Rush's own commands, whose phases run a package's `_phase:` scripts."""
    name = _rush_project(sources, directory)
    if not name:
        return
    manifest = join(directory, PACKAGE_JSON)
    scripts = _scripts(sources, manifest, "scripts")
    file = sources.nearest(directory, "common/config/rush/command-line.json")
    for command in tables(sources.items(file, "commands")):
        task = name_at(command, "name") or ""
        if is_wanted(task) and f"_phase:{task}" in strings(command.get("phases")) and scripts.get(f"_phase:{task}"):
            yield Task(task, f"rush {shlex.quote(task)} --only .", unique(file, manifest), scripts[f"_phase:{task}"])


def deno_tasks(sources: Sources, directory: str) -> Iterator[Task]:
    file = sources.first(directory, "deno.json", "deno.jsonc") or ""
    scripts = _scripts(sources, file, "tasks")
    for name in filter(is_wanted, scripts):
        yield Task(name, f"deno task {name}", (file,), expand_task(name, partial(_step, scripts)))


def _scripts(sources: Sources, file: str, key: str) -> dict[str, str]:
    found = {}
    for name, body in sources.table(file, key).items():
        if key == "tasks" and isinstance(body, dict):
            body = body.get("command", "")
        if isinstance(body, str):
            found[name] = body
        elif is_wanted(name):
            sources.mistyped(file, (key, name), "text")
    return found


def _step(scripts: dict[str, str], name: str) -> Recipe:
    own = []
    called = [hook for hook in (f"pre{name}", f"post{name}") if hook in scripts]
    for step in shell.steps(scripts[name]):
        call = _CALL.search(step)
        if call and call[1] in scripts:
            called.append(call[1])
            if call[2].strip():
                own.append(f"{scripts[call[1]]} {call[2]}")
        elif several := _run_together(scripts, step):
            called += several
        else:
            own.append(step)
    # A script that was given arguments is judged with them: `vitest` watches, and `vitest --run` does not.
    given = [other for other in called if any(line.startswith(f"{scripts[other]} ") for line in own)]
    return "\n".join(own), [other for other in called if other not in given]


def _run_together(scripts: dict[str, str], step: str) -> list[str]:
    """The scripts that a step such as `run-s lint:*` runs."""
    found = _RUN_ALL.search(step)
    if not found:
        return []
    words = [re.sub(r"^(?:npm|pnpm|yarn|bun):", "", word) for word in re.findall(r"[\w:*.-]+", found[1])[:20]]
    globs = [Glob(word.split(":")) for word in words]
    return [name for name in scripts if any(glob.matches(name.split(":")) for glob in globs)]


def _takes_arguments(scripts: dict[str, str], name: str, is_called: bool = False) -> bool:
    """Whether the script is one program, directly or through one call that hands arguments on."""
    steps = shell.steps(scripts[name])
    if len(steps) != 1:
        return False
    call = _CALL.match(steps[0])
    if call and call[1] in scripts:
        return not is_called and not steps[0].startswith("npm") and _takes_arguments(scripts, call[1], True)
    return not _RUN_ALL.search(steps[0]) and not shell.fans_out(steps[0])


def nx_tasks(sources: Sources, directory: str) -> Iterator[Task]:
    """The targets in `project.json`, then in `package.json`, then those that a plugin infers from a config file."""
    config = sources.nearest(directory, "nx.json")
    project = sources.first(directory, "project.json")
    manifest = sources.first(directory, PACKAGE_JSON)
    if config is None or not (project or (manifest and parent(config) != directory)):
        return
    name = sources.string(project, "name") or sources.string(manifest, "name") or split(directory)[1]
    start = f"{node_manager(sources, directory).exec} nx run"
    targets = []
    for file, keys in ((project, ["targets"]), (manifest, ["nx", "targets"])):
        targets += [(target, unique(file), _nx_body(spec)) for target, spec in sources.table(file, *keys).items()]
    targets += _inferred_targets(sources, config, directory)
    seen = set()
    for target, files, body in targets:
        if is_wanted(target) and body and target not in seen:
            seen.add(target)
            command = f"{start} {shlex.quote(f'{name}:{target}')}"
            yield Task(target, command, files, body, template=f"{start} <project>:{target}")


def _nx_body(target: object) -> str:
    commands = strings(dig(target, "command"))
    commands += strings(dig(target, "options", "command")) + strings(dig(target, "options", "commands"))
    body = "\n".join(commands)
    if not body and name_at(target, "executor"):
        flags = [f"--{flag}" for flag in ("fix", "watch") if dig(target, "options", flag) is True]
        return " ".join(["executor", *flags])
    return body


def _inferred_targets(sources: Sources, config: str, directory: str) -> Iterator[tuple[str, tuple[str, ...], str]]:
    for plugin in sources.items(config, "plugins"):
        name = name_at(plugin) or name_at(plugin, "plugin")
        if name in _NX_PLUGINS and not dig(plugin, "include") and not dig(plugin, "exclude"):
            start, option, usual = _NX_PLUGINS[name]
            names = sorted(entry for entry in sources.tree.entries(directory) if entry.startswith(start))
            file = sources.first(directory, *names)
            if file:
                yield name_at(plugin, "options", option) or usual, (config, file), "executor"
