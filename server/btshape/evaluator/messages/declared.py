"""Messages whose types come from the standard library's table.

A signature does not show that a message cannot raise. Only `declared` says so, and the recordings
of the real runtime in tests/oracle hold it to that. Any other message may raise.
"""

from itertools import count

from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.table import (
    CLASS_SIDE,
    Computation,
    FailureTest,
    TypeRule,
    message,
    pure,
)
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, parts
from btshape.evaluator.values import BlockValue, Elements, Unknown, Value, type_of
from btshape.shapes import stdlib
from btshape.shapes.types import class_name, named, says_nothing, union
from btshape.syntax.members import parse_type
from btshape.syntax.nodes import Type

_PLAIN_DATA = frozenset(
    "Array Binary Boolean DateTime Dictionary Duration Float Integer List Nil Queue Regex Result "
    "Set String Symbol Tuple Uuid".split()
)
_readings = count()


def _signature(owner: str, selector: str) -> stdlib.Signature | None:
    found = stdlib.method(owner.removesuffix(CLASS_SIDE), selector, owner.endswith(CLASS_SIDE))
    return found[1] if found else None


def declared(
    owners: str,
    selectors: str,
    compute: Computation | None = None,
    *,
    fails: bool | FailureTest = False,
    checks_types: bool = True,
    reaches_all: bool = False,
) -> None:
    """Registers messages that run no block, and that raise for no arguments of their types.

    `fails` names the exceptions to that. `checks_types` says that an argument of another type
    surely raises. Without `compute`, even the result for known values is known by type alone.
    """
    for owner in owners.split():
        for selector in selectors.split():
            if signature := _signature(owner, selector):
                takes = " ".join(map(_classes_in, signature.arguments))
                pure(
                    owner,
                    selector,
                    compute,
                    _result_rule(signature.result),
                    takes,
                    fails=fails,
                    reaches_all=reaches_all,
                    checks_types=checks_types,
                    looks_inside="List" in takes,
                )


def _classes_in(annotation: str | None) -> str:
    """As text, since parsing the types would load the grammar on import."""
    names = [each.partition("(")[0] for each in (annotation or "").split(" | ")]
    is_specific = all(name in stdlib.SUPERCLASS and name != "Object" for name in names)
    return "|".join(names) if is_specific else "*"


def _result_rule(annotation: str | None) -> TypeRule:
    return lambda *_: parse_type(annotation) if annotation else None


def varying(owner: str, selectors: str, answers: str) -> None:
    """Registers messages that never raise, and answer something else each time."""
    message(owner, selectors)(
        lambda run, _: entangled(derived(named(answers), "varies", next(_readings)))
    )


def send_by_signature(
    run: Run, owner: str, receiver: Value, selector: str, arguments: Elements
) -> Unknown | None:
    """For a message with no entry of its own: its result has the declared type, if it answers."""
    name = owner.removesuffix(CLASS_SIDE)
    found = stdlib.method(name, selector, owner.endswith(CLASS_SIDE))
    if found is None:
        return None
    holder, signature = found
    if signature.result == "Never" and "Exception" in stdlib.lineage(name):
        signalled = Raised("it raises an error")
        signalled.is_deliberate = True
        raise signalled
    operands = (receiver, *arguments)
    run.weigh(*operands)
    has_block = any(isinstance(part, BlockValue) for each in operands for part in parts(each))
    # Any other class may do more than answer or raise.
    if has_block or name not in _PLAIN_DATA:
        return None
    kind = _result_type(run, parse_type(signature.result or "Object"), holder, receiver)
    if kind is None:
        return None
    run.use(*operands)
    result = entangled(derived(kind, selector, *operands))
    run.may_raise(f"`{selector}` may raise", result)
    return result


def _result_type(run: Run, annotation: Type, holder: str, receiver: Value) -> Type | None:
    """With the receiver's type arguments put in; None if it says nothing."""
    own = type_of(receiver)
    bindings: dict[str, Type] = {}
    if own and own.kind == "name":
        bindings["Self"] = named(own.name)
        parameters = stdlib.CLASSES[holder].type_parameters
        if holder == own.name and len(parameters) == len(own.arguments):
            bindings |= zip(parameters, own.arguments, strict=True)
    return _bound(run.classes.meaning(annotation, run.near), bindings)


def _bound(annotation: Type, bindings: dict[str, Type]) -> Type | None:
    if annotation.kind == "name" and annotation.name in bindings:
        return bindings[annotation.name]
    arguments = [bound for each in annotation.arguments if (bound := _bound(each, bindings))]
    is_whole = len(arguments) == len(annotation.arguments)
    if annotation.kind == "union":
        return union(arguments) if is_whole else None
    if says_nothing(annotation) or class_name(annotation) not in stdlib.SUPERCLASS:
        return None
    return annotation._replace(arguments=tuple(arguments) if is_whole else ())
