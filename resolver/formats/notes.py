"""The line in a note's front matter that names its record."""

from resolver.formats import frontmatter
from resolver.model.documents import RECORD_MARK

_SEARCHED_LENGTH = 2000


def record_named(text: str) -> str | None:
    """The record's id. It is found also below a header that a tool has added, and inside a merge conflict."""
    _, _, rest = f"\n{text[:_SEARCHED_LENGTH]}".partition(f"\n{RECORD_MARK}")
    name = rest.partition("\n")[0].strip(" \t\"'")
    if len(name) == 12 and set(name) <= set("0123456789abcdef"):
        return name
    return None


def marked(text: str, record: str) -> str:
    """The text with the line added, to its own front matter if it has any."""
    front = frontmatter.split(text)
    if front.fields and front.closed and text.startswith("---\n"):
        return f"---\n{RECORD_MARK} {record}\n{text[4:]}"
    return f"---\n{RECORD_MARK} {record}\n---\n\n{text}"


def unmarked(text: str) -> str:
    """The text without the line, and without front matter that held nothing else."""
    if record_named(text) is None:
        return text
    lines = text.split("\n")
    at = next(number for number, line in enumerate(lines) if line.startswith(RECORD_MARK))
    if 0 < at < len(lines) - 1 and lines[at - 1].strip() == lines[at + 1].strip() == "---":
        del lines[at - 1 : at + 2]
    else:
        del lines[at]
    return "\n".join(lines).lstrip("\n")
