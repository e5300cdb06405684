"""From a class to the classes that descend from it, or that its instances are made of."""

from collections.abc import Iterable, Iterator

from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import Package, Tree, reachable_packages
from btshape.syntax import prefilter
from btshape.syntax.source import Source
from btshape.tracking.answers import tracked

_MOST_FILES_BEHIND = 40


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


@tracked
def descendants_declaring(classes: Classes, of: Class, field: str) -> list[Class]:
    """Only files that hold the word among their declarations are parsed."""
    return [
        found
        for source in files_of_descendants(classes.tree, [of.name])
        if prefilter.may_declare_field(source.text, field)
        for found in classes.declared_in(source.path)
        if field in found.own_field_names and of in classes.ancestry(found)[1:]
    ]


def files_of_descendants(index: Tree, ancestors: Iterable[str]) -> Iterator[Source]:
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


def files_declaring(tree: Tree, home: Package, name: str) -> list[str]:
    """Going by headers alone, in any package that `home` can see."""
    return [
        path for each in reachable_packages(tree, [home]) for path in tree.declaring(name, each)
    ]


def files_behind(tree: Tree, home: Package, types: Iterable[str]) -> list[str] | None:
    """All that give a shape to what a field of these types holds, found without parsing.

    None if they are many, or one has an alias, which may stand anywhere in its file.
    """
    # With each name, whether its subclasses count too.
    pending = [(name, True) for name in types]
    paths: dict[str, None] = {}
    for name, has_subclasses in pending:
        below = tree.subclassing(name) if has_subclasses else ()
        for source in filter(None, map(tree.source, (*files_declaring(tree, home, name), *below))):
            paths[source.path] = None
            if source.headers.aliases or len(paths) > _MOST_FILES_BEHIND:
                return None
            more = [(each, False) for each in source.headers.superclasses]
            more += [(each, True) for each in prefilter.field_types(source.text)]
            if source.path in below:
                more += [(each, True) for each in source.headers.classes]
            pending += [
                it for it in more if it not in pending and files_declaring(tree, home, it[0])
            ]
    return [*paths]
