"""Classes whose instances never outlive the code, so that no change of shape can harm them."""

import os
from collections.abc import Callable

from btshape.shapes.classes import Class
from btshape.shapes.tree import SETTINGS

# Whether the settings name a class, given its path within the package and its name.
TransientSetting = Callable[[str, str], bool]


def why_transient(found: Class, is_listed: TransientSetting) -> str | None:
    """None if it is not. A subclass may be kept for longer, so this is not inherited."""
    note = found.transient_note
    if note is not None:
        return f"its comment says so ({note})" if note else "its comment says so"
    path = found.path[len(found.tree.package_of(found.path).root) + 1 :]
    if is_listed(path, found.name):
        return f"`transient` in {SETTINGS} covers it"
    if path.startswith(f"test{os.sep}") and not found.declares_version:
        return "it is under test/ and has no version"
    return None
