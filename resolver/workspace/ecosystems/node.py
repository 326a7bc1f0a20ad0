"""JavaScript: npm, Yarn, pnpm, Bun, Lerna, Nx and Rush."""

from resolver.formats.gitfiles import IgnoreFile
from resolver.model.paths import within
from resolver.workspace.ecosystems import (
    Folder,
    PackageManifest,
    Workspace,
    dig,
    json_object,
    name_at,
    relaxed_json_object,
    yaml_lists,
)

_PACKAGE = "package.json"
_PNPM = "pnpm-workspace.yaml"
_RUSH = "rush.json"
_MAX_COMPARISONS = 20_000


def manifests(folder: Folder) -> list[PackageManifest]:
    if folder.has(_PACKAGE):
        data = folder.parse(_PACKAGE, json_object)
        name = name_at(data, "name")
        identity = bool(name) or folder.is_broken(_PACKAGE)
        is_published = bool(dig(data, "publishConfig")) and not dig(data, "private")
        return [PackageManifest("npm", _PACKAGE, name, identity, is_published=is_published)]
    if folder.has("package.yaml"):
        names = dig(folder.parse("package.yaml", yaml_lists), "name")
        name = names[0] if names else None
        return [PackageManifest("npm", "package.yaml", name, bool(name))]
    return []


def workspaces(folder: Folder, joined: list[Workspace]) -> list[Workspace]:
    if folder.has(_PNPM):
        patterns = dig(folder.parse(_PNPM, yaml_lists), "packages") or []
        found = [_members(folder, "pnpm", _PNPM, patterns)]
    else:
        found = _npm_or_yarn(folder, joined)
    lerna = folder.parse("lerna.json", relaxed_json_object)
    if lerna is not None:
        default = None if found else ["packages/*"]
        patterns = folder.strings("lerna.json", "packages", lerna.get("packages", default))
        found.append(_members(folder, "Lerna", "lerna.json", patterns))
    if folder.has("nx.json"):
        found.append(_nx(folder))
    if folder.has(_RUSH):
        found.append(_rush(folder))
    return found


def _npm_or_yarn(folder: Folder, joined: list[Workspace]) -> list[Workspace]:
    """The workspace in package.json. Only Yarn lets a member of one workspace start another."""
    listed = dig(folder.parse(_PACKAGE, json_object), "workspaces")
    if listed is None:
        return []
    outer_tools = [workspace.tool for workspace in joined if workspace.ecosystem == "npm"]
    if outer_tools and "Yarn" not in outer_tools:
        return []
    if isinstance(listed, dict):
        listed = listed.get("packages")
    tool = "Yarn" if outer_tools or _uses_yarn(folder) else "npm"
    patterns = folder.strings(_PACKAGE, "workspaces", listed)
    if tool == "npm":
        patterns = _without_cancelled(folder, patterns)
    return [_members(folder, tool, _PACKAGE, patterns)]


def _without_cancelled(folder: Folder, patterns: list[str]) -> list[str]:
    """npm drops a whole `!` pattern if it matches the text of a later pattern."""
    kept: list[str] = []
    budget = _MAX_COMPARISONS
    for index, pattern in enumerate(patterns):
        if pattern.startswith("!") and not pattern.startswith("!("):
            budget -= len(patterns) - index
            if budget < 0:
                folder.warn(_PACKAGE, "'workspaces' has too many ! patterns to see which a later one cancels")
                return kept + patterns[index:]
            excluded = folder.globs(_PACKAGE, [pattern[1:]], dots=True, itself=False)
            later = [folder.at(text) for text in patterns[index + 1 :] if not text.startswith("!")]
            if any(excluded.takes(path) for path in later if path and within(path, folder.path)):
                continue
        kept.append(pattern)
    return kept


def _uses_yarn(folder: Folder) -> bool:
    declared = name_at(folder.parse(_PACKAGE, json_object), "packageManager")
    if declared:
        return declared.startswith("yarn")
    return folder.has("yarn.lock", ".yarnrc.yml", ".yarnrc")


def _members(folder: Folder, tool: str, file: str, patterns: list[str]) -> Workspace:
    matches = folder.globs(file, patterns, dots=False, itself=tool != "Yarn")
    accepted = [_PACKAGE]
    if tool == "pnpm":
        accepted += ["package.yaml", "package.json5"]

    def includes(member: Folder) -> bool:
        return member.has(*accepted) and matches(member)

    return Workspace(tool, "npm", folder.file(file), includes, nests=tool == "Yarn")


def _nx(folder: Folder) -> Workspace:
    ignored = folder.parse(".nxignore", IgnoreFile)
    names: dict[str, str] = {}

    def includes(member: Folder) -> bool:
        if not member.has("project.json"):
            return False
        steps = [*folder.below(member), "project.json"]
        if ignored and any(ignored.verdict(steps[:n], n < len(steps)) for n in range(1, len(steps) + 1)):
            return False
        name = name_at(member.parse("project.json", relaxed_json_object), "name")
        if name:
            names[member.path] = name
        return True

    return Workspace("Nx", "nx", folder.file("nx.json"), includes, names=names)


def _rush(folder: Folder) -> Workspace:
    projects = dig(folder.parse(_RUSH, relaxed_json_object), "projects") or []
    if not isinstance(projects, list):
        projects = [None]
    written = [name_at(project, "projectFolder") for project in projects]
    if not all(written):
        folder.warn(_RUSH, "'projects' is not a list in which each has a 'projectFolder'; fix it, or some are missed")
    paths = {folder.at(text) for text in written if text}

    def includes(member: Folder) -> bool:
        return member.path in paths and member.has(_PACKAGE)

    return Workspace("Rush", "npm", folder.file(_RUSH), includes)
