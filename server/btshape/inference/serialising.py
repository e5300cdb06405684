"""The calls that turn a value into bytes, and bytes into a value."""

from btshape.syntax.nodes import Node, Send, is_named, ungrouped

UPGRADE = "upgrade:"  # the class method that brings a stored Value to its current shape
WORDS = ("serialize", "deserialize", "deserializeWithUsed", "term_to_binary", "binary_to_term")
_MODULES = ("erlang", "beamtalk_binary")


def is_erlang_call(send: Send) -> bool:
    module = ungrouped(send.receiver)
    return isinstance(module, Send) and is_named(module.receiver, "Erlang")


def _function_called(node: Node) -> str | None:
    """Of `Binary`, or of Erlang's own."""
    if not isinstance(node, Send) or not node.arguments:
        return None
    module = ungrouped(node.receiver)
    is_erlangs = isinstance(module, Send) and module.selector in _MODULES and is_erlang_call(node)
    return node.selector.partition(":")[0] if is_erlangs or is_named(module, "Binary") else None


def is_write(node: Node) -> bool:
    return _function_called(node) in ("serialize", "term_to_binary")


def is_read(node: Node) -> bool:
    return _function_called(node) in ("deserialize", "deserializeWithUsed", "binary_to_term")


def used_up_by(send: Send) -> list[Node]:
    """The calls whose bytes last no longer than the expression: for a size, a digest or a copy."""
    if send.selector in ("size", "byteSize") and is_write(ungrouped(send.receiver)):
        return [ungrouped(send.receiver)]
    given = ungrouped(send.arguments[0]) if send.arguments else None
    if given is None or not is_write(given):
        return []
    if is_read(send):
        return [given, send]
    return [given] if is_named(send.receiver, "Digest") else []


def answers_a_pair(read: Send) -> bool:
    """Whether the number of bytes comes with the data."""
    return read.selector.startswith("deserializeWithUsed")
