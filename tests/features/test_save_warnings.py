"""Which saves are warned of, as someone types, saves and undoes."""

import pytest

from btshape.edits.text import apply
from btshape.features.save_warnings import SaveWarnings
from tests.session.test_session import Editor
from tests.support import Project

CART = "typed Actor subclass: Cart\n  state: items :: List = #()\n"
COUPON = CART + '  state: coupon :: String = ""\n'
VOUCHER = COUPON.replace("coupon", "voucher")
DROP = ["dropped-without-bump Cart coupon"]
LOSS = "btshape: 'Cart' instances lose 'coupon' without a version bump"
POSSIBLE_LOSS = LOSS.replace(": ", ": if an earlier save was ever loaded, ")
HOOK = "  class migrateFromV1: old :: Dictionary -> Dictionary => old\n"


def bumped(text):
    return text.replace("Cart\n", "Cart\n  shapeVersion: 2\n")


class WarnedEditor(Editor):
    def __init__(self, project):
        super().__init__(project)
        self.warnings = SaveWarnings(self.session)
        self.pop_ups, self.withdrawals = [], 0

    @property
    def text(self):
        return self.session.tree.buffers[self.path].text

    def wait(self, seconds=2):
        shown = super().wait(seconds)
        if hasattr(self, "warnings"):
            self.withdrawals += len(self.warnings.withdrawn())
        return shown

    def type(self, text):
        before = self.session.tree.buffers[self.path]
        self.session.change(self.path, text)
        self.warnings.note_edit(before, self.session.tree.buffers[self.path])
        return self.wait()

    def save(self, text, manual=True):
        self.type(text)
        self.session.will_save(self.path, manual)
        if warning := self.warnings.at_save(self.path, manual):
            self.pop_ups.append(warning.message)
        self.project.write("src/Cart.bt", text)
        self.session.saved(self.path)
        return self.wait()

    def type_slowly(self, keys, after):
        """With an autosave after every key."""
        start, _, rest = self.text.partition(after)
        for length in range(1, len(keys) + 1):
            self.save(start + after + keys[:length] + rest, manual=False)

    def fixed(self, title):
        fix = next(each for each in self.fixes() if each.title.startswith(title))
        return apply(self.text, fix.edits)


@pytest.fixture
def editor_on():
    editors = []
    yield lambda project: editors.append(WarnedEditor(project)) or editors[-1]
    for editor in editors:
        editor.session.workspace.close()


@pytest.fixture(params=["in git", "before the first commit", "outside git"])
def new_cart(request, tmp_path, editor_on):
    """Written and saved once."""
    project = Project(tmp_path, git=request.param != "outside git")
    if request.param == "in git":
        project.commit()
    project.write("src/Cart.bt", "")
    editor = editor_on(project)
    editor.save(COUPON)
    return editor


# ---- Autosave ----


@pytest.mark.parametrize("committed", [CART, bumped(CART) + HOOK])
def test_a_field_that_is_typed_slowly_is_not_spoken_of(project, editor_on, committed):
    editor = editor_on(project.commit(CART).commit(committed))
    editor.type_slowly("\n  state: overdraftLimit :: Integer = 0", after="#()")
    assert (editor.pop_ups, editor.wait()) == ([], [])


def test_a_drop_is_told_once_while_other_fields_a_bump_and_a_hook_are_typed(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    editor.save(CART, manual=False)
    assert editor.pop_ups == [LOSS]
    editor.type_slowly('\n  state: a :: Integer = 0\n  state: b :: String = "x"', after="#()")
    assert editor.withdrawals == 0
    editor.type_slowly("\n  shapeVersion: 2", after="Cart")
    editor.type_slowly(f"\n{HOOK}", after='"x"')
    assert editor.pop_ups == [LOSS]
    assert editor.wait() == ["field-lost Cart coupon"]


def test_a_rename_by_hand_is_told_once_the_typing_has_moved_on(project, editor_on):
    editor = editor_on(project.commit(COUPON + "  size => 1\n"))
    editor.type_slowly("Code", after="coupon")
    assert (editor.pop_ups, editor.wait()) == ([], DROP)
    editor.type_slowly(" + 2", after="=> 1")
    assert editor.pop_ups == [LOSS]


@pytest.mark.parametrize("gone", [CART, CART + "\n", COUPON.replace("state: c", "// state: c")])
def test_a_field_that_is_taken_out_is_told_at_once(project, editor_on, gone):
    editor = editor_on(project.commit(COUPON))
    editor.save(gone, manual=False)
    assert editor.pop_ups == [LOSS]


def test_a_drop_is_told_although_typing_began_before_the_autosave(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    editor.type(CART)
    editor.save(CART + "  state: over", manual=False)
    assert editor.pop_ups == [LOSS]


def test_a_manual_save_repeats_what_an_autosave_told_once(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    for manual in (False, False, True, True, False):
        editor.save(CART, manual)
    assert editor.pop_ups == [LOSS, LOSS]


# ---- Undoing ----


@pytest.mark.parametrize("manual", [True, False])
def test_an_undo_withdraws_the_warning_and_the_drop_is_then_news(project, editor_on, manual):
    editor = editor_on(project.commit(COUPON))
    editor.save(CART, manual)
    assert editor.withdrawals == 0
    editor.type(COUPON)
    assert editor.withdrawals == 1
    editor.save(CART, manual)
    assert editor.pop_ups == [LOSS, LOSS]


def test_a_commit_withdraws_the_warning(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    editor.save(CART)
    project.commit()
    assert (editor.wait(), editor.withdrawals) == ([], 1)


# ---- What only saves know ----


def test_a_new_class_is_warned_of_once(new_cart):
    assert new_cart.save(COUPON.replace('String = ""', "Integer = 0")) == []
    new_cart.save(VOUCHER, manual=False)
    assert new_cart.pop_ups == []
    assert new_cart.save(VOUCHER) == DROP
    assert "If an earlier save was ever loaded" in new_cart.published[new_cart.path][0].message
    for text in (VOUCHER, CART, COUPON, bumped(CART), CART):
        assert new_cart.save(text) == []
    assert new_cart.pop_ups == [POSSIBLE_LOSS]
    assert new_cart.type("typed Actor subclass: Cart\n") == []


def test_the_fix_for_a_new_class_works_after_the_save_and_lasts(new_cart):
    new_cart.save(VOUCHER)
    migrated = new_cart.fixed("Renamed")
    # Either save may have been loaded.
    assert "includesKey: #coupon" in migrated
    assert (new_cart.type(migrated), new_cart.save(migrated)) == ([], [])
    assert (new_cart.save(VOUCHER), new_cart.pop_ups) == ([], [POSSIBLE_LOSS])


@pytest.mark.parametrize("record", ["commit", "lock"])
def test_a_new_class_is_warned_of_again_once_it_is_on_record(new_cart, record):
    new_cart.save(VOUCHER)
    new_cart.save(COUPON)
    if record == "commit":
        new_cart.project.git("init")
        new_cart.project.commit()
    else:
        new_cart.project.run("lock")
    new_cart.wait()
    assert new_cart.save(CART) == DROP
    new_cart.save(VOUCHER.replace("voucher", "note") + COUPON.removeprefix(CART))
    assert new_cart.type(COUPON) == ["dropped-without-bump Cart note"]
    assert new_cart.pop_ups == [POSSIBLE_LOSS, LOSS]


def test_a_field_that_only_a_save_had_can_be_fixed_until_the_next_save(project, editor_on):
    editor = editor_on(project.commit(CART))
    editor.save(COUPON)
    assert (editor.save(CART), editor.pop_ups) == (DROP, [POSSIBLE_LOSS])
    assert "shapeVersion: 2" in editor.fixed("Drop")
    assert editor.warnings.question(editor.path) is None
    assert (editor.save(CART), editor.withdrawals) == ([], 1)


def test_a_version_that_was_saved_and_removed_is_warned_of_once(project, editor_on):
    editor = editor_on(project.commit(CART))
    editor.save(bumped(CART))
    assert editor.save(CART) == ["version-decreased Cart"]
    assert editor.fixed("Restore") == bumped(CART)
    for text in (CART, bumped(CART), CART):
        assert editor.save(text) == []
    assert ["if an earlier save was ever loaded" in each for each in editor.pop_ups] == [True]
    editor.save(bumped(CART))
    project.commit()
    editor.wait()
    assert editor.save(CART) == ["version-decreased Cart"]
    assert editor.pop_ups[1:] == [
        "btshape: 'Cart' instances go down a version, and lose what it lacks"
    ]


def test_a_new_value_in_a_holder_is_warned_of_once(project, editor_on):
    project.commit("Actor subclass: Till\n  state: open = nil\n  take => self.open := Cart new\n")
    project.write("src/Cart.bt", "")
    editor = editor_on(project)
    value = "Value subclass: Cart\n  field: a = 1\n"
    editor.save(value)
    assert editor.save(value + "  field: b = 1\n") == ["embedded-value-not-migrated Till open"]
    assert editor.save(value + "  field: c = 1\n") == []
    assert ["if an earlier save was ever loaded" in each for each in editor.pop_ups] == [True]


def test_outside_git_a_class_that_was_there_at_the_start_is_not_new(tmp_path, editor_on):
    editor = editor_on(Project(tmp_path, git=False).work(COUPON))
    assert editor.save(CART) == editor.save(CART) == DROP
    assert editor.pop_ups == [LOSS]


def test_a_namesake_is_named_by_its_path(project, editor_on):
    project.work(COUPON).write("examples/cart.bt", COUPON)
    editor = editor_on(project.commit())
    editor.save(CART)
    assert editor.pop_ups == [LOSS.replace("'Cart'", "'Cart' (src/Cart.bt)")]


NOTED = COUPON + '  state: note :: String = ""\n'


def test_a_restored_field_is_no_target_for_a_rename(project, editor_on):
    editor = editor_on(project.commit(NOTED))
    editor.save(NOTED.replace('  state: coupon :: String = ""\n', ""))
    editor.save(COUPON)
    titles = [fix.title for fix in editor.fixes() if not fix.accepts]
    assert titles == ["Drop `note`: bump to 2"]


def test_a_new_superclass_is_not_quiet_about_a_committed_subclass(project, editor_on):
    coupon = '  state: coupon :: String = ""\n'
    project.write("src/Cart.bt", "")
    project.write("src/Gift.bt", "Actor subclass: Gift\n" + coupon)
    editor = editor_on(project.commit())
    editor.save(CART + coupon + "  state: spare = 0\n")
    project.write("src/Gift.bt", "Cart subclass: Gift\n")
    editor.save(CART + coupon)
    editor.save(CART)
    editor.save(CART + "\n")
    assert editor.pop_ups[1:] == [LOSS.replace("Cart", "Gift")]


@pytest.mark.parametrize("text", [bumped(VOUCHER), VOUCHER.replace("Actor", "Acto")])
def test_a_warning_stays_while_the_field_is_still_lost(project, editor_on, text):
    editor = editor_on(project.commit(COUPON))
    editor.save(VOUCHER)
    editor.type(text)
    assert (editor.pop_ups, editor.withdrawals) == ([LOSS], 0)


def test_a_committed_field_is_lost_for_certain_after_a_saved_bump(project, editor_on):
    editor = editor_on(project.commit(COUPON))
    editor.save(bumped(COUPON) + HOOK)
    editor.save(bumped(CART) + HOOK)
    assert editor.pop_ups == [LOSS]


def test_an_autosave_tells_of_an_edit_to_several_lines(project, editor_on):
    editor = editor_on(project.commit(NOTED))
    editor.save(NOTED.replace("coupon", "voucher").replace("note", "memo"), manual=False)
    assert editor.pop_ups == [LOSS.replace("'coupon'", "'coupon' and 'note'")]


def test_a_further_fall_in_version_is_news(project, editor_on):
    text = bumped(CART) + HOOK
    editor = editor_on(project.commit(text))
    for version in "321":
        editor.save(text.replace("Version: 2", f"Version: {version}"))
    assert ["if an earlier save" in each for each in editor.pop_ups] == [True, False]


def test_a_lock_ends_the_quiet_of_a_new_class_at_once(project, editor_on):
    project.write("src/Cart.bt", "")
    editor = editor_on(project.commit())
    editor.save(NOTED)
    editor.save(COUPON)
    editor.type(CART)
    assert project.run("lock").status == 0
    editor.session.will_save(editor.path, True)
    assert editor.warnings.at_save(editor.path, True).message == LOSS
