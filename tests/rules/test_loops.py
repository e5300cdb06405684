"""Loops over stored collections, assignments in blocks, and the Erlang gateway."""

from tests.rules.test_chains import FAULTY, ITEMS, NOTE, SAFE, TEXT, UNCHECKED, M, check_step, steps

COUNTS = "counts :: Dictionary(String, Integer) = #{}"
READ_ITEMS = "items := old at: #items\n"
READ_COUNTS = "counts := old at: #counts\n"


@steps(
    total=(ITEMS, M, "sum := 0\n(old at: #items) do: [:i | sum := sum + i]\n#{#m => sum}"),
    what_select_has_tested_holds_later=(
        ITEMS,
        ITEMS,
        "#{#items => (((old at: #items) select: [:i | i > 0]) collect: [:i | 60 div: i])}",
    ),
    own_keys=(COUNTS, M, READ_COUNTS + "#{#m => (counts keys collect: [:k | counts at: k]) sum}"),
    own_keys_of_an_updated_copy=(
        COUNTS,
        COUNTS,
        READ_COUNTS
        + "#{#counts => (counts keys inject: counts into: [:d :k | d at: k put: (d at: k) + 1])}",
    ),
    index_from_zero_plus_one=(
        ITEMS,
        M,
        READ_ITEMS + "#{#m => ((0 to: items size - 1) collect: [:i | items at: i + 1]) sum}",
    ),
    count_that_is_not_negative=(
        ITEMS,
        ITEMS,
        READ_ITEMS + "#{#items => (items drop: (items size - 3 max: 0))}",
    ),
    at_least_one_round=(
        ITEMS,
        M,
        READ_ITEMS + "items isEmpty ifTrue: [^#{#m => 0}]\n"
        "#{#m => (items inject: nil into: [:best :i | best ifNil: [i] ifNotNil: [best max: i]])}",
    ),
    counting_up_to_a_limit=(
        ITEMS,
        M,
        READ_ITEMS + "m := 0\n[m < items size] whileTrue: [m := m + 2]\n#{#m => m}",
    ),
    pair_as_total=(
        ITEMS,
        M,
        "#{#m => ((old at: #items) inject: #(0, 0) into: [:p :i | #(p first + i, p last)]) first}",
    ),
)
def test_safe(case):
    check_step(case, SAFE)


@steps(
    values_of_another_type=(
        COUNTS,
        COUNTS,
        "#{#counts => ((old at: #counts) collect: [:n | n / 2])}",
        "wrong-field-type counts",
    ),
    nil_among_the_elements=(
        ITEMS,
        ITEMS,
        "#{#items => ((old at: #items) collect: [:i | i > 0 ifTrue: [i] ifFalse: [nil]])}",
        "wrong-field-type items",
    ),
    no_round_at_all=(
        ITEMS,
        M,
        "#{#m => ((old at: #items) inject: nil into: [:last :i | i])}",
        "wrong-field-type m",
    ),
    misspelt_key_in_the_block=(
        ITEMS,
        ITEMS,
        "#{#items => ((old at: #items) collect: [:i | i * (old at: #rate)])}",
        "missing-key rate",
    ),
    discarded_sort=(
        ITEMS,
        ITEMS,
        READ_ITEMS + "items sort\n#{#items => items}",
        "discarded-update",
    ),
    gateway_makes_text=(
        ITEMS,
        ITEMS,
        "#{#items => (Erlang maps get: #items from: old)}",
        "wrong-field-type items",
    ),
)
def test_faulty(case):
    check_step(case, FAULTY)


@steps(
    assignment_in_if_nil=(NOTE, TEXT, 's := old at: #note\ns ifNil: [s := ""]\n#{#s => s}'),
    assignment_in_a_nested_conditional=(
        ITEMS,
        M,
        READ_ITEMS + "m := 0\nitems size > 0 ifTrue: [items size > 1 ifTrue: [m := 1]]\n#{#m => m}",
    ),
    assignment_in_a_nested_loop=(
        ITEMS,
        M,
        READ_ITEMS + "m := 0\nitems do: [:i | items do: [:j | m := m + j]]\n#{#m => m}",
    ),
    loop_that_may_not_end=(
        ITEMS,
        M,
        READ_ITEMS + "m := 0\n[m < items size] whileTrue: [m := m * 2]\n#{#m => m}",
    ),
    limit_that_moves_too=(
        ITEMS,
        M,
        "n := (old at: #items) size\nm := 0\n"
        "[m < n] whileTrue: [m := m + 1. n := n + 1]\n#{#m => m}",
    ),
    two_elements_are_not_one=(
        ITEMS,
        "out = nil",
        "big := (old at: #items) collect: [:i | i * 2]\n"
        "#{#out => (big collect: [:a | big collect: [:b | a =:= 14 ifTrue: [1 div: b - 6]]])}",
    ),
)
def test_not_checked(case):
    check_step(case, UNCHECKED)
