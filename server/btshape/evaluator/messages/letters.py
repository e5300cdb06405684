"""A String as a collection: these messages see the List of its letters."""

from btshape.evaluator.messages.table import handler_for, message
from btshape.evaluator.run import Run
from btshape.evaluator.values import NIL, Value


def _send(
    run: Run, owner: str, receiver: Value | None, selector: str, *more: Value
) -> Value | None:
    handler = handler_for(owner, selector)
    return handler(run, receiver, *more) if handler and receiver is not None else None


def _register(selector: str, answers_text: bool) -> None:
    @message("String", selector)
    def handle(run: Run, text: Value, *arguments: Value) -> Value | None:
        letters = _send(run, "String", text, "asList")
        result = _send(run, "List", letters, selector, *arguments)
        if selector == "do:" and result is not None:
            return NIL  # where a List answers `#ok`
        return _send(run, "List", result, "join") if answers_text else result


for _selector in "select: reject: collect:".split():
    _register(_selector, answers_text=True)
for (
    _selector
) in "do: inject:into: count: anySatisfy: allSatisfy: noneSatisfy: includes: asSet".split():
    _register(_selector, answers_text=False)
