"""What can go wrong with data of one version on its way through the chain."""

import dataclasses
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from btshape.evaluator.errors import Raised
from btshape.evaluator.reconcile import WhenAbsent
from btshape.evaluator.spelling import key_name
from btshape.evaluator.values import Value
from btshape.shapes.model import Shape
from btshape.syntax.nodes import Node, Send, Type


@dataclass(frozen=True)
class _OfData:
    start: int  # the version whose data goes wrong
    # The shape that the data was stored in; None if there is no record of it.
    stored: Shape | None = dataclasses.field(hash=False, repr=False)


@dataclass(frozen=True)
class MissingKey(_OfData):
    """A hook reads a key with no guard."""

    code: ClassVar[str] = "missing-key"
    key: Value
    step: int
    site: Node | None  # in the step's hook
    always: bool  # False if only some of the data lacks it

    @property
    def field(self) -> str:
        return key_name(self.key)


@dataclass(frozen=True)
class UndeclaredKey(_OfData):
    """A hook writes a key that nothing reads or declares afterwards."""

    code: ClassVar[str] = "undeclared-key"
    key: Value
    step: int

    @property
    def field(self) -> str:
        return key_name(self.key)


@dataclass(frozen=True)
class FieldLost(_OfData):
    """A stored value does not arrive, and nothing shows that this is meant."""

    code: ClassVar[str] = "field-lost"
    stored: Shape = dataclasses.field(hash=False, repr=False)
    field: str
    step: int | None
    # The fields that the step adds, if it retires this one. Otherwise its hook loses the value.
    added: tuple[str, ...]
    fails_on: tuple[str, ...] = ()  # those of them that stay unset, so that reconcile fails
    is_botched: bool = False  # a hook reads or removes the value, and still loses it


@dataclass(frozen=True)
class WrongType(_OfData):
    """A value arrives with a type that its field does not admit."""

    code: ClassVar[str] = "wrong-field-type"
    field: str
    step: int | None  # that wrote the value; None if it is the stored one
    actual: Type
    example: str | None = None  # if only a sample shows it


@dataclass(frozen=True)
class ReusedName(_OfData):
    """The value of a retired field comes back in a new field of that name."""

    code: ClassVar[str] = "reused-field-name"
    field: str
    retired_in: int  # the first version without it


@dataclass(frozen=True)
class LeftUnset(_OfData):
    """The data lacks a field that reconcile cannot fill properly."""

    code: ClassVar[str] = "field-left-unset"
    field: str
    outcome: WhenAbsent  # FAILS or GETS_NIL


@dataclass(frozen=True)
class DiscardedUpdate(_OfData):
    """A hook makes a changed copy of a value and does not use it."""

    code: ClassVar[str] = "discarded-update"
    field: ClassVar[None] = None
    step: int
    site: Send


@dataclass(frozen=True)
class BadResult(_OfData):
    """A hook answers no Dictionary on some path, or raises on all."""

    code: ClassVar[str] = "bad-migration-result"
    field: ClassVar[None] = None
    step: int
    site: Node | None
    reason: str
    raises: bool = False


@dataclass(frozen=True)
class MigrationRaises(_OfData):
    """A hook raises for a sample of the data."""

    code: ClassVar[str] = "migration-raises"
    field: ClassVar[None] = None
    step: int
    site: Node | None
    error: Raised
    data: str  # the sample, as source


Fault: TypeAlias = (
    MissingKey
    | UndeclaredKey
    | FieldLost
    | WrongType
    | ReusedName
    | LeftUnset
    | DiscardedUpdate
    | BadResult
    | MigrationRaises
)
