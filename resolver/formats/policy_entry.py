"""Writes one entry of `context-rules.toml`."""

from resolver.formats.jsontext import well_formed
from resolver.model import shortcuts
from resolver.model.policy import Declaration


def entry_text(entry: Declaration, ascii_only: bool = False) -> str:
    """A `[[declare]]` entry with each list on its key's line, where tomli-w would give every item a line."""
    repos = ", ".join(map(_quoted, entry.repos))
    lines = ["[[declare]]", f"repos = [{repos}]", f"decision = {_quoted(entry.decision)}"]
    if entry.inherit_from is not None:
        lines.append(f"from = {_quoted(entry.inherit_from)}")
    for key, kind in (("rules", shortcuts.RULE), ("memory", shortcuts.MEMORY)):
        names = [_quoted(shortcut.name) for shortcut in entry.shortcuts if shortcut.kind == kind]
        if names:
            lines.append(f"{key} = [{', '.join(names)}]")
    if entry.own:
        lines.append("own = true")
    if entry.stack:
        lines.append("stack = true")
    for key, text in (("why", entry.why), ("approved", entry.approved)):
        if text is not None:
            lines.append(f"{key} = {_quoted(text)}")
    if entry.until is not None:
        lines.append(f"until = {entry.until}")
    return "\n".join([*_visible(lines, ascii_only), ""])


def _quoted(text: str) -> str:
    # Every manifest with a gap holds an entry, so a per-edit call loads tomli-w only when there is something to escape.
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    import tomli_w

    return tomli_w.dumps({"value": well_formed(text)}).removeprefix("value = ").removesuffix("\n")


def _visible(lines: list[str], ascii_only: bool) -> list[str]:
    """Escape what TOML allows but a reviewer could not see, or the file's encoding could not hold."""
    text = "".join(lines)
    if text.isascii() and text.isprintable():
        return lines
    return [_escaped(line, ascii_only) for line in lines]


def _escaped(line: str, ascii_only: bool) -> str:
    written = []
    for char in line:
        if char.isprintable() and (char.isascii() or not ascii_only):
            written.append(char)
        elif char <= "\uffff":
            written.append(f"\\u{ord(char):04X}")
        else:
            written.append(f"\\U{ord(char):08X}")
    return "".join(written)
