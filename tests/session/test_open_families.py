"""What the editor prepares for an open superclass while it is idle."""

from contextlib import closing

import pytest

from btshape.analysis.drafts import Draft
from tests.session.test_session import CART, COUPON, GIFT, Editor


@pytest.fixture
def editor(project):
    editor = Editor(project.commit(COUPON + GIFT))
    with closing(editor.session.workspace):
        yield editor


@pytest.fixture
def trials(monkeypatch):
    tried, breaches = [], Draft.breaches
    monkeypatch.setattr(Draft, "breaches", lambda draft: tried.append(draft) or breaches(draft))
    return tried


def test_a_familys_fix_is_drafted_and_tried_before_it_is_asked_for(editor, trials):
    editor.type(CART)
    assert len(trials) == 1
    fix = editor.fixes()[0]
    assert (fix.title, fix.certain) == ("Drop `coupon`: bump `Cart` with `Gift`", True)
    assert len(trials) == 1


def test_drafting_gives_way_to_a_message(editor, trials):
    editor.session.change(editor.path, CART)
    editor.session.flush()
    for _ in range(1000):
        editor.session.step(should_stop=lambda: True)
    assert trials == []
    assert editor.fixes()[0].certain
    assert len(trials) == 1
