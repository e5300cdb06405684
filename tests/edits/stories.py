"""A programmer who edits a random hierarchy, takes the fixes that say what was meant, saves and
commits. Whenever no warning stands, all data that was ever stored must arrive as the model says.
"""

import random
import re
from pathlib import Path

from btshape.chains.dry_run import Outcome, known_value, migrate
from btshape.edits.text import Edit, apply
from btshape.features.completion import completions
from btshape.session.session import Session
from tests.edits.model import Model, bumped, version_in
from tests.support import rename_at

_MOST_FIXES = 25


class Story:
    def __init__(self, project, seed, prefix=""):
        self.project = project
        self.rng = random.Random(seed)
        self.model = Model(self.rng, prefix)
        self.log = [f"seed {seed}"]
        self.fixes_taken = 0
        self.texts = {kind: kind.first_text for kind in self.model.kinds}
        self.committed = []
        self._committed_versions = set()
        self.saved = {}  # as in the editor, a version's last save replaces those before it
        for kind, text in self.texts.items():
            project.write(self._path(kind), text)
        self._note_saved_data()
        self._commit_files()
        self._now = 0.0
        self.session = Session([str(project.root)], lambda *_: None, lambda: self._now)
        for kind, text in self.texts.items():
            self.session.open(self._path(kind), text)
        self._wait()

    def close(self):
        self.session.workspace.close()

    @property
    def instances(self):
        return [*self.committed, *self.saved.values()]

    def play(self, rounds):
        for _ in range(rounds):
            self._change()
            self._mend()
            self._check_data()
            if self.rng.random() < 0.6:
                self._save()
                if self.rng.random() < 0.4:
                    self._commit()
                self._mend()
                self._check_data()

    # ---- The editor ----

    def _path(self, kind):
        return str(self.project.path(kind.name))

    def _wait(self):
        self._now += 1
        self.session.flush()
        while not self.session.step():
            pass

    def _type(self, kind, text):
        self.texts[kind] = text
        self.session.change(self._path(kind), text)

    def _apply(self, edits):
        for kind, text in self.texts.items():
            if own := [edit for edit in edits if edit.source.path == self._path(kind)]:
                self._type(kind, apply(text, own))

    def _save(self):
        self.log.append("save")
        for kind, text in self.rng.sample([*self.texts.items()], len(self.texts)):
            self.session.will_save(self._path(kind), True)
            Path(self._path(kind)).write_text(text)
            self.session.saved(self._path(kind))
        self._note_saved_data()
        self._wait()

    def _note_saved_data(self):
        for kind, text in self.texts.items():
            if not kind.is_abstract:
                self.saved[kind, version_in(text)] = self.model.instance(kind, version_in(text))

    def _commit_files(self):
        self.project.commit()
        for (kind, version), instance in self.saved.items():
            if version == version_in(self.texts[kind]):
                self._committed_versions.add((kind, version))
            else:
                instance.is_forgotten = True
            self.committed.append(instance)
        self.saved = {}

    def _commit(self):
        self.log.append("commit")
        self._commit_files()
        self.session.poll_soon()
        self._wait()

    # ---- What the programmer does ----

    def _change(self):
        # Warnings start from a version's commits if it has any, so they cannot guard these.
        for instance in self.saved.values():
            is_past = instance.version < version_in(self.texts[instance.kind])
            instance.is_forgotten |= is_past and self._is_committed(instance.kind, instance.version)
        kind = self.rng.choice(self.model.kinds[: self.rng.choice([1, 4])])
        if kind.own and self.rng.random() < 0.25:
            self._rename_in_editor(kind, self.rng.choice(kind.own))
            return
        self.log += [self.model.edit(kind) for _ in range(self.rng.randint(1, 3))]
        for each, text in self.texts.items():
            self._type(each, each.with_fields(text))
        # Saving now would replace the only record of a version that was never committed.
        if self._is_all_committed() and self.rng.random() < 0.4:
            self._save()
        if not kind.is_abstract and self.rng.random() < 0.2:
            self._bump_and_complete(kind)

    def _is_committed(self, kind, version):
        return (kind, version) in self._committed_versions

    def _is_all_committed(self):
        concrete = (kind for kind in self.texts if not kind.is_abstract)
        is_known = all(self._is_committed(kind, version_in(self.texts[kind])) for kind in concrete)
        return is_known and not self.saved

    def _rename_in_editor(self, kind, slot):
        source = self.session.tree.source(self._path(kind))
        offset = source.text.index(f"state: {slot.name}") + len("state: ")
        self.model.rename(slot)
        self.log.append(f"F2 {kind.name}.{slot.names[-1]} to {slot.name}")
        self._apply(rename_at(self.session.workspace, source, offset, slot.name).edits)

    def _bump_and_complete(self, kind):
        """A completion that guesses wrongly is declined."""
        before = self.texts[kind]
        self._type(kind, bumped(before) + "\n  mig")
        source = self.session.tree.source(self._path(kind))
        item = completions(self.session.workspace, source, len(source.text))[0]
        dropped = re.findall(r"drops (\w+)", item.detail)
        renames = re.findall(r"renames (\w+) to (\w+)", item.detail)
        if "has yet to" not in item.detail and self._is_meant(kind, renames, dropped):
            self.log.append(f"complete in {kind.name}: {item.detail}")
            self._apply([Edit(source, item.span, item.text.replace("\n", "\n  ") + "\n")])
        else:
            self._type(kind, before)

    def _is_meant(self, kind, renames, dropped):
        slot = self.model.slot_once_called
        are_renamed = all(slot(old) is slot(new) for old, new in renames)
        return are_renamed and all(slot(name) not in kind.slots for name in dropped)

    def _says_what_was_meant(self, kind, fix):
        claim = fix.title
        # No story splits or merges a field.
        if fix.accepts or "live actors" in claim or claim.startswith(("Split", "Merged")):
            return False
        renames = re.findall(r"`(\w+)` (?:to|became) `(\w+)`", claim)
        dropped = re.findall(r"`(\w+)`", " ".join(re.findall(r"[Dd]rop ([^:;]*)", claim)))
        dropped += re.findall(r"`(\w+)` is gone", claim)
        dropped += re.findall(r"Remove the old `#(\w+)`", claim)
        if key := re.match(r"Change the key to `#(\w+)`", claim):
            renames.append((fix.edits[0].source.excerpt(fix.edits[0].span)[1:], key[1]))
        edited = {edit.source.path for edit in fix.edits}
        for each in (each for each in self.texts if self._path(each) in edited):
            own = re.findall(rf"`{each.name}` drops `(\w+)`", claim)
            if "other fields of" in claim and f"`{each.name}`" in claim.partition("fields of")[2]:
                continue
            if not self._is_meant(
                each, [], own + [it for it in dropped if not self._has(each, it)]
            ):
                return False
        return self._is_meant(kind, renames, [])

    def _has(self, kind, name):
        return any(slot.name == name for slot in kind.slots)

    def _acceptances(self, warnings):
        """Of a loss that is meant, and that looks like a rename gone wrong."""
        for kind, finding in warnings:
            is_a_loss = finding.rule.code in ("field-lost", "undeclared-key")
            if is_a_loss and self._is_meant(kind, [], finding.fields):
                yield next(fix for fix in finding.fixes() if fix.accepts)

    def _mend(self):
        for _ in range(_MOST_FIXES):
            self._wait()
            warnings = [
                (kind, finding)
                for kind in self.texts
                for finding in self.session.findings(self._path(kind))
                if finding.is_loud
            ]
            if not warnings:
                return
            self.rng.shuffle(warnings)
            offers = [(kind, fix) for kind, finding in warnings for fix in finding.fixes()]
            meant = [fix for kind, fix in offers if self._says_what_was_meant(kind, fix)]
            meant = meant or [*self._acceptances(warnings)]
            told = [*(it.message for _, it in warnings), *(fix.title for _, fix in offers)]
            assert meant, self._report("no fix is right", *told)
            wrong = [fix.title for _, fix in offers if fix.certain and fix not in meant]
            assert not wrong, self._report("a certain fix is not what was meant", *wrong)
            chosen = self.rng.choice(meant[:3])
            self.log.append(f"fix: {chosen.title}")
            self.fixes_taken += 1
            self._apply(chosen.edits)
        raise AssertionError(self._report("the fixes do not settle"))

    # ---- What must hold ----

    def _check_data(self):
        classes = self.session.workspace.classes
        for instance in self.instances:
            path = self._path(instance.kind)
            found = classes.named_in(path, instance.kind.name)
            stored = known_value(classes, path, instance.literal)
            result = migrate(classes, found, instance.version, stored)
            case = f"{instance.kind.name} v{instance.version} {instance.literal}"
            assert result.outcome is Outcome.MIGRATED, self._report(case, result.reason)
            if instance.is_forgotten:
                continue
            arrived = result.reconciled.fields
            expected = known_value(classes, path, instance.expected)
            assert arrived == expected, self._report(case, instance.expected, str(arrived.items))

    def _report(self, *complaints):
        return "\n".join([*self.log, "", *self.texts.values(), *complaints])
