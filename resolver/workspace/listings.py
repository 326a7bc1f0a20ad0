"""Finds a batch's files in directory listings, with no system call for each."""

import os

from resolver.model.paths import ROOT, parent, unknown_lineage
from resolver.workspace.repository import Repository
from resolver.workspace.root import RootFinder, path_below
from resolver.workspace.tree import FILE


class Listings:
    """Answers only where the way to a file is plain. `Locator` places the rest."""

    def __init__(self, repository: Repository, finder: RootFinder) -> None:
        self._root = repository.root
        self._tree = repository.tree
        self._cwd = finder.cwd
        self._is_plain = {ROOT: finder.find(self._root.path) == self._root}
        self._folders: dict[str, tuple[str, dict[str, str]]] = {}

    def existing_file(self, written: str) -> str | None:
        """The path from the root of a regular file, if no link, other spelling or other root is on the way."""
        folder, _, name = written.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = self._list(folder)
        prefix, entries = self._folders[folder]
        if entries.get(name) == FILE:
            return prefix + name
        return None

    def _list(self, folder: str) -> tuple[str, dict[str, str]]:
        """The start of the paths in a folder, and its entries; none unless the folder is plain."""
        path = path_below(os.path.join(self._cwd, folder.removeprefix("./")), self._root.path)
        if not folder or not path or path == ROOT or path.startswith("./") or "//" in f"/{path}":
            return "", {}
        for step in unknown_lineage(path, self._is_plain):
            is_listed = self._is_plain[parent(step)] and bool(self._tree.entries(step))
            self._is_plain[step] = is_listed and not self._tree.is_other_root(step)
        if not self._is_plain[path]:
            return "", {}
        return f"{path}/", self._tree.entries(path)
