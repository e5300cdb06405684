"""From a class to the classes that descend from it."""

from collections.abc import Iterator

from btshape.shapes.classes import Class, Classes, classes_in
from btshape.shapes.tree import Index
from btshape.syntax.source import Source


def descendants(classes: Classes, index: Index, of: Class) -> Iterator[Class]:
    """Parents come before their children."""
    family, seen = [of], {of}
    for parent in family:
        for source in index.subclassing(parent.name):
            for child in classes_in(source):
                if child not in seen and classes.parent(child) == parent:
                    seen.add(child)
                    family.append(child)
                    yield child


def heirs(index: Index, names: set[str]) -> Iterator[Source]:
    """The files that may hold descendants, going by headers alone. Adds their names to `names`."""
    family = list(names)
    for name in family:
        for source in index.subclassing(name):
            family += set(source.headers.names) - names
            names.update(source.headers.names)
            yield source
