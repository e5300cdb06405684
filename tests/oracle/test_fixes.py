"""Every kind of hook that btshape writes has been run for real, in just that text."""

import pytest

from tests.oracle.fix_scenarios import read_scenarios
from tests.oracle.fixes import misjudged, real_answer, trials_of, unexpected


@pytest.mark.parametrize("scenario", read_scenarios(), ids=lambda scenario: scenario.name)
def test_a_generated_hook_does_what_is_expected_and_foretold(scenario):
    for trial in trials_of(scenario):
        real = real_answer(trial)
        assert unexpected(trial, real) is None
        assert misjudged(trial, real) is None
