"""One table of the standard library: classes, fields, aliases and the signatures of methods.

An installed toolchain's sources overrule the shipped data, class by class. The table is read once
for the process, and a class's methods only when they are asked for.
"""

from functools import cache

from btshape.shapes.stdlib.model import Library, Signature
from btshape.shapes.stdlib.shipped import read_shipped
from btshape.shapes.stdlib.sources import installed_folder, read_sources

__all__ = ["Signature"]


def _read_library() -> Library:
    shipped = read_shipped()
    folder = installed_folder()
    installed = read_sources(folder) if folder else None
    if installed is None:
        return shipped
    return Library(shipped.classes | installed.classes, shipped.aliases | installed.aliases)


CLASSES, ALIASES = _read_library()
SUPERCLASS = {name: standard.superclass for name, standard in CLASSES.items()}
# Without the inherited ones.
FIELDS = {name: standard.fields for name, standard in CLASSES.items() if standard.fields}

_TYPE_WORDS = frozenset({"Dynamic", "Never", "Self", "nil"})

# The unary messages that every object understands, and that a field's getter could be taken for.
OBJECT_SELECTORS = frozenset(
    "class hash inspect yourself printString displayString isNil notNil fieldNames".split()
)


def lineage(name: str) -> list[str]:
    """The class and its ancestors; only the name itself for a class that is not listed."""
    names = [name]
    while (parent := SUPERCLASS.get(names[-1])) and parent not in names:
        names.append(parent)
    return names


def is_standard(name: str) -> bool:
    """Whether the name needs no declaration in the project: one letter is a type parameter."""
    return name in SUPERCLASS or name in ALIASES or name in _TYPE_WORDS or len(name) == 1


def method(name: str, selector: str, class_side: bool = False) -> tuple[str, Signature] | None:
    """The class that declares the method, and its signature. A field's getter counts."""
    for holder in lineage(name):
        if holder not in CLASSES:
            return None
        methods = CLASSES[holder].methods()
        side = methods.class_side if class_side else methods.instance_side
        if selector in side:
            return holder, side[selector]
        for field in FIELDS.get(holder, ()):
            if field.name == selector and not class_side:
                return holder, Signature((), field.type)
    # A class is an object too.
    return method("Class", selector) if class_side else None


@cache
def has_selector(selector: str) -> bool:
    """Whether any of its classes understands the message."""
    return any(method(name, selector) or method(name, selector, True) for name in CLASSES)


def lists_every_method(name: str) -> bool:
    """Whether the class and its ancestors were read, whole, from an installed toolchain."""
    return all(each in CLASSES and CLASSES[each].methods().are_all for each in lineage(name))
