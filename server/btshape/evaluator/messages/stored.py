"""The standard library's Values as the runtime stores them."""

from btshape.evaluator.messages import results
from btshape.evaluator.messages.durations import duration
from btshape.evaluator.messages.moments import stored_moment
from btshape.evaluator.origins import IdentityKind
from btshape.evaluator.values import Dict, Unknown, Value, symbol


def decoded(value: Value) -> Value:
    """A DateTime, a Duration or a Result out of a stored term; any other value as it is."""
    if type(value) is not Unknown or value.identity.kind is not IdentityKind.UNDECODED:
        return value
    fields = value.identity.key
    if type(fields) is not Dict or value.type is None:
        return value
    if value.type.name == "DateTime":
        return stored_moment(fields) or value
    if value.type.name == "Duration" and type(count := fields.items.get(symbol("millis"))) is int:
        return duration(count)
    if value.type.name == "Result":
        return results.stored_result(fields) or value
    return value
