"""History pages that stay open while the project changes."""

import math

import pytest

from btshape.features import history_page
from btshape.features.open_histories import OpenHistories, Page
from btshape.features.symbols import lenses
from tests.session.test_session import CART, COUPON, Editor
from tests.support import Project

BUMPED = CART.replace("Cart\n", "Cart\n  shapeVersion: 2\n")
DROPPED = BUMPED + "  class migrateFromV1: old => old removeKey: #coupon\n"


class Reader(Editor):
    def __init__(self, project):
        super().__init__(project)
        self.sent = []
        self.histories = OpenHistories(self.session, lambda _, text: self.sent.append(text))
        self.histories.follow([Page(self.path, "Cart", "cart")])

    def page(self):
        self.wait()
        assert self.histories.refresh(lambda: False) == math.inf
        return self.sent[-1]

    def lens(self):
        (lens,) = lenses(self.session.workspace.project, self.session.tree.source(self.path))
        return lens.title


@pytest.fixture
def reader_of():
    readers = []
    yield lambda project: readers.append(Reader(project)) or readers[-1]
    for reader in readers:
        reader.session.workspace.close()


def test_it_agrees_with_the_lens_through_edits_and_a_commit(project, reader_of):
    reader = reader_of(project.commit(COUPON))
    reader.type(DROPPED.replace("removeKey: #coupon", "at: #typo"))
    assert "Upgrade: **faulty**" in reader.page() and reader.lens().endswith("faulty")
    reader.save(DROPPED)
    assert "Upgrade: **safe**" in reader.page() and "Not committed yet" in reader.page()
    assert reader.lens() == "v2 · 1 migration · safe, drops coupon"
    project.git("commit", "-qam", "Drop coupons")
    assert "Drop coupons" in reader.page()


def test_it_follows_a_save_and_a_new_lock(tmp_path, reader_of):
    project = Project(tmp_path, git=False).work(COUPON)
    project.run("lock")
    lock = (project.root / "shapes.lock").read_text()
    (project.root / "shapes.lock").unlink()
    reader = reader_of(project.work(DROPPED))
    assert "Upgrade: **not checked**" in reader.page()
    project.write("shapes.lock", lock)
    assert "Upgrade: **safe**" in reader.page()
    reader.save(DROPPED + "  state: note = 1\n")
    reader.type(DROPPED)
    assert "`note`" in reader.page()


def test_a_class_may_move_go_and_return(project, reader_of):
    reader = reader_of(project.commit(COUPON))
    reader.type("")
    assert "There is no class `Cart` any more" in reader.page()
    project.write("src/basket.bt", COUPON)
    assert "`coupon`" in reader.page()


def test_nothing_is_worked_out_while_typing_or_once_closed(project, reader_of, monkeypatch):
    reader = reader_of(project.commit(COUPON))
    made = []
    monkeypatch.setattr(history_page, "history_page", lambda it: made.append(it.version) or "")
    reader.page(), reader.page()
    assert (made, reader.sent) == ([1], [""])
    reader.histories.follow([Page(reader.path, "Cart", "cart")])
    reader.histories.note_edit()
    assert 0 < reader.histories.refresh(lambda: False) < 1
    reader.wait()
    assert reader.histories.refresh(should_stop=lambda: True) == 0
    reader.histories.follow([])
    reader.type(BUMPED)
    reader.page()
    assert (made, reader.sent) == ([1], [""])


@pytest.mark.parametrize(
    ("names", "ending"), [("", "safe"), ("abc", "drops a, b and c"), ("abcd", "a, b and 2 more")]
)
def test_the_lens_names_a_few_drops(project, reader_of, names, ending):
    reader = reader_of(project.commit(CART + "".join(f"  state: {n} = 0\n" for n in names)))
    hook = "(" * len(names) + "old" + "".join(f" removeKey: #{name})" for name in names)
    reader.type(f"{BUMPED}  class migrateFromV1: old => {hook}\n")
    assert reader.lens().endswith(ending)


def test_the_lens_is_not_safe_while_the_current_version_loses_a_field(project, reader_of):
    reader = reader_of(project.commit(COUPON).commit(DROPPED + "  state: note = 1\n"))
    reader.type(DROPPED)
    assert "Upgrade: **faulty**" in reader.page()
    assert reader.lens() == "v2 · 1 migration · faulty"
