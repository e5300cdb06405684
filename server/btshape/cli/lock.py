"""`btshape lock`."""

import os
import re
from argparse import Namespace

from btshape.cli.context import opened
from btshape.cli.reports import as_text
from btshape.cli.terminal import counted, shown_path, with_progress
from btshape.history.git import CannotCheck
from btshape.history.lock import Lock, print_lock
from btshape.rules.files import UNREADABLE_FILE
from btshape.shapes.tree import LOCK, MANIFEST, Package
from btshape.workspace.batch import check_paths
from btshape.workspace.files import write_atomically
from btshape.workspace.locking import retire, shipped, with_current_shapes
from btshape.workspace.workspace import Workspace


def run(options: Namespace) -> int:
    with opened() as (workspace, found):
        packages = [package for package in found if package.name]
        if not packages:
            raise CannotCheck(f"There is no {MANIFEST} here, and a lock belongs beside one.")
        locks = {package: shipped(workspace, package) for package in packages}
        if options.retire:
            locks = _retired(workspace, locks, options.retire)
        elif not options.check and (status := _refusal(workspace, packages)):
            return status
        else:
            locks = {
                package: with_current_shapes(workspace, package, lock)
                for package, lock in locks.items()
            }
        stale = {}
        for package, lock in locks.items():
            path, stored = os.path.join(package.root, LOCK), workspace.setup(package).history.lock
            if stored is None or print_lock(stored) != print_lock(lock):
                stale[path] = print_lock(lock).encode()
            else:
                print(f"{shown_path(path)} is up to date.")
    if not options.check:
        write_atomically(stale)
    for path in stale:
        state = "is out of date" if os.path.exists(path) else "is missing"
        print(
            f"{shown_path(path)} {state}. Run `btshape lock`."
            if options.check
            else f"Wrote {shown_path(path)}."
        )
    return int(bool(stale) and options.check)


def _refusal(workspace: Workspace, packages: list[Package]) -> int:
    report = check_paths(workspace, [package.root for package in packages], progress=with_progress)
    standing = [finding for finding in report.findings if finding.is_loud]
    if standing:
        print(
            as_text(
                standing,
                f"Nothing was locked: fix or accept the {counted(len(standing), 'finding')} above.",
            )
        )
    return (
        2 if any(finding.rule is UNREADABLE_FILE for finding in standing) else int(bool(standing))
    )


def _retired(
    workspace: Workspace, locks: dict[Package, Lock], requests: list[str]
) -> dict[Package, Lock]:
    changed: dict[Package, Lock] = {}
    for request in requests:
        parsed = re.fullmatch(r"(\w+)@v?([0-9]{1,10})", request)
        if parsed is None:
            raise CannotCheck(f"`{request}` is not of the form CLASS@N, such as Cart@1.")
        knowing = {
            p: lock
            for p, lock in locks.items()
            if retire(workspace, p, lock, parsed[1], int(parsed[2]))
        }
        if len(knowing) != 1:
            cause = (
                "is in several packages; run this in one"
                if knowing
                else "is not a recorded version"
            )
            raise CannotCheck(f"`{request}` {cause}.")
        changed |= knowing
    return changed
