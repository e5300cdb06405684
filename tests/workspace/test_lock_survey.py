"""With a lock, only the classes that differ from it are checked."""

from contextlib import closing

import pytest

from btshape.workspace.batch import check_paths
from tests.session.test_session import CART, COUPON, GIFT, Editor

NOTE = "Value subclass: Note\n  field: text :: String\n"


@pytest.fixture
def locked(project):
    project.commit(COUPON + GIFT + NOTE)
    assert project.run("lock").status == 0
    return project.commit()


def selected(project):
    with project.workspace() as workspace:
        check_paths(workspace, [str(project.root)])
        return {path.removeprefix(f"{project.root}/src/") for path in workspace.selection.paths}


def test_classes_that_are_as_locked_are_passed_over(locked):
    assert selected(locked) == set()


def test_a_committed_change_is_found_in_every_class_that_it_reaches(locked):
    locked.commit(CART + GIFT + NOTE)
    assert selected(locked) == {"Cart.bt", "Gift.bt"}
    assert [each.class_name for each in locked.findings()] == ["Cart", "Gift"]


def test_a_committed_syntax_error_among_the_fields_is_found(locked):
    locked.write("src/Note.bt", NOTE + "  field: = 1\n")
    assert selected(locked.commit()) == {"Note.bt"}


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_editor_misses_a_class_that_was_as_locked(locked, is_committed):
    editor = Editor(locked)
    with closing(editor.session.workspace):
        assert editor.wait() == []
        locked.path("Note").unlink()
        if is_committed:
            locked.commit()
        assert editor.wait() == ["class-removed Note"]
