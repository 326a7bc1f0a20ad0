"""Rewrites the policy and context files after a rename. Every other character stays as it was."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import tomlkit

from resolver.formats import pattern_writing, patterns
from resolver.formats.globs import Glob
from resolver.model import shortcuts
from resolver.model.errors import FormatError
from resolver.model.paths import ROOT, join, lineage, normalise, parent, relative, segments, within
from resolver.model.policy import EXEMPT
from resolver.model.shortcuts import MEMORY, RULE, Shortcut

_PATH_LETTER = r"[\w.+-]"
_ASCII_PATH_LETTER = r"[A-Za-z0-9_.+-]"
_ADDRESS = r"\w+://\S+"
_LISTS = {RULE: "rules", MEMORY: "memory"}


class PathRename(NamedTuple):
    old: str
    new: str

    def forward(self, path: str) -> str:
        if within(path, self.old):
            return join(self.new, relative(path, self.old))
        return path

    def backward(self, path: str) -> str:
        return PathRename(self.new, self.old).forward(path)


class ShortcutRename(NamedTuple):
    old: Shortcut
    new: Shortcut


def policy_after_path(text: str, rename: PathRename) -> str:
    """Each entry covers the new directory as it did the old. No exemption is widened to reach it."""
    mark, document = _parse(text)
    for key in ("include", "exclude"):
        _replace_items(document.get("packages", {}), key, lambda pattern: _followed(pattern, rename, widen=True))
    for entry in document.get("declare", []):
        _follow_entry(entry, rename)
    return mark + tomlkit.dumps(document)


def policy_after_shortcut(text: str, rename: ShortcutRename) -> str:
    def renamed(name: str) -> list[str]:
        if shortcuts.parse(name, rename.old.kind).key != rename.old.key:
            return [name]
        if shortcuts.kind_of(name.strip()):
            return [str(rename.new)]
        return [rename.new.name]

    mark, document = _parse(text)
    for entry in document.get("declare", []):
        _replace_items(entry, _LISTS[rename.old.kind], renamed)
    return mark + tomlkit.dumps(document)


def exemption_leaves(repos: Sequence[str], rename: PathRename) -> bool:
    """Whether an exemption covered the directory, and does not once its patterns have followed the rename."""
    before = patterns.Folders(repos)
    after = patterns.Folders(new for old in repos for new in _followed(old, rename, widen=False))
    return before.covers(segments(rename.old)) and not after.covers(segments(rename.new))


def escaped(repos: Sequence[str], rename: PathRename, directories: Iterable[str]) -> str | None:
    """The first of the moved directories that patterns which stay as they are covered only under its old name."""
    folders = patterns.Folders(repos)
    for directory in directories:
        if folders.covers(segments(rename.backward(directory))) and not folders.covers(segments(directory)):
            return directory
    return None


def _parse(text: str) -> tuple[str, Any]:
    """Any byte-order mark, and a document that remembers its comments and layout."""
    body = text.lstrip("\ufeff")
    return text.removesuffix(body), tomlkit.parse(body)


def _follow_entry(entry: Any, rename: PathRename) -> None:
    is_exemption = entry["decision"].strip().lower() == EXEMPT
    _replace_items(entry, "repos", lambda pattern: _followed(pattern, rename, widen=not is_exemption))
    lender = normalise(entry.get("from", "").strip())
    if lender and within(lender, rename.old):
        entry["from"] = rename.forward(lender)


def _replace_items(table: Any, key: str, replace: Callable[[str], list[str]]) -> None:
    """Put one or more texts in the place of each. One text stands for a list of one."""
    value = table.get(key, [])
    if isinstance(value, str):
        first, *more = replace(str(value))
        if more:
            table[key] = [first, *more]
        elif first != value:
            table[key] = first
        return
    for index in reversed(range(len(value))):
        first, *more = replace(str(value[index]))
        if first != value[index]:
            value[index] = first
        for text in reversed(more):
            if text not in value:
                value.insert(index + 1, text)


def _followed(written: str, rename: PathRename, widen: bool) -> list[str]:
    """The patterns that say of the new directory what `written` said of the old."""
    choices = patterns.parse(written)
    if len(choices) > 1:
        choices = choices[:-1]  # the last is the text with its braces unexpanded
    sign = ""
    if choices[0].negated:
        sign = "!"
    old = segments(rename.old)
    new = pattern_writing.literally(rename.new)
    kept, added = [], []
    for choice in choices:
        if choice.parts[: len(old)] == old:
            kept.append("/".join([new, *choice.parts[len(old) :]]))
            continue
        kept.append("/".join(choice.parts) or ROOT)
        if widen or choice.negated:
            added += [join(new, rest) for rest in _lost_endings(choice.parts, rename)]
    if any(choice.parts[: len(old)] == old for choice in choices):
        return [sign + pattern for pattern in dict.fromkeys(kept + added)]
    return [written, *(sign + pattern for pattern in dict.fromkeys(added))]


def _lost_endings(parts: list[str], rename: PathRename) -> list[str]:
    """What the pattern matches below the old directory, and does not match below the new."""
    still = _endings(parts, rename.new)
    if ROOT in still:
        return []
    return [rest for rest in _endings(parts, rename.old) if rest not in still]


def _endings(parts: list[str], directory: str) -> list[str]:
    """What is left of a pattern once it has passed through the directory; `.` if it covers all of it."""
    names = segments(directory)
    if parts and Glob(parts).depths(names):
        return [ROOT]
    found = []
    for count in range(1, len(parts)):
        if not Glob(parts[:count]).matches(names):
            continue
        if parts[count - 1] == "**":
            found.append("/".join(parts[count - 1 :]))
        else:
            found.append("/".join(parts[count:]))
    return found


def text_after_shortcut(text: str, rename: ShortcutRename) -> str:
    """Rewrites `@rule:old`, and `.engineeringrules/old.md` wherever that folder is."""

    def renamed(match: re.Match[str]) -> str:
        name = match[0].rstrip("-_./")
        try:
            found = shortcuts.parse(name)
        except FormatError:
            return match[0]
        if found.key != rename.old.key:
            return match[0]
        return str(rename.new) + match[0][len(name) :]

    letter = _letter_of(rename.old.stem)
    text = re.sub(rf"@(?i:{rename.old.kind}):(?:{letter}|/)+", renamed, text)
    file = rf"(?<!{letter}){re.escape(rename.old.file)}(?![A-Za-z0-9_])"
    return re.sub(file, lambda _: rename.new.file, text)


def text_after_path(text: str, file: str, rename: PathRename, exists: Callable[[str], bool]) -> str:
    """Rewrites each path that the rename broke, as seen from the directory that it was written from."""
    bases = lineage(parent(file))

    def renamed(match: re.Match[str]) -> str:
        written = match[0].rstrip(".")
        is_marked = text.endswith(("`", "](", "mdc:"), 0, match.start())
        if match["address"] or not written or not ("/" in written or is_marked):
            return match[0]
        return _path_after(written, bases, rename, exists) + match[0][len(written) :]

    letter = _letter_of(rename.old + file)
    own_names = "|".join(map(re.escape, segments(rename.old)))  # they may hold any character
    name = rf"(?:(?:{own_names})(?!{letter})|{letter}+)"
    return re.sub(rf"(?P<address>{_ADDRESS})|(?<![/}}])(?:(?<!\*)/)?{name}(?:/{name})*/?", renamed, text)


def _letter_of(name: str) -> str:
    """Chinese and Japanese put no space after a name, so an ASCII name ends at the first other letter."""
    if name.isascii():
        return _ASCII_PATH_LETTER
    return _PATH_LETTER


def _path_after(written: str, bases: list[str], rename: PathRename, exists: Callable[[str], bool]) -> str:
    if written.startswith("/"):
        bases = [ROOT]
    for base in bases:
        if _leads_somewhere(normalise(written, base), rename, exists):
            return written
        before = normalise(written, rename.backward(base))
        if before is None:
            continue
        after = rename.forward(before)
        names_the_old = within(before, rename.old) and not within(base, rename.new)
        if names_the_old or (written.startswith("../") and exists(after)):
            return _spelled_like(written, posixpath.relpath(f"/{after}", f"/{base}"))
    return written


def _leads_somewhere(path: str | None, rename: PathRename, exists: Callable[[str], bool]) -> bool:
    return path is not None and not within(path, rename.old) and exists(path)


def _spelled_like(written: str, path: str) -> str:
    if written.startswith("/"):
        path = f"/{path}"
    elif written.startswith("./") and not path.startswith("../"):
        path = f"./{path}"
    if written.endswith("/"):
        path += "/"
    return path
