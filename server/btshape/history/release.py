"""Reads the `shapes.json` of a Beamtalk release."""

import json
from pathlib import Path

from btshape.history.failures import CannotCheck
from btshape.shapes.model import Field, Shape
from btshape.syntax.members import parse_type
from btshape.syntax.nodes import ParseError


class Release(dict[str, Shape]):
    """By the names of the classes."""

    def __init__(self) -> None:
        self.hook_steps: dict[str, list[int]] = {}


def read_release(path: str) -> Release:
    try:
        entries = json.loads(Path(path).read_bytes())["shapes"]
        release = Release()
        for name, entry in entries.items():
            release[name] = _shape(name, entry["version"], entry["fields"])
            release.hook_steps[name] = sorted(map(int, entry.get("migrations", ())))
        return release
    except OSError as error:
        raise CannotCheck(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        remedy = "Give the releases/<version>/shapes.json that `beamtalk release` wrote."
        raise CannotCheck(f"{path} is not the shapes.json of a release. {remedy}") from None


def _shape(name: str, version: object, fields: dict[str, str | None]) -> Shape:
    if type(version) is not int or version < 1:
        raise ValueError(version)
    return Shape(name, version, {key: _field(key, text) for key, text in fields.items()})


def _field(name: str, annotation: str | None) -> Field:
    try:
        return Field(name, type=None if annotation in (None, "Dynamic") else parse_type(annotation))
    except ParseError:
        return Field(name, known=False)
