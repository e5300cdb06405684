"""What drafted hooks do to data, in the situations where a simpler draft goes wrong."""

import pytest

from btshape.analysis.drafts import Draft, draft_step
from btshape.edits.operations import Operation, drop
from btshape.edits.promises import Feeds, Moves
from btshape.features.completion import completions
from tests.session.test_session import Editor
from tests.support import expect, fixed, history, rename_at


def actor(name, *fields, version=1, parent="Actor", hooks=""):
    clause = f"  shapeVersion: {version}\n" if version > 1 else ""
    slots = "".join(f"  state: {field}\n" for field in fields)
    return f"{parent} subclass: {name}\n{clause}{slots}{hooks}"


def arrives(project, name, data, start=1):
    result = project.run("migrate", name, "--from", start, data, "--format", "json").json
    return result.get("fields") or result["reason"]


def offers(project):
    return [fix for finding in project.findings() for fix in finding.fixes() if not fix.accepts]


def take(project, title):
    project.apply(next(fix for fix in offers(project) if fix.title.startswith(title)).edits)


def rename_field(project, name, old, new):
    with project.workspace() as workspace:
        source = workspace.tree.source(str(project.path(name)))
        offset = source.text.index(f"state: {old}") + len("state: ")
        project.apply(rename_at(workspace, source, offset, new).edits)


# ---- Families ----

BALANCE, TMP = "balance :: Integer = 0", "tmp :: Integer = 0"


@pytest.mark.parametrize("root", ["Actor", "abstract Actor"])
def test_a_field_that_moves_down_is_kept_where_it_goes(root):
    safe = actor("Safe", parent="Base")
    before = actor("Base", BALANCE, TMP, "n = 0", parent=root) + actor("Till", parent="Base")
    after = actor("Base", "n = 0", parent=root) + actor("Till", BALANCE, parent="Base")
    with history(before + safe, after + safe) as project:
        assert project.check("--fix") == []
        data = "#{#balance => 500, #tmp => 1, #n => 2}"
        assert arrives(project, "Till", data) == {"n": "2", "balance": "500"}
        assert arrives(project, "Safe", data) == {"n": "2"}
        assert "Base migrateFromV1: old" in project.text("Safe")


def test_a_written_hook_is_not_called_by_a_descendant_that_it_would_harm():
    hook = "  class migrateFromV1: old => #{#n => (old at: #n)}\n"
    till = actor("Till", BALANCE, parent="Base")
    before, after = actor("Base", TMP, "n = 0"), actor("Base", "n = 0", version=2, hooks=hook)
    with history(before + till, after + till) as project:
        assert project.check("--fix") == []
        assert arrives(project, "Till", "#{#balance => 5, #tmp => 1, #n => 2}")["balance"] == "5"


def test_a_hook_that_descendants_call_is_not_extended_against_them():
    hook = "  class migrateFromV1: old => old\n"
    call = "  class migrateFromV1: old => Base migrateFromV1: old\n"
    before = actor("Base", BALANCE) + actor("Till", parent="Base")
    after = actor("Base", "credit :: Integer = 0", version=2, hooks=hook)
    after += actor("Till", BALANCE, version=2, parent="Base", hooks=call)
    with history(before, after) as project:
        take(project, "Renamed")
        assert arrives(project, "Base", "#{#balance => 5}") == {"credit": "5"}
        assert arrives(project, "Till", "#{#balance => 5}") == {"credit": "0", "balance": "5"}


def test_a_guess_for_a_descendant_is_in_the_title_and_can_be_left_open():
    before = actor("Base", TMP) + actor("Till", "a = 1", parent="Base")
    with history(before, actor("Base") + actor("Till", "b = 1", parent="Base")) as project:
        assert {fix.title for fix in offers(project)} == {
            "Drop `tmp`: bump `Base` with `Till` (`Till` renames `a` to `b`)",
            "Drop `tmp`: bump `Base` with `Till` (ask about the other fields of `Till`)",
        }
        assert not any(fix.certain for fix in offers(project))


@pytest.fixture
def editor(project):
    opened = []

    def on(text):
        opened.append(Editor(project.commit(text)))
        return opened[0]

    yield on
    opened[0].session.workspace.close()


def take_and_save(editor):
    fix = editor.fixes()[0]
    editor.project.apply(fix.edits)
    editor.save(editor.project.text("Cart"))
    return fix


def test_a_second_change_does_not_repeat_the_first_conversion(project, editor):
    gift = actor("Gift", parent="Cart")
    cart = editor(actor("Cart", BALANCE, TMP) + gift)
    cart.type(actor("Cart", "balance :: Float = 0.0", TMP))
    take_and_save(cart)
    cart.type(project.text("Cart").replace(f"  state: {TMP}\n", ""))
    assert take_and_save(cart).title == "Drop `tmp`: bump `Cart` with `Gift`"
    assert cart.wait() == []
    assert arrives(project, "Gift", "#{#balance => 5, #tmp => 1}") == {"balance": "5.0"}
    assert arrives(project, "Gift", "#{#balance => 5.5, #tmp => 1}", 2) == {"balance": "5.5"}


def test_a_second_rename_bumps_the_subclass_again(project, editor):
    cart = editor(actor("Cart", BALANCE) + actor("Gift", parent="Cart"))
    for old, new in (("balance", "credit"), ("credit", "funds")):
        cart.type(project.text("Cart").replace(f"state: {old}", f"state: {new}"))
        take_and_save(cart)
    assert cart.wait() == []
    assert arrives(project, "Gift", "#{#balance => 5}") == {"funds": "5"}
    assert arrives(project, "Gift", "#{#credit => 5}", 2) == {"funds": "5"}


# ---- Saved shapes ----


def test_the_completion_tolerates_the_saved_shape_as_the_fix_does(editor):
    cart = editor(actor("Cart", BALANCE))
    cart.save(actor("Cart", "credit :: Integer = 0"))
    cart.type(actor("Cart", "credit :: Integer = 0", version=2, hooks="\n  mig"))
    source = cart.session.tree.source(cart.path)
    (item,) = completions(cart.session.workspace, source, len(source.text))
    assert "(old includesKey: #balance)" in item.text


@pytest.mark.parametrize(
    ("saved", "last", "data", "result"),
    [
        ("balance :: Float = 0.0", None, "#{#balance => 1.5}", {"balance": "1.5"}),
        ("credit :: Integer", None, "#{#credit => 5}", {"credit": "5"}),
        ("credit :: Integer = 0", "funds :: Integer", "#{#credit => 5}", {"funds": "5"}),
    ],
)
def test_a_fix_keeps_data_of_the_saved_shape(project, editor, saved, last, data, result):
    cart = editor(actor("Cart", BALANCE))
    cart.save(actor("Cart", saved))
    cart.type(actor("Cart", last or saved))
    take_and_save(cart)
    assert arrives(project, "Cart", data) == result
    assert [*arrives(project, "Cart", "#{#balance => 7}").values()] in (["7"], ["7.0"])


# ---- Conversions ----


@pytest.mark.parametrize(
    ("before", "after", "certain", "results"),
    [
        ("n = 0", "n :: Float = 0.0", False, {"1": "1.0", "1.5": "1.5"}),
        ("n :: Number = 0", "n :: Float = 0.0", True, {"1": "1.0", "1.5": "1.5"}),
        ("n :: Integer | String = 0", 'n :: String = ""', True, {"1": '"1"', '"a"': '"a"'}),
        ("n :: Number | Nil = nil", "n :: Float = 2.0", True, {"nil": "2.0", "1.5": "1.5"}),
        ("n :: Float = 0.0", 'n :: String = ""', False, {"1200.0": '"1.2e3"'}),
        ("n :: Integer = 0", "n :: Float = 0.0", True, {"1": "1.0"}),
        ("n :: Set = Set new", "n :: List = #()", True, {"Set new add: 1": "#(1)"}),
    ],
)
def test_a_conversion_takes_every_stored_value(before, after, certain, results):
    with history(actor("M", before), actor("M", after)) as project:
        (fix,) = offers(project)
        assert fix.certain is certain
        project.apply(fix.edits)
        for stored, result in results.items():
            assert arrives(project, "M", f"#{{#n => ({stored})}}") == {"n": result}


def test_nothing_is_certain_while_the_version_has_gone_down():
    hook = "  class migrateFromV1: old => old\n"
    second = actor("A", BALANCE, version=2, hooks=hook)
    with history(actor("A", BALANCE), actor("A", BALANCE)) as project:
        project.run("lock")
        project.commit(second).run("lock")
        project.commit().work(actor("A", "balance :: Float = 0.0"))
        assert "version-decreased A" in project.check("--fix")
        assert "asFloat" not in project.text("A")


# ---- Which field became which ----


def integers(*names):
    return actor("R", *(f"{name} :: Integer = 0" for name in names))


@pytest.mark.parametrize(
    ("before", "after", "result"),
    [
        (("min", "max"), ("floor", "ceiling"), {"floor": "1", "ceiling": "2"}),
        (("min", "max"), ("maximum", "minimum"), {"minimum": "1", "maximum": "2"}),
        (("input", "output", "total"), ("read", "written"), {"read": "1", "written": "2"}),
        (("a", "kept", "b"), ("kept", "c"), {"kept": "2", "c": "3"}),
    ],
)
def test_place_and_type_outrank_a_weak_likeness(before, after, result):
    with history(integers(*before), integers(*after)) as project:
        project.apply(offers(project)[0].edits)
        data = ", ".join(f"#{name} => {number}" for number, name in enumerate(before, 1))
        assert arrives(project, "R", f"#{{{data}}}") == result


def test_each_field_can_be_settled_alone():
    versions = integers("total", "output", "input"), integers("read", "written")
    expect(*versions, findings=["dropped-without-bump R total output input"])
    with history(*versions) as project:
        take(project, "`input` became `read`")
        assert project.check() == ["field-lost R total output"]
        project.apply(next(it for it in offers(project) if "drop `total`" in it.title).edits)
        assert project.check() == []
        data = "#{#input => 1, #output => 2, #total => 3}"
        assert arrives(project, "R", data) == {"read": "1", "written": "2"}
        comment = (
            "From v1: renames `input` to `read`, drops `total`, renames `output` to `written`."
        )
        assert f"  /// {comment}\n" in project.text("R")


def test_with_many_pairings_only_the_first_field_is_asked_about():
    with history(integers("a", "b", "c", "d"), integers("w", "x", "y")) as project:
        assert [fix.title.split(":")[0] for fix in offers(project)[1:-1]] == [
            "`a` became `w`",
            "`a` became `x`",
            "`a` became `y`",
            "`a` is gone",
        ]


# ---- Hooks that are added to ----


@pytest.mark.parametrize(
    ("comment", "afterwards"),
    [
        ("From v1: keeps the data as it is.", "From v1: renames `a` to `b`."),
        ("Nothing to see.", "Nothing to see."),
    ],
)
def test_only_a_generated_comment_is_reworded(comment, afterwards):
    hook = f"  /// {comment}\n  class migrateFromV1: old => old\n"
    last = actor("R", "b = 0", version=2, hooks=hook)
    assert f"/// {afterwards}\n" in fixed(actor("R", "a = 0"), last, title="Renamed", show="R")


@pytest.mark.parametrize(
    ("last", "comment"),
    [("c", "renames `a` to `c`"), ("a", "renames `a` to `b`, renames `b` to `a`")],
)
def test_a_second_rename_keeps_the_value_and_the_comment_true(last, comment):
    with history(integers("a"), integers("a")) as project:
        rename_field(project, "R", "a", "b")
        rename_field(project, "R", "b", last)
        assert f"/// From v1: {comment}.\n" in project.text("R")
        assert arrives(project, "R", "#{#a => 5}") == {last: "5"}


def test_a_field_that_a_hook_converts_can_still_be_renamed_by_hand():
    with history(integers("a"), actor("R", "a :: Float = 0.0")) as project:
        take(project, "Convert")
        project.write("src/R.bt", project.text("R").replace("state: a", "state: b"))
        take(project, "Renamed")
        assert project.check() == []
        assert arrives(project, "R", "#{#a => 5}") == {"b": "5.0"}


# ---- The trial ----


def written(text, *promises):
    return Operation("does it", lambda data: text.replace("DATA", data), promises)


@pytest.mark.parametrize(
    ("operation", "reason"),
    [
        (written("DATA at: #b put: (DATA at: #a)", Moves("a", "b")), None),
        (written("DATA at: #b put: (DATA at: #a) * 2", Feeds("a", "b")), None),
        (written("DATA at: #b put: (DATA at: #a) * 2", Moves("a", "b")), "`a` is changed"),
        (written("DATA at: #b put: (DATA at: #n)", Feeds("a", "b")), "`a` does not arrive in `b`"),
        (written("DATA at: #b put: (DATA at: #a) / 2", Feeds("a", "b")), "`b` may not arrive as"),
        (written("DATA at: #b put: (DATA at: #joined)", Moves("joined", "b")), "it raises"),
        (written("DATA at: #n put: 0"), "`n` does not arrive in `n`"),
        (drop("n"), "`n` does not arrive in `n`"),
        (written("Erlang other thing: DATA"), "cannot be followed"),
        (written("DATA at: ("), "it does not parse"),
    ],
)
def test_a_fix_is_certain_only_if_it_keeps_its_promises(operation, reason):
    versions = integers("a", "n"), integers("a", "n", "joined"), integers("b", "n")
    with history(*versions) as project, project.workspace() as workspace:
        (analysis,) = workspace.project.classes_in(str(project.path("R")))
        draft = Draft([draft_step(analysis, 1, lambda _: [operation])])
        reasons = [breach.reason for _, breach in draft.breaches()]
        assert any(reason in each for each in reasons) if reason else reasons == []
        assert draft.fix("Do it").certain is (reason is None)
