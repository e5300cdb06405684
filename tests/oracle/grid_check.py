"""Holds the evaluator against the recorded grid, on known values and on values known by type."""

import json
import tempfile
from collections import Counter
from contextlib import suppress

from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import evaluate, send
from btshape.evaluator.origins import Identity, IdentityKind, from_field
from btshape.evaluator.run import Run, every_path
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import is_known
from btshape.evaluator.values import BlockValue, ClassValue, Unknown, type_of
from btshape.shapes import stdlib
from btshape.shapes.types import named, overlaps
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import ParseError
from tests.oracle import literals
from tests.oracle.grid import NOT_UNDERSTOOD, RAISES, RECORDING, send_text
from tests.support import Project

# The runtime has changed since the recording, and the evaluator follows the newer source: these
# answer a Dictionary now, and a Binary of valid UTF-8 is no longer a String.
_CHANGED = {
    ("Dictionary", "select:"),
    ("Dictionary", "reject:"),
    *(("Binary-class", selector) for selector in ("fromBytes:", "fromBase64:", "fromHex:")),
}
_FAILURES = (RAISES, NOT_UNDERSTOOD)


class Grid:
    def __init__(self, classes, near):
        self._new_run = lambda: Run(classes, near)
        self._values = {}
        self._typed_outcomes = {}
        self.counts = Counter()
        self.faults = []

    def check(self):
        for line in RECORDING.read_text("utf-8").splitlines():
            entry = json.loads(line)
            owner, selector = entry["owner"], entry["selector"]
            self.counts["messages"] += 1
            for *row, answer in entry["runs"]:
                has_changed = (owner, selector) in _CHANGED and "Binary fromBytes" not in answer
                if not has_changed and not _is_newer(owner, selector, answer):
                    self._check_row(selector, row, answer)
        return self

    def _check_row(self, selector, row, answer):
        self.counts["runs"] += 1
        fault = self._on_known_values(selector, row, answer)
        fault = fault or self._on_types(selector, row, answer)
        if fault:
            self.faults.append(f"{send_text(selector, *row)}: {fault}; really {answer}")

    def _value(self, text):
        """None for what no expression denotes."""
        if text not in self._values:
            self._values[text] = None
            if text not in _FAILURES and not literals.has_placeholder(text):
                with suppress(ParseError):  # as for the key in `#{true => 1}`
                    self._values[text] = evaluate(self._new_run(), parse_expression(text))
        return self._values[text]

    def _on_known_values(self, selector, row, answer):
        run = self._new_run()
        try:
            if any(text.startswith("[") for text in row):
                result = evaluate(run, parse_expression(send_text(selector, *row)))
            else:
                receiver, *arguments = map(self._value, row)
                result = send(run, receiver, selector, tuple(arguments))
        except NotFollowed:
            return None
        except Raised as error:
            if not run.is_certain:
                return None
            self.counts["answered"] += 1
            return None if answer in _FAILURES else f"it raises ({error.reason})"
        if not run.is_certain:
            return None
        if answer in _FAILURES:
            return f"it answers {spell(result)}"
        real = self._value(answer)
        if not is_known(result) or real is None or not is_known(real):
            return self._wrong_type([result], real)
        self.counts["answered"] += 1
        return None if result == real else f"it answers {spell(result)}"

    def _on_types(self, selector, row, answer):
        """The same send, with each of the operands in turn known by its type alone."""
        if any(text.startswith("[") for text in row):
            return None
        values = list(map(self._value, row))
        for place, value in enumerate(values):
            if isinstance(value, (ClassValue, BlockValue)):
                continue
            operands = (*values[:place], _by_type(value), *values[place + 1 :])
            key = (selector, place, operands[place].type, *row[:place], *row[place + 1 :])
            if key not in self._typed_outcomes:
                self._typed_outcomes[key] = self._outcomes(selector, operands)
            if (outcomes := self._typed_outcomes[key]) is None:
                continue
            self.counts["typed"] += 1
            results = [each for each in outcomes if not isinstance(each, Raised)]
            if answer in _FAILURES and len(results) == len(outcomes):
                return f"it never raises for any {operands[place].type} in place {place}"
            if answer not in _FAILURES and (
                fault := self._wrong_type(results, self._value(answer))
            ):
                return f"{fault} for any {operands[place].type} in place {place}"
        return None

    def _outcomes(self, selector, operands):
        """Of every path; None if one is not checked."""
        outcomes = []
        try:
            for run in every_path(self._new_run):
                try:
                    outcomes.append(send(run, operands[0], selector, operands[1:]))
                except Raised as error:
                    outcomes.append(error)
                if run.gap:
                    return None
        except NotFollowed:
            return None
        return outcomes

    def _wrong_type(self, results, real):
        if not results:
            return "it always raises"
        kinds = [type_of(result) for result in results]
        if real is None or None in kinds:
            return None
        if any(overlaps(kind, type_of(real), stdlib.lineage) for kind in kinds):
            return None
        return f"it answers {' or '.join(map(str, kinds))}"


def _by_type(value):
    kind = type_of(value)
    if kind.kind == "symbol":
        kind = named("Symbol")
    elif kind.name in ("True", "False"):
        kind = named("Boolean")
    return Unknown(kind, Identity(IdentityKind.STORED, "field"), from_field("field"), "field")


def _is_newer(owner, selector, answer):
    """Whether only a later version than the recorded one has the message."""
    name = owner.removesuffix("-class")
    return answer == NOT_UNDERSTOOD and stdlib.method(name, selector, name != owner) is not None


def check_grid():
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, git=False)
        with project.workspace() as workspace:
            return Grid(workspace.project.classes, str(project.path("Example"))).check()


def summary(grid):
    counts = grid.counts
    return (
        f"{counts['messages']} messages in {counts['runs']} runs: {counts['answered']} answered, "
        f"{counts['typed']} checks of types and totality, "
        f"{len(grid.faults)} wrong"
    )
