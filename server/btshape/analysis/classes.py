"""What is known of one class: its shape, its records, its changes and its chain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from btshape.analysis.known_forms import known_forms
from btshape.analysis.narrowing import with_known_narrowing, with_narrowed_starts
from btshape.analysis.starts import chain_records, early_starts
from btshape.analysis.transience import why_transient
from btshape.analysis.wording import class_title
from btshape.chains.faults import Fault, LeftUnset, MissingKey, ReusedName, WrongType
from btshape.chains.keys import Key, only_sure_in
from btshape.chains.starts import ChainRecords
from btshape.edits.operations import Drafter
from btshape.history.baseline import Baseline
from btshape.history.records import Origin, Record
from btshape.shapes.classes import Class
from btshape.shapes.difference import Difference, compare
from btshape.shapes.family import descendants, descendants_declaring
from btshape.shapes.model import Shape
from btshape.syntax.declarations import HOOK_LIKE, ClassDeclaration, Method
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.tracking.answers import never_same, tracked, tracked_by

if TYPE_CHECKING:
    from btshape.analysis.project import ProjectAnalysis
    from btshape.chains.tracing import Chain

_LONGEST_STEP_NUMBER = 20


class Lookalike(NamedTuple):
    """A method that looks like a hook and never runs."""

    method: Method
    step: int | None


class Deprecation(NamedTuple):
    note: str  # the first line of the field's doc comment
    holder: Class


class ClassAnalysis:
    """It holds nothing but the class, so every answer is of the project as it is when asked."""

    def __init__(self, project: ProjectAnalysis, found: Class) -> None:
        self.project, self.found, self.name = project, found, found.name
        self.classes, self.graph = project.classes, found.graph

    # ---- As it is ----

    @property
    def source(self) -> Source:
        return self.found.source

    @property
    def declaration(self) -> ClassDeclaration:
        return self.found.declaration

    @property
    def title(self) -> str:
        """For a message that stands in another file."""
        return class_title(self.classes, self.name, self.found.path)

    @property
    def shape(self) -> Shape:
        return self.classes.shape(self.found)

    @property
    def version(self) -> int:
        """0 when it is not known."""
        return self.found.version or 0

    @property
    def has_instances(self) -> bool:
        """Whether there are instances that changes and chains can harm."""
        shape = self.shape
        return shape.version is not None and shape.has_instances

    @property
    def why_transient(self) -> str | None:
        package = self.project.index.package_of(self.found.path)
        return why_transient(self.found, self.project.transient_setting(package))

    @property
    @tracked
    def is_transient(self) -> bool:
        """Whether its instances are declared never to outlive the code."""
        return self.why_transient is not None

    @property
    def has_lasting_instances(self) -> bool:
        return self.has_instances and not self.is_transient

    @property
    def needs_annotations(self) -> bool:
        return any(each.own_shape.typed for each in self.classes.ancestry(self.found))

    def lineage(self, name: str) -> Sequence[str]:
        return self.classes.lineage(name, self.found.path)

    def descendants(self) -> Iterator[ClassAnalysis]:
        return map(self.project.of, descendants(self.classes, self.project.index, self.found))

    def place_of(self, field: str) -> Span:
        slot = self.declaration.slot(field)
        return slot.name_span if slot else self.declaration.name_span

    @property
    def version_place(self) -> Span:
        clauses = self.declaration.clauses
        return clauses[0].span if clauses else self.declaration.name_span

    @property
    @tracked
    def deprecations(self) -> dict[str, Deprecation]:
        notes = {}
        for holder in reversed(self.classes.ancestry(self.found)):
            for name, note in holder.deprecation_notes.items():
                notes[name] = Deprecation(note, holder)
        return notes

    @property
    def lookalikes(self) -> list[Lookalike]:
        declaration, found = self.declaration, []
        for method in declaration.methods:
            looks = HOOK_LIKE.fullmatch(method.node.selector)
            if looks is None or (method.step and method.node.class_side):
                continue
            step = int(looks[1]) if 0 < len(looks[1]) < _LONGEST_STEP_NUMBER else None
            # Beside the real hook, an instance method or one of another arity is a helper.
            is_other_kind = not method.node.class_side or len(method.node.parameters) != 1
            if not (step in declaration.hooks and is_other_kind):
                found.append(Lookalike(method, step))
        return found

    # ---- Against its records ----

    @property
    @tracked
    def baseline(self) -> Baseline:
        return self.project.baseline_of(self.project.index.package_of(self.found.path))

    @property
    @tracked_by(never_same)
    def records(self) -> list[Record]:
        records = self.baseline.records(self.found)
        if not self.has_instances:
            return records
        # While the class was abstract or native, nothing was stored.
        return [each for each in records if each.shape.has_instances]

    @property
    def same_version_records(self) -> list[Record]:
        version = self.version
        return [record for record in self.records if record.version == version]

    @property
    def is_uncommitted(self) -> bool:
        """Whether only the editor's saves know the current version."""
        lasting = (record for record in self.records if record.origin is not Origin.SAVE)
        return self.version > 1 and all(record.version < self.version for record in lasting)

    def since(self, earlier: Shape) -> Difference:
        return with_known_narrowing(self, earlier, compare(earlier, self.shape, self.lineage))

    @property
    @tracked_by(never_same)
    def since_records(self) -> list[tuple[Record, Difference]]:
        """For each record but those of the log, which only chains start from."""
        pairs: list[tuple[Record, Difference]] = []
        for record in self.records:
            if record.origin is Origin.LOG:
                continue
            # The last save is usually the base.
            is_repeat = bool(pairs) and pairs[-1][0].shape == record.shape
            pairs.append((record, pairs[-1][1] if is_repeat else self.since(record.shape)))
        return pairs

    @property
    @tracked
    def changes(self) -> Difference:
        """Against every record of the current version."""
        version = self.version
        differences = [each for record, each in self.since_records if record.version == version]
        return Difference.combined(differences)

    @property
    @tracked
    def retired(self) -> dict[str, int]:
        """The names that a record has and the class no longer does, with their last version."""
        shape = self.shape
        if not all(field.known for field in shape.fields.values()):
            return {}
        last_versions = {}
        for record in sorted(self.records, key=lambda each: each.version):
            for name in record.shape.fields.keys() - shape.fields.keys():
                if record.shape.fields[name].known and shape.surely_lacks(name):
                    last_versions[name] = record.version
        return last_versions

    @tracked
    def has_moved_down(self, field: str) -> bool:
        """Whether a descendant declares it."""
        return bool(descendants_declaring(self.classes, self.found, field))

    def accepts(self, code: str, field: str | None = None) -> bool:
        """Whether an ignore comment covers the finding, here or where the field is declared."""
        if not self._has_ignore_comments:
            return False
        if self.found.accepts(code, field):
            return True
        if field is None:
            return False
        return any(
            ancestor.accepts(code, field) and self._comes_through(ancestor, field)
            for ancestor in self.classes.ancestry(self.found)[1:]
        )

    @property
    @tracked
    def _has_ignore_comments(self) -> bool:
        return any(each.acceptances for each in self.classes.ancestry(self.found))

    def _comes_through(self, ancestor: Class, field: str) -> bool:
        shapes = (self.shape, *(record.shape for record in self.records))
        owners = {shape.fields[field].owner for shape in shapes if field in shape.fields}
        return bool(owners & {"", *self.lineage(ancestor.name)})

    # ---- Its chain ----

    @property
    @tracked_by(never_same)
    def _chain_records(self) -> ChainRecords:
        return chain_records(self.baseline, self.found, self.records)

    @property
    @tracked
    def chain(self) -> Chain:
        return self._chain_from(self._chain_records)

    def _chain_from(self, records: ChainRecords) -> Chain:
        # The evaluator is slow to import, and most classes have no chain.
        from btshape.chains.tracing import Chain

        records = with_narrowed_starts(self, records)
        return Chain(self.classes, self.found, records, self._blocked_steps)

    @property
    @tracked
    def _early_chain(self) -> Chain | None:
        """The chain, also from the shapes before a field joined; None if there are none."""
        records = self._chain_records
        early = early_starts(self.baseline, self.found, records)
        if not early:
            return None
        return self._chain_from(records._replace(further=[*records.further, *early]))

    @property
    @tracked
    def _blocked_steps(self) -> dict[int, str]:
        """Why each step that cannot be run cannot."""
        declaration = self.declaration
        blocked = {
            each.step: "the compiler refuses this step's hook" for each in declaration.refused_hooks
        }
        hookless = self._chain_records.main.keys() - declaration.hooks.keys()
        for method, step in self.lookalikes:
            is_evident = step and step not in declaration.hooks and step < self.version
            meant = {step} if step and is_evident else hookless
            blocked |= dict.fromkeys(meant, f"`{method.node.selector}` is no hook")
        if declaration.has_unsure_hook:
            blocked |= dict.fromkeys(hookless, "a hook does not parse")
        return blocked

    @property
    @tracked_by(never_same)
    def faults(self) -> list[Fault]:
        if not self.has_instances or self.version == 1:
            return []
        faults = (fault for trace in self.chain.traces for fault in trace.faults)
        return [fault for fault in faults if self._can_be_shown(fault)]

    def _can_be_shown(self, fault: Fault) -> bool:
        if isinstance(fault, ReusedName) and self._was_on_one_line_only(fault):
            return False
        # A field that only an unmerged branch declares is that branch's business.
        is_about_a_declaration = isinstance(fault, WrongType | LeftUnset | ReusedName)
        return not is_about_a_declaration or fault.field in self.shape.fields

    def _was_on_one_line_only(self, fault: ReusedName) -> bool:
        """The line that went on without the field has then not retired it, but never had it."""
        lacks_it: dict[int, set[bool]] = {}
        for shape in self.baseline.committed(self.found).last:
            if shape.version and fault.start <= shape.version < fault.retired_in:
                lacks_it.setdefault(shape.version, set()).add(shape.surely_lacks(fault.field))
        return {True, False} in lacks_it.values()

    @property
    @tracked_by(never_same)
    def early_faults(self) -> list[MissingKey]:
        """Reads that fail only for data from before a field joined its version."""
        if not self.has_instances or self.version == 1 or not self.found.hook_steps:
            return []
        if self._early_chain is None:
            return []
        known = {(each.step, each.key) for each in self.faults if isinstance(each, MissingKey)}
        faults = (fault for trace in self._early_chain.traces for fault in trace.faults)
        reads = (fault for fault in faults if isinstance(fault, MissingKey))
        return [fault for fault in reads if (fault.step, fault.key) not in known]

    def keys_before(self, step: int) -> dict[str, Key] | None:
        """The keys that reach a step, over all recorded shapes; None if no record does."""
        keys = self.chain.keys_before(step)
        if keys and self._early_chain:
            return only_sure_in(keys, self._early_chain.keys_before(step) or {})
        return keys

    def keys_from(self, stored: Shape, start: int, end: int) -> dict[str, Key]:
        """The keys of data of that shape, once it is through the hooks from `start` to `end`."""
        return self._chain_from(ChainRecords({start: stored})).keys_before(end) or {}

    def drafter(self, step: int) -> Drafter:
        """For the start of a step: for a new hook, or for the argument of the one that is there."""
        return Drafter.of_forms(self.shape, known_forms(self, step, step), self.lineage)

    def drafter_after(self, step: int) -> Drafter:
        """For what is added at the end of a step, be there a hook or not."""
        end = step + 1 if step in self.found.hook_steps else step
        return Drafter.of_forms(self.shape, known_forms(self, step, end), self.lineage)
