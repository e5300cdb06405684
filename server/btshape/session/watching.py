"""Notices outside edits by looking, because not every editor watches files."""

from collections.abc import Generator

from btshape.workspace.workspace import Workspace

_STATS_AT_A_TIME = 100


def changed_files(workspace: Workspace) -> Generator[None, None, tuple[list[str], bool]]:
    """Answers the paths that changed, appeared or went, and whether a package did."""
    tree = workspace.tree
    changed: dict[str, None] = {}
    has_new_layout = False
    for root, before in list(tree.listings.items()):
        yield from tree.list_afresh(root)
        after = tree.listings[root]
        changed |= dict.fromkeys(before.sources ^ after.sources)
        has_new_layout = has_new_layout or set(before.nested) != set(after.nested)
        if before.others != after.others:
            documents = workspace.documents_of(tree.package_at(root))
            changed |= dict.fromkeys(path for path in documents if path not in before.others)
    for count, path in enumerate(list(tree.stamps)):
        if path in tree.stamps and tree.disk.stamp(path) != tree.stamps[path]:
            changed[path] = None
        if count % _STATS_AT_A_TIME == 0:
            yield
    return list(changed), has_new_layout
