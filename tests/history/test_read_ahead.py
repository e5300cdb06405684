"""Reading earlier versions ahead saves asking git later, and may stop anywhere."""

import pytest

from btshape.history import blobs
from btshape.history.git import Repository
from btshape.syntax import prefilter
from tests.history.test_gate import CART
from tests.support import partial_clone

VERSIONS = [f"{CART}  state: extra{number} = 0\n  size => {number}\n" for number in range(3)]


@pytest.fixture
def ids(project):
    """Of the versions, none of which is on disk."""
    found = []
    for text in VERSIONS:
        project.commit(text)
        found.append(Repository(str(project.root)).run("rev-parse", "HEAD:src/Cart.bt").strip())
    project.commit(CART)
    return found


def parts_and_questions(project, ids, monkeypatch):
    """The declaring parts after reading ahead, and the blobs that git was asked for then."""
    asked, blob = [], Repository.blob
    with project.workspace() as workspace:
        path = str(project.path("Cart"))
        store = workspace.baseline(workspace.tree.package_of(path)).git.head.contents.blobs
        store.read_ahead(dict.fromkeys(ids, path))
        monkeypatch.setattr(Repository, "blob", lambda git, it: asked.append(it) or blob(git, it))
        return [store.declaring_part(path, each) for each in ids], asked


def test_what_was_read_ahead_is_not_asked_for(project, ids, monkeypatch):
    parts = [*map(prefilter.declaring_part, VERSIONS)]
    assert parts_and_questions(project, ids, monkeypatch) == (parts, [])


def test_what_lies_past_the_budget_is_read_when_needed(project, ids, monkeypatch):
    monkeypatch.setattr(blobs, "_MOST_BYTES_READ_AHEAD", len(VERSIONS[0]))
    parts = [*map(prefilter.declaring_part, VERSIONS)]
    assert parts_and_questions(project, ids, monkeypatch) == (parts, ids[1:])


def test_a_missing_object_stays_unreadable(project, ids, monkeypatch):
    parts, _ = parts_and_questions(project, [ids[0], "1" * 40, ids[1]], monkeypatch)
    assert parts == [
        prefilter.declaring_part(VERSIONS[0]),
        None,
        prefilter.declaring_part(VERSIONS[1]),
    ]


def test_a_partial_clone_fetches_nothing(project, ids, monkeypatch, tmp_path):
    copy = partial_clone(project, tmp_path, "blob:none")
    assert parts_and_questions(copy, ids, monkeypatch)[0] == [None] * 3


def test_more_blobs_than_fit_in_a_pipe_come_in_order(project, ids):
    contents = Repository(str(project.root)).leading_blobs(ids * 1000)
    assert [each.decode() for each in contents] == VERSIONS * 1000
