"""What a host loads without rulewalk, so that a hook does not send it again."""

import re
from collections.abc import Sequence

from resolver import hosts
from resolver.hosts import Loads
from resolver.model.decisions import LOADED, OMITTED, SHADOWED, UNUSABLE, FileUse, Target
from resolver.model.documents import (
    AGENTS,
    CLINE_RULES,
    HOST_FILES,
    KIRO_RULES,
    WINDSURF_RULES,
    Document,
    RuleFolder,
    placed,
)
from resolver.model.paths import relative, split, within
from resolver.model.tuples import NamedTuple
from resolver.resolution.result import TargetContext

AT_LAUNCH, ON_READ, ON_EDIT, ON_READ_TOOL, CUT = "at-launch", "on-read", "on-edit", "on-read-tool", "cut"
WITH_A_FILE = "with-a-file"
"""For a directory, and a synced copy with patterns."""
_WITHOUT_HOOKS = {
    "windsurf": Loads(
        (AGENTS, ".windsurfrules"),
        (AGENTS,),
        WINDSURF_RULES,
        HOST_FILES["windsurf"].folders,
        dialect=hosts.UNDOCUMENTED,
    ),
    "cline": Loads(
        (AGENTS, ".clinerules", ".cursorrules", ".windsurfrules"),
        rules=CLINE_RULES,
        other_rules=HOST_FILES["cline"].folders,
        nested_rules=False,
        dialect=hosts.FROM_THE_TOP,
    ),
    "kiro": Loads((AGENTS,), (AGENTS,), KIRO_RULES, nested_rules=False, dialect=hosts.UNDOCUMENTED),
}


class Copy(NamedTuple):
    """A file through which the host loads a text."""

    path: str
    when: str


def loaded(
    loads: Loads,
    answer: TargetContext,
    launched_in: str | None,
    target: Target | None = None,
    also: Sequence[Document] = (),
) -> dict[Document, str]:
    """When the host loads each file that it does, of the target's instructions and `also`.

    `launched_in` is None for a directory outside the root. Given the `target`, patterns are read in the host's way.
    """
    found: dict[Document, str] = {}
    spent = 0
    own_files = [use.document for use in answer.instructions if _name(use.document) in loads.on_read]
    has_own = launched_in is None or any(within(launched_in, file.directory) for file in own_files)
    if has_own and not loads.falls_back_in_each_folder:
        loads = loads._replace(fallback=None)
    uses = [*answer.instructions, *(FileUse(file, LOADED) for file in also)]
    if also:
        uses.sort(key=lambda use: use.document.depth)
    for use in uses:
        file = use.document
        if use.state == UNUSABLE or (use.state == OMITTED and not target) or (use.state == SHADOWED and loads.budget):
            continue
        when = when_loaded(loads, file, launched_in, target)
        if when == AT_LAUNCH and has_own and _name(file) == loads.fallback:
            continue
        if when == ON_READ and loads.on_edit:
            when = ON_EDIT
        if when == ON_READ_TOOL and any(other.directory == file.directory for other in own_files):
            continue
        if when:
            spent += file.size + len(file.synced_block.encode())
            found[file] = CUT if loads.budget and spent > loads.budget else when
    return _with_imports(loads, answer, found)


def _with_imports(loads: Loads, answer: TargetContext, found: dict[Document, str]) -> dict[Document, str]:
    newest = list(found)
    for _ in range(loads.import_depth):
        imported = {
            other: found[file]
            for file in newest
            for other in answer.imports.get(file, ())
            if _imports(loads, file, other)
        }
        newest = [file for file in imported if file not in found]
        found = imported | found
    return found


def _imports(loads: Loads, file: Document, other: Document) -> bool:
    if not loads.imports_in_rules and _folder(file):
        return False
    return re.search(loads.import_form.format(re.escape(split(other.path)[1])), file.text) is not None


def _name(file: Document) -> str:
    return relative(file.path, file.directory)


def _folder(file: Document) -> RuleFolder | None:
    place = placed(file.path)
    return place and place[1]


def when_loaded(loads: Loads, file: Document, launched_in: str | None, target: Target | None = None) -> str | None:
    """With no `target`, the host is taken to read a rule's scope as rulewalk does."""
    name, folder = _name(file), _folder(file)
    if folder:
        is_misread = any(notice.code == "scope-invalid" for notice in file.notices)
        if folder not in (loads.rules, *loads.other_rules) or file.on_demand or file.for_review:
            return None
        if is_misread and (folder.on_demand or f"{folder.scope_key}:" in file.front_matter):
            return None  # rulewalk applies it everywhere, and what the host makes of it is not known
        return when_scoped(loads, file.scope_patterns, file.directory, launched_in, target)
    above_launch = launched_in is not None and within(launched_in, file.directory)
    if above_launch and name in (*loads.at_launch, loads.fallback):
        return AT_LAUNCH
    if _is_out_of_reach(loads, file.directory, launched_in):
        return None
    if not above_launch and name in loads.on_read:
        return ON_READ
    if name == loads.fallback:
        return ON_READ_TOOL
    return None


def when_scoped(
    loads: Loads, patterns: list[str], directory: str, launched_in: str | None, target: Target | None
) -> str | None:
    """For a rule with these patterns, or with none, in the host's folder in `directory`."""
    above_launch = launched_in is not None and within(launched_in, directory)
    if not (above_launch or loads.nested_rules) or _is_out_of_reach(loads, directory, launched_in):
        return None
    from resolver.hosts import dialects

    if not patterns or dialects.is_everything(loads.dialect, patterns):
        if above_launch:
            return AT_LAUNCH
    elif target and not dialects.matches(loads.dialect, patterns, directory, target):
        return None
    if loads.on_edit:
        return ON_EDIT
    return ON_READ


def _is_out_of_reach(loads: Loads, directory: str, launched_in: str | None) -> bool:
    if loads.beside_launch or launched_in is None:
        return False
    return not (within(launched_in, directory) or within(directory, launched_in))


def of_host(name: str) -> tuple[str, Loads]:
    """A host's title and what it loads, also for one that runs no hooks of ours."""
    if name in _WITHOUT_HOOKS:
        return name.title(), _WITHOUT_HOOKS[name]
    host = hosts.named(name)
    return host.title, host.loads
