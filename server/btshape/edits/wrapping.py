"""Breaks a generated statement that is too long to read on one line."""

from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import Assign, Block, Compound, Node, ParseError, Send, map_pairs

_WIDTH = 88
_STEP = "  "


def wrapped(statement: str) -> list[str]:
    """Its lines, indented relative to the first."""
    if len(statement) <= _WIDTH or "\n" in statement:
        return [statement]
    try:
        tree = parse_expression(statement)
    except ParseError:
        return [statement]  # it has a user's text in it that is no expression by itself
    return _Layout(statement).of(tree, "", 0).split("\n")


class _Layout:
    def __init__(self, text: str) -> None:
        self._text = text

    def of(self, node: Node, indent: str, column: int) -> str:
        """`indent` is that of the line on which the node starts, at `column`."""
        flat = self._text[node.start : node.end]
        if column + len(flat) <= _WIDTH:
            return flat
        if isinstance(node, Assign):
            target = self._text[node.start : node.value.start]
            return target + self.of(node.value, indent, column + len(target))
        if isinstance(node, Compound) and node.kind == "group":
            return f"({self.of(node.items[0], indent, column + 1)})"
        if pairs := map_pairs(node):
            return self._map(pairs, indent)
        if isinstance(node, Block) and node.body:
            return self._block(node, indent)
        if isinstance(node, Send) and node.selector.endswith(":"):
            return self._keywords(node, indent, column)
        return flat

    def _map(self, pairs: list[tuple[Node, Node]], indent: str) -> str:
        inner = indent + _STEP
        entries = (f"\n{inner}{self._text[key.start : value.end]}" for key, value in pairs)
        return f"#{{{','.join(entries)}\n{indent}}}"

    def _block(self, block: Block, indent: str) -> str:
        opening = self._text[block.start : block.body[0].start].rstrip()
        inner = indent + _STEP
        body = "".join(f"\n{inner}{self.of(each, inner, len(inner))}" for each in block.body)
        return f"{opening}{body}\n{indent}]"

    def _keywords(self, send: Send, indent: str, column: int) -> str:
        """Branches stand one below the other. Any other message stays on its receiver's line."""
        are_branches = len(send.arguments) > 1 and all(type(a) is Block for a in send.arguments)
        text = self.of(send.receiver, indent, column)
        for keyword, argument in zip(send.selector.split(":"), send.arguments, strict=False):
            line_indent = indent + _STEP if are_branches else indent
            text += f"\n{line_indent}{keyword}: " if are_branches else f" {keyword}: "
            last_line = text.rpartition("\n")[2]
            at = len(last_line) if "\n" in text else column + len(text)
            text += self.of(argument, line_indent, at)
        return text
