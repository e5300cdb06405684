"""Answers questions that depend on each other, as `self.items := self.items add: x` does."""

from collections.abc import Callable, Hashable

from btshape.inference.kinds import NOTHING, UNKNOWN, Kinds, join

_MOST_ROUNDS = 8
_MOST_QUESTIONS = 5000
_DEEPEST = 40


class Solver:
    """A question that is met again while it is open gets its answer of the round before."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, Kinds] = {}
        self._previous: dict[Hashable, Kinds] = {}
        self._open: set[Hashable] = set()
        self._assumed: set[Hashable] = set()
        self._questions_left = _MOST_QUESTIONS

    def solve(self, work: Callable[[], Kinds]) -> Kinds:
        self._questions_left = _MOST_QUESTIONS
        for _ in range(_MOST_ROUNDS):
            self._assumed.clear()
            result = work()
            if all(self._answers[key] == self._previous.get(key) for key in self._assumed):
                return result
            self._previous |= self._answers
            self._answers.clear()
        return join(result, UNKNOWN)

    def answer(self, key: Hashable, work: Callable[[], Kinds]) -> Kinds:
        if key in self._answers:
            return self._answers[key]
        if key in self._open:
            self._assumed.add(key)
            return self._previous.get(key, NOTHING)
        self._questions_left -= 1
        if self._questions_left < 0 or len(self._open) > _DEEPEST:
            return UNKNOWN
        self._open.add(key)
        result = work()
        self._open.remove(key)
        self._answers[key] = join(self._previous.get(key, NOTHING), result)
        return self._answers[key]
