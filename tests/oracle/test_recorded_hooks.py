"""btshape agrees with what the real runtime answered for the recorded hooks."""

import pytest

from tests.oracle.__main__ import HOOKS, RECORDED
from tests.oracle.compare import compare
from tests.oracle.hooks_folder import read_hooks
from tests.oracle.recordings import read_answers
from tests.oracle.report import figures


@pytest.mark.timeout(300)
def test_nothing_is_wrong_and_most_is_checked():
    hooks = read_hooks(HOOKS)
    answers = read_answers(RECORDED / "hooks.jsonl", hooks)
    rows = {
        row.title: row for row in figures([compare(each, answers[each.name]) for each in hooks])
    }
    assert [case for row in rows.values() if row.is_fault for case in row.cases] == []
    unchecked, caught = rows["Sound hooks not checked"], rows["Planted bugs caught"]
    assert len(unchecked.cases) <= unchecked.total / 10, unchecked.cases
    assert len(caught.cases) >= caught.total * 9 / 10, rows["Planted bugs not checked"].cases
