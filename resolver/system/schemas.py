"""The JSON Schemas: inside the package in a wheel, and beside it in a checkout."""

from __future__ import annotations

from pathlib import Path

from resolver.model.errors import UsageError

_SUFFIX = ".schema.json"


def _folder() -> Path:
    package = Path(__file__).parent.parent
    return package / "_schemas" if (package / "_schemas").is_dir() else package.parent / "schemas"


def names() -> list[str]:
    return sorted(path.name.removesuffix(_SUFFIX) for path in _folder().glob(f"*{_SUFFIX}"))


def text(name: str) -> str:
    if name not in names():
        raise UsageError(f"there is no schema '{name}'; use one of: {', '.join(names())}")
    return (_folder() / f"{name}{_SUFFIX}").read_text(encoding="utf-8")
