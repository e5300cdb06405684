"""Which entry of a lock belongs to which class, where several classes share a name."""

import os
from collections.abc import Callable, Mapping
from itertools import product

from btshape.history.lock import Entry, LockKey
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import relative_path


def path_in_lock(found: Class) -> str:
    root = found.tree.package_of(found.path).root
    return relative_path(found.path, root)


def assign_entries(
    entries: Mapping[LockKey, Entry],
    namesakes: list[Class],
    classes: Classes,
    first_holder: Callable[[], Class | None],
) -> dict[LockKey, Class]:
    """All have one name. `first_holder` gives the class that had it alone when it was locked."""
    by_path = {path_in_lock(found): found for found in namesakes}
    assigned = {key: by_path[key.path] for key in entries if key.path in by_path}
    open_keys = [key for key in entries if key not in assigned]
    if not open_keys or not namesakes:
        return assigned
    if len(entries) == len(namesakes) == 1:
        return {open_keys[0]: namesakes[0]}
    holder = first_holder()

    def likeness(pair: tuple[LockKey, Class]) -> tuple[bool, bool, int, bool]:
        key, found = pair
        path = path_in_lock(found)
        fields = classes.shape(found).fields
        shapes = entries[key].versions.values()
        return (
            not key.path and found is holder,
            path.partition("/")[0] == (key.path.partition("/")[0] or "src"),
            max((len(fields.keys() & shape.fields.keys()) for shape in shapes), default=0),
            os.path.basename(path) == os.path.basename(key.path),
        )

    for key, found in sorted(product(open_keys, namesakes), key=likeness, reverse=True):
        # An entry without a path may stand beside one with the path of the same class.
        is_free = not key.path or found not in assigned.values()
        if key not in assigned and is_free:
            assigned[key] = found
    return assigned
