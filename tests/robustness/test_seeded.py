"""Small, seeded versions of the long robustness runs."""

import random
import re

import pytest

from tests.robustness.targets import CLASS, TARGETS
from tests.robustness.typing_in import type_in


@pytest.mark.parametrize("name", TARGETS)
def test_mutated_input_keeps_the_invariants(name):
    target, seeds = TARGETS[name]
    rng = random.Random(name)
    pieces = [re.findall(r"\w+:?|\s+|.", seed) for seed in seeds]
    for _ in range(400):
        mutant = rng.choice(pieces).copy()
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(mutant))
            mutant[at : at + rng.randint(0, 2)] = rng.sample(rng.choice(pieces), 1)
        target("".join(mutant))


def test_half_typed_code_never_drops_a_declared_field():
    assert type_in(CLASS, random.Random(1), deletions=300) > len(CLASS)
