"""Random histories of one class, with hooks that are mostly right and sometimes not."""

from random import Random
from typing import NamedTuple

from tests.chains.sources import cart

NAMES = "abcdef"
MOST_FIELDS = 3  # every combination of their values is run
# For each type its default, and values on both sides of every condition that the hooks use.
TYPES = {
    "Integer": ("0", ["-1", "0", "1", "2", "3", "4"]),
    "String": ('""', ['""', '"x"', '"long"', '"-1"', '"0"', '"1"', '"4"']),
    "Integer | Nil": ("nil", ["nil", "-1", "0", "1", "2", "3", "4"]),
    "Integer | String": ("0", ["-1", "0", "1", "4", '""', '"x"', '"1"', '"4"']),
    "#on | #off": ("#on", ["#on", "#off"]),
    "List(Integer)": ("#()", ["#()", "#(0)", "#(1, 2)", "#(4, 4)"]),
}
CONDITIONS = {
    "Integer": ["{} > 0", "{} <= 0", "{} > 2", "{} =:= 0", "{} isEven", "{} abs > 2", "{} + 1 > 2"],
    "String": ["{} isEmpty", "{} size > 0", '{} =:= "x"'],
    "Integer | Nil": ["{} isNil", "{} notNil", "({} ifNil: [0]) > 2"],
    "Integer | String": ["{} isKindOf: String", "{} =:= 0"],
    "#on | #off": ["{} =:= #on", "#(#off) includes: {}"],
    "List(Integer)": ["{} isEmpty", "{} size > 1"],
}
CONVERSIONS = {
    ("Integer", "Integer"): ["{} * 2", "{} / 2", "{} max: 1"],
    ("Integer", "String"): ["{} asString"],
    ("Integer", "#on | #off"): ["{} > 0 ifTrue: [#on] ifFalse: [#off]"],
    ("Integer", "List(Integer)"): ["#({})"],
    ("String", "Integer"): ["{} size", "{} asInteger", "[{} asInteger] on: Error do: [:e | 0]"],
    ("Integer | Nil", "Integer"): ["{} ifNil: [0]", "{} + 1"],
    ("Integer | String", "String"): ["{} asString"],
    ("#on | #off", "Integer"): ["{} match: [#on -> 1; #off -> 0]", "#{{#on => 1}} at: {}"],
    ("List(Integer)", "Integer"): ["{} sum", "{} first"],
}


class Slot(NamedTuple):
    type: str
    mode: str  # default, late or bare

    def declared(self, name):
        default = f" = {TYPES[self.type][0]}" if self.mode == "default" else ""
        late = "late " if self.mode == "late" else ""
        return f"{late}{name} :: {self.type}{default}"


class History:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.kind = random.choice(["Actor", "Actor", "typed Actor"])
        self.shapes = [{name: self._slot() for name in random.sample(NAMES, random.randint(1, 2))}]
        self.hooks = []
        for _ in range(random.randint(1, 4)):
            self._add_version()

    def source(self, version):
        fields = "; ".join(slot.declared(name) for name, slot in self.shapes[version - 1].items())
        return cart(version, fields, *self.hooks[: version - 1], kind=self.kind)

    def _sometimes(self, chance=0.08):
        return self.random.random() < chance

    def _slot(self):
        kind = self.random.choice([*TYPES, "Integer", "Integer"])
        if self._sometimes(0.2) and "Nil" not in kind:
            return Slot(kind, "late")
        return Slot(kind, "bare" if self._sometimes() else "default")

    def _add_version(self):
        before = self.shapes[-1]
        after = dict(before)
        statements = []
        for _ in range(self.random.randint(1, 2)):
            change = self.random.choice([self._add, self._add, self._move, self._move, self._drop])
            statements += change(before, after)
        if self._sometimes(0.2):
            read = f"old at: #{self.random.choice([*before] * 3 + [*NAMES])}"
            statements.insert(0, f"({self._condition(before)}) ifTrue: [{read}]")
        lone = f"({self._condition(after)}) ifTrue: [old]"
        ending = self.random.choice(
            [lone, "#{} merge: old", "old collect: [:v | v]", *["old"] * 12]
        )
        self.shapes.append(after)
        self.hooks.append("\n".join([*statements, ending]) if statements else None)

    def _condition(self, shape):
        name = self.random.choice([*shape])
        if self._sometimes(0.3):
            return self.random.choice([f"old includesKey: #{name}", "old size > 2"])
        return self.random.choice(CONDITIONS[shape[name].type]).format(f"(old at: #{name})")

    def _free_name(self, before, after):
        return self.random.choice([name for name in NAMES if name not in before | after] or ["z"])

    def _update(self, expression):
        return expression if self._sometimes(0.03) else f"old := {expression}"

    def _add(self, before, after):
        if len(after) == MOST_FIELDS:
            return self._move(before, after)
        name = self._free_name(before, after)
        after[name] = slot = self._slot()
        one, other = (self.random.choice(TYPES[slot.type][1]) for _ in range(2))
        condition = self._condition(before)
        return self.random.choice(
            [
                [],
                [self._update(f"old at: #{name} put: {one}")],
                [f"old := #{{#{name} => {one}}} merge: old"],
                [f"({condition}) ifTrue: [old := old at: #{name} put: {one}]"],
                [f"old := old at: #{name} put: (({condition}) ifTrue: [{one}] ifFalse: [{other}])"],
            ]
        )

    def _drop(self, before, after):
        name = self.random.choice([*after])
        if len(after) == 1:
            return []
        del after[name]
        return [self._update(f"old removeKey: #{name}")] if self._sometimes(0.7) else []

    def _move(self, before, after):
        source = self.random.choice([*after])
        target = source if self._sometimes(0.3) else self._free_name(before, after)
        slot = after.pop(source)
        kind = self.random.choice(
            [slot.type, *(new for old, new in CONVERSIONS if old == slot.type)]
        )
        after[target] = slot._replace(type=kind)
        if self._sometimes():
            return []
        guard = self.random.choice(["none", "default", "test"])
        fallback = f" ifAbsent: [{TYPES[slot.type][0]}]" if guard == "default" else ""
        forms = [*CONVERSIONS.get((slot.type, kind), [])]
        if kind == slot.type:
            forms.append("{}")
        form = "{}" if self._sometimes() else self.random.choice(forms)
        key = "misspelt" if self._sometimes(0.04) else target
        update = f"old at: #{key} put: ({form.format(f'(old at: #{source}{fallback})')})"
        if source != target and self._sometimes(0.7):
            update += f" |> removeKey: #{source}"
        statement = self._update(update)
        return [
            f"(old includesKey: #{source}) ifTrue: [{statement}]" if guard == "test" else statement
        ]
