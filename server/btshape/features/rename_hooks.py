"""The bump and the hook that carry stored data from a field's old name to its new one."""

from btshape.analysis.classes import ClassAnalysis
from btshape.edits.hooks import bump, extend
from btshape.edits.operations import Drafter
from btshape.edits.text import Edit, replace
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Literal, symbol_name, walk


def migration(analysis: ClassAnalysis, old: str, new: str) -> list[Edit]:
    field = analysis.shape.fields[old]
    version = analysis.version
    typed = analysis.needs_annotations
    renamed = field._replace(name=new)
    for record in analysis.same_version_records:
        if stored := record.shape.fields.get(old):
            return bump(analysis.found, [analysis.drafter(version).carry(stored, renamed)], typed)
    keys = analysis.keys_before(version) if version > 1 else None
    hook = analysis.declaration.hooks.get(version - 1)
    arrives = old in (analysis.keys_before(version - 1) or {})
    mentions = _symbols_named(hook, old) if hook else []
    if hook and mentions and not arrives and not analysis.same_version_records:
        return [replace(analysis.source, hook.place(node), f"#{new}") for node in mentions]
    if old not in (keys or {}):
        return []
    carry = Drafter(analysis.shape, keys, analysis.lineage).carry(field, renamed)
    return extend(analysis.found, version - 1, [carry], typed)


def _symbols_named(hook: Method, name: str) -> list[Literal]:
    nodes = walk(*hook.node.body or ())
    return [node for node in nodes if isinstance(node, Literal) and symbol_name(node) == name]
