"""Imports rulewalk's own modules by a shorter way, from the same files that Python would use.

For each module Python asks three finders, lists its folder and works out the name of its compiled file twice. For the
seventy modules of a hook that takes longer than deciding does. Whatever is unusual is left to Python.
"""

import marshal
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import MAGIC_NUMBER
from types import CodeType, ModuleType

_HEADER_BYTES = 16
_MAX_BYTES = 1 << 16  # a larger file is cut short here, and so left to Python
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_COMPILED = f"{sys.implementation.cache_tag}.pyc"


class Finder:
    """For `sys.meta_path`."""

    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (folders and name.startswith("resolver.")):
            return None
        folder, stem = folders[0], name.rpartition(".")[2]
        spec = _compiled(name, folder, stem)
        if spec is None:
            package = f"{folder}{os.sep}{stem}"
            spec = _compiled(name, package, "__init__")
            if spec:
                spec.submodule_search_locations = [package]
        return spec


def _compiled(name: str, folder: str, stem: str) -> ModuleSpec | None:
    source = f"{folder}{os.sep}{stem}.py"
    try:
        status = os.stat(source)
        descriptor = os.open(f"{folder}{os.sep}__pycache__{os.sep}{stem}.{_COMPILED}", _READ)
        try:
            compiled = os.read(descriptor, _MAX_BYTES)  # a file object would ask the system four more things
        finally:
            os.close(descriptor)
        if not compiled.startswith(_header(status)):
            return None
        code = marshal.loads(compiled[_HEADER_BYTES:])
    except (OSError, EOFError):  # the second is for a file that was not read to its end
        return None
    if code.co_filename != source:  # it was compiled elsewhere, and Python corrects the path
        return None
    return ModuleSpec(name, _Loader(name, source, code), origin=source)


def _header(source: os.stat_result) -> bytes:
    """How a compiled file starts if it is up to date. PEP 552 gives the format."""
    time = int(source.st_mtime) & 0xFFFFFFFF
    return MAGIC_NUMBER + bytes(4) + time.to_bytes(4, "little") + source.st_size.to_bytes(4, "little")


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: str, code: CodeType) -> None:
        super().__init__(name, source)
        self._code = code

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self.path
        exec(self._code, vars(module))
