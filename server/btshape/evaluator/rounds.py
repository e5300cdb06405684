"""One round of a loop over unknown elements, along every path that its block can take.

The paths are tried here and now, so the caller's own path goes on as one.
"""

from collections.abc import Callable
from typing import NamedTuple

from btshape.evaluator.errors import NonLocalReturn, OutOfBounds, Raised
from btshape.evaluator.facts import Facts
from btshape.evaluator.run import MOST_PATHS, Choice, Run, next_path
from btshape.evaluator.unknowns import derived, entangled
from btshape.evaluator.values import BlockValue, Value
from btshape.syntax.nodes import Node


class Round(NamedTuple):
    value: Value
    outer_values: dict[str, Value]  # of the variables outside that the block assigns to
    facts: Facts
    returns_to: object | None = None  # the method that a `^` leaves


class Rounds(NamedTuple):
    finished: list[Round]
    returning: list[Round]
    errors: list[tuple[Raised, Node | None]]


def every_round(run: Run, block: BlockValue, body: Callable[[], Value | None]) -> Rounds:
    """Leaves the path and the block's variables as they were. None from `body` is no round."""
    rounds = Rounds([], [], [])
    facts, site, variables = run.facts, run.site, block.outer_values()
    path = run.choices, run.choices_made, run.doubtful, run.questioned
    choices: list[Choice] = []
    try:
        for _ in range(MOST_PATHS):
            run.choices, run.choices_made, run.questioned = choices, 0, set()
            run.facts = facts.copy()
            _follow(run, block, body, rounds)
            block.restore(variables)
            # What the block asked about has a part in the result, and is no longer free.
            for subject in run.facts.subjects:
                facts.subjects.setdefault(subject, None)
            if not next_path(choices, run.choices_made):
                return rounds
    finally:
        run.facts, run.site = facts, site
        run.choices, run.choices_made, run.doubtful, run.questioned = path
    raise OutOfBounds(f"a loop has more than {MOST_PATHS} paths")


def _follow(run: Run, block: BlockValue, body: Callable[[], Value | None], rounds: Rounds) -> None:
    def ending(value: Value, returns_to: object | None = None) -> Round:
        variables = {name: run.resolve(each) for name, each in block.outer_values().items()}
        return Round(run.resolve(value), variables, run.facts, returns_to)

    try:
        value = body()
        if value is not None:
            rounds.finished.append(ending(value))
    except Raised as error:
        rounds.errors.append((error, run.site))
    except NonLocalReturn as leaving:
        rounds.returning.append(ending(leaving.value, leaving.method))


def leave_early(run: Run, collection: Value, block: BlockValue, rounds: Rounds) -> None:
    """Gives the caller a further path for each way in which a round can end the loop."""
    ending = entangled(derived(None, "ending", collection, block))
    for error, site in rounds.errors[:1]:
        loop_site, run.site = run.site, site
        run.may_raise(f"for some elements {error.reason}", ending)
        run.site = loop_site
    if rounds.returning and (option := run.pick(len(rounds.returning) + 1, ending)):
        taken = rounds.returning[option - 1]
        run.facts.learn(taken.facts)
        block.restore(taken.outer_values)
        raise NonLocalReturn(taken.returns_to, taken.value)
