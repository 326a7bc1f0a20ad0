"""The one interface through which a repository is read, so that the disk and a commit are the same to it."""

from collections.abc import Callable

from resolver.formats import encoding
from resolver.model.errors import GitError, UnusableError
from resolver.model.paths import ROOT, composed, fold, join, parent, segments, split, unknown_lineage
from resolver.system.cache import NO_CACHE
from resolver.system.files import not_a_file

FILE, DIRECTORY, LINK, SPECIAL = "file", "directory", "link", "special"
_MAX_LINKS = 40


class Tree:
    """Subclasses give `_list`, `_read` and `_link`. Each directory is listed once."""

    def __init__(self) -> None:
        self.cache = NO_CACHE
        self._entries: dict[str, dict[str, str]] = {}
        self._folded: dict[str, dict[str, list[str]]] = {}
        self.unlistable: dict[str, str] = {}
        """Directories that could not be listed, with the cause."""
        self.git_failure: GitError | None = None
        """Set when a sparse checkout could not be filled in."""

    def _list(self, directory: str) -> dict[str, str]:
        raise NotImplementedError

    def _read(self, path: str, limit: int) -> bytes:
        raise NotImplementedError

    def _link(self, path: str) -> str:
        raise NotImplementedError

    def _reenter(self, link: str) -> str | None:
        """Where a link that is absolute, or climbs out of the root, ends up if that is inside it after all."""
        return None

    def is_ignored(self, path: str, is_directory: bool = True) -> bool:
        """Whether git ignores the path, which need not exist, and tracks nothing at or below it."""
        return False

    def is_tracked(self, path: str) -> bool:
        """Whether git tracks anything at or below the path."""
        return True

    def is_on_disk(self, path: str) -> bool:
        return False

    def is_clone(self, directory: str) -> bool:
        return False

    def is_other_root(self, directory: str) -> bool:
        """Whether paths in the directory belong to a root of their own."""
        return False

    def entries(self, directory: str) -> dict[str, str]:
        """Each name with its kind; nothing if `directory` is not one. Links are not followed."""
        if directory not in self._entries:
            for step in unknown_lineage(directory, self._entries):
                self._entries[step] = self._list(step) if self.kind(step) == DIRECTORY else {}
        return self._entries[directory]

    def leave_out(self, path: str) -> None:
        """From here on, answer as if the file were not there."""
        directory, name = split(path)
        self.entries(directory).pop(name, None)
        self._folded.pop(directory, None)

    def entries_of_one(self, directory: str, name: str) -> dict[str, str]:
        """Those of one folder in a directory that may have thousands, which a tree can then avoid listing."""
        return self.entries(self.follow(join(directory, name)))

    def kind(self, path: str) -> str | None:
        if path == ROOT:
            return DIRECTORY
        directory, name = split(path)
        return self.entries(directory).get(name)

    def spellings(self, directory: str, name: str) -> list[str]:
        """The entries that are `name` in any letter case, the exact one first."""
        if directory not in self._folded:
            folded = self._folded[directory] = {}
            for entry in self.entries(directory):
                folded.setdefault(fold(entry), []).append(entry)
        found = self._folded[directory].get(fold(name), [])
        if len(found) < 2:
            return list(found)
        return sorted(found, key=lambda entry: (entry != name, entry))

    def forms(self, directory: str, name: str) -> list[str]:
        """The entries that are `name` in any Unicode form, the exact one first."""
        return [entry for entry in self.spellings(directory, name) if composed(entry) == composed(name)]

    def follow(self, path: str) -> str:
        """`path` with no links left in it. It need not exist, but must stay inside the root."""
        if self.kind(path) in (FILE, DIRECTORY):
            return path
        real = ROOT
        pending = segments(path)[::-1]
        links = 0
        while pending:
            name = pending.pop()
            if name == "..":
                real = parent(real)
            elif self.kind(join(real, name)) != LINK:
                real = join(real, name)
            elif links == _MAX_LINKS:
                raise UnusableError(
                    "unreadable-file", f"is a loop of links, or a chain of over {_MAX_LINKS}; point it at a file"
                )
            else:
                links += 1
                real, names = self._destination(join(real, name))
                pending += [step for step in reversed(names) if step]
        return real

    def _destination(self, link: str) -> tuple[str, list[str]]:
        written = self._link(link)
        names = written.replace("\\", "/").split("/")
        if names[0] and ":" not in names[0] and names.count("..") <= len(segments(parent(link))):
            return parent(link), names
        inside = self._reenter(link)
        if inside is None:
            raise UnusableError("outside-root", "links to a place outside the root; copy the text into the repository")
        return ROOT, segments(inside)

    def read(self, path: str, limit: int) -> bytes:
        if self.kind(path) == FILE:
            return self._read(path, limit)
        real = self.follow(path)
        kind = self.kind(real)
        if kind is None:
            raise UnusableError("unreadable-file", f"links to {real}, which does not exist; fix or remove the link")
        if kind != FILE:
            raise not_a_file(kind == DIRECTORY)
        return self._read(real, limit)

    def text(self, path: str, limit: int) -> tuple[str, str]:
        """The normalised text, and the codec that it was saved in."""
        return self._decoded(encoding.decode, self.read(path, limit))

    def written_text(self, path: str, limit: int) -> tuple[str, str]:
        """The same for a file that cannot be binary, such as a rule or a manifest."""
        return self._decoded(encoding.decode_written, self.read(path, limit))

    def _decoded(self, decode: Callable[[bytes], tuple[str, str]], data: bytes) -> tuple[str, str]:
        """UTF-8 is read sooner than the cache is."""
        if encoding.is_utf8(data):
            return decode(data)
        text, codec = self.cache.get(decode, data)
        return text, codec
