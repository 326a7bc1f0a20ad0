# What type checkers see of the names that `__init__.py` loads at first use.

from resolver.api import Memory, check, deepagents_memory, explain, packages, resolve, schema, show
from resolver.api.middleware import deepagents_middleware
from resolver.api.types import (
    CheckReport,
    ContextDecision,
    ContextFile,
    ContextWarning,
    Finding,
    Manifest,
    Package,
    RecommendedAction,
)
from resolver.model.errors import GitError, PolicyError, Refused, RulewalkError, UsageError

__version__: str
__all__ = [
    "CheckReport",
    "ContextDecision",
    "ContextFile",
    "ContextWarning",
    "Finding",
    "GitError",
    "Manifest",
    "Memory",
    "Package",
    "PolicyError",
    "RecommendedAction",
    "Refused",
    "RulewalkError",
    "UsageError",
    "check",
    "deepagents_memory",
    "deepagents_middleware",
    "explain",
    "packages",
    "resolve",
    "schema",
    "show",
]
