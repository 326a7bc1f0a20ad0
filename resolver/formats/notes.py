"""The line in a note's front matter that names its record."""

from __future__ import annotations

MARK = "rulewalk-record:"
_REACH = 2000


def record_named(text: str) -> str | None:
    """It is found also below a header that a tool has added, and among the marks of a merge conflict."""
    _, found, rest = f"\n{text[:_REACH]}".partition(f"\n{MARK}")
    name = rest.partition("\n")[0].strip(" \t\"'")
    return name if found and len(name) == 12 and not name.strip("0123456789abcdef") else None


def marked(text: str, record: str) -> str:
    from resolver.formats import frontmatter

    front = frontmatter.split(text)
    if front.fields and front.closed and text.startswith("---\n"):
        return f"---\n{MARK} {record}\n{text[4:]}"
    return f"---\n{MARK} {record}\n---\n\n{text}"


def unmarked(text: str) -> str:
    if record_named(text) is None:
        return text
    lines = text.split("\n")
    at = next(number for number, line in enumerate(lines) if line.startswith(MARK))
    is_alone = at > 0 and [line.strip() for line in lines[at - 1 : at + 2 : 2]] == ["---", "---"]
    del lines[at - is_alone : at + 1 + is_alone]
    return "\n".join(lines).lstrip("\n")
