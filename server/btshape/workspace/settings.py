"""The `[btshape]` table of `beamtalk.toml`."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from btshape.rules.catalog import RULES
from btshape.rules.files import FAILURES
from btshape.rules.rule import SEVERITIES

_LISTS = ("exclude", "surfaces", "removed")


class SettingsError(Exception):
    pass


Matcher = Callable[[str], bool]


def _matches_nothing(path: str) -> bool:
    return False


class Settings(NamedTuple):
    base: str | None = None
    exclude: Matcher = _matches_nothing
    surfaces: Matcher = _matches_nothing
    removed: tuple[str, ...] = ()
    severity: Mapping[str, str] = {}

    def excludes(self, path: str, root: str) -> bool:
        return self.exclude(path[len(root) + 1 :])

    def is_surface(self, path: str, root: str) -> bool:
        return self.surfaces(path[len(root) + 1 :])


def parse_settings(manifest: str) -> Settings:
    try:
        table = tomllib.loads(manifest).get("btshape", {})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"it is not valid TOML: {error}") from None
    if not isinstance(table, dict):
        raise SettingsError("`btshape` must be a table")
    for key, value in table.items():
        _validate(key, value)
    return Settings(
        table.get("base"),
        _matcher(table.get("exclude", ())),
        _matcher(table.get("surfaces", ())),
        tuple(table.get("removed", ())),
        table.get("severity", {}),
    )


def _validate(key: str, value: Any) -> None:
    if key not in Settings._fields:
        raise SettingsError(
            f"`[btshape]` has no setting `{key}`; it has {', '.join(Settings._fields)}"
        )
    if key == "base" and not isinstance(value, str):
        raise SettingsError("`base` must name a branch, as a string")
    if key in _LISTS and not (isinstance(value, list) and all(isinstance(v, str) for v in value)):
        raise SettingsError(f"`{key}` must be a list of strings")
    if key == "severity":
        if not isinstance(value, dict):
            raise SettingsError("`severity` must be a table of codes")
        for code, severity in value.items():
            if code not in RULES or RULES[code] in FAILURES:
                raise SettingsError(f"`{code}` is not a rule whose severity can be set")
            if severity not in (*SEVERITIES, "off"):
                raise SettingsError(f"`{code}` must be one of {', '.join(SEVERITIES)} or off")


def _matcher(patterns: Iterable[str]) -> Matcher:
    """Patterns start at the package's root, and one that names a folder covers all in it."""
    lines = [line for pattern in patterns for line in _in_git_syntax(pattern)]
    if not lines:
        return _matches_nothing
    from pathspec import GitIgnoreSpec  # slow to import, and most projects have no patterns

    try:
        return GitIgnoreSpec.from_lines(lines).match_file
    except (ValueError, re.error) as error:
        raise SettingsError(f"a pattern is not valid: {error}") from None


def _in_git_syntax(pattern: str) -> list[str]:
    """In git's, brackets are special, and `**` crosses folders only if it stands alone."""
    escaped = re.sub(r"[\[\\]", r"\\\g<0>", pattern.removeprefix("./").strip("/"))
    in_a_name = re.compile(r"(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])")
    return ["/" + in_a_name.sub(stars, escaped) for stars in ("*", "*/**/*")]
