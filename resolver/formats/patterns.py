"""The pattern lists that users write: `repos`, `[packages]` and a rule's `paths:`."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from resolver.formats.globs import ANY_DEPTH, ANY_FILE, Allowance, Glob, GlobSet, is_wild, needing_one_more
from resolver.model.errors import FormatError
from resolver.model.paths import ROOT, segments

MAX_PATTERNS = 20_000
TOO_MANY = f"more than {MAX_PATTERNS:,} patterns once braces are expanded; use * to cover more with fewer"


class Pattern:
    """One alternative of one written pattern."""

    def __init__(self, written: str, negated: bool, text: str) -> None:
        self.written = written
        self.negated = negated
        self.parts = [part for part in text.split("/") if part not in ("", ".")]
        self.anchored = "/" in text.rstrip("/")
        self.folders_only = text.endswith("/")

    @property
    def file_parts(self) -> list[str]:
        """The segments that it has in a rule's scope."""
        if self.anchored and self.parts:
            return needing_one_more(self.parts)
        return needing_one_more([ANY_DEPTH, *self.parts])


def parse(written: str, allowance: Allowance | None = None) -> list[Pattern]:
    text = written.strip()
    if not text.isprintable() and any(char < " " for char in text):
        raise FormatError(
            f"the pattern {written!r} holds a control character; in double quotes a backslash starts "
            "an escape, so write / between folders"
        )
    negated = text.startswith("!")
    body = text.removeprefix("!").strip().replace("\\", "/")
    if not body:
        raise FormatError("a pattern is empty; write a folder such as services/*, or . for the root package")
    if body[1:3] == ":/" or ".." in body.split("/"):
        raise FormatError(f"the pattern '{written}' leaves the repository; write it from the root, with no ..")
    choices = (allowance or Allowance()).expand(body)
    if choices == [body]:
        return [Pattern(written, negated, body)]
    # The unexpanded text is an alternative too, for a folder whose name holds braces.
    return [Pattern(written, negated, choice) for choice in dict.fromkeys([*choices, body])]


def parse_all(written: Iterable[str]) -> list[Pattern]:
    patterns: list[Pattern] = []
    allowance = Allowance()
    for text in written:
        patterns += parse(text, allowance)
        if len(patterns) > MAX_PATTERNS:
            raise FormatError(TOO_MANY)
    return patterns


class FolderLists:
    """Lists of patterns that match directories from the root. In each list, the last one that matches decides."""

    def __init__(self, lists: Iterable[Iterable[str]]) -> None:
        self.lists = [parse_all(written) for written in lists]
        self._patterns = [(number, pattern) for number, patterns in enumerate(self.lists) for pattern in patterns]
        self._globs = GlobSet(pattern.parts for _, pattern in self._patterns)
        self._covering: dict[tuple[frozenset[int], bool], tuple[int, ...]] = {}

    def covering(self, directory: str, root_owned: bool) -> tuple[int, ...]:
        """The lists for which the directory is a match or lies below one. `.` covers what the root package owns."""
        key = self._globs.covering(directory), root_owned
        if key not in self._covering:
            self._covering[key] = self._deciding(at for at in key[0] if root_owned or self._patterns[at][1].parts)
        return self._covering[key]

    def naming(self, directory: str, any_depth: bool) -> tuple[int, ...]:
        """The lists for which the directory itself is a match. Patterns with `**` count only given `any_depth`."""
        covering = self._globs.covering(directory)
        found = [at for at in self._globs.matching(directory) if _names(self._patterns[at][1], directory, any_depth)]
        if not found:
            return ()
        exceptions = [at for at in covering if self._patterns[at][1].negated and self._patterns[at][1].parts]
        return self._deciding(found + exceptions)

    def _deciding(self, matches: Iterable[int]) -> tuple[int, ...]:
        last = dict(self._patterns[at] for at in sorted(matches))
        return tuple(number for number, pattern in last.items() if not pattern.negated)


def _names(pattern: Pattern, directory: str, any_depth: bool) -> bool:
    """Whether a pattern that matches the directory counts as naming it."""
    if pattern.negated or (ANY_DEPTH in pattern.parts and not any_depth):
        return False
    return pattern.parts[-1:] != [ANY_DEPTH] or Glob(needing_one_more(pattern.parts)).matches(segments(directory))


class Folders:
    """One such list, for a directory that is given as its names."""

    def __init__(self, written: Iterable[str]) -> None:
        self._list = FolderLists([written])
        self.patterns = self._list.lists[0]

    def covers(self, names: Sequence[str], root_owned: bool = False) -> bool:
        return bool(self._list.covering("/".join(names) or ROOT, root_owned))

    def names(self, names: Sequence[str], any_depth: bool) -> bool:
        return bool(self._list.naming("/".join(names) or ROOT, any_depth))

    def may_cover_below(self, names: Sequence[str]) -> bool:
        return self._wanted.may_match_below("/".join(names) or ROOT)

    @cached_property
    def _wanted(self) -> GlobSet:
        return GlobSet(pattern.parts for pattern in self.patterns if not pattern.negated)

    @property
    def spelled_out(self) -> list[str]:
        """The directories below the root that a pattern names with no wildcard."""
        return ["/".join(one.parts) for one in self.patterns if one.parts and not any(map(is_wild, one.parts))]


class Files:
    """A rule's scope: patterns that match files, as gitignore's do."""

    def __init__(self, written: Iterable[str]) -> None:
        patterns = parse_all(written)
        self._globs = [(pattern, Glob(pattern.file_parts)) for pattern in reversed(patterns)]
        self._only_exceptions = all(pattern.negated for pattern in patterns)

    def __call__(self, path: str, is_directory: bool) -> bool:
        """A directory is in scope when every file in it would be, whatever its name."""
        if is_directory:
            names = [*segments(path), ANY_FILE]
        else:
            names = path.split("/")
        for pattern, glob in self._globs:
            depths = glob.depths(names)
            if depths and not (pattern.folders_only and depths[0] == len(names)):
                return not pattern.negated
        return self._only_exceptions
