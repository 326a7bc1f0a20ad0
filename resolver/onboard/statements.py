"""The command lines that a repository writes down in its guides for contributors and agents."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from resolver.formats import markdown
from resolver.model.paths import ROOT, join, normalise, parent
from resolver.onboard.evidence import Sources

AGENT_GUIDES = ("AGENTS.md", "CLAUDE.md", "copilot-instructions.md")
OTHER_GUIDES = ("CONTRIBUTING.md", "DEVELOPMENT.md", "DEVELOPING.md", "DEVELOPER.md", "TESTING.md", "HACKING.md")
READMES = ("README.md",)
ANY_PACKAGE = "<package>"
"""The directory of a command that is run in one package after another."""
_ROOT_FOLDERS = (ROOT, ".github", ".claude", "docs")
_MAX_LINE = 300
_MAX_STATEMENTS = 2000
_COMPOUND = re.compile(r"^\s*(?:if|for|while|case|pushd|function)\b|<<|\(\s*cd ", re.MULTILINE)
_WARNS = re.compile(
    r"(?i)\b(?:never|not|avoid|instead of|deprecated|bad|wrong|legacy|no longer)\b|n['\u2019]t\b|[❌🚫⛔]"
)
_INTRODUCES = re.compile(r"(?i)(?:^|[:|,(-]|\b(?:run|use|with|via))[ *_]*$")
_FORBIDS = re.compile(r"(?i)\b(?:never|do not|don['\u2019]t|must not)[*_]* (?:run|use)[*_]* [*_]*`([^`\n]{1,100})`")
_FOR_CONTRIBUTORS = re.compile(r"(?i)\b(?:test(?:s|ing)?|lint(?:ing)?|develop(?:ing|ment)|contribut(?:ing|e))\b")
_KEEPS_A_LOG = re.compile(r"(?: 2>&1)?(?: \| tee [\w./-]+)?$")
_IN_EACH_PACKAGE = re.compile(r"melos exec (?:\S+ )*?-- (.*)")
_GRADLE_TASKS = re.compile(r"(\./gradlew|gradle)((?: [\w:][\w:-]*+){2,})")


class Statement(NamedTuple):
    file: str
    cwd: str
    """Its last folder may be a placeholder, such as `<name>`."""
    command: str
    scope: str | None
    """The directory that its guide speaks for. None in CI, where a step speaks for itself alone."""


def in_guides(sources: Sources, directory: str, names: tuple[str, ...]) -> list[Statement]:
    """Those in code blocks, then those in running text."""
    blocks: list[Statement] = []
    spans: list[Statement] = []
    for file in _guides(sources, directory, names):
        text = sources.text(file)
        if names == READMES:
            text = _for_contributors(text)
        for is_block, script in _guide_scripts(text):
            steps = simple_commands(sources, script, directory, is_guide=True)
            found = blocks if is_block else spans
            found += [Statement(file, *step, directory) for step in steps]
    return (blocks + spans)[:_MAX_STATEMENTS]


def forbidden(sources: Sources, directory: str) -> dict[str, str]:
    """The commands that the directory's guides say never to run, each with its guide."""
    files = _guides(sources, directory, AGENT_GUIDES + OTHER_GUIDES)
    return {command.strip(): file for file in files for command in _FORBIDS.findall(sources.text(file))}


def _for_contributors(text: str) -> str:
    """The sections of a README that are about working on the project. The rest is about using it."""
    sections = re.split(r"(?m)^(?=##+ )", text)[1:]
    return "".join(section for section in sections if _FOR_CONTRIBUTORS.search(section.partition("\n")[0]))


def _guides(sources: Sources, directory: str, names: tuple[str, ...]) -> Iterator[str]:
    folders = _ROOT_FOLDERS if directory == ROOT else (directory,)
    for name, folder in product(names, folders):
        yield from (join(folder, spelling) for spelling in sources.tree.spellings(folder, name))


def _guide_scripts(text: str) -> Iterator[tuple[bool, str]]:
    """Each code block and each code span, less those that the text warns against."""
    pieces = list(markdown.pieces(text))
    warned = _warned_spans(pieces)
    block: list[str] = []
    before = ""
    last_line = 0
    for kind, piece, number in [*pieces, (markdown.PROSE, "", 0)]:
        if block and (kind != markdown.CODE or number != last_line + 1):
            introduction = re.split(r"[.!]\s|\n", before.strip())[-1]
            if not _WARNS.search(introduction):
                yield True, _without_comments(block)
            block = []
        last_line = number
        if kind == markdown.CODE:
            block.append(piece)
        elif kind == markdown.PROSE:
            before = piece
        elif " " not in piece and not piece.startswith(("./", "bin/")):
            continue  # one word is more often a name than a command
        elif _INTRODUCES.search(before[-20:]) and (number, piece) not in warned:
            yield False, piece


def _warned_spans(pieces: list[tuple[str, str, int]]) -> set[tuple[int, str]]:
    """The code spans that share a sentence with a word of warning, each with its line."""
    lines: dict[int, str] = defaultdict(str)
    for kind, piece, start in pieces:
        if kind == markdown.PROSE:
            for number, line in enumerate(piece.split("\n"), start):
                lines[number] += line
        elif kind != markdown.CODE:
            lines[start] += f"`{piece}`"
    found: set[tuple[int, str]] = set()
    for number, line in lines.items():
        if "`" not in line:
            continue
        for sentence in re.split(r"[.!] (?=[A-Z])", line):
            parts = sentence.split("`")
            if _WARNS.search(" ".join(parts[::2])):
                found.update((number, span) for span in parts[1::2])
    return found


def _without_comments(lines: list[str]) -> str:
    """A comment that warns takes its own line with it, or the lines below it."""
    kept = []
    is_warned = False
    for line in lines:
        command, _, comment = line.lstrip(" \t>").removeprefix("$ ").partition("#")
        if not command.strip():
            is_warned = bool(_WARNS.search(comment))
        elif not is_warned and not _WARNS.search(comment):
            kept.append(command.rstrip())
    return "\n".join(kept)


def simple_commands(sources: Sources, script: str, start: str, is_guide: bool) -> Iterator[tuple[str, str]]:
    """Each simple command with its directory. In a guide, each `cd` may start again from the top."""
    if _COMPOUND.search(script):
        return
    cwd: str | None = start
    for line in script.replace("\\\n", " ").split("\n"):
        before = cwd
        for part in line.split("&&"):
            command = " ".join(part.split())
            if command.startswith("cd ") and is_guide:
                cwd = _first_directory(sources, command[3:], [cwd, start, ROOT])
            elif command.startswith("cd ") and cwd:
                cwd = directory_of(command[3:], cwd)
            elif cwd and 0 < len(command) <= _MAX_LINE:
                yield from _separately(cwd, _KEEPS_A_LOG.sub("", command))
        if is_guide and "&&" in line:  # such a line stands alone
            cwd = before


def _separately(cwd: str, command: str) -> Iterator[tuple[str, str]]:
    """What melos runs in each package, or each of the tasks that Gradle is given."""
    in_each = _IN_EACH_PACKAGE.fullmatch(command)
    gradle = _GRADLE_TASKS.fullmatch(command)
    if in_each:
        yield ANY_PACKAGE, in_each[1].strip("\"'")
    elif gradle:
        yield from ((cwd, f"{gradle[1]} {task}") for task in gradle[2].split())
    else:
        yield cwd, command


def _first_directory(sources: Sources, written: str, bases: list[str | None]) -> str | None:
    for base in filter(None, bases):
        path = directory_of(written, base)
        if path and sources.tree.entries(parent(path) if is_placeholder(path.rpartition("/")[2]) else path):
            return path
    return None


def is_placeholder(word: str) -> bool:
    return bool(re.fullmatch(r"(?:@[\w.-]+/)?[\w.-]*[<\[{][\w -]+[>\]}]", word))


def directory_of(written: str, base: str) -> str | None:
    written = written.strip("\"'")
    if "$" in written or written.startswith(("/", "~")):
        return None
    return normalise(written, base)
