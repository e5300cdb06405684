"""The calls that turn a value into bytes, and bytes into a value."""

from btshape.syntax.nodes import Name, Node, Send, ungrouped

UPGRADE = "upgrade:"  # the class method that brings a stored Value to its current shape
WORDS = ("serialize", "deserialize", "deserializeWithUsed", "term_to_binary", "binary_to_term")
_MODULES = ("erlang", "beamtalk_binary")


def _function_called(node: Node) -> str | None:
    """Of `Binary`, or of Erlang's own."""
    if not isinstance(node, Send) or not node.arguments:
        return None
    receiver = ungrouped(node.receiver)
    if isinstance(receiver, Send) and receiver.selector in _MODULES:
        gateway = ungrouped(receiver.receiver)
        is_ours = isinstance(gateway, Name) and gateway.name == "Erlang"
    else:
        is_ours = isinstance(receiver, Name) and receiver.name == "Binary"
    return node.selector.partition(":")[0] if is_ours else None


def is_write(node: Node) -> bool:
    return _function_called(node) in ("serialize", "term_to_binary")


def is_read(node: Node) -> bool:
    return _function_called(node) in ("deserialize", "deserializeWithUsed", "binary_to_term")


def answers_a_pair(read: Send) -> bool:
    """Whether the number of bytes comes with the data."""
    return read.selector.startswith("deserializeWithUsed")
