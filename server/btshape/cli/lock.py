"""`btshape lock`."""

import os
import re
from argparse import Namespace

from btshape.analysis.wording import counted
from btshape.cli.context import opened
from btshape.cli.reports import as_text
from btshape.cli.terminal import printable, shown_path, with_progress
from btshape.features.summary import omission_sentences
from btshape.history.failures import CannotCheck
from btshape.history.lock import Lock, print_lock
from btshape.shapes.tree import LOCK, MANIFEST, Package
from btshape.workspace.batch import check_paths
from btshape.workspace.locking import (
    add_current_hooks,
    add_current_shapes,
    add_history,
    current_lock,
    retire,
)
from btshape.workspace.workspace import Workspace
from btshape.workspace.writing import sole_writer, write_atomically

_BEFORE_A_RELEASE = "Before you release, run `btshape lock` and commit the result."


def _path_of(package: Package) -> str:
    return os.path.join(package.root, LOCK)


def run(options: Namespace) -> int:
    with opened() as (workspace, found):
        packages = [each for each in found if os.path.exists(os.path.join(each.root, MANIFEST))]
        if not packages:
            raise CannotCheck(f"There is no {MANIFEST} here, and a lock belongs beside one.")
        if not options.check and not options.retire and (status := _refusal(workspace, packages)):
            return status
        stale = _stale(workspace, _wanted(workspace, packages, options))
        if not options.check:
            _write(workspace, stale)
    for path in stale:
        if options.check:
            state = "is out of date" if os.path.exists(path) else "is missing"
            print(printable(f"{shown_path(path)} {state}. {_BEFORE_A_RELEASE}"))
        else:
            print(printable(f"Wrote {shown_path(path)}."))
    return 1 if stale and options.check else 0


def _wanted(
    workspace: Workspace, packages: list[Package], options: Namespace
) -> dict[Package, Lock]:
    locks = {package: current_lock(workspace, package) for package in packages}
    # `--check` must give the same answer in a shallow clone, so it demands no version of git's.
    if not options.check:
        for package, lock in locks.items():
            add_history(workspace, package, lock)
    if options.retire:
        return _retired(workspace, locks, options.retire)
    for package, lock in locks.items():
        add_current_shapes(workspace, package, lock)
        # `--check` leaves hooks to `check`, which minds what they do and not how they are written.
        if options.check:
            _keep_hooks(lock, workspace.baseline(package).lock or Lock())
        else:
            add_current_hooks(workspace, package, lock)
    return locks


def _keep_hooks(wanted: Lock, stored: Lock) -> None:
    for key in wanted.keys() & stored.keys():
        wanted[key].hooks = stored[key].hooks


def _stale(workspace: Workspace, locks: dict[Package, Lock]) -> dict[str, bytes]:
    stale = {}
    for package, lock in locks.items():
        stored = workspace.baseline(package).lock
        text = print_lock(lock)
        if stored is None or print_lock(stored) != text:
            stale[_path_of(package)] = text.encode()
        else:
            print(printable(f"{shown_path(_path_of(package))} is up to date."))
    return stale


def _write(workspace: Workspace, contents: dict[str, bytes]) -> None:
    with sole_writer(contents):
        for path in contents:
            if workspace.tree.is_stale(path):
                raise CannotCheck(
                    f"{shown_path(path)} changed meanwhile, so nothing was written. Run again."
                )
        write_atomically(contents)


def _refusal(workspace: Workspace, packages: list[Package]) -> int:
    report = check_paths(workspace, [package.root for package in packages], with_progress)
    sentences = omission_sentences(each for each in report.omissions if each.is_failure)
    standing = [finding for finding in report.findings if finding.is_loud]
    if standing:
        sentences.insert(0, f"Fix or accept the {counted(len(standing), 'finding')} above.")
    if report.status:
        print(as_text(standing, printable(" ".join(["Nothing was locked.", *sentences]))))
    return report.status


def _retired(
    workspace: Workspace, locks: dict[Package, Lock], requests: list[str]
) -> dict[Package, Lock]:
    changed: dict[Package, Lock] = {}
    for request in requests:
        parsed = re.fullmatch(r"(\w+)@v?([0-9]{1,10})", request)
        if parsed is None:
            raise CannotCheck(f"`{request}` is not of the form CLASS@N, such as Cart@1.")
        name = parsed[1]
        version = int(parsed[2])
        knowing = [each for each in locks if retire(workspace, each, locks[each], name, version)]
        if not knowing:
            raise CannotCheck(f"`{request}` is not a recorded version.")
        if len(knowing) > 1:
            raise CannotCheck(f"`{request}` is in several packages; run this in one.")
        changed[knowing[0]] = locks[knowing[0]]
    return changed
