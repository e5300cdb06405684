"""Takes live actors through the source as it is now, unsaved buffers included."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from btshape.chains.dry_run import Migration, Outcome
from btshape.evaluator.errors import NotFollowed, Raised
from btshape.history.failures import CannotCheck
from btshape.live.departures import Departures
from btshape.live.effects import Effect, Kind, effects_of, not_evaluated
from btshape.live.nodes import Node
from btshape.live.reading import LiveActor, Pid, Reading
from btshape.shapes.classes import Class
from btshape.shapes.naming import hook_selector
from btshape.shapes.tree import Package
from btshape.storage.actor_states import STAMP, user_fields
from btshape.storage.modules import ForeignModule, Modules
from btshape.storage.names import class_seen_from, path_from
from btshape.storage.replay import Replay
from btshape.storage.results import Result
from btshape.storage.tally import Tally
from btshape.storage.targets import Target, Targets
from btshape.storage.terms import BadTerm
from btshape.workspace.workspace import Workspace


@dataclass(slots=True)
class LiveClass:
    name: str
    module: str
    path: str | None  # of its file; None if none was found
    place: str  # what tells it from a namesake: that file within the project, or else the module
    alive: int = 0
    # An actor may be under several effects. `worst` counts each once.
    effects: defaultdict[Effect, list[Pid]] = field(default_factory=lambda: defaultdict(list))
    worst: Counter[Kind] = field(default_factory=Counter)

    def add(self, pid: Pid, effects: list[Effect]) -> None:
        self.alive += 1
        for effect in effects:
            self.effects[effect].append(pid)
        self.worst[min((effect.kind for effect in effects), key=RANKS.__getitem__)] += 1


RANKS = {kind: rank for rank, kind in enumerate(Kind)}


class Rehearsal(NamedTuple):
    nodes: list[Node]
    classes: list[LiveClass]  # the worst first
    foreign: dict[str, list[Pid]]  # by class, the actors that are not the project's
    # A result rests on versions or on suspending, and a node's runtime has neither.
    outruns_runtime: bool
    tally: Tally  # as for stored data

    @property
    def worst(self) -> Counter[Kind]:
        """The project's actors, each under the worst that would happen to it."""
        return sum((each.worst for each in self.classes), Counter())


def rehearse(workspace: Workspace, reading: Reading) -> Rehearsal:
    """Raises CannotCheck."""
    packages = [package for node in reading.nodes for package in _packages_of(workspace, node)]
    rehearser = _Rehearser(workspace, [*dict.fromkeys(packages)])
    try:
        for position, actor in enumerate(reading.actors, 1):
            rehearser.add(actor, position)
    except BadTerm as error:
        raise CannotCheck(f"The live actors cannot be rehearsed: {error}.") from None
    classes = sorted(
        rehearser.classes.values(),
        key=lambda each: (min(map(RANKS.__getitem__, each.worst)), each.name, each.module),
    )
    foreign = dict(sorted(rehearser.foreign.items()))
    return Rehearsal(
        reading.nodes, classes, foreign, rehearser.outruns_runtime, rehearser.replay.tally
    )


def _packages_of(workspace: Workspace, node: Node) -> list[Package]:
    """A package's workspace has its dependencies, and not the other packages inside its folder."""
    package = workspace.tree.package_at(node.folder)
    return [package] if package.name else workspace.tree.packages_under(node.folder)


class _Home(NamedTuple):
    """What the source has for the actors of one module and class name."""

    live_class: LiveClass
    obstacle: Result | None  # the result for each of them, if their class is not there


class _Rehearser:
    def __init__(self, workspace: Workspace, packages: list[Package]) -> None:
        classes = workspace.classes
        self._workspace = workspace
        self._packages = packages
        self._modules = Modules(classes, packages, workspace.tree.paths_of)
        self._targets = Targets(classes, partial(class_seen_from, classes, packages), self._modules)
        self._homes: dict[tuple[str, str], _Home | None] = {}
        self._departures: dict[str, Departures] = {}
        self.replay = Replay(self._targets, self._explained)
        self.classes: dict[tuple[str, str], LiveClass] = {}
        self.foreign: defaultdict[str, list[Pid]] = defaultdict(list)
        self.outruns_runtime = False

    def add(self, actor: LiveActor, position: int) -> None:
        key = (actor.module, actor.class_name)
        if key not in self._homes:
            self._homes[key] = self._home(*key)
        if home := self._homes[key]:
            self.replay.tally.place = (actor.pid.node, position)
            home.live_class.add(actor.pid, self._effects(actor, home.obstacle))
        else:
            self.foreign[actor.class_name].append(actor.pid)

    def _home(self, module: str, name: str) -> _Home | None:
        try:
            found = self._modules.class_of(module)
        except ForeignModule:
            # As after the package is renamed.
            classes = self._workspace.classes
            is_own = any(classes.in_package(name, package) for package in self._packages)
            return self._without_file(module, name) if is_own else None
        except NotFollowed as error:
            return self._homeless(module, name, Outcome.UNKNOWN, str(error))
        except Raised:
            return self._without_file(module, name)
        place = self._shown(found.path)
        if found.name != name:
            reason = f"{place} now declares `{found.name}`"
            return self._homeless(module, name, Outcome.UNKNOWN, reason)
        # A reload of a moved file makes another module, and leaves these actors on the old code.
        if self._modules.name_of(found) != module:
            return self._without_file(module, name)
        self.classes[module, name] = LiveClass(name, module, found.path, place)
        return _Home(self.classes[module, name], None)

    def _without_file(self, module: str, name: str) -> _Home:
        try:
            other = class_seen_from(self._workspace.classes, self._packages, name)
        except NotFollowed as error:
            return self._homeless(module, name, Outcome.UNKNOWN, str(error))
        except Raised as error:
            return self._homeless(module, name, Outcome.FAILED, str(error))
        reason = f"no file gives the module `{module}`, and {self._shown(other.path)} gives another"
        return self._homeless(module, name, Outcome.UNKNOWN, reason)

    def _homeless(self, module: str, name: str, outcome: Outcome, reason: str) -> _Home:
        live_class = self.classes[module, name] = LiveClass(name, module, None, module)
        return _Home(live_class, Result(name, 1, outcome, reason=reason))

    def _effects(self, actor: LiveActor, obstacle: Result | None) -> list[Effect]:
        if actor.state is None:
            return [Effect(Kind.NOT_READ, f"could not be read ({actor.why_unread})")]
        stamp = actor.state.items.get(STAMP)
        if obstacle:
            return [self._stopped(obstacle._replace(version=stamp if type(stamp) is int else 1))]
        (result,) = self.replay.rehearse(actor.state, self.replay.tally.place)
        target = self._targets.named(result.name)
        if not isinstance(target, Target):
            return [not_evaluated(result.reason)]
        is_versioned = target.migrator.shape.version != 1
        if stamp is None and (is_versioned or result.outcome is Outcome.FAILED):
            self.outruns_runtime = True
        if result.name not in self._departures:
            records = self._workspace.project.of(target.migrator.found).records
            self._departures[result.name] = Departures(target, records)
        before = user_fields(actor.state.items)
        return effects_of(target, self._departures[result.name], before, result)

    def _stopped(self, result: Result) -> Effect:
        self.replay.tally.count(result)
        self.replay.tally.totals[result.outcome] += 1
        if result.outcome is Outcome.UNKNOWN:
            return not_evaluated(result.reason)
        return Effect(Kind.REMOVED, f"would never be migrated, because {result.reason} any more")

    def _explained(self, found: Class, migration: Migration) -> str | None:
        if migration.step is None or migration.offset is None:
            return migration.reason
        line = found.source.lines.line_of(migration.offset) + 1
        place = f"`{hook_selector(migration.step)}`, line {line} of {self._shown(found.path)}"
        return f"{migration.reason} (in {place})"

    def _shown(self, path: str) -> str:
        return path_from(self._packages[0], path)
