"""The targets of an Nx project: those in its `project.json`, and those that a plugin infers from a config file."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from resolver.model.paths import join, parent, split
from resolver.onboard.runners import scripts
from resolver.onboard.runners.task import Task, is_wanted
from resolver.onboard.sources import Sources, Table, strings
from resolver.workspace.ecosystems.folder import dig, name_at

# The start of a config file's name, the option that renames the target, and the target's usual name.
_PLUGINS = {
    "@nx/jest/plugin": (("jest.config.",), "targetName", "test"),
    "@nx/vite/plugin": (("vitest.config.",), "testTargetName", "test"),
    "@nx/vitest": (("vitest.config.",), "testTargetName", "test"),
    "@nx/eslint/plugin": (("eslint.config.", ".eslintrc"), "targetName", "lint"),
    "@nx/js/typescript": (("tsconfig.json",), "", "typecheck"),
}


def tasks(sources: Sources, directory: str) -> Iterator[Task]:
    settings = sources.nearest(directory, "nx.json")
    project, manifest = sources.first(directory, "project.json"), sources.first(directory, scripts.MANIFEST)
    if settings is None or (parent(settings) == directory and project is None) or not (project or manifest):
        return
    name = sources.string(project, "name") or sources.string(manifest, "name") or split(directory)[1]
    start = f"{scripts.manager(sources, directory).exec} nx run"
    targets = list(_inferred(sources, settings, directory))
    for file, keys in ((manifest, ("nx", "targets")), (project, ("targets",))):
        defined = sources.table(file, *keys).items()
        targets[:0] = [(target, (file,), _body(spec)) for target, spec in defined if file and isinstance(spec, dict)]
    seen = set()
    for target, files, body in targets:
        if is_wanted(target) and body and target not in seen:
            seen.add(target)
            yield Task(target, f"{start} {shlex.quote(f'{name}:{target}')}", files, body)


def _body(target: Table) -> str:
    commands = strings(target.get("command")) + strings(dig(target, "options", "command"))
    commands += strings(dig(target, "options", "commands"))
    flags = "".join(f" --{flag}" for flag in ("fix", "watch") if dig(target, "options", flag) is True)
    return "\n".join(commands) or ("executor" + flags if name_at(target, "executor") else "")


def _inferred(sources: Sources, settings: str, directory: str) -> Iterator[tuple[str, tuple[str, ...], str]]:
    for plugin in sources.items(settings, "plugins"):
        name = plugin if isinstance(plugin, str) else name_at(plugin, "plugin")
        if name in _PLUGINS and not dig(plugin, "include") and not dig(plugin, "exclude"):
            starts, option, usual = _PLUGINS[name]
            configs = [join(directory, entry) for entry in sources.tree.entries(directory) if entry.startswith(starts)]
            for config in sorted(filter(sources.has, configs))[:1]:
                yield name_at(plugin, "options", option) or usual, (settings, config), "executor"
