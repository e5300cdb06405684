"""The Beamtalk text of a generated class, at any point in its history."""

from dataclasses import dataclass, field
from random import Random

NOUNS = "amount weight credit height stock score offset budget volume rating depth margin".split()

# Each is an Integer method. `a` and `b` are fields, `value` and `actor` are other classes.
_METHODS = (
    """\
  /// Adds up the entries above the threshold.
  sum{n}: entries :: List(Integer) above: threshold :: Integer -> Integer =>
    chosen := entries select: [:each | each > threshold]
    total := chosen inject: {k} into: [:sum :each | sum + each]
    total + self.{a}
""",
    """\
  /// Keeps a request within bounds.
  clamp{n}: wanted :: Integer -> Integer =>
    wanted < 0 ifTrue: [^0]
    wanted > self.{a}
      ifTrue: [self.{a} + {k}]
      ifFalse: [wanted max: self.{b}]
""",
    """\
  /// The width of the line that a report prints.
  width{n} -> Integer =>
    heading := "{a} is {{self.{a}}}, {b} is {{self.{b}}}"
    // Reports pad every line.
    heading size + {k}
""",
    """\
  /// Compares with a fresh {value}.
  distance{n} -> Integer =>
    other := {value} new
    gap := other checksum - self.{a}
    gap abs * {k}
""",
    """\
  /// Looks a rate up by its name.
  rate{n}: name :: Symbol -> Integer =>
    rates := #{{#low => self.{a}, #high => self.{b} * {k}}}
    rates at: name ifAbsent: [0]
""",
    """\
  /// Tells a {actor} about this one.
  notify{n}: listener :: {actor} -> Integer =>
    listener checksum
    steps := #(1, 2, {k}) collect: [:each | each * self.{b}]
    steps size
""",
)
_MUTATOR = """\
  /// Moves an amount from one field to the other.
  move{n}: step :: Integer -> Integer =>
    self.{a} := self.{a} - step
    self.{b} := self.{b} + (step * {k})
    self.{b}
"""
_HOOK = """\
  /// Version {next} renames the quota and derives a reserve from it.
  class migrateFromV{step}: old :: Dictionary -> Dictionary =>
    carried{step} := old at: #quota{step}
    renamed := (old removeKey: #quota{step}) at: #quota{next} put: carried{step}
    renamed at: #reserve{next} put: (carried{step} > 100 ifTrue: [10] ifFalse: [0])
"""


@dataclass
class Blueprint:
    name: str
    number: int
    superclass: str
    is_actor: bool
    lines: int = 90
    field_count: int = 4
    versions: int = 1
    known_value: str = ""
    known_actor: str = ""
    holdings: list[str] = field(default_factory=list)  # fields that hold Values, as declared
    extra_methods: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return f"src/area{self.number % 12}/part{self.number // 300}/{self.name}.bt"

    @property
    def fields(self) -> list[str]:
        """Numbered, so that no subclass repeats an ancestor's."""
        return [f"{noun}{self.number}" for noun in NOUNS[: self.field_count]]

    def declaration(self, name: str) -> str:
        return self._slot(f"{name} :: Integer = 0")

    def _slot(self, declared: str) -> str:
        return f"  {'state' if self.is_actor else 'field'}: {declared}\n"

    def text(self, version: int, revision: int) -> str:
        parts = [self._shape(version)]
        parts += [_HOOK.format(step=step, next=step + 1) for step in range(1, version)]
        parts.append(f"  checksum -> Integer =>\n    total := {revision}\n    total + 1\n")
        parts += self.extra_methods
        random = Random(self.number)
        templates = (*_METHODS, _MUTATOR) if self.is_actor else _METHODS
        length = sum(part.count("\n") + 1 for part in parts)
        while length < self.lines - 2:
            a, b = random.sample(self.fields, 2)
            method = random.choice(templates).format(
                n=f"{self.number}x{len(parts)}",
                k=random.randrange(2, 1000),
                a=a,
                b=b,
                value=self.known_value,
                actor=self.known_actor,
            )
            parts.append(method)
            length += method.count("\n") + 1
        return "\n".join(parts)

    def _shape(self, version: int) -> str:
        text = f"/// Generated class {self.number}.\n{self.superclass} subclass: {self.name}\n"
        if version > 1:
            text += f"  shapeVersion: {version}\n"
        fields = self.fields
        if self.versions > 1:
            fields += [f"quota{version}", *(f"reserve{each}" for each in range(2, version + 1))]
        text += "".join(map(self.declaration, fields))
        return text + "".join(map(self._slot, self.holdings))
