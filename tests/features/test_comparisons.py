"""What the status item says that classes are compared with."""

import pytest

from btshape.features.comparisons import Comparisons
from tests.session.test_session import CART, Editor
from tests.support import Project


@pytest.fixture
def compared():
    editors = []

    def start(project):
        editors.append(editor := Editor(project))
        comparisons = Comparisons(editor.session)

        def current():
            editor.wait()
            return comparisons.current()

        return current

    yield start
    for editor in editors:
        editor.session.workspace.close()


def head_of(project):
    return project.git("rev-parse", "HEAD").stdout[:7]


def sentence(sources):
    return f"The classes of `shop` are compared with {sources} and your last manual save."


def test_it_follows_a_project_that_gains_a_lock_and_git(tmp_path, compared):
    project = Project(tmp_path, git=False).work(CART)
    current = compared(project)
    (said,), lacks_baseline = current()
    assert lacks_baseline and "a restart forgets" in said
    project.run("lock")
    assert current() == ([sentence("`shapes.lock`")], False)
    project.git("init")
    project.commit()
    assert current() == ([sentence(f"HEAD ({head_of(project)}), `shapes.lock`")], False)


def test_a_base_is_named_with_its_commit(project, compared):
    fork = head_of(project.commit(CART))
    project.git("switch", "-c", "work")
    project.settings('base = "main"')
    assert compared(project.commit())() == ([sentence(f"where HEAD left `main` ({fork})")], False)
