"""Notices outside edits by looking, because not every editor watches files."""

from collections.abc import Generator

from btshape.workspace.tree import WorkingTree

_STATS_AT_A_TIME = 25


def changed_files(tree: WorkingTree) -> Generator[None, None, list[str]]:
    """Lists every package afresh. Answers the files that changed, appeared or went."""
    changed: dict[str, None] = {}
    tree.refresh_git_folders()
    for root, before in list(tree.listings.items()):
        yield from tree.list_afresh(root)
        if tree.listings[root] is not before:
            changed |= dict.fromkeys(sorted(before.sources ^ tree.listings[root].sources))
    for count, path in enumerate(list(tree.stamps)):
        if tree.is_stale(path):
            changed[path] = None
        if count % _STATS_AT_A_TIME == 0:
            yield
    return list(changed)
