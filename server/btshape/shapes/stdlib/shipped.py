"""The table as data, for machines without a toolchain.

`table.json` is written by `python -m tests.oracle.library FOLDER` from the sources of Beamtalk
0.4.0. `later.json` has the same form, and adds what upstream declared up to November 2026.
A method is a list of its arguments' types followed by its result's.
"""

import json
import os
from collections.abc import Mapping
from functools import cache, partial
from typing import TypedDict

from btshape.shapes.stdlib.model import Library, Methods, Signature, StandardClass, StandardField

_Side = dict[str, list[str | None]]


class _ClassData(TypedDict, total=False):
    superclass: str | None
    sealed: bool
    parameters: list[str]
    fields: list[tuple[str, str, str | None]]
    instance_side: _Side
    class_side: _Side


class _Data(TypedDict):
    aliases: dict[str, str]
    classes: dict[str, _ClassData]


def read_shipped() -> Library:
    table = _load("table.json")
    later = _load("later.json")
    classes = {}
    for name, data in (later["classes"] | table["classes"]).items():
        classes[name] = StandardClass(
            superclass=data["superclass"],
            sealed=data.get("sealed", False),
            type_parameters=tuple(data.get("parameters", ())),
            fields=tuple(StandardField(*field) for field in data.get("fields", ())),
            methods=cache(partial(_methods, data, later["classes"].get(name, {}))),
        )
    return Library(classes, table["aliases"] | later["aliases"])


def _load(name: str) -> _Data:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        data: _Data = json.load(file)
    return data


def _methods(data: _ClassData, later: _ClassData) -> Methods:
    instance_side = data.get("instance_side", {}) | later.get("instance_side", {})
    class_side = data.get("class_side", {}) | later.get("class_side", {})
    return Methods(_signatures(instance_side), _signatures(class_side), are_all=False)


def _signatures(side: _Side) -> dict[str, Signature]:
    return {selector: Signature(tuple(types[:-1]), types[-1]) for selector, types in side.items()}


def as_text(library: Library) -> str:
    """With a line for each class."""
    lines = []
    for name, standard in sorted(library.classes.items()):
        data: _ClassData = {
            "superclass": standard.superclass,
            "sealed": standard.sealed,
            "parameters": list(standard.type_parameters),
            "fields": list(standard.fields),
            "instance_side": _side(standard.methods().instance_side),
            "class_side": _side(standard.methods().class_side),
        }
        lines.append(f'"{name}": {json.dumps(data)}')
    aliases = json.dumps(library.aliases, indent=0, sort_keys=True)
    classes = ",\n".join(lines)
    return f'{{"aliases": {aliases},\n"classes": {{\n{classes}\n}}}}\n'


def _side(signatures: Mapping[str, Signature]) -> _Side:
    return {selector: [*each.arguments, each.result] for selector, each in signatures.items()}
