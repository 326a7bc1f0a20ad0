"""What can go wrong, and how it is named. An error stops a call; a notice is reported and the call goes on."""

from resolver.model.tuples import NamedTuple

_MAX_MESSAGE = 4000


class Notice(NamedTuple):
    """One entry of a manifest's `warnings`."""

    code: str
    message: str
    path: str | None = None
    line: int | None = None

    @property
    def order(self) -> tuple[str, int, str, str]:
        return self.path or "", self.line or 0, self.code, self.message


class RulewalkError(Exception):
    """A call that cannot be answered. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return shortened(super().__str__())


class UsageError(RulewalkError):
    """The arguments are wrong."""


class OutsideRootError(UsageError):
    """A path lies in no repository, or in another than the call's."""


class GitError(RulewalkError):
    """git is missing, or could not answer."""


class PolicyError(RulewalkError):
    """The policy file is broken at `path` and `line`."""

    def __init__(self, path: str, line: int, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause} [policy-invalid]")
        self.path, self.line, self.cause = path, line, cause


class FormatError(Exception):
    """Text that a parser cannot read. The caller knows which file it came from."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        self.cause, self.line = shortened(cause), line
        super().__init__(self.cause)


class UnusableError(Exception):
    """A file that is there but cannot be used. `code` is the warning to give."""

    def __init__(self, code: str, cause: str) -> None:
        self.code, self.cause = code, shortened(cause)
        super().__init__(self.cause)


class Refused(RulewalkError):
    """An action that is not allowed, or not possible. Nothing was changed. `code` is stable, for programs."""

    def __init__(self, message: str, code: str = "invalid-input") -> None:
        super().__init__(message)
        self.code = code


def shortened(message: str) -> str:
    """A message may quote input of any size. Its cause is at the start and its remedy at the end, so those stay."""
    if len(message) <= _MAX_MESSAGE:
        return message
    kept = _MAX_MESSAGE // 8
    return f"{message[:kept]} [... {len(message) - 2 * kept:,} more characters ...] {message[-kept:]}"
