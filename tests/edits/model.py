"""A plain model of a class hierarchy and its data, which knows what each edit was meant to do."""

import re
from dataclasses import dataclass, field
from itertools import count

# Each type's default, and a stored value made of a number.
TYPES = {
    "Integer": ("0", "{}"),
    "Float": ("0.0", "{}.5"),
    "String": ('""', '"s{}"'),
    "Integer | Nil": ("nil", "{}"),
    "Array": ("#[]", "#[{}]"),
    "List": ("#()", "#({})"),
    "untyped": ("0", "{}"),
}
RETYPES = {
    "Integer": ["Float", "String"],
    "Integer | Nil": ["Integer"],
    "Array": ["List"],
    "untyped": ["Float"],
}
_SLOT = re.compile(r"^  state: .*\n", re.MULTILINE)
_HEAD = re.compile(r".*subclass: .*\n(  (shapeVersion:|// btshape) .*\n)*")
_VERSION = re.compile(r"  shapeVersion: (\d+)\n")


@dataclass(eq=False)
class Slot:
    """One field, whatever it is called and wherever it is declared."""

    name: str
    type: str
    names: list[str] = field(default_factory=list)  # those that it had before
    has_default: bool = True
    was_nilable: bool = False  # after two retypes, it would be unclear which default replaces nil

    @property
    def declaration(self):
        annotation = "" if self.type == "untyped" else f" :: {self.type}"
        default = f" = {TYPES[self.type][0]}" if self.has_default else ""
        return self.name + annotation + default


@dataclass(eq=False)
class Kind:
    name: str
    parent: "Kind | None"
    is_abstract: bool
    own: list[Slot]

    @property
    def line(self):
        return [*(self.parent.line if self.parent else []), self]

    @property
    def slots(self):
        return [slot for kind in self.line for slot in kind.own]

    @property
    def first_text(self):
        parent = self.parent.name if self.parent else "Actor"
        modifier = "abstract " if self.is_abstract else ""
        return self.with_fields(f"{modifier}{parent} subclass: {self.name}\n")

    def with_fields(self, text):
        """The text, with these fields in place of its own."""
        text = _SLOT.sub("", text)
        end = _HEAD.match(text).end()
        slots = "".join(f"  state: {slot.declaration}\n" for slot in self.own)
        return text[:end] + slots + text[end:]


def version_in(text):
    clause = _VERSION.search(text)
    return int(clause[1]) if clause else 1


def bumped(text):
    first_line, rest = _VERSION.sub("", text).split("\n", 1)
    return f"{first_line}\n  shapeVersion: {version_in(text) + 1}\n{rest}"


@dataclass
class Instance:
    kind: Kind
    version: int
    stored: dict[Slot, tuple[str, str, str]]  # the name, type and value that each field had
    is_forgotten: bool = False  # no record has its shape now, but no hook may raise on it

    @property
    def literal(self):
        return _dictionary({name: value for name, _, value in self.stored.values()})

    @property
    def expected(self):
        """What it has to be under the present code."""
        return _dictionary({slot.name: self._value_now(slot) for slot in self.kind.slots})

    def _value_now(self, slot):
        if slot not in self.stored:
            return TYPES[slot.type][0]
        _, kind, value = self.stored[slot]
        if value == "nil" and slot.type != kind:
            value, kind = "0", "Integer"
        if (kind, slot.type) == ("untyped", "Float"):
            return value if "." in value else f"{value}.0"
        if kind.startswith("Integer") and slot.type in ("Float", "String"):
            return f"{value}.0" if slot.type == "Float" else f'"{value}"'
        if (kind, slot.type) == ("Array", "List"):
            return f"#({value[2:-1]})"
        return value


def _dictionary(values):
    return "#{" + ", ".join(f"#{name} => {value}" for name, value in values.items()) + "}"


class Model:
    def __init__(self, rng, prefix):
        self.rng = rng
        self._numbers = count(1)
        self.slots = []
        self.kinds = []
        for letter in "ABCD"[: rng.randint(1, 4)]:
            parent = rng.choice(self.kinds) if self.kinds else None
            own = [self.new_slot() for _ in range(rng.randint(0, 2) if parent else 3)]
            for slot in own:
                slot.has_default = slot.type not in ("Integer", "Array") or rng.random() < 0.6
            self.kinds.append(Kind(prefix + letter, parent, False, own))
        for kind in self.kinds:
            kind.is_abstract = bool(self.children(kind)) and rng.random() < 0.4

    def children(self, kind):
        return [each for each in self.kinds if each.parent is kind]

    def new_name(self):
        """It is like no other, so that only types and places hint at renames."""
        return "".join(self.rng.sample("abcdefghijklmnopqrstuvwxyz", 4)) + str(next(self._numbers))

    def new_slot(self):
        self.slots.append(Slot(self.new_name(), self.rng.choice([*TYPES])))
        return self.slots[-1]

    def slot_once_called(self, name):
        return next((each for each in self.slots if name in (each.name, *each.names)), None)

    def instance(self, kind, version):
        stored = {}
        for slot in kind.slots:
            value = TYPES[slot.type][1].format(next(self._numbers))
            if slot.type == "untyped" and self.rng.random() < 0.5:
                value += ".5"
            is_nil = "Nil" in slot.type and self.rng.random() < 0.5
            stored[slot] = (slot.name, slot.type, "nil" if is_nil else value)
        return Instance(kind, version, stored)

    def rename(self, slot):
        goes_back = bool(slot.names) and self.rng.random() < 0.2
        slot.names.append(slot.name)
        slot.name = slot.names[-2] if goes_back else self.new_name()

    def edit(self, kind):
        """Makes one random change to the class's own fields, and says which."""
        what = self.rng.choice(["add", "drop", "rename", "rename", "retype", "retype", "move"])
        if what == "add" or not kind.own:
            kind.own.insert(self.rng.randint(0, len(kind.own)), self.new_slot())
            return f"add to {kind.name}"
        slot = self.rng.choice(kind.own)
        told = f"{what} {kind.name}.{slot.name}"
        if what == "rename":
            self.rename(slot)
        elif what == "retype" and slot.type in RETYPES and not slot.was_nilable:
            slot.was_nilable = "Nil" in slot.type
            slot.type = self.rng.choice(RETYPES[slot.type])
        elif what == "move" and self.children(kind) and slot.has_default:
            kind.own.remove(slot)
            self.rng.choice(self.children(kind)).own.append(slot)
        elif what == "drop":
            kind.own.remove(slot)
        else:
            return "nothing"
        return told
