"""`Record`: what this project uses of `typing.NamedTuple`, without the start-up cost.

Importing `typing` takes as long as starting Python, and each NamedTuple compiles code. Type checkers see
the real thing, so a Record is checked as strictly as a NamedTuple.
"""

TYPE_CHECKING = False
__all__ = ["Record"]

if TYPE_CHECKING:
    from typing import NamedTuple as Record
else:
    try:
        from _collections import _tuplegetter as _getter  # what namedtuple uses, without importing `collections`
    except ImportError:

        def _getter(index: int, doc: None) -> property:
            return property(lambda self: self[index])

    class _Fields(type):
        def __new__(cls, name: str, bases: tuple, namespace: dict) -> type:
            fields = tuple(namespace.get("__annotations__", ()))
            defaults = {field: namespace[field] for field in fields if field in namespace}
            getters = {field: _getter(index, None) for index, field in enumerate(fields)}
            tails = {len(fields) - n: tuple(defaults.values())[-n:] for n in range(1, len(defaults) + 1)}
            extra = {"_fields": fields, "_defaults": defaults, "_tails": tails, "__slots__": ()}
            return super().__new__(cls, name, bases, {**namespace, **getters, **extra})

    class Record(tuple, metaclass=_Fields):
        def __new__(cls, *values: object, **named: object) -> tuple:
            if named or len(values) != len(cls._fields):
                if not named and (tail := cls._tails.get(len(values))):
                    return tuple.__new__(cls, values + tail)
                rest = cls._fields[len(values) :]
                values += tuple([named.pop(f) if f in named else cls._defaults[f] for f in rest])
                if named or len(values) != len(cls._fields):
                    raise TypeError(f"{cls.__name__} has the fields {cls._fields}")
            return tuple.__new__(cls, values)

        _make = classmethod(tuple.__new__)

        def _replace(self, **changes: object) -> tuple:
            values = self._make(map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has the fields {self._fields}")
            return values

        def __repr__(self) -> str:
            pairs = (f"{field}={value!r}" for field, value in zip(self._fields, self, strict=True))
            return f"{type(self).__name__}({', '.join(pairs)})"
