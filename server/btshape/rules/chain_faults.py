"""What the Chains rules share: grouping the evaluator's faults and finding their place."""

from collections.abc import Callable, Hashable, Iterable
from difflib import get_close_matches
from typing import NamedTuple, TypeVar

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.wording import versions
from btshape.chains.faults import Fault
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Literal, Node, Send, map_pairs, ungrouped, walk

_Kind = TypeVar("_Kind", bound=Fault)


def unaccepted(analysis: ClassAnalysis, kind: type[_Kind]) -> list[_Kind]:
    """The faults of one kind that no ignore comment covers."""
    faults = (fault for fault in analysis.faults if isinstance(fault, kind))
    return [fault for fault in faults if not analysis.accepts(fault.code, fault.field)]


def grouped(
    analysis: ClassAnalysis, kind: type[_Kind], cause: Callable[[_Kind], Hashable]
) -> Iterable[list[_Kind]]:
    """One group for each cause, over all the versions that it strikes."""
    groups: dict[Hashable, list[_Kind]] = {}
    for fault in unaccepted(analysis, kind):
        groups.setdefault(cause(fault), []).append(fault)
    return groups.values()


def data_from(faults: Iterable[Fault]) -> str:
    return f"data from {versions(fault.start for fault in faults)}"


def failing(analysis: ClassAnalysis, faults: Iterable[Fault], is_sure: bool = True) -> str:
    """The harm, to open a message with."""
    starts = versions(fault.start for fault in faults)
    if analysis.shape.is_value:
        verb = "fail" if is_sure else "may fail"
        return f"`{analysis.name}` envelopes from {starts} {verb} to unpack"
    verb = "are" if is_sure else "may be"
    return f"`{analysis.name}` actors from {starts} {verb} left suspended"


def is_key(node: Node, name: str) -> bool:
    node = ungrouped(node)
    return isinstance(node, Literal) and str(node.value) == name


class Write(NamedTuple):
    key: Node
    value: Node


def written_in(hook: Method | None, name: str) -> Write | None:
    """The hook's last write to that key."""
    if hook is None or hook.node.body is None:
        return None
    writes = (write for node in walk(*hook.node.body) for write in _writes(node))
    to_that_key = (write for write in writes if is_key(write.key, name))
    return max(to_that_key, key=lambda write: write.key.start, default=None)


def _writes(node: Node) -> list[Write]:
    if isinstance(node, Send):
        is_put = node.selector == "at:put:" or node.selector.startswith("put:")
        if is_put and len(node.arguments) >= 2:
            return [Write(node.arguments[0], node.arguments[1])]
    return [Write(key, value) for key, value in map_pairs(node)]


def nearest(name: str, candidates: Iterable[str]) -> list[str]:
    return get_close_matches(name, list(candidates), n=2, cutoff=0.6)
