"""What a file's code serialises, and what is made of the data that it deserialises."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from btshape.inference import program
from btshape.inference.bodies import Body, Site
from btshape.inference.escapes import Escape, escapes_in
from btshape.inference.expressions import Inference
from btshape.inference.flow import handovers, spread
from btshape.inference.kinds import (
    UNKNOWN,
    Form,
    Kind,
    Kinds,
    classes_in,
    declared,
    everything_in,
    instance_of,
    sole_class,
)
from btshape.inference.serialising import UPGRADE, WORDS, is_read, is_write, used_up_by
from btshape.shapes.classes import Classes
from btshape.syntax.nodes import Assign, Block, Name, Node, Send, walk
from btshape.tracking.answers import tracked


class Writer(NamedTuple):
    site: Site
    kinds: Kinds


class Reading(Enum):
    """How deserialised data becomes a Value."""

    TAKEN = auto()  # an annotation says that it is one
    REBUILT = auto()  # it is given to `new:`
    UPGRADED = auto()
    CONVERTED = auto()  # by other code, which shows nothing of what was stored
    UNTYPED = auto()  # it never evidently does, but its class writes one


class Reader(NamedTuple):
    reading: Reading
    site: Site  # the expression whose value is meant to be current
    kinds: Kinds  # what it is meant to be
    entry: Site  # where the stored data comes into that method
    origin: Site  # the call that deserialised it
    message: str = ""  # if only this message to the data shows what it is


class Stores(NamedTuple):
    writers: list[Writer]
    reads: list[Site]
    readers: list[Reader]  # of those reads, in any file
    escapes: list[Escape]


@tracked
def files_with_stores(classes: Classes) -> list[str]:
    """A round trip in a test stores nothing."""
    paths = {path for word in WORDS for path in classes.tree.naming(word)}
    return [path for path in sorted(paths) if not program.is_test_file(classes, path)]


@tracked
def stores_in(classes: Classes, path: str) -> Stores:
    inference = Inference(classes)
    named = (body for word in WORDS for body in program.bodies_naming(classes, path, word))
    sites = [site for body in dict.fromkeys(named) for site in _calls_in(body)]
    writers = [
        Writer(site, inference.of(site.body, site.node.arguments[0]))
        for site in sites
        if isinstance(site.node, Send) and is_write(site.node)
    ]
    writers += [Writer(site, UNKNOWN) for site in _unparsed_in(classes, path)]
    reads = [site for site in sites if isinstance(site.node, Send) and is_read(site.node)]

    def is_carried(kinds: Kinds) -> bool:
        return any(kind.origin in reads for kind in everything_in(kinds))

    reached = spread(classes, (site.body for site in reads), is_carried)
    bodies = [place for place in reached if isinstance(place, Body)]
    readers = [it for body in bodies for it in _readers_in(classes, body) if it.origin in reads]
    escapes = [it for body in bodies for it in escapes_in(classes, body) if it.origin in reads]
    return Stores(writers, reads, readers, escapes)


def _unparsed_in(classes: Classes, path: str) -> Iterator[Site]:
    """The methods that do not parse, and may write anything."""
    source = classes.tree.source(path)
    if source is None:
        return
    declarations = source.outline_mentioning(*WORDS).classes
    for declaration, holder in zip(declarations, classes.declared_in(path), strict=True):
        for method in declaration.methods:
            if method.node.body is None and any(it in source.excerpt(method.span) for it in WORDS):
                selector = Name(*method.node.selector_span, method.node.selector)
                yield Site(Body(path, holder, method.node, ()), selector)


def _calls_in(body: Body) -> list[Site]:
    calls = [node for node in body.nodes if isinstance(node, Send)]
    fleeting = [each for call in calls for each in used_up_by(call)]
    return [Site(body, call) for call in calls if call not in fleeting]


@tracked
def _readers_in(classes: Classes, body: Body) -> list[Reader]:
    inference = Inference(classes)
    readers: list[Reader] = []
    for value, annotated in _annotated_values(inference, body):
        if classes_in(annotated):
            readers += _taken(Site(body, value), annotated, inference.of(body, value))
    for node in body.nodes:
        if isinstance(node, Send) and node.arguments:
            readers += _made(inference, Site(body, node), node)
    # `Save repair: data` is judged by what it answers, even if its parameter claims a `Save`.
    made = [each for each in readers if each.reading is Reading.CONVERTED]
    return [*dict.fromkeys(_as_a_whole(each, made) for each in readers)]


def _annotated_values(inference: Inference, body: Body) -> Iterator[tuple[Node, Kinds]]:
    classes = inference.classes
    if body.method and body.method.returns:
        annotated = declared(classes, body.method.returns, body.path)
        if body.method.returns.name == "Self" and body.holder:
            annotated = instance_of(body.holder)
        yield from ((node, annotated) for node in body.results)
    for node in body.nodes:
        if isinstance(node, Assign) and node.type:
            yield node.value, declared(classes, node.type, body.path)
    yield from ((each.value, each.annotated) for each in handovers(inference, body))


def _taken(site: Site, annotated: Kinds, given: Kinds) -> Iterator[Reader]:
    for kind in given:
        if kind.origin and kind.site:
            yield Reader(Reading.TAKEN, site, annotated, kind.site, kind.origin)
            continue
        for wanted, element in _elements_read(annotated, kind):
            assert element.origin and element.site
            if own := _as_an_element(element.site, site.body):
                yield Reader(Reading.TAKEN, own, wanted, element.site, element.origin)
            else:
                yield Reader(Reading.TAKEN, site, annotated, site, element.origin)


def _elements_read(annotated: Kinds, given: Kind) -> Iterator[tuple[Kinds, Kind]]:
    """The data that was read and sits where a class is wanted, each with what is wanted."""
    if given.form is Form.READ and classes_in(annotated):
        yield annotated, given
    for wanted in annotated:
        pairs = zip(wanted.arguments[::-1], given.arguments[::-1], strict=False)
        for wanted_inside, inside in pairs:
            for kind in inside:
                yield from _elements_read(wanted_inside, kind)


def _as_an_element(entry: Site, body: Body) -> Site | None:
    """The expression that makes an element of it, if that is in this body."""
    if entry.body != body:
        return None
    start = entry.node.start
    blocks = [n for n in body.nodes if isinstance(n, Block) and n.start <= start < n.end]
    if blocks and (send := body.variables.send_taking(blocks[-1])):
        if send.selector in ("collect:", "map:"):
            return Site(body, blocks[-1].body[-1])
    return entry if isinstance(entry.node, Send) else None


def _made(inference: Inference, site: Site, send: Send) -> Iterator[Reader]:
    body = site.body
    made = sole_class(inference.of(body, send), Form.INSTANCE)
    if made is None or not program.is_value(inference.classes, made):
        return
    reading = {"new:": Reading.REBUILT, UPGRADE: Reading.UPGRADED}.get(send.selector)
    direct = [kind for kind in inference.of(body, send.arguments[0]) if kind.form is Form.READ]
    is_its_own = reading is Reading.REBUILT and program.method_of(
        inference.classes, made, "new:", True
    )
    if reading and direct and not is_its_own:
        read = direct
    else:
        reading = Reading.CONVERTED
        inside = (node for node in walk(*send.arguments) if not isinstance(node, Assign))
        read = [kind for node in inside for kind in inference.of(body, node)]
    for kind in read:
        if kind.site and kind.origin:
            yield Reader(reading, site, instance_of(made), kind.site, kind.origin)


def _as_a_whole(reader: Reader, conversions: list[Reader]) -> Reader:
    if reader.reading is Reading.TAKEN:
        for each in conversions:
            send = each.site.node
            is_argument = isinstance(send, Send) and reader.site.node in send.arguments
            if is_argument and each.kinds == reader.kinds:
                return reader._replace(site=each.site)
    return reader
