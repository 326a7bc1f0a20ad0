"""Advice on a gap: where the missing file may really be."""

import os
from functools import cache, cached_property

from resolver.model.decisions import Decision
from resolver.model.errors import Notice
from resolver.model.paths import join, lineage, within
from resolver.model.shortcuts import FOLDERS, STANDARD, Shortcut
from resolver.model.spelling import Spellings, closest
from resolver.workspace.context_files import ContextFiles
from resolver.workspace.repository import Repository
from resolver.workspace.root import Root, checkout_at
from resolver.workspace.tree import DIRECTORY
from resolver.workspace.worktree import WorkTree

_FOLDER_STARTS = (".en", "eng", ".me")


class GapAdvisor:
    """Looks for a missing file in other worktrees, and under names that are nearly right."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._strays = cache(repository.context_files.strays)
        self._stems = cache(self._list_stems)
        self._misnamed_files = cache(self._find_misnamed_files)
        self._misnamed_folders = cache(self._find_misnamed_folders)

    def other_worktrees(self, decision: Decision, directory: str) -> list[str]:
        """The worktrees in which the same walk would meet a usable file."""
        directories = lineage(directory)
        if decision.entry and decision.entry.own:
            directories = [step for step in directories if within(step, decision.package)]
        found = []
        for top, files in self._worktrees:
            folder = FOLDERS[decision.shortcut.kind]
            present = [step for step in directories if os.path.lexists(os.path.join(top, step, folder))]
            if any(file.problem is None for step in present for file in files.find(step, decision.shortcut)):
                found.append(top)
        return found

    @cached_property
    def _worktrees(self) -> list[tuple[str, ContextFiles]]:
        tops = self._repository.root.in_other_worktrees()
        return [(top, ContextFiles(WorkTree(Root(top, "", checkout_at(top))))) for top in tops]

    def near_misses(self, shortcut: Shortcut, directory: str) -> list[Notice]:
        """Files and folders on the way up that were probably meant to be this shortcut's."""
        found = []
        for step in lineage(directory):
            found += self._misnamed_files(shortcut, step) + self._misnamed_folders(step)
        standard = {other.stem: other for other in STANDARD if other.kind == shortcut.kind}
        if found or shortcut in STANDARD:
            return found
        meant = closest(shortcut.stem, standard)
        if meant and standard[meant].key != shortcut.key:
            found.append(Notice("near-miss", f"{shortcut} does not exist; did you mean {standard[meant]}?"))
        return found

    def _find_misnamed_files(self, shortcut: Shortcut, directory: str) -> list[Notice]:
        files = self._repository.context_files
        if files.find(directory, shortcut):
            return []
        wanted = join(directory, shortcut.file)
        for notice in self._strays(directory, shortcut.kind):
            if notice.path and within(wanted, notice.path):
                return [notice]
        for kind in sorted(files.in_directory(directory).folders, key=lambda kind: kind != shortcut.kind):
            names, spellings = self._stems(directory, kind)
            stem = spellings.closest(shortcut.stem)
            if stem is None and shortcut.name != shortcut.stem:
                stem = spellings.closest(shortcut.name)
            if stem is None:
                continue
            lead = f"did you mean {Shortcut(kind, stem)}? If not," if names[stem] == f"{stem}.md" else "to use it,"
            message = f"is nearly {shortcut}; {lead} rename it to {wanted}"
            return [Notice("near-miss", message, join(directory, f"{FOLDERS[kind]}/{names[stem]}"))]
        return []

    def _list_stems(self, directory: str, kind: str) -> tuple[dict[str, str], Spellings]:
        """The folder's files, by their names without suffixes."""
        names = {_without_suffixes(name): name for name in self._repository.context_files.files(directory, kind)}
        return names, Spellings(names)

    def _find_misnamed_folders(self, directory: str) -> list[Notice]:
        found = []
        for name, kind in self._repository.tree.entries(directory).items():
            lower = name.lower()
            if kind != DIRECTORY or not lower.startswith(_FOLDER_STARTS) or lower in FOLDERS.values():
                continue
            meant = closest(lower.replace(".memories", ".memory"), FOLDERS.values())
            if meant:
                found.append(Notice("near-miss", f"is not read; the folder's name is {meant}", join(directory, name)))
        return found


def _without_suffixes(file: str) -> str:
    for suffix in (".txt", ".markdown", ".mdc", ".mdx", ".md", ".md"):
        if file.lower().endswith(suffix):
            file = file[: -len(suffix)]
    return file
