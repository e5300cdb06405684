"""Reads `btshape.toml`."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from btshape.analysis.transience import TransientSetting
from btshape.rules.catalog import RULES
from btshape.rules.files import FAILURES
from btshape.rules.rule import SEVERITIES, Severity
from btshape.shapes.tree import SETTINGS
from btshape.syntax.source import Source

_LISTS = ("exclude", "surfaces", "removed", "transient")
_CLASS_PATTERN = re.compile(r"\**[A-Z][\w*]*")
_LEVELS: dict[str, Severity | None] = {**{str(each): each for each in Severity}, "off": None}


class SettingsError(Exception):
    """`line` counts from 0."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


Matcher = Callable[[str], bool]


def _matches_nothing(path: str) -> bool:
    return False


def _lists_nothing(path: str, name: str) -> bool:
    return False


class Settings(NamedTuple):
    base: str | None = None
    exclude: Matcher = _matches_nothing
    surfaces: Matcher = _matches_nothing
    removed: tuple[str, ...] = ()
    transient: TransientSetting = _lists_nothing
    severity: Mapping[str, Severity | None] = {}  # None turns a rule off

    def excludes(self, path: str, root: str) -> bool:
        return self.exclude(path[len(root) + 1 :])

    def is_surface(self, path: str, root: str) -> bool:
        return self.surfaces(path[len(root) + 1 :])


def line_of_key(text: str, key: str) -> int:
    """Where a key or a table of that name first stands outside a comment."""
    pattern = re.compile(rf"""[^#]*?(?<![\w-])["']?{re.escape(key)}["']?\s*[=.\]]""")
    lines = enumerate(text.split("\n"))
    return next((number for number, line in lines if pattern.match(line)), 0)


def _table_in(source: Source) -> dict[str, Any]:
    if source.unreadable:
        raise SettingsError(source.unreadable, 0)
    try:
        return tomllib.loads(source.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # Before Python 3.14, only the message has the line.
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) - 1 if place else source.text.rstrip().count("\n")
        raise SettingsError(f"it is not valid TOML: {error}", line) from None


def check_manifest(manifest: Source) -> None:
    """Raises SettingsError."""
    if "btshape" in _table_in(manifest):
        raise SettingsError(
            f"the compiler refuses its `[btshape]` table. Move those keys to {SETTINGS}, beside "
            "it, without the `[btshape]` line and with `[btshape.severity]` as `[severity]`",
            line_of_key(manifest.text, "btshape"),
        )


def parse_settings(source: Source) -> Settings:
    """Raises SettingsError."""
    table = _table_in(source)
    if first := next(_complaints(table), None):
        key, complaint = first
        raise SettingsError(complaint, line_of_key(source.text, key))
    return Settings(
        table.get("base"),
        _matcher(table.get("exclude", ())),
        _matcher(table.get("surfaces", ())),
        tuple(table.get("removed", ())),
        _class_matcher(table.get("transient", [])),
        {code: _LEVELS[name] for code, name in table.get("severity", {}).items()},
    )


def _complaints(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each with the key that it is about."""
    for key, value in table.items():
        is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
        if key == "btshape":
            yield key, "its keys stand at the top level, with no `[btshape]` line"
        elif key not in Settings._fields:
            yield key, f"there is no setting `{key}`; there are {', '.join(Settings._fields)}"
        elif key == "base" and not isinstance(value, str):
            yield key, "`base` must name a branch, as a string"
        elif key in _LISTS and not is_list:
            yield key, f"`{key}` must be a list of strings"
        elif key == "severity" and not isinstance(value, dict):
            yield key, "`severity` must be a table of codes"
        elif key == "severity":
            yield from _severity_complaints(value)


def _severity_complaints(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for code, severity in table.items():
        if code in Settings._fields:
            yield code, f"`{code}` must stand above `[severity]`"
        elif code not in RULES or RULES[code] in FAILURES:
            yield code, f"`{code}` is not a rule whose severity can be set"
        elif severity not in [*_LEVELS]:
            yield code, f"`{code}` must be one of {', '.join(SEVERITIES)} or off"


def _matcher(patterns: Iterable[str]) -> Matcher:
    """Patterns start at the package's root, and one that names a folder covers all in it."""
    lines = [line for pattern in patterns for line in _in_git_syntax(pattern)]
    if not lines:
        return _matches_nothing
    from pathspec import GitIgnoreSpec  # slow to import, and most projects have no patterns

    try:
        return GitIgnoreSpec.from_lines(lines).match_file
    except (ValueError, re.error) as error:
        raise SettingsError(f"a pattern is not valid: {error}", 0) from None


def _class_matcher(patterns: list[str]) -> TransientSetting:
    """A word whose first letter is a capital is a class's name, and anything else is a path."""
    names = [each for each in patterns if _CLASS_PATTERN.fullmatch(each)]
    matches_path = _matcher(each for each in patterns if each not in names)
    return lambda path, name: matches_path(path) or any(fnmatchcase(name, each) for each in names)


def _in_git_syntax(pattern: str) -> list[str]:
    """In git's, brackets are special, and `**` crosses folders only if it stands alone."""
    escaped = re.sub(r"[\[\\]", r"\\\g<0>", pattern.removeprefix("./").strip("/"))
    in_a_name = re.compile(r"(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])")
    return ["/" + in_a_name.sub(stars, escaped) for stars in ("*", "*/**/*")]
