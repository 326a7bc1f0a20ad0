"""JSON through the standard library's C core. The `json` package imports `re`, which is slow to start."""

from __future__ import annotations

from resolver.model.errors import FormatError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from json.encoder import encode_basestring_ascii as _quote
    from typing import Any
else:
    try:
        from _json import encode_basestring_ascii as _quote
    except ImportError:
        from json.encoder import encode_basestring_ascii as _quote


_NUMBERS = (int, float)
_PIECE = 64


class _Settings:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    body = text.strip(" \t\r\n")
    try:
        value, end = __import__("_json").make_scanner(_Settings)(body, 0)
        if end == len(body):
            return value
    except Exception:
        pass  # whatever stopped the short way, `json` has the last word
    import json

    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error.msg.removesuffix(' at')}", error.lineno) from None
    except (ValueError, RecursionError):
        raise FormatError("the JSON is nested too deeply, or holds a number that is too long") from None


def loads_relaxed(text: str) -> Any:
    """JSON in which comments and trailing commas are allowed, as in Nx, Lerna and Deno settings."""
    try:
        return loads(text)
    except FormatError:
        import re

        string = r'"(?:[^"\\\n]|\\.)*+"?'
        for noise in (r"//.*|/\*(?s:.*?)(?:\*/|\Z)", r",(?=\s*+[]}])"):
            text = re.sub(f"({string})|{noise}", lambda m: m[1] or "\n" * m[0].count("\n"), text)
        return loads(text)


def compact(value: Any) -> str:
    """One line of ASCII with no spaces."""
    return _write(value, "", "", ":")


def pretty(value: Any) -> str:
    """ASCII, indented by two spaces, with a final newline."""
    return _write(value, "\n", "  ", ": ") + "\n"


def pieces(value: dict[str, Any]) -> Iterator[str]:
    """The same text as `pretty`, with each long list in parts, so that a large output is never held whole."""
    for number, (key, item) in enumerate(value.items()):
        yield f"{',' if number else '{'}\n  {_quote(key)}: "
        if not (isinstance(item, list) and item):
            yield _write(item, "\n  ", "  ", ": ")
            continue
        for start in range(0, len(item), _PIECE):
            yield ("," if start else "[") + _write(item[start : start + _PIECE], "\n  ", "  ", ": ")[1:-4]
        yield "\n  ]"
    yield "\n}\n"


def _write(value: Any, margin: str, indent: str, colon: str) -> str:
    if isinstance(value, str):
        return _quote(value if value.isascii() else well_formed(value))
    if value is None:
        return "null"
    if isinstance(value, _NUMBERS):
        return str(value).lower()
    inner, items = margin + indent, []
    if isinstance(value, dict):
        brackets = "{}"
        for (
            key,
            item,
        ) in value.items():  # the commonest values are written in place, which halves a large manifest's time
            is_plain = type(item) is str and item.isascii()
            written = _quote(item) if is_plain else "null" if item is None else _write(item, inner, indent, colon)
            items.append(f"{_quote(key)}{colon}{written}")
    else:
        brackets = "[]"
        items = _quoted(value) or [_write(item, inner, indent, colon) for item in value]
    return f"{brackets[0]}{inner}{(',' + inner).join(items)}{margin}{brackets[1]}" if items else brackets


def _quoted(values: Any) -> list[str] | None:
    """For a list that holds only ASCII text."""
    try:
        return list(map(_quote, values)) if "".join(values).isascii() else None
    except TypeError:
        return None


def well_formed(text: str) -> str:
    """`text` with each byte of a file name that is not UTF-8 spelled `\\xNN`; strict readers need that."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    except UnicodeEncodeError:
        return text.encode("utf-8", "backslashreplace").decode()
