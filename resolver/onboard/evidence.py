"""The values that describe a repository, and the reader of the files that they come from."""

import configparser
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from resolver.formats import secrets, xmltext, yamltext
from resolver.model.documents import MAX_BYTES
from resolver.model.errors import FormatError, Notice, UnusableError
from resolver.model.paths import is_private, join, lineage
from resolver.workspace.ecosystems import dig, json_object, relaxed_json_object, toml_table
from resolver.workspace.tree import DIRECTORY, Tree

T = TypeVar("T")
Table = dict[str, Any]
_KINDS: dict[type, str] = {dict: "a table", list: "a list", str: "text"}
_XML_NAMES = (
    "artifactId description release source maven.compiler.release maven.compiler.source java.version forkCount "
    "Description ProjectReference PackageReference PackageVersion TargetFramework TargetFrameworks LangVersion "
    "Nullable TreatWarningsAsErrors ImplicitUsings EnforceCodeStyleInBuild IsTestProject"
)
MAX_PROSE = 200
HAS_THE_TASK = "that has this task"
_MARKUP = re.compile(r"[\\`*\[\]<>@]|(?<=\])\(|&(?=#?\w+;)")


@dataclass(frozen=True)
class PackageFacts:
    """A product package."""

    path: str
    name: str | None
    ecosystem: str
    """The one that it is mainly written in; empty if no toolchain knows it."""
    manifest: str
    """That ecosystem's main file here; empty if there is none."""
    workspace: str | None
    """The directory of the workspace that it starts, or is a member of."""
    tests: tuple[str, ...] = field(compare=False)
    size: int
    """How many source files it has."""
    test_directory: str
    """Its own directory, unless its tests lie outside it, as in the root's `tests/NAME`."""
    bazel_tests: str | None
    """A build file of its own that has a test rule."""
    unsupported: str | None
    """The name of its ecosystem, if that has no toolchain."""

    @property
    def top(self) -> str:
        """Its workspace's directory, or else its own."""
        return self.workspace or self.path

    @property
    def is_member(self) -> bool:
        return self.top != self.path

    @property
    def is_workspace(self) -> bool:
        return self.workspace == self.path


@dataclass(frozen=True)
class Invocation:
    """A command, and where to run it."""

    command: str
    cwd: str
    evidence: tuple[str, ...]
    template: str = ""
    """The command with `<a word>` for whatever names the package, so that like packages share one line."""
    body: str = ""
    """What it runs in the end, for a task."""
    separator: str | None = None
    """What to put before more arguments so that they reach the program in `body`; None if nothing would."""
    fix: str = ""
    """For a check, the command that fixes what it finds."""
    condition: str = ""
    """What the packages that have this command have in common, to follow the words "a package"."""
    quote: str = ""
    """Words of the line in the first file of evidence that gives the command."""
    per_directory: str = ""
    """The command that does the same for the one directory that stands at `{}`."""
    rewrites: bool = False
    task: str = ""
    """The name of the task that it calls."""

    @property
    def script(self) -> str:
        return self.body or self.command


@dataclass(frozen=True)
class Claim:
    """One line of a draft, as Markdown. Packages share it when the label and the general form are the same."""

    label: str
    text: str
    evidence: tuple[str, ...]
    template: str = ""
    is_command: bool = False
    condition: str = ""
    quote: str = ""
    """Words of the line in the evidence that it rests on. By default, those of each code span in the text."""
    task: str = ""


@dataclass(frozen=True)
class ManifestSummary:
    """What a manifest says of its package."""

    description: str = ""
    needs: Iterable[str] = ()
    """What it depends on at run time, by name or by directory."""
    described_in: str = ""
    """Where the description stands, if not in the manifest."""


class Sources:
    """Parses each file once. A broken file becomes a warning, and reads as empty."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.notices: set[Notice] = set()
        self._parsed: dict[tuple[str, object], Any] = {}
        self._found: dict[tuple[object, ...], Any] = {}
        self.has = cache(self._has)

    def once(self, find: Callable[..., T], *words: str) -> T:
        """`find(self, *words)`, kept. It is for what each package asks again of the directories above it."""
        key = (find, *words)
        if key not in self._found:
            self._found[key] = find(self, *words)
        found: T = self._found[key]
        return found

    def _has(self, path: str) -> bool:
        """An ignored file is not evidence: a teammate may not have it."""
        return self.tree.kind(path) not in (None, DIRECTORY) and not self.tree.is_ignored(path, False)

    def first(self, directory: str, *names: str) -> str | None:
        entries = self.tree.entries(directory)
        for name in names:
            if name.partition("/")[0] in entries and self.has(join(directory, name)):
                return join(directory, name)
        return None

    def upwards(self, directory: str, *names: str) -> Iterator[str]:
        """The first of these names in each directory from here to the root."""
        return filter(None, (self.first(step, *names) for step in lineage(directory)))

    def nearest(self, directory: str, *names: str) -> str | None:
        return next(self.upwards(directory, *names), None)

    def ending(self, directory: str, *suffixes: str) -> list[str]:
        paths = (join(directory, name) for name in self.tree.entries(directory) if name.endswith(suffixes))
        return sorted(filter(self.has, paths))

    def read(self, path: str) -> str:
        real = self.tree.follow(path)
        if is_private(real):
            raise UnusableError("unreadable-file", f"leads to {real}, which is never read; replace the link")
        if real != path and self.tree.is_ignored(real, False):
            raise UnusableError("unreadable-file", f"leads to {real}, which git ignores; replace the link")
        return self.tree.text(real, MAX_BYTES)[0]

    def parse(self, path: str | None, parser: Callable[[str], T]) -> T | None:
        """None if the file is absent or broken."""
        if not path or not self.has(path):
            return None
        if (path, parser) not in self._parsed:
            self._parsed[path, parser] = None
            try:
                self._parsed[path, parser] = parser(self.read(path))
            except UnusableError as error:
                self.notices.add(Notice(error.code, error.cause, path))
            except FormatError as error:
                self._warn(path, error.cause, error.line)
        parsed: T | None = self._parsed[path, parser]
        return parsed

    def text(self, path: str | None) -> str:
        return self.parse(path, str) or ""

    def data(self, path: str | None, *keys: str) -> Any:
        """The value at `keys` in a settings file, whose name tells its format."""
        return dig(self.parse(path, _parser_for(path or "")), *keys)

    def table(self, path: str | None, *keys: str) -> Table:
        return self._typed(dict, path, keys) or {}

    def items(self, path: str | None, *keys: str) -> list[Any]:
        return self._typed(list, path, keys) or []

    def string(self, path: str | None, *keys: str) -> str:
        return (self._typed(str, path, keys) or "").strip()

    def _typed(self, kind: type[T], path: str | None, keys: tuple[str, ...]) -> T | None:
        value = dig(self.data(path), *keys)
        if isinstance(value, kind):
            return value
        if path and value not in (None, ""):
            self.mistyped(path, keys, _KINDS[kind])
        return None

    def mistyped(self, path: str, keys: tuple[str, ...], wanted: str) -> None:
        what = f"'{'.'.join(keys)}'" if keys else "its content"
        line = self._line_of(path, "".join(keys[-1:]))
        self._warn(path, f"{what} is not {wanted}", line)

    def xml(self, path: str | None) -> list[xmltext.Element]:
        return self.parse(path, _elements) or []

    def quote(self, text: str, path: str) -> str:
        """Text from `path` as one line with its markup escaped; or nothing, with a warning, if it is unsafe."""
        line = re.sub(r"[ \t\n\r\xa0]+", " ", text).strip().replace("\u200d", "")
        notice = unsafe_text(line, path)
        if notice:
            first_word = line.partition(" ")[0][:20]
            self.notices.add(notice._replace(line=self._line_of(path, first_word)))
            return ""
        line = " ".join(line.replace("`", "").split())
        if len(line) > MAX_PROSE:
            line = line[:MAX_PROSE].rsplit(" ", 1)[0].rstrip(",;:") + " ..."
        return _MARKUP.sub(r"\\\g<0>", line)

    def is_safe(self, text: str, path: str) -> bool:
        """Whether text from `path` can go into a draft. If not, a warning says why."""
        notice = unsafe_text(text, path)
        if notice:
            self.notices.add(notice)
        return notice is None

    def _warn(self, path: str, cause: str, line: int | None) -> None:
        self.notices.add(Notice("manifest-invalid", f"{cause}; fix it, since nothing is drafted from it", path, line))

    def _line_of(self, path: str, word: str) -> int | None:
        text = self.text(path)
        if word not in text:
            return None
        return text.count("\n", 0, text.index(word)) + 1


def unsafe_text(text: str, path: str) -> Notice | None:
    """Why a line of text cannot go into a draft, if it cannot."""
    for kind, _, _ in secrets.find(text):
        return Notice("secret", f"holds {kind}, which is left out of the drafts; revoke and remove it", path)
    if not text.isprintable():
        return Notice("hidden-text", "has invisible characters in text that is left out of the drafts", path)
    return None


def unique(*items: str | None) -> tuple[str, ...]:
    """The items in order, without repeats and empty ones."""
    return tuple(dict.fromkeys(filter(None, items)))


def strings(value: object) -> list[str]:
    """A setting that is text or a list of text, as a list."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def tables(value: object) -> list[Table]:
    """The tables in a list, or among the values of a table."""
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _parser_for(path: str) -> Callable[[str], Any]:
    if path.endswith("package.json"):
        return json_object
    if path.endswith((".json", ".jsonc")):
        return relaxed_json_object
    if path.endswith(".toml"):
        return toml_table
    if path.endswith((".ini", ".cfg", ".flake8", ".editorconfig")):
        return _ini
    return _json_or_yaml


def _json_or_yaml(text: str) -> Any:
    if text.lstrip().startswith(('{"', "{\n")):
        return relaxed_json_object(text)
    return yamltext.loads(text)


def _ini(text: str) -> Table:
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True, inline_comment_prefixes=("#",))
    try:
        parser.read_string(f"[preamble]\n{text}")
    except (configparser.Error, AttributeError) as error:  # the second, for a continued key that has no value
        errors = getattr(error, "errors", None)
        raise FormatError("not valid INI", errors[0][0] - 1 if errors else None) from None
    return {name: dict(parser[name]) for name in parser.sections()}


def _elements(text: str) -> list[xmltext.Element]:
    return xmltext.elements(text, tuple(_XML_NAMES.split()))
