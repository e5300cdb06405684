"""The ways in which evaluation leaves an expression without a value."""

from btshape.evaluator.values import Value


class Raised(Exception):
    """The Beamtalk code raises. `missing_key` is set when the stored data lacks a key."""

    is_deliberate = False  # the code itself signals it

    def __init__(self, reason: str, missing_key: Value | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.missing_key = missing_key


class NotUnderstood(Raised):
    """The receiver has no such method. `instead` is the selector that was probably meant."""

    def __init__(self, reason: str, selector: str, instead: str | None) -> None:
        super().__init__(reason)
        self.selector = selector
        self.instead = instead


class NotFollowed(Exception):
    """The evaluator cannot go on; the argument says why."""


class OutOfBounds(NotFollowed):
    """A bound on the work is reached, so other paths are not tried either."""


class NonLocalReturn(Exception):
    """`^` on its way out of the blocks that it stands in, to the activation `method`."""

    def __init__(self, method: object, value: Value) -> None:
        self.method = method
        self.value = value
