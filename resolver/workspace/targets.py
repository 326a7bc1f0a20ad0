"""Turns the paths that a caller gives into one root and the targets in it."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from resolver.model.decisions import Target
from resolver.model.errors import Notice, OutsideRootError, UsageError
from resolver.model.paths import MAX_PATH, ROOT, Location, join, parent, segments
from resolver.workspace.repository import Repository
from resolver.workspace.root import Root, RootFinder, path_below, upwards
from resolver.workspace.tree import DIRECTORY, LINK
from resolver.workspace.worktree import WorkTree

if TYPE_CHECKING:
    from resolver.workspace.listings import Listings

_DEEP = 100
_MAX_DEEP_LEVELS = 5000


class Locator:
    """Places paths in a repository. The first path settles the root, and every other must share it."""

    def __init__(self, location: Location, cached: bool = False, opens_sealed: bool = False) -> None:
        """With `cached`, the repository keeps parsed files between calls.

        Only with `opens_sealed` does it use the location's key. Such a caller must store no text of a note.
        """
        self._identity = location.identity if opens_sealed else None
        self.cwd = location.cwd
        self.finder = RootFinder(location, cached)
        self.notices: list[Notice] = []
        self._cached = cached
        self._repository: Repository | None = None
        self._first_path = ""
        self._directories: dict[str, str] = {}
        self._deep_levels = 0

    @property
    def repository(self) -> Repository:
        """With no path given so far, the one at the current directory."""
        if self._repository is None:
            self.here()
        assert self._repository
        return self._repository

    def here(self) -> Target:
        """The current directory, or the given root when that lies elsewhere."""
        given = self.finder.given
        if given and not path_below(self.cwd, given.path):
            return Target(self._place_directory(given.path, "."), True)
        return Target(self._place_directory(self.cwd, "."), True)

    def directory(self, written: str) -> str:
        """The path from the root of a directory, which need not exist."""
        return self._place_directory(self._absolute(written), written)

    def locate_all(self, paths: Sequence[str]) -> list[Target]:
        """Files go first. They settle the root, which then keeps any nested checkout that it tracks as one path."""
        targets: list[Target] = []
        directories = []
        listings: Listings | None = None
        for written in paths:
            path = listings and listings.existing_file(written)
            if path:
                targets.append(Target(path, False))
                continue
            absolute = self._absolute(written)
            if written.endswith(("/", os.sep)) or self._is_directory(absolute):
                directories.append((absolute, written))
            else:
                targets += self._file_targets(absolute, written)
                if listings is None and len(paths) > 1:
                    listings = self._listings()
            self._warn_if_meant_from_root(written, absolute)
        return targets + [self._directory_target(absolute, written) for absolute, written in sorted(directories)]

    def _listings(self) -> "Listings":
        from resolver.workspace.listings import Listings  # a call for one path does without it

        return Listings(self.repository, self.finder)

    def _directory_target(self, absolute: str, written: str) -> Target:
        if self._repository:
            path = path_below(absolute, self._repository.root.path)
            tree = self._repository.tree
            if path and tree.is_other_root(path) and tree.is_tracked(path):
                return Target(path, True)
        return Target(self._place_directory(absolute, written), True)

    def _file_targets(self, absolute: str, written: str) -> list[Target]:
        """One target; or two for a link to a file elsewhere, since a write lands there."""
        folder, name = os.path.split(absolute)
        path = self._as_stored(self._place_directory(folder, written), name)
        kind = self.repository.tree.kind(path)
        targets = [Target(path, kind == DIRECTORY)]
        if kind == LINK and not os.path.isdir(absolute):
            real = path_below(os.path.realpath(absolute), self.repository.root.path)
            if real and parent(real) != parent(path):
                targets.append(Target(real, False))
        return targets

    def _warn_if_meant_from_root(self, written: str, absolute: str) -> None:
        """Output names paths from the root, and they get fed back in from a subdirectory."""
        root = self._repository and self._repository.root.path
        if not root or root == self.cwd or written.startswith(".") or os.path.isabs(written):
            return
        meant = os.path.normpath(os.path.join(root, written))
        plausible = os.path.lexists(meant) or (written.count("/") > 1 and os.path.isdir(os.path.dirname(meant)))
        if plausible and meant != absolute and not os.path.isdir(os.path.dirname(absolute)):
            message = f"is a new path, taken from the current directory; for {written}, run this at the root"
            self.notices.append(Notice("near-miss", message, path_below(absolute, root)))

    def _absolute(self, written: str) -> str:
        _check_path(written)
        base = self.cwd
        given = self.finder.given
        if given and not path_below(base, given.path):
            # From outside a given root, a path that exists only inside it can mean nothing else.
            first = written.replace(os.sep, "/").partition("/")[0]
            if not os.path.lexists(os.path.join(base, first)) and os.path.lexists(os.path.join(given.path, first)):
                base = given.path
        path = os.path.join(base, written)
        climbed, dots, rest = f"{path}/".rpartition("/../")
        if dots and ".." in written and os.name == "posix":  # there, `link/..` is the parent of where the link leads
            path = os.path.join(os.path.realpath(climbed + dots), rest.lstrip("/"))
        return os.path.normpath(path)

    def _is_directory(self, absolute: str) -> bool:
        """A link in a checkout that leads to another root is that checkout's file, not a way into the other."""
        if not os.path.isdir(absolute):
            return False
        if not os.path.islink(absolute):
            return True
        folder = os.path.realpath(os.path.dirname(absolute))
        root = self.finder.checkout_above(folder) and self.finder.find(folder)
        return not root or root == self.finder.find(os.path.realpath(absolute))

    def _place_directory(self, absolute: str, written: str) -> str:
        if absolute in self._directories:
            return self._directories[absolute]
        self._count_levels(absolute)
        root, real = self._find_root(absolute, written)
        if self._repository is None:
            self._repository = Repository(root, WorkTree(root, self.finder, self._cached), identity=self._identity)
            self._first_path = written
        elif root.path != self._repository.root.path:
            raise OutsideRootError(
                f"'{self._first_path}' is in the root {self._repository.root.path} and '{written}' is in "
                f"{root.path}; make one call for each root"
            )
        path = ROOT
        for name in segments(path_below(real, root.path) or ROOT):
            path = self._as_stored(path, name)
        self._directories[absolute] = path
        return path

    def _count_levels(self, absolute: str) -> None:
        """The walk keeps the path of each folder on the way, so its memory grows with the square of the depth."""
        levels = absolute.count(os.sep)
        if levels <= _DEEP:
            return
        self._deep_levels += levels
        if self._deep_levels > _MAX_DEEP_LEVELS:
            raise UsageError(
                f"the folders that are over {_DEEP} levels deep have more than {_MAX_DEEP_LEVELS:,} levels in all; "
                "name fewer of them in one call"
            )

    def _find_root(self, absolute: str, written: str) -> tuple[Root, str]:
        """The root of a directory, and the directory's real path in it."""
        real = os.path.realpath(absolute)
        root = self.finder.find(real)
        if root:
            return root, real
        # A link in the repository may lead out of it. The path is then judged where the link stands.
        for step in filter(os.path.islink, upwards(absolute)):
            above = os.path.realpath(os.path.dirname(step))
            root = self.finder.find(above)
            if root:
                link = os.path.join(above, os.path.basename(step))
                message = "links to a place outside the root, so no context is read from behind it"
                self.notices.append(Notice("outside-root", message, path_below(link, root.path)))
                return root, link + absolute[len(step) :]
        given = self.finder.given
        if given:
            raise OutsideRootError(f"'{written}' is outside the root {given.path}, {given.reason}; name a path in it")
        raise OutsideRootError(
            f"'{written}' is outside the root: it is in no git checkout and not below the current directory; "
            "name its root with --root"
        )

    def _as_stored(self, directory: str, name: str) -> str:
        """On a disk that ignores letter case, the name as it is stored, which is what patterns must meet."""
        tree = self.repository.tree
        if name not in tree.entries(directory):
            others = tree.spellings(directory, name)
            if others and os.path.lexists(os.path.join(self.repository.root.path, directory, name)):
                name = others[0]
        return join(directory, name)


def _check_path(written: str) -> None:
    if not written:
        raise UsageError("a path is empty; write . for this directory")
    if "\0" in written:
        raise UsageError("a path holds a NUL byte; with --stdin, add -z")
    if len(written) > MAX_PATH:
        raise UsageError(f"the path '{written[:60]}...' is longer than {MAX_PATH} characters")
