"""Takes everything that data of one version may be through a hook, along every path."""

from dataclasses import dataclass
from typing import NamedTuple

from btshape.chains.hook_results import require_dictionary
from btshape.chains.states import State, merge_states, state_after, stored_state
from btshape.evaluator.errors import NotFollowed, OutOfBounds, Raised
from btshape.evaluator.facts import Facts
from btshape.evaluator.interpreter import run_hook
from btshape.evaluator.run import FUEL, Run, every_path
from btshape.evaluator.values import Value
from btshape.shapes.classes import Class, Classes
from btshape.shapes.model import Field
from btshape.syntax.nodes import MethodNode, Node, Send

_MERGE_ABOVE = 4


class Gap(NamedTuple):
    """Something that was not checked."""

    reason: str
    step: int | None = None
    site: Node | None = None


class Failure(NamedTuple):
    """A path on which the hook raises."""

    error: Raised
    site: Node | None
    facts: Facts
    doubtful: bool
    has_discarded: bool  # an update was thrown away, which explains the failure


@dataclass(frozen=True, eq=False)
class StepResult:
    """What comes out of one step. It is compared by identity, and nothing in it is modified."""

    step: int
    states: tuple[State, ...] = ()
    failures: tuple[Failure, ...] = ()
    abandoned: tuple[Facts, ...] = ()  # paths not followed to their end
    gap: Gap | None = None
    discarded_updates: tuple[Send, ...] = ()
    keys_read: frozenset[Value] = frozenset()
    keys_touched: frozenset[Value] = frozenset()
    sees_all_keys: bool = False
    fields_shown: frozenset[str] = frozenset()
    value_fields_read: frozenset[tuple[Class, str]] = frozenset()

    @property
    def dead_ends(self) -> list[Facts]:
        """The paths that end in this step."""
        return [*self.abandoned, *(failure.facts for failure in self.failures)]


def stored_data(version: int, fields: tuple[Field, ...], complete: bool) -> StepResult:
    """Data of one version, as if the step before had produced it."""
    return StepResult(version - 1, (stored_state(fields, complete),))


def blocked_step(step: int, reason: str) -> StepResult:
    """For a hook that cannot be run."""
    return StepResult(step, abandoned=(Facts.empty(),), gap=Gap(reason, step))


def run_step(
    classes: Classes, found: Class, before: StepResult, step: int, hook: MethodNode
) -> StepResult:
    """Depends only on its arguments, and on what it looks up through `classes` and `found`."""
    runner = _StepRunner(classes, found, step, hook)
    try:
        for state in before.states:
            runner.follow_every_path(state)
        if len(runner.states) > _MERGE_ABOVE:
            runner.states = merge_states(runner.states, step)
    except OutOfBounds as error:
        runner.give_up(str(error))
    return runner.result()


class _StepRunner:
    """Gathers a StepResult, path by path. All paths share one supply of fuel."""

    def __init__(self, classes: Classes, found: Class, step: int, hook: MethodNode) -> None:
        self.classes = classes
        self.found = found
        self.step = step
        self.hook = hook
        self.fuel = FUEL
        self.states: list[State] = []
        self.failures: list[Failure] = []
        self.abandoned: list[Facts] = []
        self.gap: Gap | None = None
        self.discarded_updates: dict[int, Send] = {}  # by offset
        self.keys_read: set[Value] = set()
        self.keys_touched: set[Value] = set()
        self.sees_all_keys = False
        self.fields_shown: set[str] = set()
        self.value_fields_read: set[tuple[Class, str]] = set()

    def follow_every_path(self, state: State) -> None:
        def new_run() -> Run:
            return Run(self.classes, self.found.path, self.fuel, state.facts.copy())

        for run in every_path(new_run):
            self._follow(run, state)
            self._gather(run)

    def _follow(self, run: Run, state: State) -> None:
        try:
            result = require_dictionary(run, run_hook(run, self.found, self.hook, state.data))
            run.sees_all_keys |= not result.is_state
            self.states.append(state_after(run, state, result, self.step))
        except Raised as error:
            failure = Failure(
                error.with_traceback(None),
                run.site,
                run.facts,
                doubtful=state.doubtful or run.doubtful,
                has_discarded=state.has_discarded or bool(run.discarded_updates),
            )
            self.failures.append(failure)
        except OutOfBounds:
            raise
        except NotFollowed as error:
            self.abandoned.append(run.facts)
            run.unchecked(str(error))

    def _gather(self, run: Run) -> None:
        self.fuel = run.fuel
        if run.gap and not self.gap:
            self.gap = Gap(run.gap.reason, self.step, run.gap.site)
        self.keys_read |= run.keys_read
        self.keys_touched |= run.keys_touched
        self.sees_all_keys |= run.sees_all_keys
        self.fields_shown |= run.fields_shown
        self.value_fields_read |= run.value_fields_read
        for update in run.discarded_updates:
            self.discarded_updates[update.start] = update

    def give_up(self, reason: str) -> None:
        """No data goes on, but the faults found so far stand."""
        self.states = []
        self.gap = Gap(reason, self.step)
        self.abandoned.append(Facts.empty())

    def result(self) -> StepResult:
        return StepResult(
            step=self.step,
            states=tuple(self.states),
            failures=tuple(self.failures),
            abandoned=tuple(self.abandoned),
            gap=self.gap,
            discarded_updates=tuple(self.discarded_updates.values()),
            keys_read=frozenset(self.keys_read),
            keys_touched=frozenset(self.keys_touched),
            sees_all_keys=self.sees_all_keys,
            fields_shown=frozenset(self.fields_shown),
            value_fields_read=frozenset(self.value_fields_read),
        )
