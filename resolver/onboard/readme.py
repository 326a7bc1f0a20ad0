"""The sentence in which a README says what the project is."""

from __future__ import annotations

import re

from resolver.formats import frontmatter, markdown
from resolver.onboard.sources import Sources

_IMAGE = re.compile(r"!\[[^]]{0,300}\](?:\([^)]{0,500}\)|\[[^]]{0,100}\])")
_LINK = re.compile(r"\[([^]]{0,300})\](?:\([^)]{0,500}\)|\[[^]]{0,100}\])")
_MARKS = re.compile(r"<[^<>]{0,500}>|\*+|(?<!\w)_+|_+(?!\w)")
_SENTENCE = re.compile(r".{20,}?(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!](?= [A-Z`\[]|$)")
_NOT_A_PURPOSE = re.compile(r"(?i)(?:see|note|warning|this (?:readme|document|file|page)|please|to |for |if |run )")
_INTRODUCTION = re.compile(r"(?i)\W{0,4}(?:intro|about|overview|what is|description)")
_MAX_LINES = 100


def purpose(sources: Sources, directory: str) -> tuple[str, str] | None:
    """The sentence and its file."""
    for name in sources.tree.spellings(directory, "README.md")[:1]:
        if (file := sources.first(directory, name)) and (found := _opening(sources.text(file))):
            return found, file
    return None


def _opening(text: str) -> str | None:
    """From the text under the title, or an introduction. Any other section speaks of something else."""
    head = "\n".join(frontmatter.split(text).body.split("\n")[:_MAX_LINES])
    top, *sections = head.split("\n## ")
    top = re.split(r"(?m)^# .*", top, maxsplit=1)[-1]
    introductions = [section.partition("\n")[2] for section in sections if _INTRODUCTION.match(section)]
    for paragraph in paragraphs("\n\n".join([top, *introductions])):
        if (found := first_sentence(paragraph)) and not _NOT_A_PURPOSE.match(found):
            return found
    return None


def paragraphs(text: str) -> list[str]:
    """Running prose only: no headings, lists, quotes, tables, HTML or code."""
    found = []
    for block in re.split(r"\n\s*\n", re.sub(r"(?ms)^```.*?(?:^```|\Z)|<!--.*?(?:-->|\Z)|^#[^\n]*", "", text[:20_000])):
        if not re.match(r"\s*(?:[<>|]|[-*+] |\d+\. |\[[^]]*\]:)|    ", block) and markdown.has_text(block):
            found.append(block)
    return found


def plain(text: str) -> str:
    """Markdown as the words that it shows."""
    return re.sub(r"[ \t\n]+", " ", _MARKS.sub("", _LINK.sub(r"\1", _IMAGE.sub("", text[:4000])))).strip()


def first_sentence(paragraph: str) -> str | None:
    found = _SENTENCE.match(plain(paragraph))
    return found[0] if found and " | " not in found[0] and found[0].count(" ") >= 3 else None
