"""What goes into a comparison of two hooks, and what comes out of it unless they do the same."""

from typing import NamedTuple

from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import MethodNode


class Hook(NamedTuple):
    """With the state of the project that it runs in."""

    classes: Classes
    found: Class
    node: MethodNode


class Differs(NamedTuple):
    """One input, and in words the part of its two results that differs."""

    version: int  # of the data that is given
    given: str
    before: str
    after: str | None  # None if it raises
    fields: tuple[str, ...]

    def __str__(self) -> str:
        now = f"now gives {self.after}" if self.after else "now raises"
        return f"for v{self.version} data `{self.given}` it gave {self.before} and {now}"


class NotCompared(NamedTuple):
    reason: str
