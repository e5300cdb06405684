"""Values as Beamtalk source."""

from decimal import Decimal

from btshape.evaluator.values import (
    TRUE,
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
        return _spell_instance(value)
    if (elements := elements_of(value)) is not None:
        opener, closer = _BRACKETS[name]
        return opener + ", ".join(map(spell, elements)) + closer
    if type(value) is ClassValue:
        return value.name
    return f"<{name}>"


def _spell_instance(value: Instance) -> str:
    """The standard library's Values are not made with `new:`."""
    fields = {str(key): item for key, item in value.fields.items.items()}
    if value.class_name == "DateTime":
        return f'(DateTime fromString: "{iso_text(value)}")'
    if value.class_name == "Uuid":
        return f'(Uuid fromString: "{uuid_text(value)}") unwrap'
    if value.class_name == "Duration":
        return f"(Duration milliseconds: {spell(fields['millis'])})"
    if value.class_name == "Result" and fields["isOk"] == TRUE:
        return f"(Result ok: {spell(fields['okValue'])})"
    if value.class_name == "Result":
        return f"(Result error: {spell(fields['errReason'])})"
    return f"({value.class_name} new: {spell(value.fields)})"


def uuid_text(uuid: Instance) -> str:
    digits = b"".join(item for item in uuid.fields.items.values() if type(item) is bytes).hex()
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def iso_text(moment: Instance) -> str:
    parts = {str(key): item for key, item in moment.fields.items.items() if type(item) is int}
    clock = "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}".format_map(parts)
    offset = parts["offsetMinutes"]
    if not offset:
        return f"{clock}Z"
    hours, minutes = divmod(abs(offset), 60)
    return f"{clock}{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"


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
