"""Imports the many modules of a per-edit call from one file, kept beside Python's own compiled files.

For each module Python asks three finders, opens a file and reads the same names again. That takes longer than
deciding does. If the file is missing, damaged or out of date, Python imports as usual, and the file is written anew.
"""

import contextlib
import marshal
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType

_PACKAGE = os.path.dirname(__file__)
_FOLDER = os.path.join(_PACKAGE, "__pycache__")
_MADE_FOR = (sys.version, sys.flags.optimize, _PACKAGE)

Compiled = dict[str, tuple[CodeType, tuple[int, int, int]]]
"""For each module's name, its code and the stamp of its source."""


def load(label: str, *names: str) -> None:
    """Import these modules, and with them those of ours that they import. `label` names the file."""
    path = os.path.join(_FOLDER, f"{label}.{sys.implementation.cache_tag}.modules")
    compiled = _read(path)
    known = set(sys.modules)
    finder = _Finder(compiled)
    sys.meta_path.insert(0, finder)
    try:
        for name in names:
            __import__(name)
    finally:
        sys.meta_path.remove(finder)
    if not compiled and not sys.dont_write_bytecode and os.access(_FOLDER, os.W_OK):
        _write(path, [name for name in sys.modules if name.startswith("resolver.") and name not in known])


def _read(path: str) -> Compiled:
    """Nothing, unless all of it is up to date."""
    try:
        with open(path, "rb", buffering=0) as file:
            made_for, found = marshal.loads(file.readall())
        if made_for == _MADE_FOR and all(_stamp(code.co_filename) == stamp for code, stamp in found.values()):
            return dict(found)
    except (OSError, EOFError, ValueError, TypeError):
        pass
    return {}


def _write(path: str, names: list[str]) -> None:
    from resolver.system import files  # not above, so that a usual call takes it from the one file

    compiled = {}
    with contextlib.suppress(OSError):
        for name in names:
            source = str(sys.modules[name].__file__)
            stamp = _stamp(source)
            with open(source, "rb") as file:  # Python's own compiled file may be out of date
                compiled[name] = (compile(file.read(), source, "exec", dont_inherit=True), stamp)
        files.write(path, marshal.dumps((_MADE_FOR, compiled)))


def _stamp(source: str) -> tuple[int, int, int]:
    """An upgrade may keep a file's size and its time of modification."""
    status = os.stat(source)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _Finder:
    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled

    def find_spec(self, name: str, folders: object, target: object = None) -> ModuleSpec | None:
        if name not in self._compiled:
            return None
        code, _ = self._compiled[name]
        spec = ModuleSpec(name, _Loader(name, code), origin=code.co_filename)
        if code.co_filename.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(code.co_filename)]
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, code: CodeType) -> None:
        super().__init__(name, code.co_filename)
        self._code = code

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self.path
        exec(self._code, vars(module))
