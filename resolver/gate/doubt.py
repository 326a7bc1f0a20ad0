"""Signs that a sentence does not claim that a path or command exists."""

import re

_HEDGE = re.compile(
    r"(?i)\b(?:e\.g\b|examples?\b(?!/)|for instance|such as|like\b|creat|generat|writ(?:es|ten)\b|emit|produc(?:e|ing)|"
    r"outputs?\b|sav(?:e|ing)|new\b|remov|delet|renam|moved?\b|formerly|old\b|legacy|deprecat|no longer|there is no|"
    r"instead|rather than|do(?:es)?(?: not|n.t) (?:use|add|put|run|exist)|never (?:use|add|put|run)|optional|"
    r"if (?:it |there |present)|upstream|will be|planned|add (?:a|an|one|it|them)\b)"
)
_STAND_IN = re.compile(
    r"(?i)(?<![a-z])(?:foo|bar|baz|xxx+|xyz|nnn+|yyyy|my|your|some|example|path/to|name|placeholder)(?![a-z])|\.\.\."
)
_MAX_SENTENCE = 400
MAX_JUDGED = 1000
"""Of one file's commands, and of its missing paths. Each costs a search of its line and of the repository."""


def hedged(line: str, word: str) -> bool:
    """Whether the prose around `word` speaks of an example, or of a thing to come or gone."""
    at = max(line.find(word), 0)
    before = line[max(0, at - _MAX_SENTENCE) : at]
    after = line[at + len(word) : at + len(word) + _MAX_SENTENCE]
    sentence = re.split(r"(?<!e\.g)(?<!i\.e)\. ", before)[-1] + re.split(r"\. ", after)[0]
    return bool(_HEDGE.search(re.sub(r"`[^`]*`", "", sentence)))


def is_stand_in(word: str) -> bool:
    return bool(_STAND_IN.search(word))
