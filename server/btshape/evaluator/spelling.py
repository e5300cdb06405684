"""Values as Beamtalk source."""

from decimal import Decimal

from btshape.evaluator.values import (
    ClassValue,
    Dict,
    Float,
    Instance,
    Symbol,
    Unknown,
    Value,
    class_of,
    elements_of,
)
from btshape.syntax.nodes import spell_symbol

_STRING_ESCAPES = str.maketrans(
    {'"': '""', "{": "\\{", "}": "\\}", "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)
_BRACKETS = {
    "List": ("#(", ")"),
    "Array": ("#[", "]"),
    "Tuple": ("{", "}"),
    "Set": ("#(", ") asSet"),
}


def spell(value: Value) -> str:
    """`<a Type>` stands for what is not known."""
    if type(value) is Unknown:
        return f"<{value.type or 'unknown'}>"
    name = class_of(value)
    if type(value) is Symbol:
        return spell_symbol(value) if name == "Symbol" else str(value)
    if type(value) is int:
        return f"{Decimal(value):f}"
    if type(value) is Float:
        return _spell_float(value)
    if type(value) is str:
        return f'"{value.translate(_STRING_ESCAPES)}"'
    if type(value) is bytes:
        return "<<" + ", ".join(map(str, value)) + ">>"
    if type(value) is Dict:
        return _spell_dictionary(value)
    if type(value) is Instance:
        return f"({name} new: {spell(value.fields)})"
    if (elements := elements_of(value)) is not None:
        opener, closer = _BRACKETS[name]
        return opener + ", ".join(map(spell, elements)) + closer
    if type(value) is ClassValue:
        return value.name
    return f"<{name}>"


def _spell_float(number: float) -> str:
    mantissa, _, exponent = repr(float(number)).partition("e")
    if "." not in mantissa:
        mantissa += ".0"
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def _spell_dictionary(dictionary: Dict) -> str:
    pairs = [f"{spell(key)} => {spell(item)}" for key, item in dictionary.items.items()]
    if dictionary.rest:
        pairs.append("...")
    return "#{" + ", ".join(pairs) + "}"


def key_name(key: Value) -> str:
    return str(key) if isinstance(key, str) else spell(key)
