"""`btshape replay` on terms that a real `erl` wrote, and `btshape pack` read back by one."""

import io
import os

import pytest
import tqdm

from btshape.cli.main import main
from btshape.evaluator.values import Dict, SequenceValue, symbol
from btshape.storage.encoding import encode
from btshape.storage.envelopes import not_serialisable
from btshape.storage.terms import MOST_BYTES
from tests.benchmark.replay import envelopes_a_second
from tests.storage.erlang import erl, read_back, written

CART_1 = """
Value subclass: Cart
  field: total :: Integer = 0
"""
CART_2 = """
Value subclass: Cart
  shapeVersion: 2
  field: cents :: Integer = 0
  field: note = ""
  class migrateFromV1: old => old at: #cents put: (old at: #total) * 100
"""
MONEY = """
Value subclass: Money
  shapeVersion: 2
  field: cents :: Integer = 0
  class migrateFromV1: old => #{#cents => (old at: #euros) * 100}
"""
TILL = """
Actor subclass: Till
  shapeVersion: 2
  state: sum = 0
  state: held = nil
  class migrateFromV1: old => (old at: #sum put: (old at: #count)) removeKey: #count
"""


def envelope(name, version, fields=""):
    return f"{{beamtalk_shape, '{name}', {version}, #{{{fields}}}}}"


def bare(name, fields):
    return f"#{{'$beamtalk_class' => '{name}', {fields}}}"


def state(name, fields):
    """In the form of the recorded states, which test_recorded.py replays."""
    return f"#{{'__class_mod__' => 'bt@shop@{name.lower()}', {fields}}}"


def store(project, *terms, name="data.etf", options="[]"):
    term = terms[0] if len(terms) == 1 else f"[{', '.join(terms)}]"
    return project.write(name, written(project.root.parent, [term], options)[0])


def replayed(project, *terms, against=None):
    """The status, the report, and its entries by class and version."""
    store(project, *terms)
    comparison = ["--against", against] if against else []
    result = project.run("replay", "data.etf", "--format", "json", *comparison)
    report = result.json
    return result.status, report, {(c["name"], c["version"]): c for c in report["classes"]}


def totals(report):
    return report["migrated"], report["failed"], report["unknown"]


def reasons(entry):
    return [each["reason"] for each in entry["reasons"]]


def made_here(name, version, **fields):
    """For more terms than are worth spelling out to `erl`."""
    data = Dict({symbol(key): value for key, value in fields.items()})
    return SequenceValue("Tuple", (symbol("beamtalk_shape"), symbol(name), version, data))


def test_current_data_is_clean(project):
    path = store(project.work(CART_2), envelope("Cart", 2, "cents => 1, note => nil"))
    before = path.read_bytes(), path.stat().st_mtime_ns, sorted(project.root.rglob("*"))
    assert project.run("replay", "data.etf") == (
        0,
        "Cart v2: 1 migrated\n\n1 term: 1 migrated, 0 failed, 0 not evaluated.\n",
        "",
    )
    assert before == (path.read_bytes(), path.stat().st_mtime_ns, sorted(project.root.rglob("*")))


def test_counts_outcomes_and_keys_by_class_and_version(project):
    status, report, classes = replayed(
        project.work(CART_2),
        envelope("Cart", 1, "total => 3"),
        envelope("Cart", 1, 'total => 4, note => nil, <<"note">> => 1'),
        envelope("Cart", 1, "sum => 3"),
        envelope("Cart", 1, "total => nil"),
        envelope("Cart", 2, 'cents => <<"five">>'),
        envelope("Cart", 3, "cents => 1, tax => 2"),
    )
    assert (status, totals(report)) == (1, (4, 2, 0))
    first = classes["Cart", 1]
    assert (first["count"], first["migrated"], first["failed"]) == (4, 2, 2)
    assert first["dropped"] == {"total": 2, '"note"': 1}
    assert (first["missed"], first["defaulted"], first["mistyped"]) == (
        {"total": 1},
        {"note": 1},
        {},
    )
    assert classes["Cart", 2]["mistyped"] == {"cents": 1}
    assert classes["Cart", 3]["dropped"] == {"tax": 1}
    text = project.run("replay", "data.etf").out
    assert (
        "  failed 1x: in migrateFromV1: on line 5 of src/Cart.bt, "
        "there is no key #total (data.etf, term 3)\n" in text
    )
    assert "Cart v3 -> v2 (downgrade): 1 migrated" in text


def test_a_field_that_reconcile_cannot_fill_is_missed(project):
    project.work("typed Value subclass: Seat\n  field: row :: Integer\n")
    status, _, classes = replayed(project, envelope("Seat", 1))
    assert (status, classes["Seat", 1]["missed"]) == (1, {"row": 1})


@pytest.mark.parametrize(
    "source",
    [
        CART_2.replace("(old at: #total) * 100", "(Erlang rates convert: old)"),
        CART_2.replace('note = ""', "note = Erlang rates note"),
        CART_2.replace("Value subclass", "Elsewhere subclass"),
        CART_2.replace("old at: #cents put:", "old at: ( put:"),
    ],
    ids=["hook", "default", "ancestor", "syntax"],
)
def test_what_cannot_be_evaluated_is_never_migrated(project, source):
    old = envelope("Cart", 1, "total => 3")
    status, report, classes = replayed(project.work(source), old, old)
    assert (status, totals(report)) == (2, (0, 0, 2))
    assert len(reasons(classes["Cart", 1])) == 1


def test_a_failure_outranks_an_unknown(project):
    project.work(CART_2.replace('note = ""', "note = Erlang rates note"))
    status, report, _ = replayed(project, envelope("Cart", 1), envelope("Cart", 2))
    assert (status, totals(report)) == (1, (0, 1, 1))


def test_a_class_that_is_gone_fails_unless_it_may_be_out_of_sight(project):
    status, _, classes = replayed(project.work(CART_2), envelope("Basket", 1))
    assert status == 1
    assert "class_not_found" in reasons(classes["Basket", 1])[0]
    project.write("beamtalk.toml", '[package]\nname = "shop"\n[dependencies]\nx = {path = "../x"}')
    missing = project.run("replay", "data.etf")
    assert (missing.status, "../x, which is missing" in missing.out) == (2, True)
    project.write("../x/beamtalk.toml", '[package]\nname = "x"\n')
    project.write("../x/src/Basket.bt", "Value subclass: Basket\n")
    assert project.run("replay", "data.etf").status == 0


def test_an_ambiguous_class_is_not_guessed(project):
    project.work(CART_2).write("src/old/Cart.bt", CART_1)
    status, _, classes = replayed(project, envelope("Cart", 2))
    assert status == 2
    assert "is declared in" in reasons(classes["Cart", 2])[0]


def test_nested_values_migrate_first_and_count_once(project):
    order = """
Value subclass: Order
  shapeVersion: 2
  field: price :: Money
  field: tags :: Set
  field: due = 0
  class migrateFromV1: old =>
    old at: #due put: (old at: #price) cents + (old at: #tags) size
"""
    tags = f"tags => {envelope('Set', 1, 'elements => [a]')}"
    status, report, classes = replayed(
        project.work(MONEY + order),
        envelope("Order", 1, f"{tags}, price => {envelope('Money', 1, 'euros => 2')}"),
        envelope("Order", 1, f"{tags}, price => {envelope('Money', 1)}"),
    )
    assert (status, totals(report), report["stale"]) == (1, (1, 1, 0), 0)
    assert list(classes) == [("Money", 1), ("Order", 1)]
    money = classes["Money", 1]
    assert (money["count"], money["nested"], money["missed"]) == (2, 2, {"euros": 1})
    assert reasons(classes["Order", 1]) == ["the `Money` v1 in `price` fails"]


@pytest.mark.parametrize(("depth", "status"), [(32, 0), (33, 1)])
def test_envelopes_nest_as_deep_as_the_runtime_allows(project, depth, status):
    term = symbol("nil")
    for _ in range(depth):
        term = made_here("Link", 1, next=term)
    project.work("Value subclass: Link\n  field: next :: Link\n").write("data.etf", encode(term))
    assert project.run("replay", "data.etf").status == status


def test_actor_states(project):
    status, report, classes = replayed(
        project.work(TILL),
        state("Till", "count => 1, held => {beamtalk_object, 'Till', m, self()}"),
        state("Till", "'__shape_version__' => 1, held => make_ref()"),
        state("Till", "'__shape_version__' => 2, sum => 1, held => self()"),
    )
    assert (status, totals(report)) == (1, (2, 1, 0))
    assert [(c["count"], c["suspended"], c["dropped"]) for c in classes.values()] == [
        (2, 1, {}),
        (1, 0, {}),
    ]
    assert "Till v1 -> v2: 1 migrated, 1 left suspended" in project.run("replay", "data.etf").out


def test_a_hook_that_asks_a_live_actor_is_not_evaluated(project):
    project.work(TILL.replace("(old at: #count))", "(old at: #held) count)"))
    status, report, _ = replayed(project, state("Till", "held => {beamtalk_object, 'Till', m, x}"))
    assert (status, totals(report)) == (2, (0, 0, 1))


def test_bare_values_meet_no_hook(project):
    status, report, classes = replayed(
        project.work(MONEY),
        bare("Money", "cents => 5"),
        bare("Money", "euros => 5"),
        bare("Money", "cents => 5.0"),
    )
    assert (status, totals(report)) == (1, (1, 2, 0))
    money = classes["Money", None]
    assert (money["dropped"], money["missed"]) == ({"euros": 1}, {"cents": 1})
    assert reasons(money) == [
        "it lacks `cents` and still has `euros`",
        "it has another type in `cents`",
    ]


def test_types_are_judged_only_where_that_is_certain(project):
    annotations = ["Printable", "T", "Number", "Symbol", "#a | #b", "List(String)", "Character"]
    values = ["1", "1", "1.5", "true", "b", "[1]", "97"]
    fields = "".join(f"  field: f{i} :: {each}\n" for i, each in enumerate(annotations))
    project.work(f"Value subclass: Box\n{fields}  field: n :: Integer\n")
    stored = ", ".join(f"f{i} => {each}" for i, each in enumerate(values)) + ", n => nil"
    _, report, classes = replayed(
        project, bare("Box", stored), bare("Box", stored.replace("=> b", "=> c"))
    )
    assert (totals(report), classes["Box", None]["mistyped"]) == ((1, 1, 0), {"f4": 1})


def test_a_stored_array_is_its_elements(project):
    array = bare("Array", f"data => #{{0 => {bare('Money', 'cents => 1')}}}")
    status, report, _ = replayed(project.work(MONEY), array)
    assert (status, totals(report)) == (0, (1, 0, 0))


def test_values_that_the_runtime_passes_over_are_stale_until_a_hook_rebuilds_them(project):
    held = f"held => [{bare('Money', 'euros => 1')}, {bare('Money', 'cents => 1')}]"
    status, report, classes = replayed(
        project.work(MONEY + TILL), state("Till", f"count => 1, {held}")
    )
    assert (status, totals(report), report["stale"]) == (1, (1, 0, 0), 1)
    assert classes["Money", None]["missed"] == {"cents": 1}
    rebuilt = "(old at: #held put: ((old at: #held) collect: [:each | Money cents: 1]))"
    project.work(MONEY + TILL.replace("(old at: #sum put: (old at: #count))", rebuilt))
    assert project.run("replay", "data.etf").status == 0


def test_a_value_that_a_hook_builds_wrongly_is_stale(project):
    built = "(old at: #held put: (Money new: #{#euros => (old at: #count)}))"
    project.work(MONEY + TILL.replace("(old at: #sum put: (old at: #count))", built))
    status, _, classes = replayed(project, state("Till", "count => 1"))
    assert (status, reasons(classes["Money", None])) == (1, ["it still has `euros`"])


def test_recorded_versions_that_no_longer_occur(project):
    project.commit(CART_1 + TILL).commit(CART_2 + TILL)
    project.work(CART_2.replace("shapeVersion: 2", "shapeVersion: 3") + TILL)
    assert replayed(project, envelope("Cart", 2))[1]["unseen"] == {"Cart": [1]}
    assert "btshape lock --retire Cart@1\n" in project.run("replay", "data.etf").out
    inside = state("Till", f"count => 1, held => [{envelope('Cart', 1)}]")
    assert replayed(project, envelope("Cart", 2), inside)[1]["unseen"] == {}
    assert replayed(project, "[]")[1]["unseen"] == {}


def test_against_shows_where_two_chains_differ(project):
    project.commit(CART_2)
    data = [envelope("Cart", 1, f"total => {total}") for total in (0, 3, 4)]
    status, report, classes = replayed(project, *data, against="main")
    assert report["against"] == {"ref": "main", "same": 3, "different": 0, "unknown": 0}
    assert (status, classes["Cart", 1]["differences"]) == (0, [])

    project.work(CART_2.replace("#total) * 100", "#total ifAbsent: [0]) * 10"))
    status, report, classes = replayed(project, *data, envelope("Cart", 1), against="main")
    assert (status, report["against"]["same"], report["against"]["different"]) == (0, 1, 3)
    assert [(d["difference"], d["count"]) for d in classes["Cart", 1]["differences"]] == [
        ("`cents` differs", 2),
        ("fails at the base, migrates now", 1),
    ]
    assert "300 at the base, 30 now" in project.run("replay", "data.etf", "--against", "main").out


def test_against_with_classes_that_came_and_went(project):
    project.commit(CART_2).work(MONEY)
    _, _, classes = replayed(project, envelope("Cart", 2), envelope("Money", 2), against="main")
    assert [each["differences"][0]["difference"] for each in classes.values()] == [
        "migrates at the base, fails now",
        "fails at the base, migrates now",
    ]


def test_against_does_not_call_two_unknowns_the_same(project):
    project.commit(CART_2.replace('note = ""', "note = Erlang rates note"))
    compared = replayed(project, envelope("Cart", 2), against="main")[1]["against"]
    assert (compared["same"], compared["unknown"]) == (0, 1)


@pytest.mark.parametrize("against", ["nowhere", "shapes.json"])
def test_against_needs_a_ref(project, against):
    project.commit(CART_2).write("data.etf", encode(made_here("Cart", 2)))
    result = project.run("replay", "data.etf", "--against", against)
    assert (result.status, result.out, against in result.err) == (2, "", True)


def test_compressed_and_plain_files_add_up(project):
    many = f"[{envelope('Cart', 1, 'total => I')} || I <- lists:seq(1, 500)]"
    path = store(project.work(CART_2), many, name="many.etf", options="[compressed]")
    assert path.read_bytes()[:2] == b"\x83P"
    project.write("one.etf", encode(made_here("Cart", 2)))
    report = project.run("replay", "many.etf", "one.etf", "--format", "json").json
    assert totals(report) == (501, 0, 0)


def test_every_bad_file_is_named_and_nothing_is_reported(project):
    good = encode((made_here("Cart", 2),) * 3)
    project.work(CART_2).write("good", good)
    project.write("cut", good[:-9])
    project.write("text", "hello")
    project.write("foreign", encode((made_here("Cart", 2), made_here("Cart", 0))))
    os.mkfifo(project.root / "pipe")
    os.truncate(project.write("huge", good), MOST_BYTES + 1)
    result = project.run("replay", "good", "cut", "text", "foreign", "huge", "pipe", "absent")
    assert (result.status, result.out) == (2, "")
    assert result.err.replace("btshape: ", "").splitlines() == [
        "cut is refused: it is truncated.",
        "text is refused: it was not written by `term_to_binary`.",
        "foreign is refused: a `beamtalk_shape` in term 2 is no envelope.",
        "huge is refused: it is larger than 256 MiB.",
        "pipe is refused: it is not a regular file.",
        "absent is refused: it cannot be read (No such file or directory).",
    ]


@pytest.mark.parametrize("version", [0, 2**32, 10**5000], ids=["zero", "large", "enormous"])
def test_an_impossible_version_is_no_envelope(project, version):
    project.work(CART_2).write("data.etf", encode(made_here("Cart", version)))
    assert "is no envelope" in project.run("replay", "data.etf").err


def test_what_is_remembered_does_not_grow_with_the_data(project):
    project.work(
        CART_2.replace("old at: #cents put: (old at: #total) * 100", "self error: (old at: #why)")
    )
    terms = [made_here("Cart", 1, why=f"case {index}") for index in range(100)]
    terms += [made_here("Cart", 2, **{f"key{index}": 1}) for index in range(600)]
    project.write("data.etf", encode(tuple(terms)))
    first, second = project.run("replay", "data.etf", "--format", "json").json["classes"]
    assert (len(first["reasons"]), first["reasons"][-1]["count"]) == (21, 80)
    assert (len(second["dropped"]), second["dropped"]["(others)"]) == (501, 100)
    project.write("data.etf", encode(tuple(made_here("Cart", n) for n in range(2, 5010))))
    assert "more than 5,000 pairs" in project.run("replay", "data.etf").err


def test_stored_text_cannot_steer_the_terminal(project):
    terms = (made_here("Cart", 2, **{"\x1b[2J": 1}), made_here("\x1b[2J", 1))
    project.work(CART_2).write("data.etf", encode(terms))
    out = project.run("replay", "data.etf").out
    assert "[2J" in out
    assert "\x1b" not in out


def test_a_terminal_gets_a_progress_bar(project, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    project.work(CART_2).write("data.etf", encode((made_here("Cart", 2),) * 1000))
    assert project.run("replay", "data.etf").err == ""
    bar = tqdm.tqdm
    terminal = Terminal()
    monkeypatch.setattr(tqdm, "tqdm", lambda items, **given: bar(items, **given | {"delay": 0}))
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.chdir(project.root)
    assert main(["replay", "data.etf"]) == 0
    assert "0/1000" in terminal.getvalue()


def test_the_benchmark_migrates_all_that_it_stores():
    assert envelopes_a_second(10) > 0


ORDER = """
Value subclass: Order
  shapeVersion: 7
  field: price :: Money
  field: more :: List(Money) = #()
  field: maybe :: Money | Nil = nil
  field: tags :: Set = Set new
  field: sizes :: Array = #[7]
"""
HANDLES = """
Actor subclass: Worker
Object subclass: Cursor
  handleScope: #process
Object subclass: Plain
Value subclass: Job
  field: worker :: Worker
  field: cursor :: Cursor
Value subclass: Batch
  field: job :: Job
  field: next :: Batch
Value subclass: Loose
  field: workers :: List(Worker) = #()
  field: spare :: Worker | Nil = nil
  field: plain :: Plain
Actor subclass: Boss
  late state: worker :: Worker
"""


def test_pack_writes_what_the_runtime_would(project):
    given = "#{#price => (Money cents: 1), #more => #((Money cents: 2)), #maybe => Money new}"
    assert project.work(MONEY + ORDER).run("pack", "Order", given, "-o", "order.etf").status == 0
    fields = (
        f"price => {envelope('Money', 2, 'cents => 1')}, more => [{bare('Money', 'cents => 2')}], "
        f"maybe => {bare('Money', 'cents => 0')}, tags => {envelope('Set', 1, 'elements => []')}, "
        f"sizes => {bare('Array', 'data => #{0 => 7}')}"
    )
    same = f"{read_back('order.etf')} =:= {envelope('Order', 7, fields)}"
    assert erl(project.root, f'io:format("~w", [{same}])') == "true"
    replay = project.run("replay", "order.etf", "--format", "json")
    assert (replay.status, totals(replay.json)) == (0, (1, 0, 0))


def test_not_serialisable_goes_by_declared_type(project):
    with project.work(HANDLES).workspace() as workspace:
        classes = workspace.project.classes
        near = str(project.path("Job"))
        job, batch, loose = (
            not_serialisable(classes, classes.find(name, near))
            for name in ("Job", "Batch", "Loose")
        )
    assert job == [
        ("worker", "`Worker` is an Actor"),
        ("cursor", "`Cursor` declares `handleScope:`"),
    ]
    assert (batch, loose) == ([("job", "in `Job`'s `worker`, `Worker` is an Actor")], [])


@pytest.mark.parametrize(
    ("name", "given", "status", "message"),
    [
        ("Job", "#{#worker => Worker spawn}", 1, "`Job`'s `worker` is not serialisable"),
        ("Batch", "#{#job => (Job worker: nil cursor: nil)}", 1, "`Job`'s `worker` is not"),
        ("Boss", "#{#worker => nil}", 1, "`Boss`'s `worker` is not serialisable"),
        ("Loose", "#{#spares => 1}", 1, "does not declare #spares"),
        ("Loose", "#{#plain => Plain}", 1, "only on a running node"),
        ("Seat", "#{}", 1, "`row` has no default"),
        ("Base", "#{}", 1, "is abstract"),
        ("Stamp", "#{}", 2, "cannot be worked out"),
        ("Loose", "#{#plain => [1]}", 2, "cannot be read"),
        ("Loose", "3", 2, "as a Dictionary"),
        ("Lose", "#{}", 2, "Did you mean `Loose`?"),
    ],
)
def test_pack_refuses_and_leaves_the_file_alone(project, name, given, status, message):
    project.work(
        f"{HANDLES}typed Value subclass: Seat\n  field: row :: Integer\n"
        "abstract Value subclass: Base\nValue subclass: Stamp\n  field: at = DateTime now\n"
    )
    path = project.write("out.etf", "as it was")
    result = project.run("pack", name, given, "-o", "out.etf")
    assert (result.status, path.read_text()) == (status, "as it was")
    assert message in result.err


@pytest.mark.parametrize("name", ["Loose", "Batch", "Boss"])
def test_pack_accepts_what_the_runtime_does_not_grade_or_does_not_meet(project, name):
    assert project.work(HANDLES).run("pack", name, "#{}", "-o", "out.etf").status == 0
    assert project.run("replay", "out.etf").status == 0


@pytest.mark.parametrize("output", ["absent/out.etf", "pipe"])
def test_pack_names_a_file_that_cannot_be_written(project, output):
    os.mkfifo(project.root / "pipe")
    result = project.work(CART_2).run("pack", "Cart", "#{}", "-o", output)
    assert (result.status, f"{output} cannot be written" in result.err) == (2, True)
    assert (project.root / "pipe").is_fifo()
