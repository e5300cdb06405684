"""Reading and writing JSON."""

import json
import math
import re
from typing import NoReturn

from btshape.evaluator.messages import results
from btshape.evaluator.messages.numbers import number_text
from btshape.evaluator.messages.table import class_side, message, pure
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled, is_known
from btshape.evaluator.values import (
    FALSE,
    NIL,
    TRUE,
    Dict,
    Float,
    Unknown,
    Value,
    boolean,
    type_of,
)
from btshape.shapes.types import class_name, members, named, union
from btshape.syntax.nodes import Type

# Stands for what a parsed List or Dictionary holds, since a type cannot contain itself. To the
# rest of the evaluator it is a type parameter, which says nothing.
NESTED = named("J")
_SCALARS = ("Nil", "Boolean", "Integer", "Float", "String")
JSON = union(
    [*map(named, _SCALARS), named("List", NESTED), named("Dictionary", named("String"), NESTED)]
)
_KEYS = ("String", "Symbol", "Integer", "Float", "Number", "Boolean", "True", "False", "Nil")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|.')
_LITERALS: dict[Value, str] = {NIL: "null", TRUE: "true", FALSE: "false"}


def _no_constant(name: str) -> NoReturn:
    raise json.JSONDecodeError("no JSON", name, 0)


def _from_python(data: object) -> Value:
    """Raises ValueError for what the runtime may read differently."""
    match data:
        case None:
            return NIL
        case bool():
            return boolean(data)
        case int():
            return data
        case float() if math.isfinite(data):
            return Float(data)
        case str():
            return data.encode().decode()  # refuses half a surrogate pair
        case list():
            return tuple(map(_from_python, data))
        case tuple() if len(dict(data)) == len(data):
            return Dict({_from_python(key): _from_python(item) for key, item in data})
    raise ValueError(data)


def _parsed(_: Value, text: str) -> Value | None:
    try:
        data = json.loads(text, parse_constant=_no_constant, object_pairs_hook=tuple)
        return results.ok(_from_python(data))
    except json.JSONDecodeError:
        return results.refused(text)
    except (ValueError, RecursionError):
        return None


pure(
    class_side("Json"),
    "parse:",
    _parsed,
    lambda *_: named("Result", JSON, named("Error")),
    "String",
    checks_types=True,
)


def _is_key(kind: Type | None) -> bool:
    return kind is not None and all(class_name(each) in _KEYS for each in members(kind))


def _has_json_form(kind: Type | None) -> bool:
    if kind is None:
        return False
    if kind.kind == "union":
        return all(map(_has_json_form, kind.arguments))
    if kind.name in ("List", "Array", "Set") and kind.arguments:
        return _has_json_form(kind.arguments[0])
    if kind.name == "Dictionary" and len(kind.arguments) == 2:
        return _is_key(kind.arguments[0]) and _has_json_form(kind.arguments[1])
    return kind == NESTED or kind.name in ("DateTime", "Duration") or _is_key(kind)


def _is_encodable(run: Run, value: Value) -> bool:
    value = run.resolve(value)
    if type(value) is tuple:
        return all(_is_encodable(run, element) for element in value)
    if type(value) is Dict:
        if value.rest and not _is_encodable(run, value.rest):
            return False
        pairs = value.items.items()
        return all(_is_key(type_of(key)) and _is_encodable(run, item) for key, item in pairs)
    is_assumed = type(value) is Unknown and value.assumed
    return not is_assumed and _has_json_form(type_of(value))


def _text(value: Value) -> str | None:
    """None where it is not sure, as for the order of keys that are not all Strings."""
    if isinstance(value, str):
        return _LITERALS.get(value) or json.dumps(str(value), ensure_ascii=False)
    if isinstance(value, (int, Float)):
        return number_text(value)
    if type(value) is tuple:
        return _joined("[{}]", [_text(element) for element in value])
    if type(value) is not Dict:
        return None
    keys = sorted(key for key in value.items if type(key) is str)
    if len(keys) != len(value.items) or len(keys) > 32:
        return None
    items = [(_text(key), _text(value.items[key])) for key in keys]
    return _joined("{{{}}}", [item and f"{key}:{item}" for key, item in items])


def _joined(brackets: str, pieces: list[str | None]) -> str | None:
    return None if None in pieces else brackets.format(",".join(filter(None, pieces)))


def _indented(text: str) -> str:
    pieces = []
    depth = 0
    for token in _TOKEN.findall(text):
        if token in ("[", "{"):
            depth += 1
        elif token in ("]", "}"):
            depth -= 1
            pieces.append("\n" + "  " * depth)
        pieces.append(": " if token == ":" else token)
        if token in ("[", "{", ","):
            pieces.append("\n" + "  " * depth)
    return "".join(pieces)


def _register_writer(selector: str, is_compact: bool) -> None:
    @message(class_side("Json"), selector)
    def write(run: Run, _: Value, value: Value) -> Value:
        run.use(value)
        text = _text(value) if is_known(value) else None
        # Control characters have several spellings.
        if text and "\\u" not in text:
            if is_compact:
                return text
            # The runtime lays out an empty collection in a way of its own.
            if "[]" not in text and "{}" not in text:
                return _indented(text)
        result = entangled(derived(named("String"), selector, value))
        if not _is_encodable(run, value):
            run.may_raise(f"`Json {selector}` raises for some values", result)
        return result


_register_writer("generate:", is_compact=True)
_register_writer("prettyPrint:", is_compact=False)
