"""The short way to import must never run other code than Python's would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import resolver

SHOW = """
import sys
from resolver import loader
loader.load("sample", "resolver.sample.inner")
inner = sys.modules["resolver.sample.inner"]
print(inner.value, type(inner.__loader__).__module__ == loader.__name__, inner.__file__)
"""


@pytest.fixture
def copy(tmp_path):
    """Our package, with a sample in it."""
    package = tmp_path / "site" / "resolver"
    shutil.copytree(Path(resolver.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "sample").mkdir()
    (package / "sample" / "__init__.py").touch()
    (package / "sample" / "inner.py").write_text("value = 1 + __debug__\n")
    return package


def load(package, *options):
    """The sample's value, and whether it came from the one file."""
    command = [sys.executable, "-E", "-S", *options, "-c", SHOW]
    done = subprocess.run(command, cwd=package.parent, capture_output=True, text=True, check=True)
    value, is_ours, source = done.stdout.strip().split(" ", 2)
    assert os.path.samefile(source, package / "sample" / "inner.py")
    return int(value), is_ours == "True"


def kept(package):
    return list(package.glob("__pycache__/sample.*"))


def test_the_first_call_writes_the_file_that_the_next_reads(copy):
    assert [load(copy), load(copy)] == [(2, False), (2, True)]


def test_an_edited_module_is_left_to_python_once(copy):
    load(copy)
    (copy / "sample" / "inner.py").write_text("value = 33\n")
    assert [load(copy), load(copy)] == [(33, False), (33, True)]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of a file's last change but that of modification")
def test_an_upgrade_that_keeps_size_and_time_is_seen(copy):
    source = copy / "sample" / "inner.py"
    load(copy)
    before = source.stat()
    source.write_text("value = 5 + __debug__\n")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    load(copy)  # Python's own compiled file still passes for current
    assert load(copy) == (6, True)


def test_a_copy_of_the_installation_runs_its_own_modules(copy, tmp_path):
    load(copy)
    assert load(shutil.copytree(copy, tmp_path / "other" / "resolver")) == (2, False)


def test_code_that_was_compiled_with_other_options_is_not_run(copy):
    load(copy)
    assert load(copy, "-O") == (1, False)


@pytest.mark.parametrize("length", [0, 100])
def test_a_file_that_was_cut_short_is_written_anew(copy, length):
    load(copy)
    os.truncate(kept(copy)[0], length)
    assert [load(copy), load(copy)] == [(2, False), (2, True)]


def test_an_installation_that_cannot_be_written_still_works(copy):
    (copy / "__pycache__").write_text("a file, so that nothing can be made below it")
    assert [load(copy), load(copy)] == [(2, False), (2, False)]


def test_nothing_is_written_where_python_is_told_to_write_no_compiled_files(copy):
    (copy / "__pycache__").mkdir()
    load(copy, "-B")
    assert kept(copy) == []


def test_no_file_is_prepared_where_none_can_be_written(copy, tmp_path):
    script = f"{SHOW}\nprint('resolver.system.files' in sys.modules)"
    command = [sys.executable, "-E", "-S", "-X", f"pycache_prefix={tmp_path / 'elsewhere'}", "-c", script]
    assert subprocess.check_output(command, cwd=copy.parent, text=True).split()[-1] == "False"
