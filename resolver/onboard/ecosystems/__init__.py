"""What each ecosystem's own files say about commands, tools and dependencies."""

from __future__ import annotations

from resolver.onboard.ecosystems.base import Ecosystem
from resolver.onboard.ecosystems.cargo import Cargo
from resolver.onboard.ecosystems.dotnet import DotNet
from resolver.onboard.ecosystems.go import Go
from resolver.onboard.ecosystems.gradle import Gradle
from resolver.onboard.ecosystems.maven import Maven
from resolver.onboard.ecosystems.node import Node
from resolver.onboard.ecosystems.python import Python

KINDS: dict[str, type[Ecosystem]] = {
    "cargo": Cargo,
    "go": Go,
    "maven": Maven,
    "gradle": Gradle,
    "dotnet": DotNet,
    "python": Python,
    "npm": Node,
    "": Ecosystem,
}
"""A package that belongs to several takes the first: a `package.json` beside a `go.mod` mostly holds tooling."""
