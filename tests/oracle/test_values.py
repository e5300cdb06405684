"""The fixes for held and stored Values have been run on real old data, in just that text."""

import pytest

from tests.oracle.value_scenarios import read_scenarios, story_of
from tests.oracle.values import faults


@pytest.mark.parametrize("scenario", read_scenarios(), ids=lambda scenario: scenario.name)
def test_old_data_is_harmed_without_the_fix_and_rebuilt_with_it(scenario):
    assert {title: cases for title, cases in faults(story_of(scenario)).items() if cases} == {}
