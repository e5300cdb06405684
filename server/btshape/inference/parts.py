"""What the parts of a collection are, as a message or a pattern takes them out."""

from collections.abc import Iterator

from btshape.inference.bodies import Body, Site
from btshape.inference.kinds import (
    NIL,
    NOTHING,
    UNKNOWN,
    Form,
    Kind,
    Kinds,
    declared,
    entering_at,
    join,
)
from btshape.shapes.classes import Classes
from btshape.shapes.types import named
from btshape.syntax.nodes import (
    Literal,
    Name,
    Node,
    Pattern,
    bound_names,
    map_pairs,
    spell_symbol,
    ungrouped,
)


def key_of(node: Node) -> str | None:
    """A literal key, as source."""
    node = ungrouped(node)
    if not isinstance(node, Literal):
        return None
    if node.kind == "symbol":
        return spell_symbol(str(node.value))
    is_plain_text = node.kind == "string" and str(node.value).isidentifier()
    if is_plain_text:
        return f'"{node.value}"'
    return str(node.value) if node.kind == "integer" else None


def part_of(kind: Kind, key: str | None = None) -> Kinds:
    """Under that key or position, or else anywhere in it."""
    if kind.form is Form.READ:
        return (kind,)
    if key and kind.entries:
        return dict(kind.entries).get(key, NOTHING)
    if kind.name == "Result":
        return kind.arguments[1 if key == "error:" else 0]
    if kind.arguments:
        return kind.arguments[-1]
    return NOTHING if kind in NIL else UNKNOWN


def elements(kinds: Kinds, key: str | None = None) -> Kinds:
    return join(NOTHING, *(part_of(kind, key) for kind in kinds))


def bound_by(classes: Classes, body: Body, pattern: Node, name: str, whole: Kinds) -> Kinds:
    """What the pattern binds the name to."""
    if not isinstance(pattern, Pattern):
        return UNKNOWN
    if pattern.kind == "typed" and isinstance(kind := pattern.items[0], Name):
        annotated = declared(classes, named(kind.name), body.path)
        alike = (each for each in whole if each.name == kind.name and each.arguments)
        is_data = not any(each.found for each in annotated)
        read = (each for each in whole if each.form is Form.READ and is_data)
        return entering_at(Site(body, pattern), (*alike, *read)) or annotated
    if pattern.kind in ("name", "rest"):
        return entering_at(Site(body, pattern), whole)
    for inner, part in _subpatterns(pattern, whole):
        if name in bound_names(inner):
            return bound_by(classes, body, inner, name, part)
    return UNKNOWN


def _subpatterns(pattern: Pattern, whole: Kinds) -> Iterator[tuple[Node, Kinds]]:
    if pattern.kind == "map":
        for key, inner in map_pairs(pattern):
            yield inner, elements(whole, key_of(key))
        return
    for position, inner in enumerate(pattern.items, 1):
        is_remainder = isinstance(inner, Pattern) and inner.kind in ("rest", "tail")
        if is_remainder or pattern.kind in ("tail", "optional"):
            yield inner, whole
        elif pattern.kind == "constructor":
            yield inner, elements(whole, pattern.name.partition(" ")[2])
        elif pattern.kind != "bits":
            yield inner, elements(whole, str(position))
