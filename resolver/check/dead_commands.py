"""Package scripts and Make targets that a context file names and that do not exist."""

import re
from collections.abc import Iterator
from itertools import takewhile

from resolver.check.dead_paths import MAX_JUDGED, past_the_limit
from resolver.formats import citations, makefile, markdown
from resolver.model.documents import Document
from resolver.model.findings import Finding
from resolver.model.paths import lineage, within
from resolver.model.spelling import did_you_mean
from resolver.workspace.ecosystems import Folder, dig, json_object
from resolver.workspace.file_index import FileIndex

_TOOLS = ("npm ", "yarn ", "bun ", "make ")
_CALL = re.compile(r"(?:\$ +)?(?:[A-Z_]++=\S*+ +)*+(npm|pnpm|yarn|bun|make) +(.*)")
_NAME = re.compile(r"\w[\w:.-]*")
# Without `run`, a word may be a built-in or a dependency's program. These, and names with a colon, are scripts.
_USUAL_SCRIPT = re.compile(r"test|lint|build|dev|start|format|typecheck|e2e|.*:.*")
_ENGLISH = {"sure", "a", "an", "the", "it", "this", "your", "changes", "target", "targets"}
_MAX_SUGGESTIONS = 50


class DeadCommands:
    def __init__(self, file_index: FileIndex) -> None:
        self._index = file_index
        self._folders: dict[str, Folder] = {}

    def in_text(self, file: Document, pieces: list[markdown.Piece]) -> Iterator[Finding]:
        if not any(tool in file.text for tool in _TOOLS):
            return
        lines = file.text.split("\n")
        changes_directory = bool(re.search(r"\bcd ", file.text))
        seen = set()
        judged = dead = 0
        for kind, text, line in dict.fromkeys(piece for piece in pieces if piece[0] != markdown.PROSE):
            for tool, name, has_options in _calls(text):
                if (tool, name) in seen or citations.is_placeholder(name):
                    continue
                judged += 1
                if judged > MAX_JUDGED:
                    yield past_the_limit(file, line, "commands")
                    return
                if not _is_claim(kind, lines, line, text):
                    continue
                seen.add((tool, name))
                known = self._other_names(tool, name, file.directory, has_options or changes_directory)
                if known is not None:
                    dead += 1
                    what = "Make target" if tool == "make" else "package script"
                    advice = (dead <= _MAX_SUGGESTIONS and did_you_mean(name, known)) or "; update the command"
                    yield Finding("dead-command", f"there is no {what} '{name}'{advice}", file.path, line)

    def _other_names(self, tool: str, name: str, start: str, runs_anywhere: bool) -> list[str] | None:
        """The names that do exist, if there is somewhere to look and `name` is in none of those places."""
        lookup = _make_targets if tool == "make" else _package_scripts
        found = []
        for directory in self._places(start, runs_anywhere):
            if directory not in self._folders:
                self._folders[directory] = Folder(self._index.repository.tree, directory)
            names = lookup(self._folders[directory], name)
            if names and name in names:
                return None
            if names is not None:
                found.append(names)
        if not found:
            return None
        return [other for names in found for other in names]

    def _places(self, start: str, runs_anywhere: bool) -> Iterator[str]:
        yield from lineage(start)
        for file in ("package.json", *makefile.NAMES):
            yield from (path for path in self._index.by_name.get(file, ()) if runs_anywhere or within(path, start))


def _package_scripts(folder: Folder, name: str) -> list[str] | None:
    if not folder.has("package.json"):
        return None
    data = folder.parse("package.json", json_object)
    if data is None:
        return [name]
    tables = (dig(data, key) for key in ("scripts", "dependencies", "devDependencies"))
    return [key for table in tables if isinstance(table, dict) for key in table]


def _make_targets(folder: Folder, name: str) -> list[str] | None:
    file = next(filter(folder.has, makefile.NAMES), None)
    if file is None:
        return None
    parsed = folder.parse(file, makefile.parse)
    if parsed is None or parsed.includes or parsed.may_have(name) or folder.has(name):
        return [name]
    return list(parsed.recipes)


def _calls(text: str) -> Iterator[tuple[str, str, bool]]:
    """The tool, the script or target, and whether options may send it to another package."""
    if len(text) >= 1000:
        return
    for command in re.split(r"&&|\|\||[;|]", text.partition(" #")[0]):
        call = _CALL.fullmatch(command.strip())
        if not call:
            continue
        tool = call[1]
        words = list(takewhile(lambda word: word != "--", call[2].split()))
        if tool == "make":
            words = [word for word in words if not re.fullmatch(r"-j\d+|-s", word)]
        has_options = any(word.startswith("-") for word in words)
        if not words or "--if-present" in words:
            continue
        if tool != "make":
            names = _script_names(tool, words)
        elif has_options or words[0] == "=" or _ENGLISH.intersection(words):
            continue
        else:
            names = list(takewhile(_NAME.fullmatch, (word for word in words if "=" not in word)))
        yield from ((tool, name, has_options) for name in names if _NAME.fullmatch(name) and not name.isupper())


def _script_names(tool: str, words: list[str]) -> list[str]:
    if words[0] in ("--filter", "-F", "-w", "--workspace") and words[2:3] == ["run"]:
        words = words[2:]
    if words[0] in ("run", "run-script"):
        # Yarn and Bun also run a dependency's program, or a file, this way.
        return [word for word in words[1:2] if tool in ("npm", "pnpm") or _USUAL_SCRIPT.fullmatch(word)]
    if (tool, words[0]) == ("npm", "test") or (tool in ("pnpm", "yarn") and _USUAL_SCRIPT.fullmatch(words[0])):
        return words[:1]
    return []


def _is_claim(kind: str, lines: list[str], number: int, code: str) -> bool:
    """Whether the text says that the command exists."""
    if kind == markdown.SPAN:
        return not citations.is_hedged(lines, number, code)
    return citations.is_shell(lines, number)
