"""How code declares its inputs and its remembered answers."""

import operator
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, TypeVar, cast

from btshape.tracking.graph import Graph, Sameness

_Method = TypeVar("_Method", bound=Callable[..., Any])
_Name = TypeVar("_Name", bound=Hashable)


def tracked_by(is_same: Sameness) -> Callable[[_Method], _Method]:
    """Like `tracked`, for results of which `==` is too costly or too lenient."""

    def decorate(method: _Method) -> _Method:
        @wraps(method)
        def answer(owner: Any, *arguments: Hashable) -> Any:
            return owner.graph.answer((method, owner, *arguments), is_same)

        return cast(_Method, answer)

    return decorate


def tracked(method: _Method) -> _Method:
    """Remembers a method's results in its owner's `graph`. Callers must not modify them.

    Its readers are worked out again only when a new result does not equal the old one.
    """
    return tracked_by(operator.eq)(method)


def tracked_for_answers(method: _Method) -> _Method:
    """Like `tracked`, but what a request asks for itself is not remembered.

    For arguments of which there is no end: the graph drops only what has once had a reader.
    """
    remembering = tracked(method)

    @wraps(method)
    def answer(owner: Any, *arguments: Hashable) -> Any:
        return (remembering if owner.graph.is_working else method)(owner, *arguments)

    return cast(_Method, answer)


def never_same(old: object, new: object) -> bool:
    """For results that hold syntax trees, which are told apart by identity."""
    return False


class Inputs(Generic[_Name]):
    """Named parts of the world outside the graph. Whoever holds them reports reads and changes."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def read(self, name: _Name) -> bool:
        """Answers whether anything is being worked out that now depends on it."""
        return self._graph.note_input((self, name))

    def changed(self, name: _Name) -> None:
        self._graph.change_input((self, name))
