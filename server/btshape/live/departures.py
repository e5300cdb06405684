"""What becomes of the values that a migration does not leave in their fields."""

from collections.abc import Iterator
from enum import Enum, auto

from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.origins import Identity, IdentityKind, from_field
from btshape.evaluator.unknowns import origins_of
from btshape.evaluator.values import NIL, Dict, Float, Unknown, Value, is_project_instance, type_of
from btshape.history.records import Origin, Record
from btshape.storage.results import shown_key
from btshape.storage.targets import Target
from btshape.storage.walking import Fields, inside

# These record no defaults.
_WITHOUT_DEFAULTS = (Origin.RELEASE,)


class Departure(Enum):
    USED = auto()  # a hook carries it elsewhere, or decides something by it
    DEFAULT_LOST = auto()
    NIL_LOST = auto()  # where the default is not known
    NON_DEFAULT_LOST = auto()
    LOST = auto()  # it is not known whether it is the default


class Departures:
    """For one class. The node does not tell its old defaults, so they come from the records."""

    def __init__(self, target: Target, records: list[Record]) -> None:
        self._target = target
        self._records = [each for each in records if each.origin not in _WITHOUT_DEFAULTS]
        self._defaults: dict[tuple[int, str], list[Value | None]] = {}

    def of(self, version: int, before: Fields, after: Fields) -> Iterator[tuple[str, Departure]]:
        """For the fields of one actor, before and after a migration from this version."""
        for key, value in before.items():
            if after.get(key) is value or after.get(key) == value:
                continue
            name = shown_key(key)
            if self._is_used(version, before, key):
                yield name, Departure.USED
            else:
                yield name, self._loss(version, name, value)

    def _is_used(self, version: int, before: Fields, key: Value) -> bool:
        """Migrates again with a placeholder for the value, and sees if anything depends on it.

        Reconcile's list of dropped keys would not do: it has those that a hook has converted
        and left behind, and lacks those that a hook has removed or left out.
        """
        name = shown_key(key)
        # Of any other value, the type would give away part of what a hook may ask.
        kind = type_of(before[key]) if type(before[key]) in (int, Float, str) else None
        placeholder = Unknown(kind, Identity(IdentityKind.STORED, name), from_field(name), name)
        migration = self._target.migrator.migrate(version, Dict({**before, key: placeholder}))
        if migration.reconciled is None:
            return True
        try:
            return name in origins_of(migration.reconciled.fields).fields
        except NotFollowed:
            return True

    def _loss(self, version: int, name: str, value: Value) -> Departure:
        if (version, name) not in self._defaults:
            self._defaults[version, name] = self._recorded_defaults(version, name)
        defaults = self._defaults[version, name]
        if defaults and all(default == value for default in defaults):
            return Departure.DEFAULT_LOST
        if defaults and all(map(_is_as_it_was, defaults)) and value not in defaults:
            return Departure.NON_DEFAULT_LOST
        return Departure.NIL_LOST if value is NIL else Departure.LOST

    def _recorded_defaults(self, version: int, name: str) -> list[Value | None]:
        """Each that the field has had at this version; None for one that is not known."""
        shapes = (record.shape for record in self._records if record.version == version)
        fields = [shape.fields[name] for shape in shapes if name in shape.fields]
        return [self._target.known_default(field) if field.known else None for field in fields]


def _is_as_it_was(default: Value | None) -> bool:
    """It is built by today's classes, so a Value in it may have had another shape."""
    return default is not None and not any(map(is_project_instance, inside([default])))
