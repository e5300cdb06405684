"""`btshape diff`."""

import os
import sys
from argparse import Namespace

from btshape.cli.context import opened
from btshape.cli.diff_formats import FORMATS, Sides
from btshape.cli.terminal import printable
from btshape.features.diff import Diff, diff_with_base
from btshape.features.diff_report import harmful_first
from btshape.features.release_diff import as_released, diff_of_releases
from btshape.features.summary import omission_sentences
from btshape.history.failures import CannotCheck
from btshape.history.release import read_release


def run(options: Namespace) -> int:
    old, new = options.old, options.new
    if "" in (old, new):
        raise CannotCheck("A side is empty. Is a variable unset?")
    if new and _is_release(new):
        diff = _up_to_release(old, new)
    else:
        with opened(old, exactly=old is not None, at=new) as (workspace, packages):
            diff = diff_with_base(workspace, packages)
    sides = Sides(f"`{old}`" if old else "the base", f"`{new}`" if new else "the working tree")
    print(FORMATS[options.format](diff._replace(classes=harmful_first(diff.classes)), sides))
    failures = omission_sentences(each for each in diff.omissions if each.is_failure)
    for failure in failures:
        print(printable(f"btshape: {failure}"), file=sys.stderr)
    return 2 if failures else 0


def _is_release(side: str) -> bool:
    return side.endswith(".json") and os.path.exists(side)


def _up_to_release(old: str, new: str) -> Diff:
    release = read_release(new)
    if _is_release(old):
        earlier = read_release(old)
    else:
        with opened(old, exactly=True, at=old) as (workspace, packages):
            earlier = as_released(workspace, packages, release)
    return Diff([*diff_of_releases(earlier, release)], [])
