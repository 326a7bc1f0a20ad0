"""What both `show` and a hook say of a result: the files that load, the rules on demand and the notes in scope."""

from resolver.model.decisions import LOADED, OMITTED
from resolver.model.documents import Document
from resolver.render import safe
from resolver.resolution.result import Result

_MAX_INDEX_LINE = 120
_MAX_ON_DEMAND = 20
_MAX_DESCRIPTION = 160


def on_demand(result: Result) -> str:
    """The rules that load only when they are asked for, each with what it says that it is for."""
    files = described(result)
    if not files:
        return ""
    lines = ["Rules that load only on demand; read one if it fits your task:"]
    for file in files[:_MAX_ON_DEMAND]:
        description = file.description
        if len(description) > _MAX_DESCRIPTION:
            description = description[: _MAX_DESCRIPTION - 3] + "..."
        lines.append("  " + safe.line(f"{file.path}: {description}"))
    if len(files) > _MAX_ON_DEMAND:
        lines.append(f"  and {len(files) - _MAX_ON_DEMAND:,} more; `rulewalk show PATH --json` describes them all")
    return "\n".join(lines) + "\n"


def described(result: Result) -> list[Document]:
    """The nearest first. One whose text is sent as another file, or that is listed already, is left out."""
    known = {file.text_id for file in loaded(result)}
    files = []
    for use in sorted(result.files, key=lambda use: -use.document.depth):
        file = use.document
        if use.state == OMITTED and file.on_demand and file.description and file.text_id not in known:
            known.add(file.text_id)
            files.append(file)
    return files


def note_index(result: Result) -> str:
    if not result.notes or not (result.notes.listed or result.notes.unlisted):
        return ""
    lines = [
        "",
        "Notes in scope; read one with `rulewalk show KEY PATH`, or search with `rulewalk memory recall WORDS`:",
    ]
    for listed in result.notes.listed:
        line = str(listed.shortcut)
        if listed.cues:
            line += f" ({'; '.join(listed.cues)})"
        lines.append("  " + safe.line(line)[:_MAX_INDEX_LINE])
    if result.notes.unlisted:
        lines.append(f"  and up to {result.notes.unlisted:,} more")
    return "\n".join(lines) + "\n"


def loaded(result: Result) -> list[Document]:
    return [use.document for use in result.files if use.state == LOADED]


def size(text: str) -> int:
    return len(text.encode())
