"""What the Chains rules share: grouping the evaluator's faults and finding their place."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from difflib import get_close_matches

from btshape.analysis.classes import ClassAnalysis
from btshape.chains.arrival import Fault
from btshape.rules.rule import Rule, versions
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Literal, Node, Send, map_pairs, ungrouped, walk


def grouped(
    analysis: ClassAnalysis, rule: Rule, key: Callable[[Fault], Hashable]
) -> Iterator[list[Fault]]:
    """One group for each cause, over all the versions that it strikes."""
    groups: dict[Hashable, list[Fault]] = {}
    for fault in analysis.faults:
        if fault.code == rule.code and not analysis.accepts(rule.code, fault.field):
            groups.setdefault(key(fault), []).append(fault)
    return iter(groups.values())


def by_site(fault: Fault) -> Hashable:
    return fault.step, id(fault.site), fault.field


def data_from(faults: list[Fault]) -> str:
    return f"data from {versions(fault.start for fault in faults)}"


def failure(analysis: ClassAnalysis) -> str:
    return "unpacking fails" if analysis.shape.is_value else "the actor is left suspended"


def is_key(node: Node, name: str) -> bool:
    node = ungrouped(node)
    return isinstance(node, Literal) and str(node.value) == name


def written_in(hook: Method | None, name: str) -> tuple[Node, Node] | None:
    """The key and the value of the hook's last write to that key."""
    writes = []
    for node in walk(*hook.node.body or ()) if hook else ():
        is_put = isinstance(node, Send) and (
            node.selector == "at:put:" or node.selector.startswith("put:")
        )
        pairs = (
            [(node.arguments[0], node.arguments[1])]
            if isinstance(node, Send) and is_put and node.arguments[1:]
            else map_pairs(node)
        )
        writes += [pair for pair in pairs if is_key(pair[0], name)]
    return max(writes, key=lambda pair: pair[0].start, default=None)


def nearest(name: str, candidates: Iterable[str]) -> list[str]:
    return get_close_matches(name, list(candidates), n=2, cutoff=0.6)
