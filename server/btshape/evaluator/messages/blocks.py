"""Calling blocks, loops, and handling errors."""

from btshape.evaluator.errors import Raised
from btshape.evaluator.folding import repeat
from btshape.evaluator.messages.table import call, cull, is_pure, message
from btshape.evaluator.run import LOOP_ROUND_COST, Run
from btshape.evaluator.unknowns import derived, entangled
from btshape.evaluator.values import NIL, BlockValue, ClassValue, Unknown, Value
from btshape.shapes.types import named

_EVERY_ERROR = (ClassValue("Error"), ClassValue("Exception"))

message("Block", "value value: value:value: value:value:value:")(call)


def _looping(selector: str, goes_on: bool) -> None:
    @message("Block", selector)
    def loop(run: Run, test: Value, body: Value) -> Value | None:
        if not isinstance(test, BlockValue):
            return None
        choices_before = run.choices_made
        while run.is_true(call(run, test)) == goes_on:
            if run.choices_made > choices_before:
                if not test.is_pure or not isinstance(body, BlockValue) or body.arity:
                    return None
                limits: list[Value] = [e for e in test.visible_values() if type(e) is Unknown]
                repeat(run, lambda: run.is_true(call(run, test)) == goes_on, body, limits)
                return NIL
            run.spend(LOOP_ROUND_COST)
            call(run, body)
        return NIL


_looping("whileTrue:", goes_on=True)
_looping("whileFalse:", goes_on=False)


@message("Block", "on:do:")
def _handle(run: Run, body: Value, caught: Value, handler: Value) -> Value | None:
    # What becomes of assignments and `^` in a block that raises is not promised.
    if caught not in _EVERY_ERROR or not is_pure(body):
        return None
    was_catching = run.is_catching
    earlier_gap = run.gap
    run.is_catching = True
    run.gap = None
    try:
        result = call(run, body)
        if run.gap:
            run.may_raise("what was not checked may raise", derived(None, "on:do:", body))
        return result
    except Raised:
        pass
    finally:
        run.is_catching = was_catching
        run.gap = earlier_gap or run.gap
    return cull(run, handler, entangled(derived(named("Error"), "on:do:", body)))


@message("Block", "ensure:")
def _ensure(run: Run, body: Value, cleanup: Value) -> Value | None:
    if not is_pure(body) or not is_pure(cleanup):
        return None
    result = call(run, body)
    site = run.site
    call(run, cleanup)
    run.site = site
    return result
