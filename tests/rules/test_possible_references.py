"""The uses that a rename leaves."""

from tests.support import expect, summary

BEFORE = "Value subclass: Sum\n  field: total = 0\n"
AFTER = (
    "Value subclass: Sum\n  shapeVersion: 2\n  field: amount = 0\n"
    "  class migrateFromV1: old => (old at: #amount put: (old at: #total)) removeKey: #total\n"
)
USER = "Object subclass: Till\n  f: thing => thing total\n"
NOTE = "possible-field-reference Sum total"


def test_it_can_be_changed_or_dismissed_but_never_without_asking():
    (note,) = expect(BEFORE + USER, AFTER + USER, quiet=[NOTE])
    assert [(fix.title, fix.certain) for fix in note.fixes()] == [
        ("Change to `amount`", False),
        ("Dismiss the possible uses of `total` in `Till`", False),
        ("Dismiss the possible uses of `total` everywhere", False),
    ]


def test_it_outlasts_a_commit(project):
    project.commit(BEFORE + USER).commit(AFTER + USER)
    assert [*map(summary, project.findings())] == [NOTE]


def test_a_family_has_one_note_and_one_dismissal():
    before = BEFORE + "Sum subclass: Tip\n" + USER
    tip = AFTER.replace("Value subclass: Sum", "Sum subclass: Tip")
    after = AFTER + tip.replace("  field: amount = 0\n", "") + USER
    assert [*map(summary, expect(before, after))] == [NOTE]


def test_a_transient_class_has_it_too():
    mark = "  // btshape: transient\n"
    expect(BEFORE + mark + USER, BEFORE.replace("total", "amount") + mark + USER, quiet=[NOTE])


def test_an_actor_has_no_accessor_to_leave_behind():
    before, after = (
        each.replace("Value", "Actor").replace("field:", "state:") for each in (BEFORE, AFTER)
    )
    assert expect(before + USER, after + USER) == []


def test_a_dropped_field_raises_no_doubt():
    found = expect(BEFORE + USER, "Value subclass: Sum\n  shapeVersion: 2\n" + USER)
    assert NOTE not in map(summary, found)
