"""Finds the root that a path belongs to, and reads git's own files for it so that no process is needed."""

import contextlib
import os

from resolver.formats import encoding, patterns, policy
from resolver.formats.gitfiles import config_values
from resolver.model.documents import MAX_BYTES
from resolver.model.errors import FormatError, Notice, UnusableError, UsageError
from resolver.model.paths import ROOT, Location, normalise
from resolver.model.policy import POLICY_FILE
from resolver.model.tuples import NamedTuple
from resolver.system import files
from resolver.system.cache import NO_CACHE, ParseCache
from resolver.system.files import read_text


class Checkout(NamedTuple):
    top: str
    git_dir: str
    common_dir: str
    """Shared by all worktrees of the repository."""

    @property
    def is_linked(self) -> bool:
        return self.git_dir != self.common_dir

    @property
    def main_name(self) -> str:
        """The main checkout's folder name."""
        if not self.is_linked:
            return os.path.basename(self.top)
        folder, name = os.path.split(self.common_dir)
        if name.startswith("."):
            return os.path.basename(folder)
        return name.removesuffix(".git")

    @property
    def is_sparse(self) -> bool:
        if not os.path.exists(os.path.join(self.git_dir, "info", "sparse-checkout")):
            return False
        # If the repository does not say, the user's own settings may. git is then asked which files it left out.
        return self.setting("sparsecheckout") in (None, "true", "yes", "on", "1")

    def setting(self, key: str) -> str | None:
        for file in (os.path.join(self.git_dir, "config.worktree"), os.path.join(self.common_dir, "config")):
            values = config_values(read_text(file), key)
            if values:
                return values[-1].lower()
        return None

    def is_submodule_of(self, outer: "Checkout") -> bool:
        if self.is_linked:
            return False
        if self.git_dir.startswith(os.path.join(outer.git_dir, "modules", "")):
            return True
        listed = config_values(read_text(os.path.join(outer.top, ".gitmodules")), "path")
        return path_below(self.top, outer.top) in map(normalise, listed)

    def other_worktrees(self) -> list[str]:
        folder, name = os.path.split(self.common_dir)
        tops = set()
        if name == ".git":
            tops.add(folder)
        registry = os.path.join(self.common_dir, "worktrees")
        with contextlib.suppress(OSError):
            for entry in os.listdir(registry):
                pointer = read_text(os.path.join(registry, entry, "gitdir")).strip()
                if pointer:
                    tops.add(os.path.realpath(os.path.dirname(os.path.join(registry, entry, pointer))))
        return sorted(top for top in tops if top != self.top and os.path.isdir(top))


class Root(NamedTuple):
    path: str
    reason: str
    checkout: Checkout | None
    """The checkout that the root is, or lies in."""
    notices: tuple[Notice, ...] = ()

    def in_other_worktrees(self) -> list[str]:
        """Where this root lies in each of the clone's other worktrees."""
        if self.checkout is None:
            return []
        below = path_below(self.path, self.checkout.top) or "."
        return [os.path.normpath(os.path.join(top, below)) for top in self.checkout.other_worktrees()]

    @property
    def name(self) -> str:
        """What a hint calls the root package. It is the same in every worktree."""
        if self.checkout and self.checkout.top == self.path:
            return self.checkout.main_name or ROOT
        return os.path.basename(self.path) or ROOT

    @property
    def identity(self) -> str:
        """Tells this project from the others on the machine. It is the same in every worktree of a clone."""
        if self.checkout:
            return f"{os.path.realpath(self.checkout.common_dir)}\0{os.path.relpath(self.path, self.checkout.top)}"
        return self.path

    def inside(self, directory: str) -> str | None:
        """An absolute directory as a path from the root; None if it lies elsewhere."""
        return path_below(os.path.realpath(directory), self.path)


class RootFinder:
    def __init__(self, location: Location, cached: bool = False) -> None:
        self._cached = cached
        cwd, written, source = location.cwd, location.root, location.root_source
        self.cwd = cwd
        self._nearest: dict[str, Checkout | None] = {}
        self._roots: dict[Checkout, Root] = {}
        self.given: Root | None = None
        if written:
            path = os.path.realpath(os.path.join(cwd, os.path.expanduser(written)))
            if not os.path.isdir(path):
                raise UsageError(f"{source} is '{written}', which is not a directory; name the repository's folder")
            self.given = Root(path, f"given by {source}", self.checkout_above(path))

    def find(self, directory: str) -> Root | None:
        """The root for a real, absolute directory, which need not exist."""
        if self.given:
            return self.given if path_below(directory, self.given.path) else None
        checkout = self.checkout_above(directory)
        if checkout:
            if checkout not in self._roots:
                self._roots[checkout] = self._root_of(checkout)
            return self._roots[checkout]
        for above in upwards(directory):
            if os.path.lexists(os.path.join(above, POLICY_FILE)):
                return Root(above, f"the nearest directory with a {POLICY_FILE}, outside git", None)
        if path_below(directory, self.cwd):
            return Root(self.cwd, f"the current directory: no git checkout or {POLICY_FILE} is above", None)
        return None

    def checkout_above(self, directory: str) -> Checkout | None:
        unknown = []
        while directory not in self._nearest:
            above = os.path.dirname(directory)
            found = checkout_at(directory)
            if found or above == directory:
                self._nearest[directory] = found
            else:
                unknown.append(directory)
                directory = above
        self._nearest.update(dict.fromkeys(unknown, self._nearest[directory]))
        return self._nearest[directory]

    def _root_of(self, checkout: Checkout) -> Root:
        reason = "the nearest git checkout"
        while True:
            outer = self.checkout_above(os.path.dirname(checkout.top))
            if outer is None or outer == checkout or not checkout.is_submodule_of(outer):
                break
            checkout = outer
            reason = "the superproject of the submodule that holds the path"
        if checkout.is_linked:
            return Root(checkout.top, "a linked worktree, which is always its own root", checkout)
        notices: list[Notice] = []
        cache = ParseCache(checkout.git_dir) if self._cached else NO_CACHE
        for above in upwards(checkout.top)[1:]:
            if _claims(above, checkout.top, notices, cache):
                reason = "a folder of clones whose policy names this clone in [packages] include"
                return Root(above, reason, checkout_at(above))
        return Root(checkout.top, reason, checkout, tuple(notices))


def _claims(folder: str, clone: str, notices: list[Notice], cache: ParseCache) -> bool:
    path = os.path.join(folder, POLICY_FILE)
    if not os.path.isfile(path):
        return False
    text = ""
    try:
        text, _ = cache.get(encoding.decode_written, files.read(path, MAX_BYTES))
        outer = policy.build(cache.get(policy.validated, text))
    except UnusableError:
        return False
    except FormatError as error:
        if "include" in text:
            message = f"{path}:{error.line} is broken, so it claims no clone: {error.cause}"
            notices.append(Notice("outer-policy-ignored", message))
        return False
    names = (path_below(clone, folder) or "").split("/")
    excluded = patterns.Folders(outer.exclude).covers(names)
    return patterns.Folders(outer.include).names(names, any_depth=True) and not excluded


def checkout_at(directory: str) -> Checkout | None:
    """The checkout whose top is this very directory."""
    marker = os.path.join(directory, ".git")
    if not os.path.lexists(marker):
        return None
    if os.path.lexists(os.path.join(marker, "HEAD")):
        return Checkout(directory, marker, marker)
    label, _, pointer = read_text(marker).partition(":")
    if label != "gitdir" or "\0" in pointer:
        return None
    git_dir = os.path.realpath(os.path.join(directory, pointer.strip()))
    shared = read_text(os.path.join(git_dir, "commondir")).strip()
    if not os.path.isdir(git_dir) and os.path.basename(os.path.dirname(git_dir)) == "worktrees":
        shared = "../.."  # a worktree whose repository is out of sight, as in a container
    return Checkout(directory, git_dir, os.path.realpath(os.path.join(git_dir, shared)))


def path_below(path: str, directory: str) -> str | None:
    """An absolute path as a repository path from `directory`; None if it is not within it."""
    if os.path.normcase(path) == os.path.normcase(directory):
        return ROOT
    prefix = directory.removesuffix(os.sep) + os.sep
    if os.path.normcase(path[: len(prefix)]) != os.path.normcase(prefix):
        return None
    return path[len(prefix) :].replace(os.sep, "/")


def upwards(directory: str) -> list[str]:
    """An absolute directory and each one above it, nearest first."""
    found = [directory]
    while os.path.dirname(directory) != directory:
        directory = os.path.dirname(directory)
        found.append(directory)
    return found
