"""A rename sees the project as it is on disk, whatever the background work has got to."""

from contextlib import closing

from btshape.session.freshness import read_everything
from btshape.session.session import Session
from tests.support import rename_at

SUM = "Value subclass: Sum\n  field: total = 0\n"


def renamed_in(project, folder):
    session = Session([str(project.root / folder)], lambda path, findings: None)
    with closing(session.workspace):
        path = str(project.root / "shop/src/sum.bt")
        session.open(path, SUM)
        read_everything(session, path)
        source = session.tree.source(path)
        edits = rename_at(session.workspace, source, SUM.index("total"), "amount").edits
        return {edit.source.path.rpartition("/")[2] for edit in edits}


def test_other_packages_are_reached_before_indexing(project):
    manifest = '[package]\nname = "app"\n[dependencies]\nshop = { path = "../shop" }\n'
    project.write("app/beamtalk.toml", manifest)
    project.write("app/src/user.bt", "Object subclass: User\n  f => Sum new total\n")
    project.write("shop/beamtalk.toml", '[package]\nname = "shop"\n')
    project.write("shop/src/sum.bt", SUM)
    project.commit()
    assert renamed_in(project, ".") == renamed_in(project, "shop") == {"sum.bt", "user.bt"}
