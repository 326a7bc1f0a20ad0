"""The disk as it would be after a change, so that its effects can be told beforehand."""

from collections import defaultdict
from collections.abc import Mapping

from resolver.model.paths import ROOT, join, lineage, split
from resolver.workspace.root import Root
from resolver.workspace.tree import DIRECTORY, FILE
from resolver.workspace.worktree import WorkTree


class PlannedTree(WorkTree):
    def __init__(self, root: Root, planned: Mapping[str, str | None]) -> None:
        """`planned` has the new text of each file that changes. None removes the file."""
        super().__init__(root)
        self._planned = planned
        self._written = {path: text.encode() for path, text in planned.items() if text is not None}
        self._added: dict[str, dict[str, str]] = defaultdict(dict)
        for path in self._written:
            for step in lineage(path):
                if step != ROOT:
                    directory, name = split(step)
                    self._added[directory][name] = FILE if step == path else DIRECTORY

    def _list(self, directory: str) -> dict[str, str]:
        on_disk = super()._list(directory)
        kept = {name: kind for name, kind in on_disk.items() if join(directory, name) not in self._planned}
        if directory in self._added:
            self.unlistable.pop(directory, None)  # it may not be there yet
        return kept | self._added.get(directory, {})

    def _read(self, path: str, limit: int) -> bytes:
        if path in self._written:
            return self._written[path]
        return super()._read(path, limit)
