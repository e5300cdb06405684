"""What the table holds about the standard library. Types are kept as text until they are used."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Signature(NamedTuple):
    """None stands for a missing annotation."""

    arguments: tuple[str | None, ...]
    result: str | None


class StandardField(NamedTuple):
    name: str
    type: str
    default: str | None


class Methods(NamedTuple):
    """Those of one class, without what it inherits."""

    instance_side: Mapping[str, Signature]
    class_side: Mapping[str, Signature]
    are_all: bool  # the installed class has no others


class StandardClass(NamedTuple):
    superclass: str | None
    sealed: bool
    type_parameters: tuple[str, ...]
    fields: tuple[StandardField, ...]
    methods: Callable[[], Methods]  # most runs never ask


class Library(NamedTuple):
    classes: dict[str, StandardClass]
    aliases: dict[str, str]
