"""From a class to the classes that descend from it."""

from collections.abc import Iterable, Iterator

from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import Index, Tree
from btshape.syntax import prefilter
from btshape.syntax.source import Source


def descendants(classes: Classes, index: Tree, of: Class) -> Iterator[Class]:
    """Parents come before their children."""
    family, seen = [of], {of}
    for parent in family:
        for path in index.subclassing(parent.name):
            for child in classes.declared_in(path):
                if child not in seen and classes.parent(child) == parent:
                    seen.add(child)
                    family.append(child)
                    yield child


def is_declared_below(classes: Classes, index: Index, of: Class, field: str) -> bool:
    """Whether a descendant declares the field. Only files that hold the word are parsed."""
    return any(
        field in found.own_field_names and of in classes.ancestry(found)[1:]
        for source in files_of_descendants(index, [of.name])
        if prefilter.words_in(source.text, {field})
        for found in classes.declared_in(source.path)
    )


def files_of_descendants(index: Index, ancestors: Iterable[str]) -> Iterator[Source]:
    """Going by headers alone, so there may be too many."""
    seen = set(ancestors)
    names = sorted(seen)
    for name in names:
        for source in filter(None, map(index.source, index.subclassing(name))):
            yield source
            for declared in source.headers.classes:
                if declared not in seen:
                    seen.add(declared)
                    names.append(declared)
