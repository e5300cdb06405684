"""How many small envelopes `btshape replay` gets through in a second, start-up included.

The baseline is decoding the same file and doing nothing with it, which no replay can beat.
Run `python -m tests.benchmark.replay [COUNT]`.
"""

import json
import os
import subprocess
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from btshape.evaluator.values import Dict, Instance, SequenceValue, symbol
from btshape.storage.encoding import encode
from btshape.storage.term_files import Terms
from tests.benchmark.command import btshape
from tests.benchmark.sampling import WrongAnswer

TARGET = 0.25  # of the baseline
_ROUNDS = 3
_CART = """\
Value subclass: Cart
  shapeVersion: 3
  field: owner :: String = ""
  field: cents :: Integer = 0
  field: items :: List = #()
  field: currency :: Symbol = #eur

  class migrateFromV1: old => (old at: #owner put: (old at: #user)) removeKey: #user

  class migrateFromV2: old => old at: #cents put: (old at: #total) * 100
"""
# With `abs` the hook is no longer plain, so every envelope is run through the evaluator.
_EVALUATED_CART = _CART.replace("* 100", "abs * 100")
_SAVE = """\
Value subclass: Save
  field: owner :: String = ""
  field: stage :: Integer = 1
  field: items :: List = #()

  class migrateFromV1: old => old at: #stage put: (old at: #level)

  class upgrade: stored -> Save =>
    fields := Erlang maps remove: #'$beamtalk_class' with: stored
    fields := (fields includesKey: #level) ifTrue: [self migrateFromV1: fields] ifFalse: [fields]
    self new: (fields removeKey: #level)
"""


def _log(count: int) -> bytes:
    """Values that were appended one by one. Half are of an earlier shape."""

    def save(index: int) -> Instance:
        fields = {
            symbol("owner"): f"customer {index}",
            symbol("level" if index % 2 else "stage"): index,
            symbol("items"): (symbol("tea"), symbol("cup")),
        }
        return Instance("Save", Dict(fields))

    return b"".join(encode(save(index)) for index in range(count))


def _stored(count: int) -> bytes:
    """No two are alike. Half pass through both hooks, and half through the second."""

    def envelope(index: int) -> SequenceValue:
        version = 1 + index % 2
        fields = {
            symbol("user" if version == 1 else "owner"): f"customer {index}",
            symbol("total"): index,
            symbol("items"): (symbol("tea"), symbol("cup")),
        }
        return SequenceValue(
            "Tuple", (symbol("beamtalk_shape"), symbol("Cart"), version, Dict(fields))
        )

    return encode(tuple(map(envelope, range(count))))


def _seconds(
    count: int, stored: Callable[[int], bytes] = _stored, cart: str = _CART
) -> tuple[float, float]:
    """By the clock, and of processor time."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "beamtalk.toml").write_text('[package]\nname = "shop"\n')
        Path(folder, "Cart.bt").write_text(cart)
        Path(folder, "Save.bt").write_text(_SAVE)
        Path(folder, "carts.etf").write_bytes(stored(count))
        command = btshape("replay", "carts.etf", "--format", "json")
        before, start = os.times(), time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        elapsed, after = time.perf_counter() - start, os.times()
    if done.returncode or json.loads(done.stdout)["migrated"] != count:
        raise WrongAnswer(f"replay did not migrate {count} terms: {done.stderr or done.stdout}")
    busy = after.children_user + after.children_system
    return elapsed, busy - before.children_user - before.children_system


def envelopes_a_second(count: int) -> float:
    return count / _seconds(count)[0]


def decoded_a_second(count: int, clock: Callable[[], float] = time.perf_counter) -> float:
    data = _stored(count)
    start = clock()
    return sum(1 for _ in Terms(data)) / (clock() - start)


def main() -> None:
    parser = ArgumentParser(prog="python -m tests.benchmark.replay", description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=200_000)
    count = parser.parse_args().count
    rates = {
        "baseline: decoding alone": lambda: decoded_a_second(count, time.process_time),
        "envelopes, plain hooks": lambda: count / _seconds(count)[1],
        "envelopes, other hooks": lambda: count / _seconds(count, cart=_EVALUATED_CART)[1],
        "a log, through an upgrader": lambda: count / _seconds(count, _log)[1],
    }
    rounds = [[rate() for rate in rates.values()] for _ in range(_ROUNDS)]
    best = [max(column) for column in zip(*rounds, strict=True)]
    print(f"By processor time, the best of {_ROUNDS}. The target for plain hooks is {TARGET}.")
    for label, rate in zip(rates, best, strict=True):
        print(f"{label:27}{rate:9,.0f} a second  {rate / best[0]:.2f}")


if __name__ == "__main__":
    main()
