"""`btshape replay`."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial

from btshape.chains.dry_run import Outcome
from btshape.cli.context import class_named, opened
from btshape.cli.migrate import reason_for
from btshape.cli.replay_report import Versions, as_data, as_text
from btshape.cli.terminal import printable, shown_path, with_progress
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.values import SequenceValue, Value
from btshape.history.failures import CannotCheck
from btshape.history.snapshot import Snapshot
from btshape.shapes.classes import Class, Classes
from btshape.shapes.tree import Package, reachable_packages
from btshape.storage.comparison import compare
from btshape.storage.decoding import Terms
from btshape.storage.modules import PREFIX, Modules
from btshape.storage.replay import Replay
from btshape.storage.tally import Fate
from btshape.storage.terms import BadTerm
from btshape.workspace.stored import stored_terms
from btshape.workspace.workspace import Workspace

# Setting up a bar for each of many small files would take longer than reading them.
_TERMS_WORTH_A_BAR = 1000


def run(options: Namespace) -> int:
    if options.against and options.against.endswith(".json"):
        raise CannotCheck("A release's shapes.json holds no hooks. Give --against a git ref.")
    with opened(options.against) as (workspace, packages):
        modules = Modules(workspace.classes, packages, workspace.tree.paths_of)
        now = Replay(workspace.classes, partial(_current, workspace, packages), modules, reason_for)
        before = _replay_at_base(workspace, packages) if options.against else None
        if not _rehearse(options.files, now, before):
            return 2
        versions = dict(_versions(workspace, now))
    if options.format == "json":
        print(json.dumps(as_data(now.tally, versions, options.against), indent=2))
    else:
        print(as_text(now.tally, versions, options.against))
    if now.tally.totals[Outcome.FAILED] or now.tally.stale:
        return 1
    has_unknown = any(group.fates[Fate.UNKNOWN] for group in now.tally.groups.values())
    return 2 if has_unknown else 0


def _rehearse(paths: list[str], now: Replay, before: Replay | None) -> bool:
    """Names each file that is refused. Totals that left one out would mislead."""
    refusals = []
    files = with_progress(paths) if len(paths) > 1 else paths
    for path in files:
        try:
            stored = stored_terms(path)
            for position, term in enumerate(_top_level_terms(stored), 1):
                place = (path, position)
                result = now.rehearse(term, place)
                if before:
                    compare(before.rehearse(term, place), result, place, now.tally)
            now.tally.files[path] = stored.strings
        except BadTerm as error:
            refusals.append(f"btshape: {path} is refused: {error}.")
    for refusal in refusals:
        print(printable(refusal), file=sys.stderr)
    return not refusals


def _top_level_terms(stored: Terms) -> Iterator[Value]:
    terms: Iterable[Value] = stored
    if stored.count >= _TERMS_WORTH_A_BAR:
        terms = with_progress(stored, "term", stored.count)
    for term in terms:
        if type(term) is SequenceValue and term.kind != "Tuple":
            yield from term.elements
        else:
            yield term


def _current(workspace: Workspace, packages: list[Package], name: str) -> Class:
    try:
        return class_named(workspace, packages, name)
    except CannotCheck as error:
        _require_absence(workspace.classes, packages, name, str(error).rstrip("."))
        raise Raised(f"there is no class `{name}` (`class_not_found`)") from None


def _require_absence(classes: Classes, packages: list[Package], name: str, doubt: str) -> None:
    """A class that was not found may be ambiguous, or in a dependency that is not there."""
    reachable = reachable_packages(classes.tree, packages)
    if any(classes.tree.declaring(name, package) for package in reachable):
        raise NotFollowed(doubt)
    for package in reachable[len(packages) :]:
        if not package.name:
            folder = shown_path(package.root)
            raise NotFollowed(f"`{name}` may be in the dependency {folder}, which is missing")


def _replay_at_base(workspace: Workspace, packages: list[Package]) -> Replay:
    bases = (workspace.baseline(package).base for package in packages)
    base = next(filter(None, bases), None)
    if base is None:
        raise CannotCheck("There is no package here to compare with its base.")
    earlier = [*map(base.same_package, packages)]
    modules = Modules(base.classes, earlier, partial(_paths_at_base, workspace, base))
    return Replay(base.classes, partial(_at_base, base, earlier), modules, reason_for)


def _paths_at_base(workspace: Workspace, base: Snapshot, package: Package) -> list[str]:
    holder = base.holder_of(package)
    if holder is None:
        raise NotFollowed(f"the dependency `{package.name}` cannot be had as it was at the base")
    # A fetched dependency whose pin has not changed is as it is now.
    return workspace.tree.paths_of(package) if holder is workspace.tree else base.paths_of(package)


def _at_base(base: Snapshot, earlier: list[Package], name: str) -> Class:
    nearby = (base.classes.find(name, os.path.join(each.root, "x")) for each in earlier)
    found = [*dict.fromkeys(filter(None, nearby))]
    if len(found) == 1:
        return found[0]
    _require_absence(base.classes, earlier, name, f"`{name}` is ambiguous at the base")
    raise Raised(f"there is no class `{name}` at the base")


def _versions(workspace: Workspace, replay: Replay) -> Iterator[tuple[str, Versions]]:
    for name, stored in replay.tally.versions().items():
        found = replay.class_reported_as(name)
        if found is None or not (current := found.declaration.version):
            continue
        records = workspace.project.of(found).records
        earlier = {record.version for record in records if record.version < current}
        # A class with a namesake goes by its module, which `lock --retire` does not take.
        unseen = [] if name.startswith(PREFIX) else sorted(earlier - stored)
        yield name, Versions(current, unseen)
