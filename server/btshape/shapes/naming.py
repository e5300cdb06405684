"""The selectors that Beamtalk derives from names."""

from collections.abc import Iterable


def wither(field: str) -> str:
    return f"with{field[0].upper()}{field[1:]}:"


def constructor_selector(own_fields: Iterable[str]) -> str:
    return "".join(f"{name}:" for name in own_fields)


def hook_selector(step: int) -> str:
    return f"migrateFromV{step}:"
