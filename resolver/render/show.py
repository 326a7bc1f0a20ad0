"""What `show` prints: the decisions, then the text of each file, within a budget if there is one."""

from collections.abc import Callable

from resolver.formats import jsontext
from resolver.model.decisions import LOADED, OMITTED, FileUse
from resolver.model.documents import Document
from resolver.render import decisions, safe, style
from resolver.render.listing import described, loaded, note_index, on_demand, size
from resolver.render.style import Paint
from resolver.resolution.result import Result

OVER_BUDGET = "over --max-bytes"


def text(result: Result, budget: int | None = None, paint: Paint = style.plain) -> tuple[str, Result]:
    """The output, and the result with what did not fit marked as omitted."""
    listed = set(described(result))
    rest = result._replace(files=[use for use in result.files if use.document not in listed])
    head = _head(rest, paint) + on_demand(result)
    sections = {file: section(file, paint) for file in loaded(result)}
    if budget is not None and size(head + "".join(sections.values())) > budget:
        head = _head(result, paint)  # the descriptions give way to the text that applies
    whole = head + "".join(sections.values())
    index = note_index(result)
    if budget is None or size(whole + index) <= budget:
        return whole + index, result
    if size(whole) <= budget:
        return whole, result
    notes = {file: note(file) for file in sections}
    if notes:
        head += f"Left out to fit {budget:,} bytes; read these yourself:\n"
    least = head + "".join(notes.values())
    room = budget - size(least)
    if room < 0:
        return _cut(least, budget), _keeping(result, set())
    kept = fitting(result, list(sections), room, lambda file: size(sections[file]) - size(notes[file]))
    left_out = "".join(note for file, note in notes.items() if file not in kept)
    bodies = "".join(body for file, body in sections.items() if file in kept)
    return head + left_out + bodies, _keeping(result, kept)


def _head(result: Result, paint: Paint) -> str:
    lines = [*decisions.verdicts(result, paint), *decisions.remarks(result, paint), *decisions.actions(result, paint)]
    return "\n".join(lines) + "\n"


def as_json(result: Result, budget: int | None = None) -> tuple[str, Result]:
    """The manifest, with `text` in each loaded file. It is never cut, so a tiny budget can be overrun."""
    whole = _with_text(result)
    if budget is None or len(whole) <= budget:
        return whole, result
    room = budget - len(_with_text(_keeping(result, set())))
    kept = fitting(result, loaded(result), room, lambda file: len(jsontext.compact(safe.visible(file.text))))
    shown = _keeping(result, kept)
    return _with_text(shown), shown


def _with_text(result: Result) -> str:
    from resolver.render.manifest import manifest

    value = manifest(result)
    for entry, use in zip(value["files"], result.files, strict=True):
        entry["description"] = safe.visible(use.document.description) or None
        entry["text"] = None
        if use.state == LOADED:
            entry["text"] = safe.visible(use.document.text)
    assert result.notes is not None
    value["notes"] = [{"key": str(n.shortcut), "repo_path": n.directory, "cues": n.cues} for n in result.notes.listed]
    return jsontext.pretty(value)


def _keeping(result: Result, kept: set[Document]) -> Result:
    omitted = {file: FileUse(file, OMITTED, OVER_BUDGET) for file in loaded(result) if file not in kept}
    return result._replace(files=[omitted.get(use.document, use) for use in result.files])


def section(file: Document, paint: Paint = style.plain) -> str:
    return f"\n{paint(f'==> {safe.line(file.path)} <==', 'strong')}\n{safe.block(file.text).rstrip()}\n"


def note(file: Document) -> str:
    return f"  {safe.line(file.path)} ({file.size:,} bytes)\n"


def fitting(result: Result, files: list[Document], room: int, cost: Callable[[Document], int]) -> set[Document]:
    """As many whole files as fit: the required ones first, then the nearest."""
    required = {file.real for o in result.outcomes if o.decision.required for file in o.decision.documents}
    kept = set()
    for file in sorted(files, key=lambda file: (file.real not in required, -file.depth)):
        price = cost(file)
        if price <= room:
            kept.add(file)
            room -= price
    return kept


def _cut(text: str, budget: int) -> str:
    """For a budget too small for even the decisions: whole lines, holds first, and a word on the rest."""
    ending = "[cut: raise --max-bytes to see the rest]\n"
    lines = text.splitlines(keepends=True)
    room = budget - len(ending)
    first = [n for n, line in enumerate(lines) if line.startswith(("HOLD:", "Held:"))]
    kept = set()
    for number in dict.fromkeys([*first, *range(len(lines))]):
        if size(lines[number]) <= room:
            kept.add(number)
            room -= size(lines[number])
        elif number not in first:
            break
    return ("".join(lines[number] for number in sorted(kept)) + ending)[:budget]
