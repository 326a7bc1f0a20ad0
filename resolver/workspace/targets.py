"""Turns the paths that a caller gives into one root and the targets in it."""

from __future__ import annotations

import os

from resolver.model.decisions import Target
from resolver.model.errors import Notice, OutsideRootError, UsageError
from resolver.model.paths import MAX_PATH, ROOT, join, parent, segments, split, unknown_lineage
from resolver.workspace.checkout import path_below, upwards
from resolver.workspace.repository import Repository
from resolver.workspace.root import Root, RootFinder
from resolver.workspace.tree import DIRECTORY, FILE, LINK
from resolver.workspace.worktree import WorkTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Locator:
    """The first path settles the root, and every other must share it."""

    def __init__(self, root: str | None, cwd: str | None = None) -> None:
        try:
            self.cwd = os.path.realpath(cwd or os.getcwd())
        except OSError:
            raise UsageError("the current directory no longer exists; change to one that does") from None
        self.finder = RootFinder(root, self.cwd)
        self.notices: list[Notice] = []
        self._repository: Repository | None = None
        self._first = ""
        self._directories: dict[str, str] = {}
        self._plain: dict[str, bool] = {}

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
        inside = given is None or path_below(self.cwd, given.path)
        return Target(self._directory(self.cwd if inside or not given else given.path, "."), True)

    def locate_all(self, paths: Sequence[str]) -> list[Target]:
        """Files first. They settle the root, which then keeps any nested checkout that it tracks as one path."""
        targets, directories = list[Target](), []
        listed: dict[str, tuple[str, dict[str, str]]] = {}
        for written in paths:
            folder, _, name = written.rpartition("/")
            known = listed.get(folder) or self._listing(folder)
            if known and known[1].get(name) == FILE:  # most of a batch: a file that is there, by a plain path
                listed[folder] = known
                targets.append(Target._make((known[0] + name, False)))
                continue
            absolute = self._absolute(written)
            if written.endswith(("/", os.sep)) or self._is_directory(absolute):
                directories.append((absolute, written))
            else:
                targets += self._file(absolute, written)
            self._warn_if_from_root(written, absolute)
        for absolute, written in sorted(directories):
            inner = self._repository and path_below(absolute, self._repository.root.path)
            if inner and self.repository.tree.is_other_root(inner) and self.repository.tree.is_tracked(inner):
                targets.append(Target(inner, True))
            else:
                targets.append(Target(self._directory(absolute, written), True))
        return targets

    def _listing(self, folder: str) -> tuple[str, dict[str, str]] | None:
        """A folder's path from the root, with a final slash, and its entries; from listings alone, which serves if
        no link, other spelling or other root is on the way."""
        if not folder or self._repository is None:
            return None
        root, tree = self._repository.root, self._repository.tree
        if not self._plain:
            self._plain[ROOT] = self.finder.find(root.path) == root
        path = path_below(folder if os.path.isabs(folder) else self.cwd + os.sep + folder.removeprefix("./"), root.path)
        if not path or (path != ROOT and path.startswith("./")) or "//" in f"/{path}":
            return None
        for step in unknown_lineage(path, self._plain):
            self._plain[step] = self._plain[parent(step)] and bool(tree.entries(step)) and not tree.is_other_root(step)
        return (f"{path}/" * (path != ROOT), tree.entries(path)) if self._plain[path] else None

    def _file(self, absolute: str, written: str) -> list[Target]:
        """One target; or two for a link to a file elsewhere, since a write lands there."""
        folder, name = os.path.split(absolute)
        path = self._as_listed(self._directory(folder, written), name)
        kind = self.repository.tree.kind(path)
        targets = [Target(path, kind == DIRECTORY)]
        if kind == LINK and not os.path.isdir(absolute):
            real = path_below(os.path.realpath(absolute), self.repository.root.path)
            if real and parent(real) != parent(path):
                targets.append(Target(real, False))
        return targets

    def _warn_if_from_root(self, written: str, absolute: str) -> None:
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
        if not written or "\0" in written:
            cause = "holds a NUL byte; with --stdin, add -z" if written else "is empty; write . for this directory"
            raise UsageError(f"a path {cause}")
        if len(written) > MAX_PATH:
            raise UsageError(f"the path '{written[:60]}...' is longer than {MAX_PATH} characters")
        base, given = self.cwd, self.finder.given
        if given and not path_below(base, given.path):
            # From outside a given root, a path that exists only inside it can mean nothing else.
            first = written.replace(os.sep, "/").partition("/")[0]
            if not os.path.lexists(os.path.join(base, first)) and os.path.lexists(os.path.join(given.path, first)):
                base = given.path
        path = os.path.join(base, written)
        if ".." in written and os.name == "posix":  # there, `link/..` is the parent of where the link leads
            climbed, found, rest = f"{path}/".rpartition("/../")
            path = os.path.join(os.path.realpath(climbed + found), rest.lstrip("/")) if found else path
        return os.path.normpath(path)

    def _is_directory(self, absolute: str) -> bool:
        """A link in a checkout that leads to another root is that checkout's file, not a way into the other."""
        folder, name = os.path.split(absolute)
        if self._repository and folder in self._directories:  # the listing spares a batch one stat per file
            kind = self._repository.tree.entries(self._directories[folder]).get(name)
            if kind not in (None, DIRECTORY, LINK):
                return False
        if os.path.islink(absolute) and self.finder.checkout_above(home := os.path.realpath(folder)):
            here, there = self.finder.find(home), self.finder.find(os.path.realpath(absolute))
            if here and there != here:
                return False
        return os.path.isdir(absolute)

    def _directory(self, absolute: str, written: str) -> str:
        if absolute not in self._directories:
            root, real = self._rooted(absolute, written)
            if self._repository is None:
                self._repository, self._first = Repository(root, WorkTree(root, self.finder)), written
            elif root.path != self._repository.root.path:
                raise OutsideRootError(
                    f"'{self._first}' is in the root {self._repository.root.path} and '{written}' is in "
                    f"{root.path}; make one call for each root"
                )
            path = ROOT
            for name in segments(path_below(real, root.path) or ROOT):
                path = self._as_listed(path, name)
            self._directories[absolute] = path
        return self._directories[absolute]

    def _rooted(self, absolute: str, written: str) -> tuple[Root, str]:
        real = os.path.realpath(absolute)
        if root := self.finder.find(real):
            return root, real
        # A link in the repository may lead out of it. The path is then judged where the link stands.
        for step in upwards(absolute)[:-1]:
            above = os.path.realpath(os.path.dirname(step))
            if os.path.islink(step) and (root := self.finder.find(above)):
                link = os.path.join(above, os.path.basename(step))
                message = "links to a place outside the root, so no context is read from behind it"
                self.notices.append(Notice("outside-root", message, path_below(link, root.path)))
                return root, link + absolute[len(step) :]
        if given := self.finder.given:
            raise OutsideRootError(f"'{written}' is outside the root {given.path}, {given.reason}; name a path in it")
        raise OutsideRootError(
            f"'{written}' is outside the root: it is in no git checkout and not below the current directory; "
            "name its root with --root"
        )

    def _as_listed(self, directory: str, name: str) -> str:
        """On a disk that ignores letter case, the name as it is stored, which is what patterns must meet."""
        tree = self.repository.tree
        if name not in tree.entries(directory):
            others = tree.spellings(directory, name)
            if others and os.path.lexists(os.path.join(self.repository.root.path, directory, name)):
                name = others[0]
        return join(directory, name)

    def package(self, written: str) -> str:
        """The directory that `--repo` means: a path from the root, or a package's name."""
        from resolver.model.paths import normalise
        from resolver.model.spelling import did_you_mean

        text = written.replace("\\", "/")
        if os.path.isabs(written) or text.startswith(("./", "../")) or text == "..":
            return self._directory(self._absolute(written if os.path.isabs(written) else text), written)
        repository, path = self.repository, normalise(text)
        exists = bool(text) and path is not None and repository.tree.kind(path) == DIRECTORY
        if text and path and repository.owner(path) == path and (exists or "/" in path):
            return path
        packages, _ = repository.packages.scan()
        named = [package.path for package in packages if package.name == written]
        if not named and path and exists:
            return path
        folders = {p.path: repository.root.name if p.path == ROOT else split(p.path)[1] for p in packages}
        found = named or [path for path, folder in folders.items() if folder == written]
        if len(found) > 1:
            raise UsageError(f"'{written}' could be any of {', '.join(found)}; give the path instead")
        if not found:
            known = [*folders, *folders.values(), *(package.name for package in packages if package.name)]
            hint = did_you_mean(written, known) or "; `rulewalk packages` lists them"
            raise UsageError(f"no package or directory is called '{written}'{hint}")
        return found[0]

    def changed(self, ref: str) -> list[Target]:
        """What differs from the merge base with `ref`, in the checkout that the call is made in."""
        from resolver.model.errors import GitError
        from resolver.system import git

        repository, start = self.repository, ROOT
        if repository.root.checkout is None:
            checkout = self.finder.checkout_above(self.cwd)
            start = (checkout and path_below(checkout.top, repository.root.path)) or ""
        if not start:
            raise GitError(f"--changed needs a git checkout, and {repository.root.path} is not one")
        directory = os.path.join(repository.root.path, start)
        paths = [join(start, path) for path in git.changed_since(directory, git.merge_base(directory, ref))]
        return [Target(path, repository.tree.kind(path) == DIRECTORY) for path in paths]
