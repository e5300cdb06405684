"""From a class to the classes that descend from it."""

from collections.abc import Iterator

from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import Index


def descendants(classes: Classes, index: Index, of: Class) -> Iterator[Class]:
    """Parents come before their children."""
    family, seen = [of], {of}
    for parent in family:
        for path in index.subclassing(parent.name):
            for child in classes.declared_in(path):
                if child not in seen and classes.parent(child) == parent:
                    seen.add(child)
                    family.append(child)
                    yield child
