"""`btshape replay`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from btshape.analysis.wording import counted
from btshape.cli.context import class_named, opened
from btshape.cli.migrate import reason_for
from btshape.cli.replay_report import Versions, as_data, as_text, exit_status
from btshape.cli.terminal import printable, with_progress
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.values import Value
from btshape.history.failures import CannotCheck
from btshape.history.snapshot import Snapshot
from btshape.shapes.classes import Class
from btshape.shapes.tree import Package
from btshape.storage.census import Census, OutgoingFields
from btshape.storage.comparison import compare
from btshape.storage.modules import PREFIX, Modules
from btshape.storage.names import class_seen_from, require_absence
from btshape.storage.replay import Replay
from btshape.storage.tally import Tally
from btshape.storage.targets import Targets
from btshape.storage.term_files import Terms
from btshape.storage.terms import BadTerm
from btshape.workspace.stored import StoredFile, stored_files, stored_terms
from btshape.workspace.workspace import Workspace

# Setting up a bar for each of many small files would take longer than reading them.
_TERMS_WORTH_A_BAR = 1000
_BYTES_WORTH_A_BAR = 100_000


def run(options: Namespace) -> int:
    if options.live:
        from btshape.cli import replay_live  # of no use for files

        return replay_live.run(options)
    if options.against and options.against.endswith(".json"):
        raise CannotCheck("A release's shapes.json holds no hooks. Give --against a git ref.")
    with opened(options.against) as (workspace, packages):
        read_as = options.read_as and _value_named(workspace, packages, options.read_as)
        modules = Modules(workspace.classes, packages, workspace.tree.paths_of)
        targets = Targets(workspace.classes, partial(_current, workspace, packages), modules)
        census = Census(targets, partial(_outgoing_fields, workspace))
        now = Replay(targets, reason_for, read_as, census)
        before = None
        if options.against:
            before = Replay(_targets_at_base(workspace, packages), reason_for, read_as)
        if not _rehearse(options.files, now, before):
            return 2
        _require_something_read(options.files, now.tally)
        versions = dict(_versions(workspace, targets, now.tally))
    if options.format == "json":
        print(json.dumps(as_data(now.tally, census, versions, options.against), indent=2))
    else:
        print(as_text(now.tally, census, versions, options.against))
    return exit_status(now.tally)


def _value_named(workspace: Workspace, packages: list[Package], name: str) -> str:
    shape = workspace.classes.shape(class_named(workspace, packages, name))
    if shape.complete and not shape.is_value:
        raise CannotCheck(f"--as takes a Value class, and `{name}` is none.")
    return name


def _outgoing_fields(workspace: Workspace, found: Class) -> OutgoingFields:
    analysis = workspace.project.of(found)
    return OutgoingFields(analysis.retired, analysis.deprecations)


def _require_something_read(paths: list[str], tally: Tally) -> None:
    """A report on nothing would read as a pass."""
    if not tally.files:
        raise CannotCheck(f"No file in {', '.join(paths)} was written by `term_to_binary`.")
    if tally.plain and not tally.totals:
        raise CannotCheck(
            f"There is no envelope, actor state or Value in {counted(tally.plain, 'term')}. "
            "If they are Dictionaries that `CLASS new:` reads, give --as CLASS."
        )


def _rehearse(paths: list[str], now: Replay, before: Replay | None) -> bool:
    """Names each file that is refused. Totals that left one out would mislead."""
    refusals = []
    files = stored_files(paths)
    for file in with_progress(files) if len(files) > 1 else files:
        try:
            _rehearse_file(file, now, before)
        except BadTerm as error:
            refusals.append(f"btshape: {file.path} is refused: {error}.")
    for refusal in refusals:
        print(printable(refusal), file=sys.stderr)
    return not refusals


def _rehearse_file(file: StoredFile, now: Replay, before: Replay | None) -> None:
    stored = stored_terms(file.path, file.is_named)
    if stored is None:
        now.tally.skipped.append(file.path)
        return
    for position, term in enumerate(_with_bar(stored), 1):
        place = (file.path, position)
        if before:
            results = now.rehearse(term, place)
            compare(before.rehearse(term, place), results, place, now.tally)
        else:
            now.count(term, place)
    now.tally.files[file.path] = stored.strings
    if stored.tear:
        now.tally.tears[file.path] = stored.tear


def _with_bar(stored: Terms) -> Iterable[Value]:
    """The length of a list is known once it has been begun, and that of a log is not."""
    rest = iter(stored)
    terms = chain([*islice(rest, 1)], rest)
    if stored.list_length >= _TERMS_WORTH_A_BAR:
        return with_progress(terms, "term", stored.list_length)
    return with_progress(terms, "term") if stored.size >= _BYTES_WORTH_A_BAR else terms


def _current(workspace: Workspace, packages: list[Package], name: str) -> Class:
    try:
        return class_named(workspace, packages, name)
    except CannotCheck as error:
        require_absence(workspace.classes, packages, name, str(error).rstrip("."))
        raise Raised(f"there is no class `{name}` (`class_not_found`)") from None


def _targets_at_base(workspace: Workspace, packages: list[Package]) -> Targets:
    bases = (workspace.baseline(package).base for package in packages)
    base = next(filter(None, bases), None)
    if base is None:
        raise CannotCheck("There is no package here to compare with its base.")
    earlier = [*map(base.same_package, packages)]
    modules = Modules(base.classes, earlier, partial(_paths_at_base, workspace, base))
    look_up = partial(class_seen_from, base.classes, earlier, when=" at the base")
    return Targets(base.classes, look_up, modules)


def _paths_at_base(workspace: Workspace, base: Snapshot, package: Package) -> list[str]:
    holder = base.holder_of(package)
    if holder is None:
        raise NotFollowed(f"the dependency `{package.name}` cannot be had as it was at the base")
    # A fetched dependency whose pin has not changed is as it is now.
    return workspace.tree.paths_of(package) if holder is workspace.tree else base.paths_of(package)


def _versions(
    workspace: Workspace, targets: Targets, tally: Tally
) -> Iterator[tuple[str, Versions]]:
    for name, stored in tally.versions().items():
        found = targets.class_reported_as(name)
        if found is None or not (current := found.declaration.version):
            continue
        records = workspace.project.of(found).records
        earlier = {record.version for record in records if record.version < current}
        # A class with a namesake goes by its module, which `lock --retire` does not take.
        # The unread part of a torn file may hold any version.
        unseen = [] if name.startswith(PREFIX) or tally.tears else sorted(earlier - stored)
        yield name, Versions(current, unseen)
