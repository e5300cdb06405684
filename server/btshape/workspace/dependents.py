"""Which other files an edit can change the findings of."""

from collections.abc import Iterator

from btshape.shapes.family import heirs
from btshape.syntax.source import Source
from btshape.workspace.workspace import Workspace


def outward_face(source: Source) -> object:
    """Everything in a file that the findings of other files can depend on."""
    outline = source.full_outline
    return (
        source.unreadable,
        source.text.count("Deprecated"),
        [(name, alias.type) for name, alias in outline.aliases.items()],
        [
            (
                (each.name, each.superclass and each.superclass[2:], each.modifiers, each.native),
                (each.version, each.acceptances, each.unsure_names, each.has_nameless_slot),
                [source.excerpt(slot.span) for slot in each.slots],
                [
                    source.excerpt(method.span)
                    if method.node.class_side
                    else (method.node.selector, method.node.returns)
                    for method in each.methods
                ],
            )
            for each in outline.classes
        ],
    )


def dependents(
    workspace: Workspace, path: str, names: set[str], parents: set[str]
) -> Iterator[str]:
    """Descendants first, then ancestors, then the files that name any of the family."""
    tree, classes = workspace.tree, workspace.project.classes
    yield from (source.path for source in heirs(tree, names))
    for parent in parents:
        found = classes.find(parent, path)
        yield from (each.path for each in (classes.ancestry(found) if found else ()))
    users = tree.naming(with_aliases(names, tree.aliasing()))
    yield from (source.path for source in users)
    # A changed type also reaches the classes that inherit a field of that type.
    holders = {name for user in users for name in user.headers.names}
    yield from (source.path for source in heirs(tree, holders))
    yield from workspace.documents_of(tree.package_of(path))


def with_aliases(names: set[str], aliasing: list[Source]) -> set[str]:
    """The names, and those declared in files whose aliases may be built on them."""
    while (
        more := {n for each in aliasing if each.names_any(names) for n in each.headers.names}
        - names
    ):
        names = names | more
    return names
