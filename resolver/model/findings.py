"""What `check` reports."""

from __future__ import annotations

from dataclasses import dataclass

from resolver.model.errors import Notice

ERROR, WARNING = "error", "warning"


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    path: str | None = None
    line: int | None = None
    package: str | None = None
    shortcut: str | None = None
    severity: str = WARNING

    @classmethod
    def of(cls, notice: Notice) -> Finding:
        return cls(notice.code, notice.message, notice.path, notice.line)

    @property
    def order(self) -> tuple[object, ...]:
        """Errors first, then by place."""
        place = (self.path is None, self.path or "", self.line or 0)
        return self.severity, place, self.code, self.package or "", self.shortcut or "", self.message


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    failed: bool
    extent: str
    """What was looked at, in words."""
    prefix: str = "."
    """The root's path in its checkout, from which a CI host counts."""
