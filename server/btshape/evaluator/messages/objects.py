"""What every object understands, and Booleans and Symbols."""

from collections.abc import Iterable

from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.declared import declared
from btshape.evaluator.messages.table import call, cull, message, name_of_class, pure
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived, entangled, is_known, parts
from btshape.evaluator.values import (
    FALSE,
    NIL,
    TRUE,
    ClassValue,
    Concrete,
    Float,
    Instance,
    Symbol,
    Unknown,
    Value,
    boolean,
    class_of,
    type_of,
)
from btshape.shapes import types
from btshape.shapes.types import named


def _is_nil(run: Run, value: Value) -> bool:
    return run.has_type(value, types.NIL) if type(value) is Unknown else value is NIL


def are_identical(run: Run, one: Value, other: Value) -> bool:
    one = run.resolve(one)
    other = run.resolve(other)
    run.weigh(one, other)
    if is_known(one) and is_known(other):
        return one == other
    if type(other) is Unknown:
        one, other = other, one
    run.use(one, other)
    if type(one) is Unknown:
        if type(other) is Unknown:
            if one.identity == other.identity:
                return True
        elif is_known(other):
            return _is_constant(run, one, other)
    same = derived(named("Boolean"), "=:=", one, other)
    # Only two numbers, say, are surely free to be equal or not.
    return run.is_true(same if type_of(one) == type_of(other) else entangled(same))


def _is_constant(run: Run, value: Unknown, constant: Concrete) -> bool:
    if type(constant) is Symbol and (singleton := type_of(constant)):
        return run.has_type(value, singleton)
    wanted = named(class_of(constant))
    # Being compared with 1 is no sign that a value of no declared type is an Integer.
    if _is_untyped(value):
        may_be = not run.excludes(value, wanted)
    else:
        may_be = run.has_type(value, wanted)
    return may_be and run.compare(value, "=:=", constant)


def _is_untyped(value: Unknown) -> bool:
    return value.assumed or types.says_nothing(value.type)


def is_among(run: Run, value: Value, candidates: Iterable[Value]) -> bool:
    return any(are_identical(run, value, candidate) for candidate in candidates)


def _are_equal(run: Run, one: Value, other: Value) -> bool:
    """As `=:=`, except that 1 and 1.0 are equal."""
    one = run.narrow(one)
    other = run.narrow(other)
    if type(other) is Unknown:
        one, other = other, one
    if isinstance(other, (int, Float)):
        if isinstance(one, (int, Float)):
            return not one < other and not one > other
        if type(one) is Unknown:
            if _is_untyped(one):
                return are_identical(run, one, other)
            is_number = run.has_type(one, named("Number"))
            return is_number and run.compare(one, ">=", other) and run.compare(one, "<=", other)
    run.weigh(one, other)
    if type(one) is Unknown or type(other) is Unknown:
        return are_identical(run, one, other)
    has_floats = any(type(part) is Float for value in (one, other) for part in parts(value))
    if has_floats and one != other and class_of(one) == class_of(other):
        return run.is_true(run.opaque("`==` compares collections of Floats", one, other))
    return are_identical(run, one, other)


message("Object", "=:=")(lambda run, a, b: boolean(are_identical(run, a, b)))
message(
    "Number String Symbol Nil Boolean List Dictionary Array Set DateTime Duration Result Uuid",
    "equals:",
)(lambda run, a, b: boolean(are_identical(run, a, b)))
message("Object", "=/=")(lambda run, a, b: boolean(not are_identical(run, a, b)))
message("Object", "==")(lambda run, a, b: boolean(_are_equal(run, a, b)))
message("Object", "/=")(lambda run, a, b: boolean(not _are_equal(run, a, b)))
message("Object", "yourself")(lambda run, value: value)
message("Object", "isNil")(lambda run, value: boolean(_is_nil(run, value)))
message("Object", "notNil")(lambda run, value: boolean(not _is_nil(run, value)))


@message("Object", "ifNil: ifNil:ifNotNil:")
def _if_nil(run: Run, value: Value, absent: Value | None, present: Value | None = None) -> Value:
    if _is_nil(run, value):
        return NIL if absent is None else call(run, absent)
    return value if present is None else cull(run, present, value)


message("Object", "ifNotNil: ifNotNil:ifNil:")(
    lambda run, value, present, absent=None: _if_nil(run, value, absent, present)
)


@message("Object", "isKindOf:")
def _is_kind_of(run: Run, value: Value, kind: Value) -> Value | None:
    if type(kind) is not ClassValue or type(value) is ClassValue:
        return None
    if type(value) is Instance and value.class_name in run.busy_classes:
        run.unchecked(f"`isKindOf:` asks `{value.class_name}`, which is busy, and raises on 0.4.0")
    return boolean(run.has_type(value, named(kind.name)))


@message("Number String Symbol List Dictionary Array Set", "class")
def _class(run: Run, value: Value) -> Value | None:
    name = name_of_class(run, value)
    if name is None or name == "Number":
        return None
    return ClassValue(name)


@message("Number String Symbol Nil Boolean List Dictionary", "error:")
def raise_error(run: Run, value: Value, reason: Value) -> Value:
    raise Raised(f"it raises {spell(reason)}" if is_known(reason) else "it raises an error")


message("Boolean", "ifTrue:")(
    lambda run, test, then: call(run, then) if run.is_true(test) else FALSE
)
message("Boolean", "ifFalse:")(
    lambda run, test, then: TRUE if run.is_true(test) else call(run, then)
)
message("Boolean", "ifTrue:ifFalse:")(
    lambda run, test, then, otherwise: call(run, then if run.is_true(test) else otherwise)
)
message("Boolean", "and:")(lambda run, test, more: call(run, more) if run.is_true(test) else FALSE)
message("Boolean", "or:")(lambda run, test, more: TRUE if run.is_true(test) else call(run, more))
message("Boolean", "not")(lambda run, test: boolean(not run.is_true(test)))
message("Boolean", "xor:")(
    lambda run, one, other: boolean(not run.is_true(other)) if run.is_true(one) else other
)
message("Boolean", "isBoolean")(lambda run, test: TRUE)
pure("Symbol", "asString displayString", str, "String", reaches_all=False)
pure("Boolean Nil", "printString displayString", str, "String", reaches_all=False)
declared("Symbol", "printString")
# The runtime has these, though 0.4.0 does not declare them.
pure("Boolean Nil", "asString", str, "String", reaches_all=False)
pure("Symbol", "asAtom", lambda symbol: symbol, "Symbol")
