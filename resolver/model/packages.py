"""Packages, and the folder names that give one its role."""

from functools import lru_cache

from resolver.model.paths import segments
from resolver.model.tuples import NamedTuple

PRODUCT, EXAMPLE, FIXTURE = "product", "example", "fixture"

_EXAMPLES = frozenset(["example", "examples", "sample", "samples", "demo", "demos"])
_PLAYGROUNDS = frozenset(["playground", "playgrounds"])
_TESTS = frozenset(["test", "tests", "fixture", "fixtures", "testdata", "test-data", "e2e", "mocks", "snapshots"])
_TEST_ENDINGS = ("-tests", "-fixtures", "-e2e")
_THIRD_PARTY = frozenset(["template", "templates", "vendor", "vendored", "third-party", "thirdparty", "3rdparty"])


class Package(NamedTuple):
    path: str
    name: str | None
    ecosystems: tuple[str, ...]
    origin: str
    role: str
    evidence: str
    """Why it is a package, for `explain`."""


def _plain(folder: str) -> str:
    return folder.lower().strip("_").replace("_", "-")


@lru_cache(maxsize=1024)
def is_fixture_folder(folder: str) -> bool:
    plain = _plain(folder)
    return folder[0] == "." or plain in _TESTS or plain in _THIRD_PARTY or plain.endswith(_TEST_ENDINGS)


@lru_cache(maxsize=1024)
def is_showcase_folder(folder: str) -> bool:
    """No workspace starts below one of these. A playground is an example too, but often a real workspace."""
    return _plain(folder) in _EXAMPLES


def role_of(path: str) -> str:
    folders = segments(path)
    # `services/vendor` and `packages/templates` are products; only what lies below such a folder is not.
    if folders and _plain(folders[-1]) in _THIRD_PARTY:
        folders.pop()
    if any(map(is_fixture_folder, folders)):
        return FIXTURE
    if any(is_showcase_folder(folder) or _plain(folder) in _PLAYGROUNDS for folder in folders):
        return EXAMPLE
    return PRODUCT
