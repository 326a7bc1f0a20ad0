"""Values from git's configuration files, `.gitmodules` among them."""

from __future__ import annotations


def values(text: str, key: str) -> list[str]:
    """Every value of the lower-case `key`, in any section. A key with no value is `true`."""
    found = []
    for line in text.split("\n"):
        name, equals, value = line.partition("=")
        if name.strip().lower() == key:
            value = value.strip()
            if value.startswith('"'):
                value = value[1 : value.rfind('"') or None].replace('\\"', '"').replace("\\\\", "\\")
            else:
                value = value.partition("#")[0].partition(";")[0].strip()
            found.append(value if equals else "true")
    return found
