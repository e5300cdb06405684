"""The accessors and constructors that the compiler generates for a Value."""

from collections.abc import Callable

from btshape.evaluator.errors import Raised
from btshape.evaluator.misfits import wanted_type
from btshape.evaluator.reflection import as_map, as_present, from_map, has_real_keys, stored_field
from btshape.evaluator.run import Run, Unchecked
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived, is_stored_or_known
from btshape.evaluator.values import (
    CLASS_KEY,
    NIL,
    Dict,
    Elements,
    Instance,
    Unknown,
    Value,
    is_project_instance,
    sure_type,
    symbol,
)
from btshape.shapes import stdlib
from btshape.shapes.classes import Class
from btshape.shapes.model import Field
from btshape.shapes.naming import constructor_selector, wither
from btshape.shapes.types import admits
from btshape.syntax.nodes import Type


def value_class(run: Run, receiver: Value | None) -> Class | None:
    """The class of one of the project's Values."""
    kind = receiver.type if type(receiver) is Unknown else None
    name = kind.name if kind and is_project_class(kind) else None
    if is_project_instance(receiver):
        name = receiver.class_name
    found = run.classes.find(name, run.near) if name else None
    return found if found and run.classes.shape(found).is_value else None


def is_project_class(kind: Type) -> bool:
    return kind.kind == "name" and kind.name not in stdlib.SUPERCLASS


def read_field(run: Run, receiver: Value | None, name: str) -> Value | None:
    """None if the receiver is no Value with such a field."""
    if type(receiver) is Instance:
        return _read_stored(run, receiver, name)
    if type(receiver) is not Unknown:
        return None
    found = value_class(run, run.resolve(receiver))
    field = run.classes.shape(found).fields.get(name) if found else None
    if found is None or field is None:
        return None
    run.value_fields_read.add((found, name))
    return run.resolve(derived(wanted_type(field), name, receiver))


def _read_stored(run: Run, instance: Instance, name: str) -> Value | None:
    value = stored_field(run, instance, symbol(name))
    if value is None and not instance.fields.rest:
        found = value_class(run, instance)
        if found and name in run.classes.shape(found).fields:
            raise Raised(f"key not found: a stored `{instance.class_name}` lacks `{name}`")
    return value


def accessor(
    run: Run, receiver: Instance | Unknown, found: Class, selector: str, arguments: Elements
) -> Value | None:
    if not arguments:
        return read_field(run, receiver, selector)
    fields = run.classes.shape(found).fields.values()
    field = next(field for field in fields if selector == wither(field.name))
    if type(receiver) is Instance:
        items = {**receiver.fields.items, symbol(field.name): arguments[0]}
        return Instance(receiver.class_name, receiver.fields.with_items(items))
    run.weigh(*arguments)
    _require_fit(run, field, arguments[0], always=True)
    return derived(receiver.type, selector, receiver, *arguments)


def _require_fit(run: Run, field: Field, value: Value, always: bool = False) -> None:
    """Later reads of the field trust its annotation. A known value is judged where it arrives."""
    wanted = wanted_type(field)
    if wanted is None or (not always and is_stored_or_known(value)):
        return
    actual = sure_type(run.resolve(value))
    if actual is None or not admits(wanted, actual, run.lineage):
        run.unchecked(f"whether `{field.name}` of `{field.owner}` gets a `{wanted}` is not known")


def constructor(
    run: Run,
    found: Class,
    selector: str,
    arguments: Elements,
    default_value: Callable[[Run, Class, Field], Value],
) -> Instance | None:
    """None if the message is no generated constructor, or its result is not sure."""
    shape = run.classes.shape(found)
    if not shape.is_value or not shape.complete or shape.abstract or shape.native:
        return None
    given = _given_fields(run, found, selector, arguments)
    if given is None:
        return None
    run.use(*given.values())
    fields: dict[Value, Value] = {}
    for field in shape.fields.values():
        key = symbol(field.name)
        if key in given:
            fields[key] = given[key]
            _require_fit(run, field, given[key])
            continue
        run.fields_not_given.add((found.name, field.name))
        if field.default:
            fields[key] = default_value(run, found, field)
        else:
            fields[key] = NIL
            if field.default is None and field.type:
                _note_misbuilt(run, f"`{found.name} {selector}` is not given `#{field.name}`")
    for name in given:
        if name not in fields and name != CLASS_KEY:
            _note_misbuilt(run, f"`{found.name} {selector}` keeps the undeclared `{spell(name)}`")
    # Undeclared keys are kept, and so is the class of an instance that is given.
    built = from_map(Dict({CLASS_KEY: symbol(found.name)} | fields | given))
    return built if type(built) is Instance else None


def _note_misbuilt(run: Run, reason: str) -> None:
    run.misbuilt = run.misbuilt or Unchecked(reason, run.site)


def _given_fields(
    run: Run, found: Class, selector: str, arguments: Elements
) -> dict[Value, Value] | None:
    own = found.own_field_names
    if selector == constructor_selector(own):
        return dict(zip(map(symbol, own), arguments, strict=True))
    if selector == "new":
        return {}
    if selector != "new:":
        return None
    given = arguments[0]
    if has_real_keys(given, run):
        given = as_map(given)
    if given is NIL or type(given) is tuple:
        raise Raised(f"`{found.name} new:` needs a Dictionary")
    if type(given) is not Dict or given.rest:
        return None
    run.weigh(given)
    return {key: as_present(item) for key, item in given.items.items() if run.is_present(item)}
