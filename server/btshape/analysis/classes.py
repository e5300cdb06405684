"""One class under examination, with everything that the rules ask about it worked out once."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from btshape.chains.faults import Fault
from btshape.chains.tracing import Chain, keys_with
from btshape.edits.operations import Drafter
from btshape.history.records import History, starting_shapes
from btshape.shapes.classes import Class, Classes
from btshape.shapes.difference import Difference, compare
from btshape.shapes.family import descendants, heirs
from btshape.shapes.model import Record, Shape
from btshape.shapes.tree import Index
from btshape.syntax.declarations import Method
from btshape.syntax.nodes import Span, Type

_LOOKS_LIKE_HOOK = re.compile(r"migrateFromV([0-9]*)(?::.*)?", re.IGNORECASE)


class ProjectAnalysis:
    """One state of the project. Any edit calls for a new one."""

    def __init__(self, index: Index, history_of: Callable[[str], History]) -> None:
        self.index, self.history_of = index, history_of
        self.classes = Classes(index)
        # When set, no class outside these can have changed, or retired or deprecated a field.
        self.changed: Container[str] | None = None
        self.notable: Container[str] | None = None
        self._subjects: dict[Class, ClassAnalysis] = {}

    def release(self) -> None:
        """Breaks the cycle with its analyses, so that both are freed without a collection."""
        self._subjects = {}

    def of(self, found: Class) -> ClassAnalysis:
        if found not in self._subjects:
            self._subjects[found] = ClassAnalysis(self, found)
        return self._subjects[found]


class Lookalike(NamedTuple):
    method: Method
    step: int | None


def is_refused_return(annotation: Type | None) -> bool:
    return annotation is not None and annotation.kind != "shape" and str(annotation) != "Dictionary"


class ClassAnalysis:
    def __init__(self, project: ProjectAnalysis, found: Class) -> None:
        self.project, self.found, self.classes = project, found, project.classes
        self.source, self.declaration = found
        self.name = found.name
        self.shape = self.classes.shape(found)
        self.version = self.shape.version or 0  # 0 when it is not known
        self.history = project.history_of(found.path)
        # Whether there are instances that changes and chains can harm.
        self.has_instances = bool(
            self.version and self.shape.stores_state and not self.shape.abstract
        )

    def lineage(self, name: str) -> Sequence[str]:
        return self.classes.lineage(name, self.found.path)

    @property
    def needs_annotations(self) -> bool:
        return any(each.declaration.typed for each in self.classes.ancestry(self.found))

    @cached_property
    def records(self) -> list[Record]:
        records = self.history.records(self.found, self.classes)
        if not self.has_instances:
            return records
        # While the class was abstract or native, nothing was stored.
        return [each for each in records if each.shape.stores_state and not each.shape.abstract]

    def descendants(self) -> Iterator[Class]:
        return descendants(self.classes, self.project.index, self.found)

    def since(self, earlier: Shape) -> Difference:
        return compare(earlier, self.shape, self.lineage)

    @cached_property
    def same_version_records(self) -> list[Record]:
        """The records of the current version."""
        return [record for record in self.records if record.version == self.version]

    @cached_property
    def changes(self) -> Difference:
        """Against every record of the current version."""
        differences = [self.since(record.shape) for record in self.same_version_records]
        if len(differences) == 1:
            return differences[0]
        retyped = (change for each in differences for change in each.retyped)
        return Difference(
            [*{field.name: field for each in differences for field in each.added}.values()],
            [*{field.name: field for each in differences[::-1] for field in each.dropped}.values()],
            [*{c.new.name: c for c in sorted(retyped, key=lambda c: not c.compatible)}.values()],
        )

    @cached_property
    def retired(self) -> dict[str, int]:
        """The names that a record has and the class no longer does, with their last version."""
        return (
            {
                name: record.version
                for record in sorted(self.records, key=lambda each: each.version)
                for name, field in record.shape.fields.items()
                if name not in self.shape.fields and field.known and self.shape.surely_lacks(name)
            }
            if all(field.known for field in self.shape.fields.values())
            else {}
        )

    @cached_property
    def moved_down(self) -> set[str]:
        """The retired names that a descendant declares."""
        return {
            name
            for source in heirs(self.project.index, {self.name})
            for name in self.retired
            if source.may_declare_field(name)
        }

    @cached_property
    def deprecations(self) -> dict[str, tuple[str, Class]]:
        """For each deprecated field, the first line of its doc comment and its class."""
        notes = {}
        for holder in reversed(self.classes.ancestry(self.found)):
            for slot in holder.declaration.slots if holder.source.mentions_deprecation else ():
                if (doc := holder.source.doc(slot.span.start)).startswith("Deprecated"):
                    notes[slot.name] = (doc.splitlines()[0], holder)
        return notes

    @cached_property
    def lookalikes(self) -> list[Lookalike]:
        """Methods that look like hooks and never run."""
        found = []
        for method in self.declaration.methods:
            if looks := _LOOKS_LIKE_HOOK.fullmatch(method.node.selector):
                step = int(looks[1]) if 0 < len(looks[1]) < 20 else None
                is_hook = method.step and method.node.class_side
                # Beside the real hook, an instance method or one of another arity is a helper.
                is_helper = step in self.declaration.hooks and (
                    not method.node.class_side or len(method.node.parameters) != 1
                )
                if not is_hook and not is_helper:
                    found.append(Lookalike(method, step))
        return found

    @cached_property
    def chain(self) -> Chain:
        shapes = starting_shapes(self.records, below=self.version)
        hooks = self.declaration.hooks
        blocked = {}
        for method in self.declaration.methods:
            if method.step and method.node.class_side:
                if method is not hooks[method.step] or is_refused_return(method.node.returns):
                    blocked[method.step] = "the compiler refuses this step's hook"
        hookless = [version for version in shapes if version not in hooks]
        for method, step in self.lookalikes:
            meant = [step] if step and step not in hooks and step < self.version else hookless
            blocked |= dict.fromkeys(meant, f"`{method.node.selector}` is no hook")
        if self.declaration.has_unsure_hook:
            blocked |= dict.fromkeys(hookless, "a hook does not parse")
        return Chain(self.classes, self.found, shapes, blocked)

    @cached_property
    def faults(self) -> list[Fault]:
        if not self.has_instances or self.version == 1:
            return []
        return [fault for trace in self.chain.traces for fault in trace.faults]

    def drafter(self, step: int) -> Drafter:
        """For a new hook, or for the end of the hook of the step before."""
        keys = self.chain.keys_before(step) if self.has_instances else None
        if step == self.version and self.same_version_records:
            keys = keys_with(keys, [record.shape for record in self.same_version_records])
        return Drafter(self.shape, keys, self.lineage)

    def accepts(self, code: str, field: str | None = None) -> bool:
        """Whether an ignore comment covers the finding, here or where the field is declared."""
        for holder in self.classes.ancestry(self.found) if field else [self.found]:
            for codes, fields in holder.declaration.acceptances:
                covers = code in codes and (not fields or field in fields)
                if covers and (holder == self.found or self._comes_through(holder, field)):
                    return True
        return False

    def _comes_through(self, ancestor: Class, field: str | None) -> bool:
        shapes = (self.shape, *(record.shape for record in self.records))
        owners = {shape.fields[field].owner for shape in shapes if field in shape.fields}
        return bool(owners & {"", *self.lineage(ancestor.name)})

    def place_of(self, field: str) -> Span:
        slot = self.declaration.slot(field)
        return slot.name_span if slot else self.declaration.name_span
