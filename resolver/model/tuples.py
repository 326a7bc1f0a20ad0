"""`typing.NamedTuple`, for the modules that a per-edit call loads.

The library's own compiles a constructor for each class as it is defined. For the fifty classes on that path this
takes most of the time of Python's own start, which a hook cannot spare. Type checkers see the library's.
"""

from collections import namedtuple
from typing import TYPE_CHECKING, Any, Self

# The library's getters work on any tuple, and read a field sooner than a property does.
_Widest = namedtuple("_Widest", "a b c d e f g h i j k l m n o p q r s t u v w x")
_GETTERS = [getattr(_Widest, name) for name in _Widest._fields]


class _Fields(tuple[Any, ...]):
    """A tuple with a field for each name that a subclass annotates. A name's value in the class is its default."""

    _fields: tuple[str, ...]
    _field_defaults: dict[str, Any]

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(cls.__annotations__)
        cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
        if len(cls._fields) > len(_GETTERS):
            raise TypeError(f"{cls.__name__} has more than {len(_GETTERS)} fields; give _Widest more")
        if cls._fields[len(cls._fields) - len(cls._field_defaults) :] != tuple(cls._field_defaults):
            raise TypeError(f"in {cls.__name__}, a field with no default follows one that has one")
        for number, name in enumerate(cls._fields):
            setattr(cls, name, _GETTERS[number])

    def __new__(cls, *values: Any, **named: Any) -> Self:
        if named or len(values) != len(cls._fields):
            values = cls._completed(values, named)
        return tuple.__new__(cls, values)

    @classmethod
    def _completed(cls, values: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        for name in cls._fields[len(values) :]:
            if name in named:
                values += (named.pop(name),)
            elif name in cls._field_defaults:
                values += (cls._field_defaults[name],)
        if named or len(values) != len(cls._fields):
            raise TypeError(f"{cls.__name__} takes one value for each of {', '.join(cls._fields)}")
        return values

    def _replace(self, **changes: Any) -> Self:
        values = list(self)
        for name, value in changes.items():
            values[self._fields.index(name)] = value
        return tuple.__new__(type(self), values)

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({fields})"


if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:
    NamedTuple = _Fields
