"""Holds a policy to its published schema, and words what is wrong with it."""

from functools import lru_cache
from typing import Any

from resolver.formats import patterns, toml
from resolver.formats.globs import MAX_LENGTH, Allowance, split_list
from resolver.formats.toml import KeyPath
from resolver.model import shortcuts
from resolver.model.codes import CODES
from resolver.model.errors import FormatError
from resolver.model.policy import INHERIT, POLICY_VERSION, REQUIRED
from resolver.model.spelling import closest
from resolver.system import schemas

_OTHER_WORDS = {
    "reason": "why",
    "paths": "repos",
    "path": "repos",
    "packages": "repos",
    "expires": "until",
    "approved_by": "approved",
    "memories": "memory",
    "declarations": "declare",
    "declaration": "declare",
    "require": REQUIRED,
}
_MISSING = {
    "decision": 'the entry has no decision; add decision = "required", "inherit" or "exempt"',
    "repos": 'the entry covers no directory; add one to repos, as in repos = ["services/*"] or ["**"]',
    "rules": 'the entry names no rules or memory; add, say, rules = ["testing-rules"]',
    "why": 'an exemption needs its reason; a person writes it as why = "..."',
    "from": 'an inherit needs the directory to inherit from; add, say, from = "apps/web"',
}
_ONLY_WITH = {"own": REQUIRED, "stack": REQUIRED, "from": INHERIT}


@lru_cache(maxsize=8)  # the two sides of a change mostly have the same policy and packs
def validate(text: str) -> dict[str, Any]:
    """The policy's data, with a `line` in each entry."""
    try:
        data = toml.loads(text)
    except FormatError as error:
        line = error.line or 1
        raise FormatError(error.cause + _syntax_advice(text.split("\n")[line - 1]), line) from None
    lines = toml.KeyLines(text)
    version = data.get("version")
    if type(version) is int and version > POLICY_VERSION:  # it may have keys that this schema lacks
        cause = f"version {version} is newer than this rulewalk reads ({POLICY_VERSION}); upgrade rulewalk"
        raise FormatError(cause, lines.line(("version",)))
    values = _ValueChecks(lines)
    mismatch = _first_mismatch(data)
    if mismatch is not None:
        if mismatch.validator == "pattern":
            values.check(mismatch.instance, tuple(mismatch.path))  # its parser knows the cause better
        path, cause = _explain(mismatch)
        raise FormatError(cause, lines.line(path))
    values.check(data, ())
    for number, entry in enumerate(data.get("declare", [])):
        entry["line"] = lines.line(("declare", number))
    return data


def _first_mismatch(data: dict[str, Any]) -> Any:
    """That a key does not go with its entry's decision matters more than what is wrong with its value."""
    errors = schemas.validator("policy").iter_errors(data)
    first = next(errors, None)
    if first is not None and first.path and first.path[-1] in _ONLY_WITH:
        for error in errors:
            if "dependentSchemas" in error.schema_path and error.path[1] == first.path[1]:
                return error
    return first


class _ValueChecks:
    """What a schema cannot say: the limits on patterns, and which finding codes exist."""

    def __init__(self, lines: toml.KeyLines) -> None:
        self._lines = lines
        self._allowance = Allowance()
        self._pattern_count = 0

    def check(self, value: object, path: KeyPath) -> None:
        if isinstance(value, dict):
            for key, item in value.items():
                self.check(item, (*path, key))
        elif isinstance(value, list):
            for number, item in enumerate(value):
                self.check(item, (*path, number))
        elif isinstance(value, str):
            try:
                self._check_text(_last_key(path), value)
            except FormatError as error:
                raise FormatError(error.cause, self._lines.line(path)) from None

    def _check_text(self, key: str, text: str) -> None:
        word = text.strip().lower()
        if key in ("repos", "include", "exclude"):
            self._check_pattern(text)
        elif key in ("rules", "memory"):
            try:
                shortcuts.parse(text, key.removesuffix("s"))
            except FormatError as error:
                raise FormatError(f"in '{key}': {error.cause}") from None
        elif key == "fail_on" and word not in CODES:
            raise FormatError(f"unknown code '{word}'; {_alternatives(word, list(CODES))}")
        elif key == "recipients":
            from resolver.formats import age

            age.recipient(text)
        elif key == "from" and len(text.strip()) > MAX_LENGTH:
            raise FormatError(f"'from' is longer than {MAX_LENGTH} characters; write one directory")

    def _check_pattern(self, text: str) -> None:
        self._pattern_count += len(patterns.parse(text, self._allowance))
        if self._pattern_count > patterns.MAX_PATTERNS:
            raise FormatError(f"the policy has {patterns.TOO_MANY}")
        if "," in text and split_list(text) != [text.strip()]:
            raise FormatError(f"'{text}' holds a comma; quote each pattern on its own, or write [,] for a comma")


def _explain(error: Any) -> tuple[KeyPath, str]:
    """The place of one of jsonschema's errors, and its cause with a remedy."""
    path: KeyPath = tuple(error.path)
    if "dependentSchemas" in error.schema_path:
        key = error.schema_path[error.schema_path.index("dependentSchemas") + 1]
        return (*path[:-1], key), f"'{key}' goes only with decision = \"{_ONLY_WITH[key]}\"; remove it"
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        key = next(key for key in error.instance if key not in known)
        return (*path, key), _unknown_key(key, known)
    if error.validator == "required":
        key = next(key for key in error.validator_value if key not in error.instance)
        return path, _MISSING.get(key, f"'{key}' is missing; add it")
    if error.validator == "anyOf":
        return (*path, "rules"), _MISSING["rules"]
    if error.validator in ("type", "minimum"):
        return path, _wrong_type(path, error.schema)
    return path, _wrong_value(_last_key(path), error.instance, error.schema)


def _last_key(path: KeyPath) -> str:
    return next(step for step in reversed(path) if isinstance(step, str))


def _unknown_key(key: str, known: list[str]) -> str:
    if key in schemas.validator("policy").schema["properties"]["declare"]["items"]["properties"]:
        return f"'{key}' belongs to an entry; put a [[declare]] header above it"
    if key == "version":
        return "'version' belongs at the top of the file, above every header"
    return f"unknown key '{key}'; {_alternatives(key, known)}"


def _wrong_type(path: KeyPath, schema: dict[str, Any]) -> str:
    key = _last_key(path)
    if key == "declare":
        return "each entry needs its own [[declare]] header, with two brackets"
    if schema["type"] == "object":
        return f"'{key}' is a table; write [{key}], then {' or '.join(schema['properties'])} below it"
    if schema["type"] == "boolean":
        return f"'{key}' is true or false, without quotes"
    if schema["type"] == "integer":
        return f"'{key}' is a whole number above zero, as in {key} = {schema.get('default', 1)}"
    if "items" in schema or isinstance(path[-1], int):
        return f'\'{key}\' is a list of text, as in {key} = ["a", "b"]'
    if schema.get("format") == "date":
        return f"'{key}' is a date, such as 2027-03-31"
    return f"'{key}' is text, as in {key} = \"...\""


def _wrong_value(key: str, value: Any, schema: dict[str, Any]) -> str:
    if key == "version":
        return f"version is {value!r}; write version = {POLICY_VERSION}"
    if schema.get("format") == "date":
        return f"'{key}' is '{value}'; write the last day as YYYY-MM-DD"
    word = str(value).strip()
    choices = schema.get("enum", schema.get("examples"))
    if choices:
        return f"unknown {key} '{word}'; {_alternatives(word, choices)}"
    if key == "leads":
        return f"'{word.lower()}' is not one e-mail address; write each lead as git's user.email has it"
    if key == "from" and word:
        return f"'from' is {word!r}; write one directory, from the root, with / and no .."
    return _MISSING.get(key, f"'{key}' cannot be {value!r}; see rulewalk schema policy")


def _alternatives(word: str, choices: list[str]) -> str:
    meant = _OTHER_WORDS.get(word.lower())
    if meant not in choices:
        meant = closest(word, choices)
    if meant:
        return f"did you mean '{meant}'?"
    return f"use one of: {', '.join(choices)}"


def _syntax_advice(line: str) -> str:
    if any(quote in line for quote in "\u201c\u201d\u2018\u2019"):
        return "; replace the curly quotes with straight ones"
    if "\u00a0" in line:
        return "; replace the no-break space with an ordinary one"
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "; finish the merge that left this conflict marker"
    if "\\" in line:
        return "; write / between folders, or put the path in single quotes"
    if line.strip().lower().startswith("until"):
        return "; write a real day as until = 2027-03-31"
    return '; write each line as key = "text" or key = ["a", "b"], under a header such as [[declare]]'
