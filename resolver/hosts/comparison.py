"""What `explain --host` says that a host does by itself with each governing file."""

from resolver.hosts import Loads
from resolver.hosts.native import AT_LAUNCH, CUT, ON_EDIT, ON_READ, ON_READ_TOOL, WITH_A_FILE, Copy, loaded, when_loaded
from resolver.model.decisions import OMITTED, SHADOWED, Target
from resolver.model.documents import Document
from resolver.resolution.result import TargetContext

_WORDS = {
    WITH_A_FILE: "loaded once it works on a file that this covers",
    CUT: "CUT: it stops after {budget:,} bytes of instructions",
    ON_READ_TOOL: "loaded once it reads a file that this covers, so MISSED for a new file",
    ON_READ: "loaded once it reads a file that this covers, so MISSED for a new file",
    ON_EDIT: "loaded once it reads or has written a file that this covers",
    AT_LAUNCH: "loaded at launch",
}


def rows(
    loads: Loads, answer: TargetContext, launched_in: str | None, target: Target, copies: dict[Document, Copy]
) -> list[tuple[str, str]]:
    """Each file that governs the target, or that the host loads for it, and what the host does with it by itself."""
    found = loaded(loads, answer, launched_in, target)
    ranked = sorted(found, key=lambda file: list(_WORDS).index(found[file]))
    carriers = {file.text_id: Copy(file.path, found[file]) for file in ranked}  # a link or a copy brings the same text
    lines = []
    for file in dict.fromkeys(answer.loaded):
        carrier = carriers.get(file.text_id) or copies.get(file)
        words = "MISSED"
        if carrier:
            words = _WORDS[carrier.when].format(budget=loads.budget)
        elif when_loaded(loads, file, launched_in) and file.scope:
            words += ": it does not read the patterns as covering this path"
        if carrier and carrier.path != file.path:
            words += f", as {carrier.path}"
        lines.append((file.path, words))
    for use in answer.instructions:
        if use.state in (OMITTED, SHADOWED) and use.document in found:
            lines.append((use.document.path, f"EXTRA: it loads this too, though {use.reason}"))
    return lines
