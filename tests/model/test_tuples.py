"""Ours must behave as the library's does."""

import copy
import json
import typing

import pytest

from resolver.model import tuples


class Ours(tuples.NamedTuple):
    path: str
    index: int = 1
    note: str | None = None

    @property
    def place(self):
        return f"{self.path}:{self.index}"


class Theirs(typing.NamedTuple):
    path: str
    index: int = 1
    note: str | None = None

    @property
    def place(self):
        return f"{self.path}:{self.index}"


@pytest.mark.parametrize(
    "use",
    [
        lambda kind: kind("a"),
        lambda kind: kind("a", 2),
        lambda kind: kind("a", 2, "b").place,
        lambda kind: kind("a", note="b"),
        lambda kind: kind(note="b", path="a")._asdict(),
        lambda kind: kind("a")._replace(note="b", index=3),
        lambda kind: kind._fields,
        lambda kind: hash(kind("a")),
        lambda kind: json.dumps(kind("a")),
        lambda kind: copy.deepcopy(kind("a", 2)),
        lambda kind: repr(kind("a")).removeprefix(kind.__name__),
    ],
)
def test_it_gives_the_same_values(use):
    assert use(Ours) == use(Theirs)


@pytest.mark.parametrize("kind", [Ours, Theirs])
@pytest.mark.parametrize(
    "misuse",
    [
        lambda kind: kind(),
        lambda kind: kind(index=2, note="b"),
        lambda kind: kind("a", 2, "b", "c"),
        lambda kind: kind("a", path="b"),
        lambda kind: kind("a", other="b"),
        lambda kind: kind("a")._replace(other="b"),
        lambda kind: setattr(kind("a"), "path", "b"),
    ],
)
def test_it_refuses_the_same_mistakes(kind, misuse):
    with pytest.raises((TypeError, ValueError, AttributeError)):
        misuse(kind)


@pytest.mark.parametrize("base", [tuples.NamedTuple, typing.NamedTuple])
def test_defaults_must_come_last(base):
    with pytest.raises(TypeError, match="default"):

        class Backwards(base):
            first: int = 1
            second: int


def test_too_many_fields_are_refused_with_the_remedy():
    fields = {f"field{number}": int for number in range(25)}
    with pytest.raises(TypeError, match="give _Widest more"):
        type("Wide", (tuples.NamedTuple,), {"__annotations__": fields})
