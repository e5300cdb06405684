"""Lists and pronouns for messages."""

import re
from collections.abc import Iterable, Sequence, Sized

from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import relative_path

_MOST_NAMED = 8


def listed(words: Iterable[str], mark: str = "`") -> str:
    """`a`, `b` and `c`."""
    quoted = [f"{mark}{word}{mark}" for word in words]
    if len(quoted) > _MOST_NAMED:
        quoted[_MOST_NAMED - 1 :] = [f"{len(quoted) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def class_title(classes: Classes, name: str, path: str) -> str:
    """Between backticks, and with its file if its package has a namesake."""
    package = classes.tree.package_of(path)
    if not package.root or len(classes.paths_in(name, package)) < 2:
        return f"`{name}`"
    return f"`{name}` ({relative_path(path, package.root)})"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:].rstrip('.')}."


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    if re.search(r"[^aeiouA-Z]y$", noun):
        return f"{count} {noun[:-1]}ies"
    return f"{count} {noun}{'es' if noun.endswith(('s', 'x', 'z', 'ch', 'sh')) else 's'}"


def versions(numbers: Iterable[int]) -> str:
    return listed((f"v{number}" for number in sorted(set(numbers))), mark="")


def inside(between: Sequence[Class]) -> str:
    """The way to a Value, from the nearest container outwards. `between` is outermost first."""
    return "".join(f" inside `{each.name}`" for each in reversed(between))


def it(items: Sized) -> str:
    return "it" if len(items) == 1 else "them"
