"""`btshape replay --live` on what a real workspace answered."""

from tests.oracle.live import recorded_faults


def test_the_recorded_workspace_gives_the_expected_report(tmp_path):
    assert recorded_faults(tmp_path) == []
