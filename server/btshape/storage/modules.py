"""Finds an actor's class from the name of its Erlang module, which is all that its state holds."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import PurePath

from btshape.evaluator.errors import NotFollowed, Raised
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import Package, reachable_packages

PREFIX = "bt@"
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")


class ForeignModule(NotFollowed):
    """It is of no package in sight: the standard library's, another's, or typed into a REPL."""


def module_name(package: Package, path: str, has_src: bool) -> str:
    """Without a `src` folder, a package's sources are those under its root."""
    inside = PurePath(os.path.relpath(path, package.root)).with_suffix("").parts
    parts = [_WORD_BREAK.sub("_", part).lower() for part in inside]
    if not package.name or (has_src and inside[0] not in ("src", "test")):
        return PREFIX + parts[-1]
    if inside[0] == "src" and len(parts) > 1:
        del parts[0]
    return PREFIX + "@".join([package.name, *parts])


class Modules:
    """Of some packages and their dependencies. `paths_of` lists a package's source files."""

    def __init__(
        self,
        classes: Classes,
        packages: list[Package],
        paths_of: Callable[[Package], Iterable[str]],
    ) -> None:
        self._classes = classes
        self._packages = packages
        self._paths_of = paths_of
        self._names: dict[Package, dict[str, str]] = {}

    def class_of(self, module: str) -> Class:
        """Raises Raised if there surely is none, and NotFollowed if that cannot be told."""
        owner, _, _ = module.removeprefix(PREFIX).rpartition("@")
        owner = owner.partition("@")[0]
        reachable = reachable_packages(self._classes.tree, self._packages)
        packages = [each for each in reachable if owner in ("", each.name)]
        names = {path: name for each in packages for path, name in self._names_in(each).items()}
        paths = [path for path, name in names.items() if name == module]
        paths = paths or [path for path, name in names.items() if _is_moved(module, name)]
        if not paths and owner and packages:
            raise Raised(f"`{owner}` has no class for the module `{module}` (`class_not_found`)")
        if not paths:
            raise ForeignModule(f"the module `{module}` is not of a package here")
        if len(paths) > 1:
            raise NotFollowed(f"the module `{module}` may be any of {len(paths)} files")
        declared = self._classes.declared_in(paths[0])
        if len(declared) != 1:
            raise NotFollowed(f"the file of the module `{module}` does not declare one class")
        return declared[0]

    def name_of(self, found: Class) -> str | None:
        return self._names_in(self._classes.tree.package_of(found.path)).get(found.path)

    def _names_in(self, package: Package) -> dict[str, str]:
        if package not in self._names:
            paths = [*self._paths_of(package)]
            src = os.path.join(package.root, "src", "")
            has_src = any(path.startswith(src) for path in paths)
            self._names[package] = {path: module_name(package, path, has_src) for path in paths}
        return self._names[package]


def _is_moved(stored: str, current: str) -> bool:
    """A class keeps its name in another folder, but one among the tests is another class."""
    before, now = stored.split("@"), current.split("@")
    return before[-1] == now[-1] and _is_test(before) == _is_test(now)


def _is_test(parts: list[str]) -> bool:
    return parts[2:-1][:1] == ["test"]
