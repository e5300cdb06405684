"""The editor's view over time: saves, commits, checkouts and outside edits."""

import os
import shutil

import pytest

from btshape.features.save_warnings import SaveWarnings
from btshape.rules import catalog
from btshape.session.session import Session
from tests.support import Project, partial_clone, summary

CART = "Actor subclass: Cart\n  state: items = #()\n"
COUPON = CART + "  state: coupon = nil\n"
GIFT = "Cart subclass: Gift\n"
DROP = ["dropped-without-bump Cart coupon"]


class Editor:
    def __init__(self, project):
        self.project, self.now, self.published = project, 0.0, {}
        self.session = Session([str(project.root)], self.published.__setitem__, lambda: self.now)
        self.path = str(project.path("Cart"))
        self.session.open(self.path, project.text("Cart"))
        self.wait()

    def wait(self, seconds=2):
        """Answers all errors and warnings once the background work is done."""
        for _ in range(2):
            self.now += seconds / 2
            self.session.flush()
            while not self.session.step():
                pass
        self.session.flush()
        return sorted(summary(f) for found in self.published.values() for f in found if f.is_loud)

    def type(self, text):
        self.session.change(self.path, text)
        return self.wait()

    def save(self, text, manual=True):
        self.type(text)
        self.session.will_save(self.path, manual)
        self.project.write("src/Cart.bt", text)
        self.wait()
        self.session.saved(self.path)
        return self.wait()

    def fixes(self):
        return [fix for finding in self.published[self.path] for fix in finding.fixes()]


@pytest.fixture
def editor_on():
    editors = []
    yield lambda project: editors.append(Editor(project)) or editors[-1]
    for editor in editors:
        editor.session.workspace.close()


def test_a_warning_that_only_the_last_save_supports_ends_with_the_next(project, editor_on):
    editor = editor_on(project.commit(CART))
    assert (editor.save(COUPON), editor.type(CART), editor.save(CART)) == ([], DROP, [])


@pytest.mark.parametrize("then", ["waiting", "reopening", "committing another file"])
def test_an_autosave_is_no_record(project, editor_on, then):
    editor = editor_on(project.commit(CART))
    editor.save(COUPON, manual=False)
    if then == "reopening":
        editor.session.close(editor.path)
        editor.wait()
        editor.session.open(editor.path, COUPON)
    elif then == "committing another file":
        project.git("commit", "--allow-empty", "-m", "other")
    editor.wait(3600)
    assert editor.type(CART) == []


def test_an_autosave_that_a_poll_sees_half_written_is_no_record(project, editor_on):
    editor = editor_on(project.commit(CART))
    editor.type(COUPON)
    editor.session.will_save(editor.path, manual=False)
    project.write("src/Cart.bt", CART + "  state: coup")
    editor.wait()
    assert editor.save(COUPON, manual=False) == []


def test_outside_git_an_autosaved_drop_outlasts_closing(tmp_path, editor_on):
    editor = editor_on(Project(tmp_path, git=False).work(COUPON))
    editor.save(CART, manual=False)
    editor.session.close(editor.path)
    assert editor.wait() == DROP


def test_outside_git_the_first_sight_outlasts_saves(tmp_path, editor_on):
    editor = editor_on(Project(tmp_path, git=False).work(COUPON + GIFT))
    assert editor.type(CART) == editor.save(CART) == [*DROP, "dropped-without-bump Gift coupon"]
    assert editor.type(COUPON) == []


def test_saving_a_lower_version_discards_those_above(project, editor_on):
    editor = editor_on(project.commit(CART))
    editor.save(CART.replace("Cart\n", "Cart\n  shapeVersion: 2\n"))
    assert (editor.type(CART), editor.save(CART)) == (["version-decreased Cart"], [])


def test_a_saved_version_is_bumped_again_or_extended(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    second = (
        COUPON.replace("Cart\n", "Cart\n  shapeVersion: 2\n")
        + "  class migrateFromV1: old => old\n"
    )
    renamed = second.replace("coupon", "voucher")
    assert editor.type(renamed) == ["field-lost Cart coupon"]
    assert [fix.title.rpartition(": ")[2] for fix in editor.fixes()[:2]] == [
        "extend `migrateFromV1:`"
    ] * 2
    editor.save(second)
    assert editor.type(renamed) == DROP
    assert [fix.title.rpartition(": ")[2][:9] for fix in editor.fixes()[:4]] == [
        "bump to 3"
    ] * 2 + ["extend st"] * 2
    assert not any(fix.certain for fix in editor.fixes())


def test_a_checkout_discards_the_saves(project, editor_on):
    project.commit(CART).git("branch", "other")
    second = CART.replace("Cart\n", "Cart\n  shapeVersion: 2\n")
    editor = editor_on(project.commit(second))
    editor.save(second + "  state: coupon = nil\n")
    project.git("checkout", "-f", "other")
    assert editor.type(CART) == []


def test_a_branch_switch_that_changes_many_files(project, editor_on):
    def many(members):
        return CART + "".join(f"Cart subclass: C{n}\n{members}" for n in range(60))

    project.commit(many("  shapeVersion: 0\n")).git("branch", "broken")
    editor = editor_on(project.commit(many("  state: a = 1\n")))
    project.git("checkout", "broken")
    assert len(editor.wait()) == 60
    project.git("checkout", "main")
    assert editor.wait() == []


def test_files_and_folders_that_change_move_and_go(project, editor_on):
    editor = editor_on(project.commit(CART + GIFT + "  state: paper = 1\n"))
    project.write("src/Gift.bt", GIFT)
    assert editor.wait() == ["dropped-without-bump Gift paper"]
    project.path("Gift").rename(project.write("src/sub/present.bt", ""))
    (project.root / "src/sub").rename(project.root / "src/deep")
    os.symlink(project.root, project.root / "src/loop")
    assert editor.wait() == ["dropped-without-bump Gift paper"]
    shutil.rmtree(project.root / "src/deep")
    assert editor.wait() == []


def test_conflict_markers_drop_nothing(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    conflicted = (
        f"{CART}<<<<<<< ours\n  state: coupon = nil\n=======\n  state: coupon = 1\n"
        ">>>>>>> it's theirs\n"
    )
    assert set(editor.save(conflicted)) == {"syntax-error Cart"}


@pytest.mark.parametrize("file", ["beamtalk.toml", "btshape.toml", "shapes.lock"])
def test_a_broken_manifest_or_lock_is_named_until_it_is_mended(project, editor_on, file):
    project.settings("")
    project.commit(COUPON).run("lock")
    editor, text = editor_on(project), (project.root / file).read_text()
    project.write(file, "[broken")
    assert editor.type(CART) == [*DROP, "unreadable-file *"]
    project.write(file, text)
    assert editor.wait() == DROP


def test_git_that_comes_fails_and_comes_back(tmp_path, editor_on):
    project = Project(tmp_path, git=False).work(COUPON)
    editor = editor_on(project)
    assert editor.save(CART) == DROP
    project.git("init")
    project.commit()
    assert editor.wait() == []
    editor.session.workspace.close()
    (project.root / ".git").rename(tmp_path / "away")
    assert editor.wait() == []
    (tmp_path / "away").rename(project.root / ".git")
    assert editor.save("Actor subclass: Cart\n") == ["dropped-without-bump Cart items"]


def test_closing_without_saving_clears_the_family(project, editor_on):
    editor = editor_on(project.commit(COUPON + GIFT))
    assert len(editor.type(CART)) == 2
    editor.session.close(editor.path)
    assert editor.wait() == []


def test_editor_and_command_line_agree(project, editor_on):
    user = "Object subclass: Till\n  open => Cart spawnWith: #{#coupon => 1}\n"
    project.commit(COUPON + GIFT + user + "Value subclass: Old\n  shapeVersion: 2\n").git(
        "switch", "-c", "work"
    )
    project.settings('base = "main"\nexclude = ["src/Gift.bt"]\nsurfaces = ["prompts/*"]')
    project.write("prompts/till.txt", "Pass #coupon.")
    project.commit(CART + GIFT + user)
    assert editor_on(project).wait() == project.check()
    assert len(project.check()) == 4


def test_an_oversized_buffer_is_refused(project, editor_on):
    assert editor_on(project.commit(CART)).type("// x\n" * 1_000_000) == ["unreadable-file *"]


def test_a_helper_two_calls_away_breaks_an_open_hook(project, editor_on):
    hook = "  shapeVersion: 2\n  state: items = #()\n  class migrateFromV1: old => Near tidy: old\n"
    near = "Object subclass: Near\n  class tidy: data => Far tidy: data\n"
    far = "Object subclass: Far\n  class tidy: data => data\n"
    editor = editor_on(project.commit(CART).commit(f"Actor subclass: Cart\n{hook}{near}{far}"))
    project.write("src/Far.bt", far.replace("=> data", "=> data at: #absent"))
    assert editor.wait() == ["missing-key Cart absent"]


def test_a_deprecation_that_moves_takes_its_hints_along(project, editor_on):
    def deprecating(field):
        return COUPON.replace(f"  state: {field}", f"  /// Deprecated.\n  state: {field}")

    till = "Object subclass: Till\n  open => Cart spawnWith: #{#items => 1, #coupon => 1}\n"
    editor = editor_on(project.commit(deprecating("items") + till))
    for field in ("items", "coupon"):
        editor.type(deprecating(field))
        assert [each.fields for each in editor.published[str(project.path("Till"))]] == [(field,)]


def test_a_keystroke_in_a_method_checks_no_other_file(project, editor_on):
    editor = editor_on(project.commit(COUPON + "  a => 1\n" + GIFT))
    editor.type(CART + "  a => 1\n")
    editor.published.clear()
    editor.type(CART + "  a => 2\n")
    assert [*editor.published] == [editor.path]


def test_an_exception_in_one_file_ends_no_pass_and_is_in_the_status(
    project, editor_on, monkeypatch
):
    def fail_on_cart(analysis):
        if analysis.name == "Cart":
            raise KeyError("oops")
        return []

    monkeypatch.setattr(catalog, "_CLASS_CHECKS", (fail_on_cart, *catalog._CLASS_CHECKS))
    editor = editor_on(project.commit(COUPON + GIFT).work(CART + GIFT))
    assert editor.wait() == ["dropped-without-bump Gift coupon", "internal-error *"]
    assert [each.name for each in editor.session.reporting.omissions] == ["Cart.bt"]


def test_objects_that_arrive_later_are_taken_up(project, editor_on, tmp_path):
    project.commit(COUPON).git("switch", "-c", "work")
    copy = partial_clone(project.commit(CART), tmp_path, "blob:none")
    copy.settings('base = "origin/main"')
    editor = editor_on(copy)
    assert [each.is_failure for each in editor.session.reporting.omissions] == [True]
    copy.git("fetch", "--refetch", "--no-filter", "origin")
    assert (editor.wait(), editor.session.reporting.omissions) == (DROP, [])


def test_a_base_that_is_missing_at_the_start_and_comes_later(project, editor_on):
    project.commit(COUPON).commit(CART).settings('base = "release"')
    editor = editor_on(project)
    assert editor.type(CART + "\n") == ["unreadable-file *"]
    project.git("branch", "release", "HEAD^")
    assert editor.wait() == DROP


def test_the_buffer_of_a_moved_file_hides_no_drop(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    project.path("Cart").unlink()
    project.write("src/deep/Cart.bt", CART)
    assert editor.wait() == DROP


VALUE = "Value subclass: Cart\n  field: items = #()\n"
LONGER = VALUE + "  field: tax = 0\n"
TILL = "Actor subclass: Till\n  state: open = nil\n  take => self.open := Shop cart\n"
SHOP = "Object subclass: Shop\n  class cart => Cart new\n"
HELD = ["embedded-value-not-migrated Till open"]


def test_a_holder_that_never_names_the_value_follows_its_edits(project, editor_on):
    editor = editor_on(project.commit(VALUE + TILL + SHOP))
    assert (editor.type(LONGER), editor.type(VALUE), editor.type(LONGER)) == (HELD, [], HELD)
    project.write("src/Till.bt", TILL + "  // btshape: transient\n")
    assert editor.wait() == []


def test_saving_a_value_warns_of_its_holders_at_once(project, editor_on):
    editor = editor_on(project.commit(VALUE + TILL + SHOP))
    editor.session.change(editor.path, LONGER)
    assert SaveWarnings(editor.session).question(editor.path) == (
        "btshape: 'Till' instances hold Values in 'open' that keep their old shape"
    )


def test_outside_git_a_holders_fix_holds_across_saves(tmp_path, editor_on):
    project = Project(tmp_path, git=False).work(VALUE + TILL + SHOP)
    editor = editor_on(project)
    assert editor.save(LONGER) == HELD
    (finding,) = editor.published[str(project.path("Till"))]
    project.apply(next(iter(finding.fixes())).edits)
    assert editor.save(project.text("Cart")) == []
