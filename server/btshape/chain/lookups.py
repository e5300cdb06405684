"""What a run learns from the project's classes, so that a remembered result can be rechecked."""

from functools import lru_cache
from typing import NamedTuple

from btshape.shapes.classes import Class, Classes
from btshape.syntax.nodes import MethodNode


class Question(NamedTuple):
    """What does the name mean in the file `near`, and what does that class do for the selector?"""

    name: str
    near: str
    package: str | None = None
    selector: str = ""


def method_of(holder: Class, selector: str, class_side: bool) -> MethodNode | None:
    declaration = holder.source.full_outline.named(holder.name)
    for method in declaration.methods if declaration else ():
        if method.node.selector == selector and method.node.class_side == class_side:
            return method.node
    return None


@lru_cache(maxsize=4096)
def _last_reply(question: Question) -> list[object]:
    return [None]


class Lookups:
    """Replies for one state of the project. An unchanged reply is the same object as before."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self._replies: dict[Question, object] = {}

    def reply(self, question: Question) -> object:
        if question not in self._replies:
            last, reply = _last_reply(question), self._work_out(question)
            if last[0] != reply:
                last[0] = reply
            self._replies[question] = last[0]
        return self._replies[question]

    def still_hold(self, replies: dict[Question, object]) -> bool:
        return all(self.reply(question) is reply for question, reply in replies.items())

    def _work_out(self, question: Question) -> object:
        found = self.classes.find(question.name, question.near, question.package)
        if found is None:
            return None
        line, selector = self.classes.ancestry(found), question.selector
        sides = (True, False) if selector else ()
        return (
            self.classes.shape(found),
            [holder.path for holder in line],
            [slot.name for slot in found.declaration.slots],
            [*found.declaration.hooks],
            [method_of(holder, selector, side) for holder in line for side in sides],
        )
