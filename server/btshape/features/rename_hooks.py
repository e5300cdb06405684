"""The bump and the hook that carry stored data from a field's old name to its new one."""

from btshape.analysis.classes import ClassAnalysis
from btshape.analysis.drafts import Draft, calls_of, draft_step
from btshape.analysis.known_forms import unsettled_save
from btshape.edits.forms import Form
from btshape.edits.hooks import reword
from btshape.edits.operations import Drafter, Operation
from btshape.edits.text import Edit, replace
from btshape.history.failures import CannotCheck
from btshape.shapes.difference import Difference
from btshape.shapes.model import Field
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Literal, Send, symbol_name, walk

_TAKING_A_KEY = ("at:", "at:put:", "at:ifAbsent:", "includesKey:", "removeKey:")


def migration(analysis: ClassAnalysis, old: str, new: str) -> list[Edit]:
    """For one class. Each descendant gets its own, so no hook that they call may change."""
    field = analysis.shape.fields[old]
    renamed = field._replace(name=new)
    version = analysis.version
    for record in analysis.same_version_records:
        if stored := record.shape.fields.get(old):
            return _carry(analysis, version, stored, renamed)
    step = version - 1
    if step == 0:
        return []
    is_called = bool(calls_of(analysis, step))
    if not is_called and (respelt := _respell(analysis, step, old, new)):
        return respelt
    if old not in (analysis.drafter_after(step).keys or {}):
        return []
    return _carry(analysis, version if is_called else step, field, renamed)


def _carry(analysis: ClassAnalysis, step: int, old: Field, new: Field) -> list[Edit]:
    def plan(drafter: Drafter) -> list[Operation]:
        if old.owner != analysis.name and unsettled_save(analysis):
            # If the ancestor's file is saved first, that version goes on record with the new name.
            renamed = [_renamed(form, old.name, new.name) for form in drafter.forms]
            drafter = Drafter.of_forms(drafter.shape, [*drafter.forms, *renamed], drafter.lineage)
        return drafter.plan(Difference([new], [old], []), {old.name: new.name})

    fields = {name: it for name, it in analysis.shape.fields.items() if name != old.name}
    after = analysis.shape._replace(fields=fields | {new.name: new})
    draft = Draft([draft_step(analysis, step, plan)._replace(after=after)])
    for _, breach in draft.breaches():
        if breach.is_proven:
            raise CannotCheck(
                f"Nothing was renamed, as the hook for `{analysis.name}` would be wrong: "
                f"{breach.reason}. Rename the field by hand."
            )
    return draft.edits


def _renamed(form: Form, old: str, new: str) -> Form:
    return {new if name == old else name: key for name, key in form.items()}


def _respell(analysis: ClassAnalysis, step: int, old: str, new: str) -> list[Edit]:
    """Where the old name is only the making of a hook that nothing has run yet."""
    hook = analysis.declaration.hooks.get(step)
    if hook is None or analysis.same_version_records:
        return []
    arriving = analysis.drafter(step).keys or {}
    if old in arriving or new in arriving or _symbols_named(hook, new):
        return []
    mentions = _symbols_named(hook, old)
    if not mentions or not _are_keys(hook, mentions):
        return []

    def respelt(deeds: list[str]) -> list[str]:
        return [d.replace(f"`{old}`", f"`{new}`").replace(f"#{old} ", f"#{new} ") for d in deeds]

    edits = [replace(analysis.source, hook.place(node), f"#{new}") for node in mentions]
    return reword(analysis.found, step, respelt) + edits


def _symbols_named(hook: Method, name: str) -> list[Literal]:
    nodes = walk(*hook.node.body or ())
    return [node for node in nodes if isinstance(node, Literal) and symbol_name(node) == name]


def _are_keys(hook: Method, symbols: list[Literal]) -> bool:
    sends = (node for node in walk(*hook.node.body or ()) if isinstance(node, Send))
    keys = {send.arguments[0].start for send in sends if send.selector in _TAKING_A_KEY}
    return all(symbol.start in keys for symbol in symbols)
