"""Values in a holder's state: the warning, what clears it, the fix, and the verdict."""

from itertools import count, product

import pytest

from tests.support import MANIFEST, expect, fixed, history, source

CODE = "embedded-value-not-migrated"
MONEY = "Value subclass: Money\n  field: cents :: Integer = 0\n"
TAXED = MONEY + "  field: tax :: Integer = 0\n"
RENAMED = source("""
    Value subclass: Money
      shapeVersion: 2
      field: amount :: Integer = 0
      class migrateFromV1: old => (old at: #amount put: (old at: #cents)) removeKey: #cents
""")
IN_EUROS = source("""
    Value subclass: Money
      shapeVersion: 2
      field: cents :: Integer = 0
      class migrateFromV1: old => old at: #cents put: (old at: #cents) * 100
""")
LINE = "Value subclass: Line\n  field: price :: Money = Money new\n  field: count = 1\n"


def till(field, *methods, version=1):
    clause = f"  shapeVersion: {version}\n" if version > 1 else ""
    members = "".join(f"  {each}\n" for each in methods)
    return f"Actor subclass: Till\n{clause}  state: cash{field}\n{members}"


def with_hook(field, body):
    return till(field, f"class migrateFromV1: old => {body}", version=2)


PLACES = [
    " :: Money = Money new",
    " :: Money | Nil = nil",
    " :: Money | Integer = 0",
    " :: List(Money) = #()",
    " :: Array(Money | Nil) = #[]",
    " :: Set(Money) = Set new",
    " :: Dictionary(String, List(Money)) = #{}",
    " :: Dictionary(Money, Integer) = #{}",
    " :: Ets(String, Money)",
    " :: Result(Money, String) | Nil = nil",
    " :: #{#net => Money, #note => String} | Nil = nil",
    " :: List(Line) = #()",
    " :: Purse = #()",
    " = Money new",
]
OTHERS = LINE + "type Purse = List(Money)\n"


CHANGES = [*product(PLACES, [TAXED, RENAMED]), *product(PLACES[:7], [IN_EUROS])]


@pytest.mark.parametrize(("field", "changed"), CHANGES, ids=count())
def test_a_value_is_rebuilt_wherever_it_sits(field, changed):
    with history(MONEY + OTHERS + till(field), changed + OTHERS + till(field)) as project:
        assert project.check() == [f"{CODE} Till cash"]
        assert project.run("check", "--fix").status == 0
        assert "TODO" not in project.text("Till")
        assert project.verdicts("Till") == {1: "safe"}, project.run("show", "Till").out


@pytest.mark.parametrize(
    "methods",
    [
        ["pay => self.cash := Money cents: 1"],
        ["pay => self.cash := #(Mint coin)"],
        ["pay: line :: Line => self.cash := #{#price => line price}"],
        ["pay: coins :: List(Money) => coins do: [:each | self.cash := each]"],
        ["put: any => self.cash := (self.cash ifNil: [#()]) add: any"],
        ["initialize => self.cash := Ets new: #t type: #set", "put: it => self.cash at: 1 put: it"],
        [
            "initialize => self.cash := Ets new: #t type: #set",
            "table => self.cash",
            "put: it => self table at: 1 put: it",
        ],
        ["class open => self spawnWith: #{#cash => Mint coin}"],
    ],
)
def test_what_is_put_into_a_field_shows_what_it_holds(methods):
    others = LINE + source("""
        Object subclass: Mint
          class coin => Money new
        Object subclass: Shop
          class run => Till spawn put: Mint coin
    """)
    rest = others + till(" = nil", *methods)
    expect(MONEY + rest, TAXED + rest, findings=[f"{CODE} Till cash"])


@pytest.mark.parametrize(
    "holder",
    [
        till(" = nil", "pay: coin :: Money => self.cash := coin cents"),
        till(" = nil", "pay: anything => self.cash := anything"),
        till(" :: Bank | Nil = nil") + "Actor subclass: Bank\n",
        till(" :: Money = Money new", "// btshape: transient"),
        till(" :: Line = Line new") + LINE + "  // btshape: transient\n",
        "Value subclass: Order\n  field: prices :: List(Money) = #()\n",
    ],
)
def test_silence_where_nothing_lasting_holds_it(holder):
    expect(MONEY + holder, TAXED + holder)


def test_a_fix_tests_what_only_inference_has_typed():
    holder = till(" :: List = #()", "put: coin :: Money => self.cash := self.cash add: coin")
    text = fixed(MONEY + holder, TAXED + holder, title="Rebuild", show="Till")
    assert "(each isKindOf: Money) ifTrue: [Money upgrade: each] ifFalse: [each]" in text


def test_a_field_that_comes_with_the_change_holds_nothing_old():
    expect(MONEY + till(" = 0"), TAXED + till(" = 0", "state: tips :: List(Money) = #()"))
    expect(MONEY + till(" = nil"), TAXED + till(" = nil", "pay => self.cash := Money new"))


def test_what_the_old_code_put_there_is_still_there():
    filled = till(" = nil", "pay => self.cash := Money new")
    expect(MONEY + filled, TAXED + till(" = nil"), findings=[f"{CODE} Till cash"])
    expect(MONEY + till(PLACES[3]), TAXED + till(" :: List = #()"), findings=[f"{CODE} Till cash"])


def test_a_table_that_may_be_shared_is_never_converted_blindly():
    holder = till(" :: Ets(String, Money)")
    text = fixed(MONEY + holder, IN_EUROS + holder, title="Bump", show="Till")
    assert "TODO" in text


def test_a_generic_value_holds_its_argument():
    rest = "Value subclass: Box(T)\n  field: it :: T | Nil = nil\n" + till(" :: Box(Money)")
    expect(MONEY + rest, TAXED + rest, findings=[f"{CODE} Till cash"])


def test_a_value_given_to_an_unknown_receiver_is_named():
    rest = till(" = nil", "add: it => self.cash := it", "class pay: to => to add: Money new")
    with history(MONEY + rest, TAXED + rest) as project:
        assert "All that holds `Money` is not known" in project.run("check").out


def test_a_library_is_never_given_a_hook_that_names_its_users_class(project):
    project.write("beamtalk.toml", MANIFEST + '[dependencies]\nlib = { path = "lib" }\n')
    project.write("lib/beamtalk.toml", '[package]\nname = "lib"\n')
    project.write("lib/src/Till.bt", till(" = nil", "keep: it => self.cash := it"))
    shop = "Object subclass: Shop\n  class run => Till spawn keep: Money new\n"
    assert project.commit(MONEY + shop).work(TAXED + shop).check() == [f"{CODE} Money tax"]
    assert project.run("check", "--fix").out.count("Applied 0 fixes") == 1


def test_a_transient_value_is_not_held():
    mark = "  // btshape: transient\n"
    expect(MONEY + mark + till(PLACES[0]), TAXED + mark + till(PLACES[0]))


ONE = "Money amount: (each fieldAt: #cents)"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("old", "A bump is not enough"),
        ("old at: #cash put: (old at: #cash) reversed", "A bump is not enough"),
        ("old at: #cash put: ((old at: #cash) collect: [:each | Money new: each])", "unequal"),
        (
            "old at: #cash put: ((old at: #cash) collect: [:each | Money new])",
            "without its `cents`",
        ),
        ("old at: #cash put: ((old at: #cash) collect: [:each | each withAmount: 1])", "unequal"),
        ("old at: #cash put: ((old at: #cash) collect: [:it | Money amount: it amount])", "raises"),
        ("old at: #cash put: (Erlang mint recast: (old at: #cash))", "is not seen to rebuild"),
        (
            "old at: #cash put: (((old at: #cash) drop: 1) ++ "
            f"(((old at: #cash) take: 1) collect: [:each | {ONE}]))",
            "A bump is not enough",
        ),
    ],
)
def test_a_hook_that_does_not_rebuild_them_clears_nothing(body, words):
    field = PLACES[3]
    with history(MONEY + till(field), RENAMED + with_hook(field, body)) as project:
        (finding,) = (each for each in project.findings() if each.rule.code == CODE)
        assert words in finding.message
        assert project.verdicts("Till") == {1: "faulty"}


@pytest.mark.parametrize(
    "body",
    [
        f"old at: #cash put: ((old at: #cash) collect: [:each | {ONE}])",
        "old removeKey: #cash",
        "old at: #cash put: ((old at: #cash) collect: [:each | Money new: (Money migrateShape: "
        "(Erlang maps remove: #'$beamtalk_class' from: each) from: 1)])",
    ],
)
def test_a_hook_written_by_hand_clears_it(body):
    field = PLACES[3]
    with history(MONEY + till(field), RENAMED + with_hook(field, body)) as project:
        assert project.check() == []
        assert project.verdicts("Till") == {1: "safe"}
        project.commit()
        assert project.verdicts("Till") == {1: "safe"}


def test_both_sides_of_a_result_count():
    field = " :: Result(Money, Money) = Result ok: Money new"
    hook = with_hook(field, f"old at: #cash put: ((old at: #cash) map: [:each | {ONE}])")
    expect(MONEY + till(field), RENAMED + hook, findings=[f"{CODE} Till cash"])


def test_the_finding_names_the_route_and_points_along_it():
    rest = LINE + till(" :: List(Line) = #()")
    (finding,) = (
        each
        for each in expect(MONEY + rest, TAXED + rest, findings=[f"{CODE} Till cash"])
        if each.is_loud
    )
    assert finding.message == (
        'Each old `Money` held inside `Line` in `cash` of `Till` raises "key not found" on '
        "reading `tax`: `Money` adds `tax`. "
        "Bump `Till` to 2 and rebuild them in `migrateFromV1:`."
    )
    assert [each.source.excerpt(each.span) for each in finding.related] == ["price", "tax"]


def test_the_hook_and_the_upgraders_as_written():
    rest = LINE + till(" :: List(Line) = #()")
    versions = (MONEY + rest, RENAMED + rest)
    assert fixed(*versions, title="Rebuild", show="Till").endswith(
        "    old at: #cash put: ((old at: #cash) collect: [:each | Line upgrade: each])\n"
    )
    assert fixed(*versions, title="Rebuild", show="Money") == RENAMED + (
        "\n  /// Answers a current `Money` for one of any shape.\n"
        "  class upgrade: stored -> Money =>\n"
        "    fields := Erlang maps remove: #'$beamtalk_class' with: stored\n"
        "    fields := (fields includesKey: #cents)\n"
        "      ifTrue: [Money migrateFromV1: fields]\n"
        "      ifFalse: [fields]\n"
        "    self new: fields\n"
    )


@pytest.mark.parametrize("changed", ["Coin", "Money"])
def test_each_member_of_a_family_stays_what_it_is(changed):
    def family(extra):
        classes = {
            "Money": MONEY,
            "Coin": "Money subclass: Coin\n",
            "Rare": "Coin subclass: Rare\n",
        }
        classes[changed] += extra
        return "".join(classes.values()) + till(PLACES[3])

    with history(family(""), family("  field: year = 0\n")) as project:
        assert project.run("check", "--fix").status == 0
        assert project.verdicts("Till") == {1: "safe"}
        hook = project.text("Till").partition("  ///")[0] + (
            "  class migrateFromV1: old =>\n"
            f"    old at: #cash put: ((old at: #cash) collect: [:each | {changed} upgrade: each])\n"
        )
        project.write("src/Till.bt", hook)
        assert project.check() == [f"{CODE} Till cash"]


def test_a_value_that_holds_its_own_kind():
    tree = "Value subclass: Tree\n  field: children :: List(Tree) = #()\n"
    holder = till(" :: Tree = Tree new")
    with history(tree + holder, tree + "  field: label = nil\n" + holder) as project:
        assert project.check() == [f"{CODE} Till cash"]
        assert project.run("check", "--fix").status == 0
        assert "Tree upgrade: each" in project.text("Tree")


@pytest.mark.parametrize(
    ("field", "findings"),
    [
        (":: Money = Money new", []),
        (":: List(Money) = #()", [f"{CODE} Order total"]),
        (":: Money | Nil = nil", [f"{CODE} Order total"]),
    ],
)
def test_in_an_envelope_only_a_direct_field_is_migrated(field, findings):
    order = f"Value subclass: Order\n  field: total {field}\n"
    expect(MONEY + order, RENAMED + order, findings=findings)
    outer = till(" :: Order = Order new")
    with history(MONEY + order + outer, RENAMED + order + outer) as project:
        assert project.check() == [f"{CODE} Till cash"]


def test_with_a_lock_it_outlasts_a_commit(project):
    holder = till(PLACES[3])
    project.commit(MONEY + holder).run("lock")
    project.commit().commit(TAXED + holder)
    assert project.check() == [f"{CODE} Till cash"]
    assert project.run("lock").status == 1
    assert project.run("check", "--fix").status == 0
    assert project.run("lock").status == 0
    assert project.commit().check() == []
    assert project.verdicts("Till") == {1: "safe"}


def test_change_after_change(project):
    project.commit(MONEY + LINE + till(" :: List(Line) = #()"))
    changes = [
        ("cents :: Integer = 0", "cents :: Integer = 0\n  field: tax :: Integer = 0"),
        ("field: cents :: Integer = 0", "field: cents :: Float = 0.0"),
        ("  field: tax :: Integer = 0\n", ""),
    ]
    for version, (old, new) in enumerate(changes, 2):
        project.write("src/Money.bt", project.text("Money").replace(old, new))
        assert f"{CODE} Till cash" in project.check()
        assert project.run("check", "--fix").status == 0
        assert project.commit().verdicts("Till") == dict.fromkeys(range(1, version), "safe")


def test_a_step_that_a_default_hides_is_still_run(project):
    project.commit(MONEY + till(PLACES[3])).work(IN_EUROS + till(PLACES[3]))
    assert project.run("check", "--fix").status == 0
    later = project.commit().text("Money").replace("shapeVersion: 2", "shapeVersion: 3")
    hook = "  class migrateFromV2: old => old at: #cents put: (old at: #cents) * 10\n"
    project.write("src/Money.bt", f"{later}  field: note = nil\n{hook}")
    assert project.run("check", "--fix").status == 0
    old = "#{#cash => #(Erlang maps remove: #note with: (Money new withCents: 1))}"
    assert "1000" in project.run("migrate", "Till", "--from", "1", old).out
    without_the_step = project.text("Till").replace("Money migrateFromV2: fields", "fields")
    project.write("src/Till.bt", without_the_step)
    assert project.check() == [f"{CODE} Till cash"]


def test_a_hook_that_leaves_out_the_values_own_step():
    doubled = RENAMED.replace("put: (old at: #cents))", "put: (old at: #cents) * 2)")
    body = "old at: #cash put: (Money amount: ((old at: #cash) fieldAt: #cents))"
    after = doubled + with_hook(PLACES[0], body)
    (finding,) = expect(MONEY + till(PLACES[0]), after, findings=[f"{CODE} Till cash"])
    assert "leaves out what the hooks of `Money` do to `amount`" in finding.message


def test_two_branches_that_each_rebuilt_it_for_the_same_version(project):
    spaced = MONEY + "  field: a = 0\n  field: b = 0\n\n  one => 1\n\n  two => 2\n"
    project.commit(spaced + till(PLACES[3])).git("branch", "other")
    for branch, line in (("main", "  field: cents"), ("other", "\n  one")):
        project.git("switch", branch)
        project.write("src/Money.bt", spaced.replace(line, f"  field: {branch} = 0\n{line}"))
        assert project.run("check", "--fix").status == 0
        project.commit()
    project.git("merge", "main")
    assert project.check() == [f"{CODE} Till cash"]


def test_values_that_nest_deeply_are_followed():
    level = "Value subclass: L{0}\n  field: some :: List(L{1}) = #()\n  field: one :: L{1} | Nil\n"
    rest = "".join(level.format(n + 1, n) for n in range(7)) + till(" :: List(L7) = #()")
    with history(*(each.replace("Money", "L0") + rest for each in (MONEY, TAXED))) as project:
        assert project.run("check", "--fix").status == 0


def test_acceptance_is_no_reassurance():
    accepted = with_hook(PLACES[0], "old") + f"  // btshape: ignore {CODE} #cash\n"
    with history(MONEY + till(PLACES[0]), TAXED + accepted) as project:
        assert project.check() == []
        assert project.verdicts("Till") == {1: "not checked"}


def test_the_holders_own_drop_goes_into_the_same_hook():
    before = MONEY + till(PLACES[0], "state: spare = 0")
    text = fixed(before, TAXED + till(PLACES[0]), title="Rebuild", show="Till")
    assert "Money upgrade: (old at: #cash)" in text
    assert "removeKey: #spare" in text


def test_a_held_class_that_goes():
    cash = MONEY.replace("Money", "Cash")
    after = cash + till(" :: Cash = Cash new")
    with history(MONEY + till(PLACES[0]), after) as project:
        assert "class-removed Money" in project.check()
        hook = "old at: #cash put: (Cash cents: ((old at: #cash) fieldAt: #cents))"
        assert project.work(cash + with_hook(" :: Cash = Cash new", hook)).check() == []
    expect(MONEY + till(PLACES[0]), "Object subclass: Till2\n")


@pytest.mark.parametrize(("changed", "verdict"), [(RENAMED, "safe"), (IN_EUROS, "not checked")])
def test_rebuilt_keys_are_safe_only_if_they_stay_apart(changed, verdict):
    holder = till(" :: Dictionary(Money, Integer) = #{}")
    with history(MONEY + holder, changed + holder) as project:
        finding = next(each for each in project.findings() if each.rule.code == CODE)
        fix = next(iter(finding.fixes()))
        project.apply(fix.edits)
        assert (project.check(), project.verdicts("Till")) == ([], {1: verdict})
        assert fix.certain == (verdict == "safe")
