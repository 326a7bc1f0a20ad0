"""Finds the name that a mistyped word was meant to be."""

from collections.abc import Iterable

_MAX_NAME = 300
_FEW_NAMES = 50
_NEIGHBOURS = 3


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice within a slip or two of `word`. Letter case and the choice of separator are no slip at all."""
    wanted = _letters(word[:_MAX_NAME])
    slips = min(len(wanted) // 4, 2)
    near: dict[str, str] = {}
    for choice in sorted(choices):
        other = _letters(choice)
        if other == wanted:
            return choice
        if abs(len(other) - len(wanted)) <= slips and len(set(wanted) ^ set(other)) <= 2 * slips:
            near.setdefault(other, choice)
    if not near or not slips:
        return None
    import difflib  # every gap asks for a suggestion, and few get this far

    matches = difflib.get_close_matches(wanted, near, n=1, cutoff=(len(wanted) - slips) / len(wanted))
    return next(map(near.get, matches), None)


class Spellings:
    """Names among which `closest` is asked for many words. Of a long list it gets only those that sort next to the
    word, read from the start or from the end, so that the work for a word does not grow with the list."""

    def __init__(self, names: Iterable[str]) -> None:
        self._forward = sorted((_letters(name), name) for name in names)
        self._backward = sorted((letters[::-1], name) for letters, name in self._forward)

    def closest(self, word: str) -> str | None:
        if len(self._forward) <= _FEW_NAMES:
            return closest(word, [name for _, name in self._forward])
        import bisect  # most calls do without it

        near = []
        for order, letters in ((self._forward, _letters(word)), (self._backward, _letters(word)[::-1])):
            at = bisect.bisect_left(order, (letters, ""))
            near += [name for _, name in order[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]]
        return closest(word, near)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A clause to end a message with, or nothing."""
    choice = closest(word, choices)
    return f"; did you mean '{choice}'?" if choice else ""


def _letters(word: str) -> str:
    return word.casefold().replace("-", "").replace("_", "").replace(" ", "")
