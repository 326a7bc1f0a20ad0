"""Shortcuts such as `@rule:testing-rules`, and the files that they stand for."""

from functools import lru_cache

from resolver.model.errors import FormatError, UsageError
from resolver.model.paths import fold
from resolver.model.tuples import NamedTuple

RULE, MEMORY, INSTRUCTION = "rule", "memory", "instruction"
FOLDERS = {RULE: ".engineeringrules", MEMORY: ".memory"}
_BRIEF = "repository-context"
_NOT_IN_NAMES = frozenset(':*?"<>|,@')
_remembered = lru_cache(maxsize=4096)  # a policy and a batch use the same few shortcuts over and over


class Shortcut(NamedTuple):
    kind: str
    stem: str
    """The file's path below its folder, without `.md`, in the letter case that was written."""

    @property
    @_remembered
    def key(self) -> tuple[str, str]:
        """Equal for all spellings of one shortcut."""
        return self.kind, fold(self.stem)

    @property
    @_remembered
    def name(self) -> str:
        """The name as it is shown, and written in a policy."""
        standard = _STANDARD.get(self.key, self)
        return "repo" if standard is BRIEF else standard.stem

    @property
    @_remembered
    def file(self) -> str:
        """The file that it stands for, relative to the directory that holds it."""
        return f"{FOLDERS[self.kind]}/{_STANDARD.get(self.key, self).stem}.md"

    @property
    @_remembered
    def order(self) -> tuple[str, int, str]:
        """Memory before rules, and the standard ones of each kind first."""
        standard = _STANDARD.get(self.key)
        return self.kind, STANDARD.index(standard) if standard else len(STANDARD), fold(self.stem)

    @property
    def is_note(self) -> bool:
        """Any memory but the brief and the design principles."""
        return self.kind == MEMORY and self.key not in _STANDARD

    def __str__(self) -> str:
        return f"@{self.kind}:{self.name}"


BRIEF = Shortcut(MEMORY, _BRIEF)
STANDARD = (
    BRIEF,
    Shortcut(MEMORY, "design-principles"),
    Shortcut(RULE, "coding-rules"),
    Shortcut(RULE, "testing-rules"),
)
_STANDARD = {shortcut.key: shortcut for shortcut in STANDARD}


def kind_of(text: str) -> str | None:
    """The kind of shortcut that `text` starts as, if any."""
    prefix, colon, _ = text[:8].lower().partition(":")
    if colon and prefix in ("@rule", "@memory"):
        return prefix[1:]
    return None


@_remembered
def parse(text: str, kind: str | None = None) -> Shortcut:
    """Read `@rule:x`. Given a `kind`, a bare `x` will do. Either may end in `.md`."""
    name = text.strip()
    written = kind_of(name)
    if written:
        if kind not in (None, written):
            raise FormatError(f"{name} is not a {kind} shortcut")
        kind = written
        name = name.partition(":")[2].strip()
    if kind is None:
        raise FormatError(f"'{text}' is not a shortcut; write @rule:NAME or @memory:NAME")
    name = name.replace("\\", "/")
    stem = name[:-3] if name.lower().endswith(".md") else name
    if any(not part or part[0] == "." for part in stem.split("/")):
        raise FormatError(
            f"'{text}' does not name a file inside {FOLDERS[kind]}/; write a name such as "
            "testing-rules or glossary/tenant, with no part empty or starting with a dot"
        )
    for char in stem:
        if char in _NOT_IN_NAMES or char < " ":
            raise FormatError(f"{text!r} holds {char!r}, which a name cannot; write each name on its own")
    if kind == MEMORY and stem.lower() == "repo":
        return BRIEF
    return Shortcut(kind, stem)


def as_shortcut(word: str) -> Shortcut | None:
    """None for an argument that is a path. `@scope/pkg` is a path, but `@rules:x` is a slip."""
    if kind_of(word):
        try:
            return parse(word)
        except FormatError as error:
            raise UsageError(error.cause) from None
    prefix, colon, name = word.partition(":")
    if colon and "/" not in prefix:
        from resolver.model.spelling import closest

        meant = "@memory" if prefix == "@memories" else closest(prefix, ("@rule", "@memory"))
        if meant:
            raise UsageError(f"'{word}' is not a shortcut; did you mean '{meant}:{name}'? For a file, write ./{word}")
    return None


def in_context_folder(path: str) -> bool:
    """Whether `path` is, or lies below, a `.memory` or `.engineeringrules` folder."""
    wrapped = f"/{path.lower()}/"
    return "/.memory/" in wrapped or "/.engineeringrules/" in wrapped
