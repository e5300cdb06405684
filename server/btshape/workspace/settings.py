"""The `[btshape]` table of `beamtalk.toml`."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from btshape.rules.catalog import RULES
from btshape.rules.rule import SEVERITIES
from btshape.shapes.tree import read_manifest

_LISTS = ("exclude", "surfaces", "removed")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class SettingsError(Exception):
    pass


class Settings(NamedTuple):
    base: str | None = None
    exclude: tuple[str, ...] = ()
    surfaces: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    severity: Mapping[str, str] = {}


def parse_settings(manifest: str) -> Settings:
    try:
        table = read_manifest(manifest).get("btshape", {})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"it is not valid TOML: {error}") from None
    if not isinstance(table, dict):
        raise SettingsError("`btshape` must be a table")
    for key, value in table.items():
        _validate(key, value)
    exclude, surfaces, removed = (tuple(table.get(key, ())) for key in _LISTS)
    return Settings(table.get("base"), exclude, surfaces, removed, table.get("severity", {}))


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
            if code not in RULES or code == "unreadable-file":
                raise SettingsError(f"`{code}` is not a rule whose severity can be set")
            if severity not in (*SEVERITIES, "off"):
                raise SettingsError(f"`{code}` must be one of {', '.join(SEVERITIES)} or off")


@lru_cache(maxsize=256)
def _glob(pattern: str) -> re.Pattern[str]:
    parts = re.split(
        r"(\*\*/|\*\*|\*|\?)", re.sub(r"\*{3,}", "**", pattern.removeprefix("./").rstrip("/"))
    )
    return re.compile("".join(_WILDCARDS.get(part, re.escape(part)) for part in parts) + "(?:/.*)?")


def matches(path: str, root: str, patterns: Iterable[str]) -> bool:
    """Patterns are relative to the package, and one that names a folder covers all in it."""
    relative = path[len(root) + 1 :].replace(os.sep, "/")
    return any(_glob(pattern).fullmatch(relative) for pattern in patterns)
