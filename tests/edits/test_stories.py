"""Seeded runs of edits, fixes, saves and commits. `STORY_SEEDS=500 pytest` runs more."""

import os
from contextlib import closing

import pytest

from tests.edits.stories import Story
from tests.support import Project

SEEDS = int(os.environ.get("STORY_SEEDS", "40"))
_AT_ONCE = 10


@pytest.mark.parametrize("first", range(0, SEEDS, _AT_ONCE))
def test_no_stored_value_is_lost(tmp_path, first):
    fixes_taken = 0
    for seed in range(first, first + _AT_ONCE):
        with closing(Story(Project(tmp_path / str(seed)), seed)) as story:
            story.play(rounds=5)
            fixes_taken += story.fixes_taken
    assert fixes_taken >= _AT_ONCE
