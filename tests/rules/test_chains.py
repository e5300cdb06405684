"""Realistic chains, with the findings and the verdicts that they must get."""

import pytest

from tests.chains.sources import cart
from tests.support import expect, history

SAFE, FAULTY, UNCHECKED = "safe", "faulty", "not checked"

N = "n :: Integer = 0"
M = "m :: Integer = 0"
TEXT = 's :: String = ""'
DIGITS = 's :: String = "0"'
NOTE = "note :: String | Nil = nil"
LATE = "late token :: String"
ITEMS = "items :: List(Integer) = #()"
STATUS = "status :: #open | #closed = #open"
MIXED = "id :: Integer | String = 0"
RENAME = "(old at: #m put: (old at: #n)) removeKey: #n"
MONEY = "Value subclass: Money\n  field: cents :: Integer = 0\n  field: unit :: Symbol = #eur\n"


def check(versions, findings, verdicts):
    """`findings` leave out the class's name."""
    expect(*versions, findings=[" ".join([c, "Cart", *f]) for c, *f in map(str.split, findings)])
    with history(*versions) as project:
        assert [*project.verdicts("Cart").values()] == verdicts


def steps(**cases):
    """Each case is the fields before, the fields after, a hook, and any findings."""
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


def check_step(case, verdict):
    before, after, hook, *findings = case
    check([cart(1, before), cart(2, after, hook)], findings, [verdict])


@steps(
    rename=(N, M, RENAME),
    rename_without_removing=(N, M, "old at: #m put: (old at: #n)"),
    pipeline=(N, M, "old at: #m put: (old at: #n) |> removeKey: #n"),
    fresh_dictionary=(f"{N}; {TEXT}", f"{M}; {TEXT}", "#{#m => (old at: #n), #s => (old at: #s)}"),
    from_dictionary_new=(N, M, "Dictionary new at: #m put: (old at: #n)"),
    merged=(N, M, "old merge: #{#m => (old at: #n)}"),
    defaults_merged_under=(N, f"{N}; m :: Integer", "#{#m => 1, #n => 1} merge: old"),
    parameter_assigned=(N, M, "old := old at: #m put: (old at: #n)\nold := old removeKey: #n\nold"),
    assigned_in_branch=(N, f"{N}; {M}", "(old at: #n) > 9 ifTrue: [old := old at: #m put: 1]\nold"),
    swap=(f"{N}; {M}", f"{N}; {M}", "(old at: #n put: (old at: #m)) at: #m put: (old at: #n)"),
    deliberate_drop=(N, M, "old removeKey: #n"),
    drop_with_no_addition=(f"{N}; {M}", M, "old"),
    reset_after_removing=(N, N, "(old removeKey: #n) at: #n put: 0"),
    gateway=(N, M, "Erlang maps put: #m value: (Erlang maps get: #n from: old) in: old"),
    gateway_in_parentheses=(N, M, "(Erlang maps) put: #m v: ((Erlang maps) get: #n m: old) m: old"),
    gateway_default=(LATE, TEXT, 'old at: #s put: (Erlang maps get: #token in: old or: "")'),
    gateway_guard=(
        LATE,
        TEXT,
        "(Erlang maps is_key: #token in: old) ifFalse: [^old]\nold at: #s put: (old at: #token)",
    ),
    gateway_update=(N, N, "Erlang maps update_with: #n by: [:v | v * 2] in: old"),
    gateway_selection=(f"{N}; {TEXT}", f"{N}; {M}", "Erlang maps with: #(#n) of: old"),
    if_absent=(LATE, TEXT, 'old at: #s put: (old at: #token ifAbsent: [""])'),
    if_absent_answers=(LATE, TEXT, "old at: #s put: (old at: #token ifAbsent: [^old])"),
    if_present=(LATE, TEXT, "old at: #token ifPresent: [:t | old at: #s put: t] ifAbsent: [old]"),
    negated_guard=(
        LATE,
        TEXT,
        "(old includesKey: #token) not ifTrue: [^old]\nold at: #s put: (old at: #token)",
    ),
    guard_in_a_variable=(
        LATE,
        TEXT,
        "has := old includesKey: #token\n"
        "has ifTrue: [old at: #s put: (old at: #token)] ifFalse: [old]",
    ),
    guard_with_and=(
        LATE,
        f"{LATE}; {M}",
        "((old includesKey: #token) and: [(old at: #token) isEmpty]) ifTrue: [^old at: #m put: 1]\n"
        "old",
    ),
    guard_by_keys=(
        f"{LATE}; {N}; {M}",
        f"{TEXT}; {N}; {M}",
        "(old keys includes: #token) ifTrue: [old at: #s put: (old at: #token)] ifFalse: [old]",
    ),
    guard_by_handler=(LATE, TEXT, 'old at: #s put: ([old at: #token] on: Error do: [:e | ""])'),
    guard_by_pattern=(LATE, TEXT, "old match: [#{#token => t} -> (old at: #s put: t); _ -> old]"),
    handled_conversion=(
        TEXT,
        M,
        "old at: #m put: ([(old at: #s) asInteger] on: Error do: [:e | 0])",
    ),
    ensure=(N, M, f"[{RENAME}] ensure: [nil]"),
    destructuring=(N, M, "#{#n => count} := old\n#{#m => count}"),
    late_stays_absent=(LATE, f"{LATE}; late other :: Integer", "old"),
    if_nil=(NOTE, TEXT, 'old at: #s put: ((old at: #note) ifNil: [""])'),
    nil_guard=(NOTE, TEXT, "v := old at: #note\nv isNil ifTrue: [^old]\nold at: #s put: v trim"),
    nil_guard_read_twice=(
        NOTE,
        TEXT,
        "(old at: #note) =:= nil ifTrue: [^old]\nold at: #s put: (old at: #note)",
    ),
    nil_guard_inside_a_list=(
        NOTE,
        "notes :: List(String) = #()",
        "old at: #notes put: ((old at: #note) ifNil: [#()] ifNotNil: [:v | #(v)])",
    ),
    nil_elements=(
        "items :: List(Integer | Nil) = #()",
        ITEMS,
        "old at: #items put: ((old at: #items) collect: [:each | each ifNil: [0]])",
    ),
    narrowed_in_place=(
        MIXED,
        'id :: String = ""',
        "((old at: #id) isKindOf: String) ifTrue: [^old]\nold at: #id put: (old at: #id) asString",
    ),
    union_converted=(MIXED, 'id :: String = ""', "old at: #id put: (old at: #id) asString"),
    match_on_type=(
        MIXED,
        M,
        "old at: #m put: ((old at: #id) match: [i :: Integer -> i; t :: String -> t size])",
    ),
    match_on_symbols=(
        STATUS,
        M,
        "old at: #m put: ((old at: #status) match: [#open -> 1; #closed -> 2])",
    ),
    match_with_guards=(N, M, "(old at: #n) match: [v when: [v > 0] -> #{#m => v}; _ -> #{}]"),
    look_up_table=(
        STATUS,
        M,
        "old at: #m put: (#{#open => 1, #closed => 2} at: (old at: #status))",
    ),
    look_up_table_with_default=(
        N,
        "size :: #small | #large = #small",
        "old at: #size put: (#{1 => #small} at: (old at: #n) ifAbsent: [#large])",
    ),
    membership_covers_the_union=(
        STATUS,
        STATUS,
        "(#(#open, #closed) includes: (old at: #status)) ifTrue: [old]",
    ),
    opposite_conditions=(N, N, "v := old at: #n\nv > 0 ifTrue: [^old]\nv <= 0 ifTrue: [old]"),
    opposite_conditions_on_two_fields=(
        f"{N}; {M}",
        f"{N}; {M}",
        "(old at: #n) < (old at: #m) ifTrue: [^old]\n(old at: #n) >= (old at: #m) ifTrue: [old]",
    ),
    condition_repeated=(
        N,
        f"{N}; {M}",
        "(old at: #n) > 9 ifTrue: [old := old at: #m put: 1]\n"
        "(old at: #n) > 99 ifTrue: [old at: #m put: (old at: #m) + 1] ifFalse: [old]",
    ),
    range_then_bound=(
        N,
        N,
        "v := old at: #n\n(v between: 1 and: 5) ifFalse: [^old]\nv > 0 ifTrue: [old]",
    ),
    guarded_division=(
        N,
        "share :: Float = 0.0",
        "v := old at: #n\nv =:= 0 ifTrue: [^old]\nold at: #share put: 1 / v",
    ),
    guarded_first=(
        ITEMS,
        M,
        "all := old at: #items\nall isEmpty ifTrue: [^old]\nold at: #m put: all first + all max",
    ),
    whole_division=(N, M, "old at: #m put: ((old at: #n) div: 10)"),
    rounded_quotient=(N, M, "old at: #m put: ((old at: #n) / 10) rounded"),
    total=(ITEMS, M, "old at: #m put: ((old at: #items) inject: 0 into: [:sum :i | sum + i])"),
    split=(TEXT, "tags :: List(String) = #()", 'old at: #tags put: ((old at: #s) splitOn: ",")'),
    split_into_lines=(TEXT, TEXT, r'old at: #s put: ((old at: #s) splitOn: "\n") first'),
    interpolation=(N, TEXT, 'old at: #s put: "no. {old at: #n}"'),
    widened=(N, "n :: Number | Nil = nil", "old"),
    renames_from_a_list=(
        f"{N}; {TEXT}",
        f'{M}; t :: String = ""',
        "#(#(#n, #m), #(#s, #t)) do: [:pair |\n"
        "  old := (old at: pair last put: (old at: pair first)) removeKey: pair first\n]\nold",
    ),
    select_answers_a_dictionary=(f"{N}; {M}", f"{N}; {M}", "old select: [:v | v notNil]"),
    logging_an_error=(N, M, f'Logger error: "migrating"\n{RENAME}'),
    test_that_always_holds=(N, N, "(old at: #n) abs >= 0 ifTrue: [old]"),
    default_that_varies=(N, f"{N}; since = DateTime now", "old"),
    reset_in_one_branch=(
        f"{N}; {M}",
        f"{N}; {M}",
        "(old at: #m) > 0 ifTrue: [old := old at: #n put: 3]\nold",
    ),
    every_value_mapped=(f"{N}; {M}", N, "old collect: [:v | v * 2]"),
    tested_then_mapped=(
        NOTE,
        M,
        "(old at: #note) notNil ifTrue: [old := old at: #m put: 1]\nold collect: [:v | v]",
    ),
    copied_key_by_key=(
        f"{N}; {TEXT}",
        f"{N}; {TEXT}",
        "old keys inject: #{} into: [:new :key | new at: key put: (old at: key)]",
    ),
    answer_from_a_loop=(N, M, "#(#count, #n) do: [:k | old at: k ifPresent: [:v | ^#{#m => v}]]"),
    stored_block=(N, M, "move := [:d | d at: #m put: (d at: #n)]\nmove value: old"),
    old_data_kept_as_a_whole=(N, "legacy :: Dictionary = #{}", "#{#legacy => old}"),
    annotated_local=(N, M, "count :: Integer := old at: #n\n^old at: #m put: count"),
    cascade_of_reads=(N, M, "old at: #m put: (old size; at: #n)"),
)
def test_safe(case):
    check_step(case, SAFE)


@steps(
    misspelt_read=(N, M, "old at: #m put: (old at: #nn)", "missing-key nn"),
    string_key_read=(N, M, 'old at: #m put: (old at: "n")', "missing-key n"),
    read_after_removing=(
        N,
        M,
        "new := old removeKey: #n\nnew at: #m put: (new at: #n)",
        "missing-key n",
    ),
    late_read=(LATE, TEXT, "old at: #s put: (old at: #token)", "missing-key token"),
    nil_test_is_no_guard=(
        LATE,
        TEXT,
        'old at: #s put: ((old at: #token) ifNil: [""])',
        "missing-key token",
    ),
    guard_on_another_key=(
        f"{LATE}; {N}",
        f"{TEXT}; {N}",
        "(old includesKey: #n) ifFalse: [^old]\nold at: #s put: (old at: #token)",
        "missing-key token",
    ),
    guard_the_wrong_way=(
        LATE,
        LATE,
        "(old includesKey: #token) ifTrue: [^old]\nold at: #token put: (old at: #token)",
        "missing-key token",
    ),
    read_in_one_branch=(N, N, "(old at: #n) > 5 ifTrue: [old at: #gone]\nold", "missing-key gone"),
    near_constants_differ=(
        N,
        N,
        "v := old at: #n\nv > -1 ifFalse: [v > -2 ifTrue: [old at: #gone]]\nold",
        "missing-key gone",
    ),
    read_after_tangled_conditions=(
        N,
        f"{N}; {M}",
        "v := old at: #n\nv isEven ifTrue: [v := v + 1]\nv abs > 3 ifTrue: [v := 3]\n"
        "old at: #m put: (old at: #gone)",
        "missing-key gone",
    ),
    late_read_after_tangled_conditions=(
        f"{N}; {LATE}",
        f"{N}; {TEXT}",
        "v := old at: #n\nv abs > 3 ifTrue: [v := 3]\nold at: #s put: (old at: #token)",
        "missing-key token",
    ),
    read_under_ensure=(N, N, "[old at: #gone] ensure: [nil]\nold", "missing-key gone"),
    read_in_a_handler=(N, N, "[old at: #a] on: Error do: [:e | old at: #b]\nold", "missing-key b"),
    gateway_update_needs_the_key=(
        N,
        f"{N}; {M}",
        "Erlang maps update: #m to: 1 in: old",
        "missing-key m",
    ),
    misspelt_write=(N, M, "old at: #mm put: (old at: #n)", "undeclared-key mm"),
    converted_under_the_old_name=(N, M, "old at: #n put: (old at: #n) * 2", "undeclared-key n"),
    string_key_written=(N, M, 'old at: "m" put: (old at: #n)', "undeclared-key m"),
    misspelt_in_a_literal=(N, M, "#{#mm => (old at: #n)}", "undeclared-key mm"),
    misspelt_after_tangled_conditions=(
        N,
        M,
        "v := old at: #n\nv abs > 3 ifTrue: [v := 3]\nold at: #mm put: v",
        "undeclared-key mm",
    ),
    statement=(N, M, "old at: #m put: (old at: #n)\nold removeKey: #n", "discarded-update m"),
    cascade=(N, M, "old at: #m put: (old at: #n); removeKey: #n", "discarded-update m n"),
    cascade_with_yourself=(N, M, "old at: #m put: (old at: #n); yourself", "discarded-update m"),
    statement_in_a_branch=(
        N,
        f"{N}; {M}",
        "(old at: #n) > 1 ifTrue: [old at: #m put: 1]\nold",
        "discarded-update m",
    ),
    statement_in_a_loop=(N, N, "#(#a) do: [:k | old removeKey: k]\nold", "discarded-update"),
    gateway_statement=(
        N,
        f"{N}; {M}",
        "Erlang maps put: #m v: 1 in: old\nold",
        "discarded-update m",
    ),
    wrong_variable_answered=(N, f"{N}; {M}", "new := old at: #m put: 1\nold", "discarded-update m"),
    lone_if_false=(N, N, "(old at: #n) > 0 ifFalse: [old]", "bad-migration-result"),
    lone_if_present=(
        LATE,
        TEXT,
        "old at: #token ifPresent: [:t | #{#s => t}]",
        "bad-migration-result",
    ),
    lone_if_nil=(
        NOTE,
        NOTE,
        '(old at: #note) ifNil: [old at: #note put: ""]',
        "bad-migration-result",
    ),
    lone_branch_on_unknown_code=(N, N, "Flags enabled ifTrue: [old]", "bad-migration-result"),
    answers_a_field=(N, N, "old at: #n", "bad-migration-result"),
    answers_nil_early=(N, N, "(old at: #n) < 0 ifTrue: [^nil]\nold", "bad-migration-result"),
    ends_in_a_loop=(f"{N}; {M}", f"{N}; {M}", "old do: [:v | v]", "bad-migration-result"),
    always_raises=(N, N, 'self error: "no way back"', "bad-migration-result"),
    adds_to_the_key=(N, N, "old at: #n put: (old at: #n + 1)", "migration-raises"),
    divides_by_zero=(N, N, "old at: #n put: ((old at: #n) div: 0)", "migration-raises"),
    forgotten_rename=(N, M, "old", "field-lost n"),
    counting_keys_reads_nothing=(
        f"{N}; {TEXT}",
        f"{M}; {TEXT}",
        "old at: #m put: old keys size",
        "field-lost n",
    ),
    overwritten=(N, N, "old at: #n put: 0", "field-lost n"),
    left_out=(f"{N}; {TEXT}", f"{M}; {TEXT}", "#{#m => (old at: #n)}", "field-lost s"),
    unknown_code_is_not_given_it=(N, M, "old at: #m put: Clock now", "field-lost n"),
    quotient=(N, M, "old at: #m put: (old at: #n) / 10", "wrong-field-type m"),
    quotient_of_an_untyped_field=(
        "n = 0",
        M,
        "old at: #m put: (old at: #n) / 10",
        "wrong-field-type m",
    ),
    not_converted=(N, TEXT, "old at: #s put: (old at: #n)", "wrong-field-type s"),
    nil_arrives=(NOTE, TEXT, "old at: #s put: (old at: #note)", "wrong-field-type s"),
    nil_as_fallback=(
        LATE,
        TEXT,
        "old at: #s put: (old at: #token ifAbsent: [nil])",
        "wrong-field-type s",
    ),
    union_narrowed=(MIXED, 'id :: String = ""', "old", "wrong-field-type id"),
    symbol_not_in_the_union=(
        N,
        STATUS,
        "(old removeKey: #n) at: #status put: #shut",
        "wrong-field-type status",
    ),
    elements=(ITEMS, "items :: List(String) = #()", "old", "wrong-field-type items"),
    no_default=(N, f"{N}; m :: Integer", "old", "field-left-unset m"),
    filled_in_one_branch=(
        N,
        f"{N}; m :: Integer",
        "(old at: #n) > 0 ifTrue: [old at: #m put: 1] ifFalse: [old]",
        "field-left-unset m",
    ),
    no_longer_late=(LATE, "token :: String", "old", "field-left-unset token"),
)
def test_faulty(case):
    check_step(case, FAULTY)


@steps(
    unknown_code=(N, M, "Erlang upgrade convert: old"),
    unknown_code_then_more=(N, M, "(Upgrade convert: old) at: #other put: (Upgrade last)"),
    unknown_value=(N, M, "old at: #m put: (Rates convert: (old at: #n))"),
    unknown_code_with_a_block=(N, M, "old at: #m put: (Retry run: [old at: #n])"),
    unknown_guard=(N, N, "(Checks complete: old) ifTrue: [old at: #gone]\nold"),
    unknown_guard_in_a_block=(N, N, "(Checks passes: [old size]) ifTrue: [old at: #gone]\nold"),
    unknown_guards_that_may_agree=(
        N,
        f"{N}; {M}",
        "Flags new ifTrue: [old := old at: #m put: 1]\nFlags newer ifTrue: [old at: #m]\nold",
    ),
    unknown_type_test=(
        MIXED,
        N.replace("n ::", "id ::"),
        "(Erlang erlang is_integer: (old at: #id)) ifTrue: [old] ifFalse: [old at: #id put: 0]",
    ),
    unknown_check_under_a_handler=(
        N,
        N,
        "ok := [Checks insist: old. true] on: Error do: [:e | false]\n"
        "ok ifTrue: [old at: #gone]\nold",
    ),
    handler_for_some_errors=(
        LATE,
        TEXT,
        'old at: #s put: ([old at: #token] on: TypeError do: [:e | ""])',
    ),
    answer_under_a_handler=(
        LATE,
        TEXT,
        "[^old at: #s put: (old at: #token)] on: Error do: [:e | old]",
    ),
    computed_key=(f"{TEXT}; {N}", f"{TEXT}; {M}", "old at: (old at: #s) asAtom put: 1"),
    conversion_may_raise=(DIGITS, M, "old at: #m put: (old at: #s) asInteger"),
    raises_for_some_data=(N, N, '(old at: #n) < 0 ifTrue: [self error: "corrupt"]\nold'),
    arithmetic_on_an_untyped_field=("n = 0", "m = 0", "old at: #m put: (old at: #n) * 100"),
    untyped_field_gains_a_type=("n = 0", N, "old"),
    untyped_field_compared=(
        "state = nil",
        "state :: Symbol = #new",
        "(old at: #state) =:= 1 ifTrue: [old at: #state put: #open] ifFalse: [old]",
    ),
    undefined_variable=(N, M, "old at: #m put: cou"),
    condition_behind_a_conversion=(
        DIGITS,
        f"{DIGITS}; {M}",
        "old := old at: #m put: (old at: #s) asInteger\n(old at: #s) isEmpty ifFalse: [old]",
    ),
    idle_comparison=(N, N, "v := old at: #n\nv < (v + 1) ifTrue: [old]"),
    related_conditions=(N, N, "v := old at: #n\nv isEven ifTrue: [^old]\nv isOdd ifTrue: [old]"),
    like_sums_differ=(
        N,
        N,
        "v := old at: #n\nv + -1 > 0 ifTrue: [^old]\nv + -2 > 0 ifFalse: [old]",
    ),
    order_of_entries=(
        f"{N}; {M}",
        f"{N}; {M}; last = nil",
        "last := nil\nold keysAndValuesDo: [:k :v | last := k]\nold at: #last put: last",
    ),
    stored_block_that_assigns=(N, M, "move := [old := #{#m => (old at: #n)}]\nmove value\nold"),
)
def test_not_checked(case):
    check_step(case, UNCHECKED)


HELPERS = """
class move: from to: to in: data => (data at: to put: (data at: from)) removeKey: from
class with: key in: data do: block => data at: key ifPresent: block ifAbsent: [data]
class validate: data => data
"""


@pytest.mark.parametrize(
    ("hook", "findings"),
    [
        ("self move: #n to: #m in: old", []),
        ("Cart move: #n to: #m in: old", []),
        ("self with: #n in: old do: [:v | ^#{#m => v}]", []),
        (f"self validate: old\n{RENAME}", []),
        ("self move: #nn to: #m in: old", ["missing-key nn"]),
        ("self move: #n to: #mm in: old", ["undeclared-key mm"]),
        ("self move: #n to: #m in: old\nold", ["discarded-update n"]),
    ],
)
def test_class_side_helpers_are_followed(hook, findings):
    check([cart(1, N), cart(2, M, hook, extra=HELPERS)], findings, [FAULTY if findings else SAFE])


@pytest.mark.parametrize(
    ("hook", "findings"),
    [
        ("Base migrateFromV1: old", []),
        ("super migrateFromV1: old", []),
        ("old", ["field-lost n"]),
    ],
)
def test_an_ancestors_step_runs_only_when_called(hook, findings):
    base = "abstract Actor subclass: Base\n"
    before = f"{base}  state: {N}\n" + cart(1, TEXT, kind="Base")
    after = f"{base}  shapeVersion: 2\n  state: {M}\n  class migrateFromV1: old => {RENAME}\n"
    after += cart(2, TEXT, hook, kind="Base")
    check([before, after], findings, [FAULTY if findings else SAFE])


@pytest.mark.parametrize(
    ("value", "findings"),
    [
        ("Money cents: (old at: #n) unit: #usd", []),
        ("Money new: #{#cents => (old at: #n)}", []),
        ("Money new withCents: (old at: #n)", []),
        ("(Money cents: (old at: #n) unit: #usd) cents", ["wrong-field-type price"]),
        ("Money new", ["field-lost n"]),
    ],
)
def test_values_are_built_and_read(value, findings):
    after = cart(2, "price :: Money = Money new", f"old at: #price put: ({value})")
    check([MONEY + cart(1, N), MONEY + after], findings, [FAULTY if findings else SAFE])


def test_a_value_is_no_result():
    after = cart(2, M, "Cart m: (old at: #n)", kind="Value")
    check([cart(1, N, kind="Value"), after], ["bad-migration-result"], [FAULTY])


@pytest.mark.parametrize(
    ("kind", "field", "findings"),
    [
        ("typed Actor", "m :: Integer | Nil", ["field-left-unset m"]),
        ("typed Actor", "late m :: Integer", []),
        ("Actor", "m :: Integer | Nil", []),
        ("Actor", "m", []),
    ],
)
def test_only_a_typed_class_insists_on_a_default(kind, field, findings):
    versions = [cart(1, N, kind=kind), cart(2, f"{N}; {field}", kind=kind)]
    check(versions, findings, [FAULTY if findings else SAFE])


K = "k :: Integer = 0"
RENAME_AGAIN = "(old at: #k put: (old at: #m)) removeKey: #m"
RENAME_BACK = "(old at: #n put: (old at: #m)) removeKey: #m"
FILL = "old at: #m put: 1"


@steps(
    two_renames=([N, M, K], [RENAME, RENAME_AGAIN], [], [SAFE, SAFE]),
    there_and_back=([N, M, N], [RENAME, RENAME_BACK], [], [SAFE, SAFE]),
    gap_then_rename=([N, f"{N}; {TEXT}", f"{M}; {TEXT}"], [None, RENAME], [], [SAFE, SAFE]),
    nothing_is_defaulted_between=(
        [N, f"{N}; {M}", f"{N}; {K}"],
        [None, RENAME_AGAIN],
        ["missing-key m"],
        [FAULTY, SAFE],
    ),
    filled_then_read=([N, f"{N}; {M}", f"{N}; {K}"], [FILL, RENAME_AGAIN], [], [SAFE, SAFE]),
    second_rename_forgotten=([N, M, K], [RENAME, "old"], ["field-lost m"], [FAULTY, FAULTY]),
    read_kept_then_lost=(
        [N, f"{N}; {M}", f"{K}; {M}"],
        ["old at: #m put: (old at: #n)", "old"],
        ["field-lost n"],
        [FAULTY, FAULTY],
    ),
    second_step_reads_the_first_name=(
        [N, M, K],
        [RENAME, "old at: #k put: (old at: #n)"],
        ["missing-key n"],
        [FAULTY, FAULTY],
    ),
    key_for_the_next_step=(
        [N, N, f"{N}; {M}"],
        ["old at: #hint put: 1", "old at: #m put: (old at: #hint ifAbsent: [0])"],
        [],
        [SAFE, SAFE],
    ),
    old_name_comes_back=(
        [N, M, f"{M}; {N}"],
        ["old at: #m put: (old at: #n)", None],
        ["reused-field-name n"],
        [FAULTY, SAFE],
    ),
    old_name_was_removed=([N, M, f"{M}; {N}"], [RENAME, None], [], [SAFE, SAFE]),
    old_name_is_reset=(
        [f"{N}; {M}", M, f"{M}; {N}"],
        [None, "old at: #n put: 0"],
        [],
        [SAFE, SAFE],
    ),
    conversion_forgotten_early=(
        [N, 'n :: String = ""', 'n :: String = ""; k = 0'],
        ["old", None],
        ["wrong-field-type n"],
        [FAULTY, SAFE],
    ),
    condition_carries_over=(
        [N, f"{N}; late m :: Integer", f"{N}; late m :: Integer"],
        [
            "(old at: #n) > 0 ifTrue: [old at: #m put: 1] ifFalse: [old]",
            "(old at: #n) > 0 ifTrue: [old at: #m]\nold",
        ],
        ["missing-key m"],
        [SAFE, FAULTY],
    ),
    unknown_first_step=([N, M, K], ["Upgrade convert: old", RENAME_AGAIN], [], [UNCHECKED, SAFE]),
)
def test_three_versions(case):
    shapes, hooks, findings, verdicts = case
    versions = [
        cart(number, fields, *hooks[: number - 1]) for number, fields in enumerate(shapes, 1)
    ]
    check(versions, findings, verdicts)


@pytest.mark.parametrize(
    ("hook", "findings"),
    [
        ("old at: #m put: (old at: #a) + (old at: #b)", []),
        ("(old includesKey: #a) ifTrue: [^old]\n(old includesKey: #b) ifTrue: [old]", []),
        ("old at: #mm put: (old at: #a) + (old at: #b)", ["undeclared-key mm"]),
        ("old at: #m put: (old at: #a); removeKey: #a", ["discarded-update m a"]),
        ("(old at: #a) > (old at: #b) ifTrue: [old]", ["bad-migration-result"]),
        ("old at: #m put: (old at: #a) asString", ["wrong-field-type m"]),
    ],
)
def test_a_hook_with_no_record_is_never_safe(hook, findings):
    check([cart(2, M, hook)], findings, [FAULTY if findings else UNCHECKED])


def test_an_accepted_loss_does_not_make_an_unset_field_safe():
    after = cart(2, "m :: Integer", "old", extra="// btshape: ignore field-lost #n -- unused")
    check([cart(1, N), after], [], [UNCHECKED])


@pytest.mark.parametrize(
    ("hooks", "dropped"),
    [
        ([RENAME, "old removeKey: #m"], ["m"]),
        (["old collect: [:v | v]", None], ["n"]),
    ],
)
def test_the_verdict_names_what_is_dropped(hooks, dropped):
    with history(cart(1, N), cart(2, M, hooks[0]), cart(3, "", *hooks)) as project:
        (shown,) = project.run("show", "Cart", "--format", "json").json["classes"]
        assert shown["verdicts"][0]["dropped"] == dropped


@pytest.mark.parametrize(
    ("example", "findings"),
    [
        ("Cart migrateFromV1: #{#n => 3}  // => #{#m => 3}", []),
        ("Cart migrateFromV1: #{#n => 3}  // => #{#m => 3.0}", ["example-mismatch"]),
        ("Cart migrateFromV1: #{}  // => ERROR", []),
        ("Cart migrateFromV1: #{}  // => #{#m => 0}", ["example-mismatch"]),
        ('Cart migrateShape: #{#n => 3} from: 1  // => #{#s => "", #m => 3}', []),
        ("Cart migrateShape: #{#n => 3} from: 1  // => #{#m => 3}", ["example-mismatch"]),
        ("Cart migrateFromV1: #{#n => Clock now}  // => #{#m => 3}", []),
    ],
)
def test_examples(example, findings):
    after = cart(2, f"{M}; {TEXT}", RENAME).replace("  class", f"  /// {example}\n  class")
    check([cart(1, N), after], findings, [SAFE])


@pytest.mark.parametrize("edited", ["Cart", "Moves"])
def test_a_remembered_step_notices_that_its_helper_changed(edited):
    def version(key):
        helper = f"class move: data => data at: #m put: (data at: {key})"
        if edited == "Cart":
            return cart(2, M, "self move: old", extra=helper)
        return f"Object subclass: Moves\n  {helper}\n" + cart(2, M, "Moves move: old")

    with history(cart(1, N), version("#n")) as project:
        assert project.check() == []
        assert project.work(version("#gone")).check() == ["missing-key Cart gone"]
        assert project.work(version("#n")).check() == []


def test_a_list_of_unknown_elements_is_not_called_a_list_of_strings(project):
    project.commit("Actor subclass: Cart\n  state: tags :: List = #()\n")
    project.work(
        "Actor subclass: Cart\n  shapeVersion: 2\n  state: tags :: List(String) = #()\n"
        "  class migrateFromV1: old => old at: #tags put: ((old at: #tags) collect: [:t | t])\n"
    )
    assert project.verdicts("Cart") == {1: "not checked"}


@pytest.mark.parametrize(
    "loop",
    [
        "[a > 0] whileTrue: [s := s + a. a := a - 1. s > 4 ifTrue: [^#{#r => s}]]",
        '1 to: a do: [:i | s := s + i. s > 4 ifTrue: [Logger info: "big"]]',
        "n := #(1, a) inject: 0 into: [:m :x | s := s + x. m + 1]",
    ],
)
def test_assignments_that_the_real_compiler_mishandles_are_not_called_safe(project, loop):
    project.commit("Actor subclass: Cart\n  state: a :: Integer = 0\n").work(
        "Actor subclass: Cart\n  shapeVersion: 2\n  state: r :: Integer = 0\n"
        "  class migrateFromV1: old =>\n    a := old at: #a\n    s := 0\n"
        f"    {loop}\n    #{{#r => s + a}}\n"
    )
    assert project.verdicts("Cart") == {1: "not checked"}
