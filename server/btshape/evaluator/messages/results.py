"""Results. A known one is the tagged map that the runtime stores."""

from collections.abc import Callable

from btshape.evaluator.errors import Raised
from btshape.evaluator.messages.table import TABLE, call, class_side, message
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled
from btshape.evaluator.values import (
    FALSE,
    NIL,
    TRUE,
    BlockValue,
    ClassValue,
    Dict,
    Instance,
    Unknown,
    Value,
    boolean,
    symbol,
)
from btshape.shapes.types import named

_IS_OK = symbol("isOk")
_VALUE = symbol("okValue")
_REASON = symbol("errReason")


def ok(value: Value) -> Instance:
    return Instance("Result", Dict({_IS_OK: TRUE, _VALUE: value, _REASON: NIL}))


def error(reason: Value) -> Instance:
    return Instance("Result", Dict({_IS_OK: FALSE, _VALUE: NIL, _REASON: reason}))


def stored_result(fields: Dict) -> Instance | None:
    """None unless the fields are those of a Result."""
    is_whole = fields.items.keys() == {_IS_OK, _VALUE, _REASON}
    return Instance("Result", fields) if is_whole else None


def refused(*inputs: Value) -> Instance:
    """What the library answers for text that it cannot parse."""
    return error(entangled(derived(named("Error"), "refused", *inputs)))


def _flag(result: Instance | Unknown) -> Value:
    if type(result) is Instance:
        return result.fields.items[_IS_OK]
    return derived(named("Boolean"), "isOk", result)


def opened(run: Run, result: Instance | Unknown) -> tuple[bool, Value]:
    """Whether it is ok on this path, and its value or else its reason."""
    is_ok = run.is_true(_flag(result))
    key = _VALUE if is_ok else _REASON
    if isinstance(result, Instance):
        return is_ok, result.fields.items[key]
    run.use(result)
    arguments = result.type.arguments if result.type else ()
    kind = arguments[0 if is_ok else 1] if len(arguments) == 2 else None
    return is_ok, derived(kind, key, result)


def _by_outcome(
    selectors: str, if_ok: Callable[..., Value], if_error: Callable[..., Value]
) -> None:
    """Each function takes the run, the value or the reason, and the arguments."""

    @message("Result", selectors)
    def handle(run: Run, result: Instance | Unknown, *arguments: Value) -> Value:
        is_ok, content = opened(run, result)
        return (if_ok if is_ok else if_error)(run, content, *arguments)


def _content(run: Run, content: Value, *_: Value) -> Value:
    return content


def _nil(*_: object) -> Value:
    return NIL


def _called(run: Run, content: Value, block: Value) -> Value:
    return call(run, block, content)


def _still_ok(run: Run, value: Value, _: Value) -> Value:
    return ok(value)


def _still_error(run: Run, reason: Value, _: Value) -> Value:
    return error(reason)


def _raising(reason: str) -> Callable[..., Value]:
    def fail(*_: object) -> Value:
        raise Raised(reason)

    return fail


message(class_side("Result"), "ok:")(lambda run, _, value: _wrapped(run, ok, value))
message(class_side("Result"), "error:")(lambda run, _, reason: _wrapped(run, error, reason))
message("Result", "ok isOk")(lambda run, result: boolean(run.is_true(_flag(result))))
message("Result", "isError")(lambda run, result: boolean(not run.is_true(_flag(result))))
_by_outcome("okValue", _content, _nil)
_by_outcome("errReason", _nil, _content)
_by_outcome("value unwrap", _content, _raising("it takes the value of a Result that is an error"))
_by_outcome("error", _raising("it takes the error of a Result that is ok"), _content)
_by_outcome("valueOr:", _content, lambda run, reason, default: default)
_by_outcome("valueOrDo:", _content, _called)
_by_outcome("map:", lambda run, value, block: ok(call(run, block, value)), _still_error)
_by_outcome("andThen:", _called, _still_error)
_by_outcome("mapError:", _still_ok, lambda run, reason, block: error(call(run, block, reason)))
_by_outcome("ifError:", _still_ok, _called)
_by_outcome(
    "ifOk:ifError:",
    lambda run, value, block, _: call(run, block, value),
    lambda run, reason, _, block: call(run, block, reason),
)


def _wrapped(run: Run, wrap: Callable[[Value], Instance], content: Value) -> Instance:
    if type(content) is Unknown:
        run.use(content)
    return wrap(content)


class _Handler(BlockValue):
    """The block `[:e | Result error: e]`, which remembers whether it ran."""

    def __init__(self) -> None:
        self.has_run = False

    @property
    def arity(self) -> int:
        return 1

    @property
    def is_pure(self) -> bool:
        return True

    def call(self, *arguments: Value) -> Value:
        self.has_run = True
        return error(arguments[0])


@message(class_side("Result"), "tryDo:")
def _try(run: Run, _: Value, block: Value) -> Value | None:
    if not isinstance(block, BlockValue) or block.arity:
        return None
    handler = _Handler()
    outcome = TABLE["Block"]["on:do:"](run, block, ClassValue("Exception"), handler)
    return outcome if outcome is None or handler.has_run else ok(outcome)
