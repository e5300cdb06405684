"""Calling blocks, loops, and handling errors."""

from btshape.evaluator.messages.table import call, cull, is_pure, message
from btshape.evaluator.run import ROUND, Raised, Run
from btshape.evaluator.values import NIL, BlockValue, ClassValue, Value, derived, entangled
from btshape.shapes.types import named

_EVERY_ERROR = (ClassValue("Error"), ClassValue("Exception"))

message("Block", "value value: value:value: value:value:value:")(call)


def _looping(selector: str, goes_on: bool) -> None:
    @message("Block", selector)
    def loop(run: Run, test: Value, body: Value) -> Value:
        if not isinstance(test, BlockValue):
            return NotImplemented
        chosen = run.chosen
        while run.is_true(call(run, test)) == goes_on:
            if run.chosen > chosen:
                return NotImplemented
            run.spend(ROUND)
            call(run, body)
        return NIL


_looping("whileTrue:", goes_on=True)
_looping("whileFalse:", goes_on=False)


@message("Block", "on:do:")
def _handle(run: Run, body: Value, caught: Value, handler: Value) -> Value:
    # What becomes of assignments and `^` in a block that raises is not promised.
    if caught not in _EVERY_ERROR or not is_pure(body):
        return NotImplemented
    was_catching, earlier_gap = run.is_catching, run.gap
    run.is_catching, run.gap = True, None
    try:
        result = call(run, body)
        if run.gap:
            run.may_raise("what was not checked may raise", derived(None, "on:do:", body))
        return result
    except Raised:
        pass
    finally:
        run.is_catching, run.gap = was_catching, earlier_gap or run.gap
    return cull(run, handler, entangled(derived(named("Error"), "on:do:", body)))


@message("Block", "ensure:")
def _ensure(run: Run, body: Value, cleanup: Value) -> Value:
    if not is_pure(body) or not is_pure(cleanup):
        return NotImplemented
    result, site = call(run, body), run.site
    call(run, cleanup)
    run.site = site
    return result
