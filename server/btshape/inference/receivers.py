"""Whose field a message or a read means, given what its receiver may be."""

from btshape.inference import program
from btshape.inference.kinds import Form, Kind, Kinds, sole_class, without_nil
from btshape.shapes import stdlib
from btshape.shapes.classes import Class, Classes
from btshape.shapes.family import descendants_declaring
from btshape.tracking.answers import tracked_for_answers

_UNTOLD = (Form.UNKNOWN, Form.READ)


def declarer(classes: Classes, owner: Class, name: str) -> Class | None:
    """The topmost class that declares the field."""
    for ancestor in reversed(classes.ancestry(owner)):
        if name in ancestor.own_field_names:
            return ancestor
    return None


def _is_written(classes: Classes, owner: Class, name: str, selector: str) -> bool:
    """Whether the selector is an ordinary method. An override of an accessor is not."""
    top = declarer(classes, owner, name)
    if top and program.is_value(classes, top):
        return program.own_method(classes, top, selector, False) is not None
    return program.method_of(classes, owner, selector, class_side=False) is not None


def _may_answer(kind: Kind, selector: str | None) -> bool:
    """For a kind that is no instance of the project's classes."""
    if kind.form is not Form.INSTANCE or selector is None:
        return True
    if kind.name in stdlib.SUPERCLASS.values():
        return True
    return stdlib.method(kind.name, selector, False) is not None


@tracked_for_answers
def owner_among(
    classes: Classes, receivers: Kinds, name: str, selector: str | None = None
) -> Class | None:
    """The class whose field is surely meant. `selector` is that of an accessor.

    A superclass or a union will do, if only one declaration of the field can answer.
    """

    def is_field_of(found: Class) -> bool:
        """Whether the name can mean nothing else there."""
        if selector is None:
            return True
        return program.is_value(classes, found) and not _is_written(classes, found, name, selector)

    sole = sole_class(receivers, Form.INSTANCE)
    if sole and declarer(classes, sole, name):
        return sole if is_field_of(sole) else None
    declarers = set()
    for kind in without_nil(receivers):
        if kind.found is None or kind.form is not Form.INSTANCE:
            if _may_answer(kind, selector):
                return None
            continue
        if selector is not None:
            if not all(map(is_field_of, (kind.found, *program.subclasses(classes, kind.found)))):
                return None
        for each in (kind.found, *descendants_declaring(classes, kind.found, name)):
            if top := declarer(classes, each, name):
                declarers.add(top)
    if not declarers:
        return sole
    return declarers.pop() if len(declarers) == 1 else None


def is_proxy(classes: Classes, receivers: Kinds, selector: str) -> bool:
    """Whether a handler of unknown messages may take it, which can read any object's field."""
    return any(
        program.method_of(classes, kind.found, "doesNotUnderstand:args:", class_side=False)
        and not program.method_of(classes, kind.found, selector, class_side=False)
        for kind in receivers
        if kind.found
    )


def may_be(classes: Classes, receivers: Kinds, found: Class) -> bool:
    """Whether the receiver may be that class, one of its descendants, or an instance of these."""
    known = without_nil(receivers)
    if not known:
        return True
    for kind in known:
        if kind.form in _UNTOLD:
            return True
        if kind.found is None:
            if kind.name in classes.lineage(found.name, found.path):
                return True
        elif kind.found in classes.ancestry(found) or found in classes.ancestry(kind.found):
            return True
    return False
