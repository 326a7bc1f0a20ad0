import os

import pytest
from harness import WORKSPACE, Repo
from hypothesis import HealthCheck, settings

# Seeded and quick by default. `--hypothesis-profile deep` searches at random, for much longer.
_QUIET = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=200, **_QUIET)
settings.register_profile("deep", max_examples=10_000, **_QUIET)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--update-docs", action="store_true", help="rewrite the output shown in the manual")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """For tests of the Python API. The command gets an environment of its own from `Repo`."""
    for name in [name for name in os.environ if name.startswith(("RULEWALK_", "GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture
def make(tmp_path):
    """A committed git repository with just these files."""
    return lambda files=None, name="mono": Repo.create(tmp_path, files or {}, name)


@pytest.fixture
def mono(make):
    """A committed npm workspace of three packages, plus these files."""
    return lambda files=None: make({**WORKSPACE, **(files or {})})
