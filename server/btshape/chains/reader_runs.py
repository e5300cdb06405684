"""Gives a reader old data, and sees what it makes of it.

A reader's method also opens files and reports errors. So only the statements that lead from the
data to the Value are run.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from btshape.chains.pasts import Harm, Past, Rebuilding, Trouble, ValueChange
from btshape.chains.rebuilding import Judge, Results
from btshape.evaluator.errors import NotFollowed
from btshape.evaluator.interpreter import call_method, send
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived
from btshape.evaluator.values import ClassValue, Instance, SequenceValue, Value
from btshape.inference.serialising import UPGRADE
from btshape.inference.stores import Reader, Reading
from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import (
    Arm,
    Assign,
    Block,
    Cascade,
    Compound,
    MethodNode,
    Name,
    Node,
    Parameter,
    Pattern,
    Return,
    Span,
    bound_names,
    walk,
)

_DATA = "the data"  # no variable has this name
_NOT_VARIABLES = ("self", "super", "nil", "true", "false")


def through_reader(
    classes: Classes, reader: Reader, past: Past, value: Class, as_dictionary: bool
) -> Rebuilding:
    """With `as_dictionary`, the outermost Value was stored as a Dictionary of its fields."""
    judge = Judge(classes, reader.site.body.path, past, {value: [""]})
    for sample in judge.samples("", reader.kinds):
        data = sample.fields if as_dictionary and type(sample) is Instance else sample
        judge.run(partial(_read, reader, value, data))
    return judge.verdict()


def damage_by_reader(
    classes: Classes, reader: Reader, present: Past, value: Class, as_dictionary: bool
) -> list[Harm]:
    """What it does to data that is current already. `present` has the Values as they are."""
    shape = present[value].shape
    kept = ValueChange(kept=tuple(shape.fields))
    current = {**present, value: present[value]._replace(change=kept)}
    harms = through_reader(classes, reader, current, value, as_dictionary).harms
    certain = (each for each in harms if each.trouble is not Trouble.NOT_FOLLOWED)
    return [_as_damage(each) for each in certain]


def _as_damage(harm: Harm) -> Harm:
    if harm.trouble is Trouble.RAISES:
        harm = harm._replace(reason=f"raises ({harm.reason})")
    return harm._replace(trouble=Trouble.DAMAGED)


def _read(reader: Reader, value: Class, data: Value, run: Run) -> Results | None:
    method = _slice(reader)
    body = reader.site.body
    holder = body.holder or value
    receiver = ClassValue(holder.name, holder) if body.class_side else derived(None, "self")
    others = [derived(None, each.name) for each in method.parameters[1:]]
    result = call_method(run, receiver, holder, method, (data, *others))
    if type(result) is SequenceValue:
        return {"": result.elements[0]}
    if run.gap is None:
        return None
    made = reader.kinds[0].found
    if reader.reading is not Reading.UPGRADED or made is None:
        raise NotFollowed(run.gap.reason)
    # The call stands in a block of code that cannot be followed.
    return {"": send(run, ClassValue(made.name, made), UPGRADE, (data,))}


def _slice(reader: Reader) -> MethodNode:
    """A method that takes the data, and answers the reader's result in a Tuple, or else nil."""
    entry = reader.entry.node
    site = reader.site.node
    variable = entry.name if isinstance(entry, Parameter | Pattern) else _DATA
    needed: set[str] = set()
    kept: list[Node] = []
    for original in reversed(_statements_around(reader)):
        is_the_site = original.start <= site.start < original.end
        binds_the_data = variable != _DATA and original.start < entry.end and not is_the_site
        if original.start > site.start or binds_the_data:
            continue
        statement = _rewritten(original, entry, site)
        decides = any(isinstance(node, Return) for node in walk(statement))
        if is_the_site or _assigned(statement) & needed or (decides and _used(statement) & needed):
            kept.insert(0, statement)
            needed |= _used(statement)
    variables = reader.site.body.variables
    start = min((each.start for each in kept), default=0)
    own = {name for each in kept for name in _assigned(each) if not variables.is_local(name, start)}
    free = sorted(
        name for name in needed - own - {variable} if variables.is_local(name, site.start)
    )
    parameters = tuple(Parameter(0, 0, name, None) for name in (variable, *free))
    nowhere = Span(0, 0)
    return MethodNode("", nowhere, parameters, None, nowhere, True, (*kept, Name(0, 0, "nil")))


def _statements_around(reader: Reader) -> Sequence[Node]:
    """Of the innermost block or arm that has both the data and its use."""
    statements: Sequence[Node] = reader.site.body.statements
    places = (reader.entry.node, reader.site.node)
    for node in reader.site.body.nodes:
        if all(node.start <= each.start and each.end <= node.end for each in places):
            if isinstance(node, Block) and node not in places:
                statements = node.body
            elif isinstance(node, Arm):
                statements = [node.body]
    return statements


def _rewritten(part: Any, entry: Node | Parameter, site: Node | Parameter) -> Any:
    """Of a node, or of anything inside one."""
    if not isinstance(part, tuple):
        return part
    if isinstance(part, Cascade) and (entry in part.messages or site in part.messages):
        raise NotFollowed("the data is read in a cascade")
    if type(part) is type(entry) and part == entry and not isinstance(part, Parameter | Pattern):
        result: Any = Name(entry.start, entry.end, _DATA)
    else:
        items = [_rewritten(each, entry, site) for each in part]
        result = tuple(items) if type(part) is tuple else type(part)(*items)
    if type(part) is type(site) and part == site:
        return Return(site.start, site.end, Compound(site.start, site.end, "tuple", (result,)))
    if isinstance(part, Return):
        # What it answers is of no interest, unless the site is in there.
        nothing = Return(part.start, part.end, Name(part.start, part.end, "nil"))
        return result if part.start <= site.start < part.end else nothing
    return result


def _assigned(statement: Node) -> set[str]:
    targets = (node.target for node in walk(statement) if isinstance(node, Assign))
    return {name for target in targets for name in bound_names(target)}


def _used(statement: Node) -> set[str]:
    names = (node.name for node in walk(statement) if isinstance(node, Name))
    return {name for name in names if not name[0].isupper() and name not in _NOT_VARIABLES}
