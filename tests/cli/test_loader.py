"""The short way to import must never run other code than Python's would."""

import os
import py_compile
from importlib.util import cache_from_source, module_from_spec

import pytest

from resolver.cli.loader import Finder


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "sample.py"
    path.write_text("value = 1\n")
    py_compile.compile(path, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    return path


def find(source, name="resolver.sample"):
    return Finder().find_spec(name, [str(source.parent)])


def test_a_compiled_module_is_loaded(source):
    spec = find(source)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    assert (module.value, module.__file__) == (1, str(source))


@pytest.mark.parametrize(("text", "later"), [("value = 2\n", 5), ("value = 22\n", 0)], ids=["time", "size"])
def test_an_edited_module_is_left_to_python(source, text, later):
    time = source.stat().st_mtime + later
    source.write_text(text)
    os.utime(source, (time, time))
    assert find(source) is None


def test_a_module_that_was_never_compiled_is_left_to_python(source):
    os.unlink(cache_from_source(source))
    assert find(source) is None


def test_a_module_that_was_compiled_in_another_place_is_left_to_python(source):
    py_compile.compile(source, dfile="/staging/sample.py", invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert find(source) is None


def test_the_modules_of_others_are_left_to_python(source):
    assert find(source, "other.sample") is None


def test_a_module_that_is_too_large_for_one_read_is_left_to_python(source):
    source.write_text(f"value = '{'a' * 100_000}'\n")
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert find(source) is None


def test_a_package_is_loaded_with_its_folder(tmp_path):
    source = tmp_path / "sample" / "__init__.py"
    source.parent.mkdir()
    source.write_text("value = 1\n")
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert find(source.parent).submodule_search_locations == [str(source.parent)]
