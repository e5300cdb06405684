"""The keys that the runtime adds to an actor's fields."""

from btshape.evaluator.values import Dict, Symbol, Value, symbol
from btshape.storage.modules import PREFIX

STAMP = symbol("__shape_version__")
_MODULE = symbol("__class_mod__")
INTERNAL_KEYS = frozenset({STAMP, _MODULE, symbol("__methods__"), symbol("__registry_pid__")})


def module_of(state: Dict) -> str | None:
    """None for a Dictionary that is no actor's state."""
    module = state.items.get(_MODULE)
    return str(module) if type(module) is Symbol and module.startswith(PREFIX) else None


def user_fields(stored: dict[Value, Value]) -> dict[Value, Value]:
    return {key: value for key, value in stored.items() if key not in INTERNAL_KEYS}
