"""The line in a note's front matter that names its record."""

from __future__ import annotations

MARK = "rulewalk-record:"
_REACH = 2000


def record_named(text: str) -> str | None:
    """It is found also where a merge has left conflict markers around it."""
    _, found, rest = f"\n{text[:_REACH]}".partition(f"\n{MARK}")
    is_front = text.lstrip().startswith(("---", "<<<<<<<"))
    return rest.partition("\n")[0].strip(" \t\"'") if found and is_front else None


def marked(text: str, record: str) -> str:
    from resolver.formats import frontmatter

    front = frontmatter.split(text)
    if front.fields and front.closed and text.startswith("---\n"):
        return f"---\n{MARK} {record}\n{text[4:]}"
    return f"---\n{MARK} {record}\n---\n\n{text}"


def unmarked(text: str) -> str:
    if record_named(text) is None:
        return text
    lines = text.lstrip().split("\n")
    lines.remove(next(line for line in lines if line.startswith(MARK)))
    if [line.strip() for line in lines[:2]] == ["---", "---"]:
        del lines[:2]
    return "\n".join(lines).lstrip("\n")
