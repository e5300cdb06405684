"""What is said of live actors. The states have the form of the recorded ones."""

import base64

import pytest

from btshape.evaluator.values import NIL, TRUE, Dict, Instance, symbol
from btshape.features.markdown import as_plain_text
from btshape.live.folders import project_folders
from btshape.live.reading import read_actors
from btshape.live.rehearsal import rehearse
from btshape.live.report import as_markdown, summary
from btshape.syntax.source import Source
from tests.live.stand_in import encoded
from tests.oracle.live import EDITED, LOADED
from tests.support import Project

TAGGED = 26  # the size of a serialised String of one letter, since October 2026
CART = """
Actor subclass: Cart
  state: total :: Integer = 0
  state: coupon = "none"
"""
MONEY = "Value subclass: Money\n  field: euros = 0\n"


def keyed(fields):
    return Dict({symbol(name): value for name, value in fields.items()})


def actor(name="Cart", module=None, version=1, **fields):
    module = module or f"bt@shop@{name.lower()}"
    state = keyed(fields | {"__class_mod__": symbol(module), "__shape_version__": version})
    return [name, module, encoded(state)]


def answer(*actors, string_size=TAGGED):
    return [string_size, [[f"<0.{n}.0>", None, *each] for n, each in enumerate(actors, 1)]]


def live(project, beamtalk, *actors, cwd=".", **options):
    beamtalk.workspace(project.root, answer(*actors, **options))
    return project.run("replay", "--live", "--format", "json", cwd=cwd)


def said(result):
    effects = (effect for each in result.json["live"] for effect in each["effects"])
    return [f"{effect['count']} {effect['text']}" for effect in effects]


def cart_2(hook, fields="state: total :: Integer = 0"):
    return (
        f"Actor subclass: Cart\n  shapeVersion: 2\n  {fields}\n  class migrateFromV1: old => {hook}"
    )


LOSES_COUPON = "1 would lose a non-default `coupon`"
USES_COUPON = "1 would migrate from v1 to v2 (a hook uses `coupon`)"
WITH_CODE = "state: total = 0\n  state: code = nil"


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (CART, "1 would be unchanged"),
        (CART + "  state: note = 1\n", "1 would migrate (`note` defaulted)"),
        (CART.replace("coupon", "code"), LOSES_COUPON),
        (cart_2("old"), LOSES_COUPON),
        (cart_2("old removeKey: #coupon"), LOSES_COUPON),
        (cart_2("#{#total => (old at: #total)}", "state: total\n  state: coupon"), LOSES_COUPON),
        (cart_2("old at: #coupon put: nil", "state: total\n  state: coupon"), LOSES_COUPON),
        (cart_2("old at: #typo put: (old at: #coupon) uppercase", WITH_CODE), LOSES_COUPON),
        (cart_2("old at: #code put: (old at: #coupon)", WITH_CODE), USES_COUPON),
        (cart_2("old at: #code put: #((old at: #coupon) size)", WITH_CODE), USES_COUPON),
        (
            cart_2(
                'old at: #code put: ((old at: #coupon) =:= "x" ifTrue: [1] ifFalse: [2])', WITH_CODE
            ),
            USES_COUPON,
        ),
        (
            CART.replace("Integer = 0", 'String = ""'),
            "1 would hold a value in `total` that is no `String`",
        ),
        (
            CART + "  state: limit :: Integer\n",
            "1 would get `nil` in `limit :: Integer`, which has no default",
        ),
        (
            CART.replace("Actor", "typed Actor") + "  state: limit :: Integer\n",
            "1 would be left suspended, because reconcile fails: `Cart` is typed and `limit` has "
            "no default",
        ),
        (
            cart_2("Erlang shop convert: old"),
            "1 could not be evaluated, because `Erlang shop convert:` cannot be followed "
            "(in `migrateFromV1:`, line 4 of src/Cart.bt)",
        ),
        (
            CART.replace("Actor", "Missing"),
            "1 could not be evaluated, because `Cart` or an ancestor does not parse or cannot be "
            "found",
        ),
        (MONEY, "1 would never be migrated, because there is no class `Cart` any more"),
    ],
)
def test_one_edit(project, beamtalk, edited, expected):
    project.commit(CART).work(edited)
    assert said(live(project, beamtalk, actor(total=5, coupon="tea"))) == [expected]


def test_a_value_that_one_step_carries_and_the_next_drops_is_lost(project, beamtalk):
    project.commit(CART).work("""
        Actor subclass: Cart
          shapeVersion: 3
          state: coupon = "none"
          class migrateFromV1: old => old at: #cents put: (old at: #total) * 100
          class migrateFromV2: old => old removeKey: #cents
    """)
    result = live(project, beamtalk, actor(total=5, coupon="tea"))
    assert said(result) == ["1 would lose a non-default `total`"]


def test_a_default_is_told_from_other_values_only_where_a_record_has_it(project, beamtalk):
    project.work("Actor subclass: Cart\n")
    actors = [actor(coupon="none"), actor(coupon=NIL)]
    assert said(live(project, beamtalk, *actors)) == [
        "1 would lose `coupon`, whose default is not known",
        "1 would migrate (only a `nil` in `coupon` is dropped)",
    ]
    project.commit(CART).work("Actor subclass: Cart\n")
    assert said(project.run("replay", "--live", "--format", "json")) == [
        LOSES_COUPON,
        "1 would migrate (only the default of `coupon` is dropped)",
    ]


def test_a_default_whose_value_class_has_changed_is_not_known(project, beamtalk):
    project.commit(MONEY + "Actor subclass: Cart\n  state: sum = Money new\n")
    project.work(MONEY.replace("euros", "cents") + "Actor subclass: Cart\n")
    result = live(project, beamtalk, actor(sum=Instance("Money", keyed({"euros": 0}))))
    assert said(result) == ["1 would lose `sum`, whose default is not known"]


def test_each_actor_starts_from_its_own_version(project, beamtalk):
    project.work(cart_2("old at: #total put: (old at: #sum)"))
    actors = [actor(sum=1), actor(version=2, total=1), actor(version=3, total=1)]
    result = live(project, beamtalk, *actors)
    assert said(result) == [
        "1 would go down from v3 to v2, and no hook would convert the data",
        "1 would be unchanged",
        "1 would migrate from v1 to v2 (a hook uses `sum`)",
    ]
    assert (result.status, result.json["migrated"], result.json["notes"]) == (0, 3, [])


def test_a_runtime_without_versions_is_mentioned_only_where_it_matters(project, beamtalk):
    beamtalk.workspace(project.commit(LOADED).root)
    status, out, _ = project.run("replay", "--live")
    assert "keeps no shape versions" not in out
    assert status == 2 and "1 could not be read; 6 would reload with nothing lost." in out


@pytest.mark.parametrize(("string_size", "kind"), [(7, "migrates"), (TAGGED, "mistyped")])
def test_the_node_tells_whether_a_bare_binary_is_a_string(project, beamtalk, string_size, kind):
    project.work('Actor subclass: Cart\n  state: coupon :: String = ""\n')
    result = live(project, beamtalk, actor(coupon=b"tea"), string_size=string_size)
    assert result.json["worst"][kind] == 1


def test_held_values_are_judged_at_any_depth_after_the_hooks(project, beamtalk):
    project.work(MONEY + "Actor subclass: Cart\n  state: sums = #()\n")
    fitting, old = (Instance("Money", keyed({name: 1})) for name in ("euros", "marks"))
    result = live(project, beamtalk, actor(sums=(fitting,)), actor(sums=((old, old), fitting)))
    assert said(result) == [
        "1 would hold a `Money` that does not match the source: "
        "it lacks `euros` and still has `marks`",
        "1 would be unchanged",
    ]
    assert (result.status, result.json["stale"]) == (1, 2)


def test_a_state_that_cannot_be_read_spoils_no_other(project, beamtalk):
    project.work(CART)
    deep = base64.b64encode(b"\x83" + b"h\x01" * 200 + b"j").decode()
    states = ["busy", None, deep, encoded(keyed({"lit": TRUE})), actor(version=0)[2]]
    actors = [["Cart", "bt@shop@cart", state] for state in states]
    result = live(project, beamtalk, *actors, actor(total=1, coupon=2))
    assert said(result) == [
        "2 could not be read (the state is not that of a compiled actor)",
        "1 could not be read (a term nests deeper than 100 levels)",
        "1 could not be read (busy or not answering)",
        "1 could not be read (the state's `__shape_version__` is no version)",
        "1 would be unchanged",
    ]
    assert (result.status, result.json["not_read"], result.json["migrated"]) == (2, 5, 1)


def test_actors_from_outside_are_named_and_do_not_count(project, beamtalk):
    project.work(CART)
    strangers = [actor("Van", "bt@other@van"), actor("Box", "bt@box"), ["Box", "bt@box", "busy"]]
    result = live(project, beamtalk, *strangers)
    assert (result.status, result.json["migrated"], result.json["live"]) == (0, 0, [])
    assert result.json["notes"] == [
        "From outside the project, and not rehearsed: 2 Boxes and 1 Van."
    ]
    assert result.json["summary"] == (
        "No actor of this project is alive. Not rehearsed: 3 actors from outside the project."
    )


def test_a_renamed_class_or_file_is_not_taken_for_the_same(project, beamtalk):
    project.write("src/Cart.bt", "Actor subclass: Basket\n")
    project.write("src/register.bt", "Actor subclass: Till\n")
    result = live(project, beamtalk, actor(), actor("Till"))
    assert result.status == 2 and said(result) == [
        "1 could not be evaluated, because src/Cart.bt now declares `Basket`",
        "1 could not be evaluated, because no file gives the module `bt@shop@till`, "
        "and src/register.bt gives another",
    ]


def test_namesakes_go_by_their_files(project, beamtalk):
    project.work(CART).write("test/Cart.bt", "Actor subclass: Cart\n")
    fields = {"total": 1, "coupon": 2}
    live(project, beamtalk, actor(**fields), actor(module="bt@shop@test@cart", total=1))
    assert project.run("replay", "--live").out.split("\n\n")[1:3] == [
        "1 Cart is alive (test/Cart.bt)\n"
        "  1 would lose `total`, whose default is not known: <0.2.0>",
        "1 Cart is alive (src/Cart.bt)\n  1 would be unchanged: <0.1.0>",
    ]


def test_several_packages_and_workspaces(project, beamtalk):
    (project.root / "beamtalk.toml").unlink()
    for name in ("app", "lib"):
        project.write(f"{name}/src/{name}.bt", f"Actor subclass: {name.title()}\n")
        project.write(f"{name}/beamtalk.toml", f'[package]\nname = "{name}"\n')
    project.write(
        "app/beamtalk.toml", '[package]\nname = "app"\n[dependencies]\nlib = { path = "../lib" }\n'
    )
    app, lib = actor("App", "bt@app@app"), actor("Lib", "bt@lib@lib")
    beamtalk.workspace(project.root / "app", answer(app, lib), name="one")
    beamtalk.workspace(project.root / "lib", answer(lib), name="two")

    def alive(cwd):
        shown = project.run("replay", "--live", "--format", "json", cwd=cwd).json
        return {each["path"]: each["alive"] for each in shown["live"]}

    assert alive("app") == {"src/app.bt": 1, "../lib/src/lib.bt": 1}
    assert alive("lib/src") == {"lib.bt": 1}
    assert alive(".") == {"app/src/app.bt": 1, "lib/src/lib.bt": 2}
    assert "unchanged: <0.2.0> in one, <0.1.0> in two\n" in project.run("replay", "--live").out
    beamtalk.workspace(project.root, answer(app), name="top")
    assert alive("lib") == {"../app/src/app.bt": 1, "src/lib.bt": 1}


def test_a_project_outside_git(tmp_path, beamtalk):
    project = Project(tmp_path / "shop", git=False).work(CART)
    assert said(live(project, beamtalk, actor(total=1, coupon=1))) == ["1 would be unchanged"]


def test_many_pids_and_reasons_are_cut_short_in_text_and_all_counted(project, beamtalk):
    project.work(cart_2('self error: "no {old at: #total}"'))
    result = live(project, beamtalk, *(actor(total=n) for n in range(30)))
    (cart,) = result.json["live"]
    assert len(cart["effects"]) == 21
    assert len({pid["pid"] for each in cart["effects"] for pid in each["actors"]}) == 30
    lines = project.run("replay", "--live").out.splitlines()
    assert lines[-3].startswith("  10 would be left suspended, in other ways: <0.")
    assert lines[-3].endswith(" and 5 more")


def test_the_json_of_the_recorded_workspace(project, beamtalk):
    beamtalk.workspace(project.commit(LOADED).work(EDITED).root)
    shown = project.run("replay", "--live", "--format", "json").json
    counts = [shown[key] for key in ("migrated", "failed", "unknown", "stale", "not_read")]
    assert counts == [4, 2, 0, 1, 1]
    assert shown["workspaces"] == [{"id": "shop", "project": str(project.root)}]
    cart = shown["live"][1]
    assert (cart["name"], cart["path"], cart["alive"]) == ("Cart", "src/Cart.bt", 4)
    loss = cart["effects"][0]
    assert (loss["kind"], loss["field"], loss["count"]) == ("loses", "coupon", 2)
    assert [each["name"] for each in loss["actors"]] == [None, "front"]


def test_one_reading_is_rehearsed_on_the_buffers_as_they_change(project, beamtalk):
    beamtalk.workspace(project.commit(CART).root, answer(actor(total=1, coupon="tea")))
    path = str(project.path("Cart"))
    with project.workspace() as workspace:
        reading = read_actors(project_folders(workspace, str(project.root)))
        before = summary(rehearse(workspace, reading))
        workspace.tree.set_buffer(path, Source(path, CART.replace("coupon", "code")))
        after = summary(rehearse(workspace, reading))
    assert before == "1 actor is alive: 1 would reload with nothing lost."
    assert after == "1 actor is alive: 1 would lose data."


def test_users_text_stays_text(project, beamtalk):
    hostile = "[x](http://a.b) <img> *y*"
    project.work(cart_2("self error: (old at: #coupon)"))
    rows = answer(actor(coupon=f"{hostile}\n# z\x1b[2J"), actor(hostile, "bt@other@x"))
    rows[1][0][1] = hostile
    beamtalk.workspace(project.root, rows)
    with project.workspace() as workspace:
        reading = read_actors(project_folders(workspace, str(project.root)))
        page = as_markdown(rehearse(workspace, reading))
    assert page.startswith("# Live actors of the workspace shop\n\n1 actor is alive: ")
    assert "\n## 1 Cart is alive\n\n- 1 would be left suspended, because " in page
    assert not any(markup in page for markup in ("[x]", "<img>", "*y*", "\n# z"))
    assert f"<0.1.0> named {hostile}" in as_plain_text(page)
    out = project.run("replay", "--live").out
    assert "\x1b" not in out and "\n# z" not in out


@pytest.mark.parametrize("module", ["bt@shop@sales@cart", "bt@former_name@cart"])
def test_actors_of_a_moved_file_or_a_renamed_package_are_not_said_to_migrate(
    project, beamtalk, module
):
    result = live(project.work(CART), beamtalk, actor("Cart", module))
    assert (result.status, result.json["migrated"], result.json["unknown"]) == (2, 0, 1)
