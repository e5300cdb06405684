import pytest

from tests.support import expect, fixed, source

HOOK = "  class migrateFromV1: old => old\n"


@pytest.mark.parametrize(
    ("members", "finding"),
    [
        *(
            (f"  shapeVersion: {bad}\n", "invalid-shape-version")
            for bad in ("0", "-1", '"2"', "2.0", "(2)", "two", "4294967296", "")
        ),
        ("  shapeVersion: 2\n  shapeVersion: 2\n", "duplicate-shape-version"),
        ("  shapeVersion: 2\n  shapeVersion: 5\n", "duplicate-shape-version"),
        ("  state: a = 0\n  shapeVersion: 2\n", "misplaced-shape-version"),
        ("  uses: Printable\n  shapeVersion: 2\n", "misplaced-shape-version"),
        ("  f => 1\n  shapeVersion: 2\n" + HOOK, "misplaced-shape-version"),
        ("  f => 1\n    shapeVersion: 2\n", "misplaced-shape-version"),
        ("  state: a = Set withAll: #()\n  shapeVersion: 2\n", "misplaced-shape-version"),
        (
            "  shapeVersion: 2\n  class migrateFromV1: old -> Dictionary(K, V) => old\n",
            "migration-return-type",
        ),
        ("  shapeVersion: 2\n" + HOOK + HOOK.replace("V1", "V01"), "duplicate-migration"),
        (
            "  shapeVersion: 2\n" + HOOK + "Lamp class >> migrateFromV1: old => old\n",
            "duplicate-migration",
        ),
        (HOOK, "unreachable-migration"),
        ("  shapeVersion: 2\n  class migrateFromV2: old => old\n", "unreachable-migration"),
        *(
            (f"  shapeVersion: 2\n  {header} => #{{}}\n", "not-a-migration")
            for header in (
                "migrateFromV1: old",
                "class migrateFromV0: old",
                "class migrateFromv1: old",
                "class migrateFromV1",
                "class migrateFromV: old",
                "class migrateFromV1: a with: b",
            )
        ),
    ],
)
def test_faults(members, finding):
    expect(f"Actor subclass: Lamp\n{members}", findings=[f"{finding} Lamp"])


@pytest.mark.parametrize(
    "members",
    [
        "  handleScope: #node\n  shapeVersion:\n    007\n",
        "  shapeVersion: 2\n  class migrateFromV1: old -> #{#a => Integer} => old\n",
        "  shapeVersion: 2\n" + HOOK + "  migrateFromV1: old => old\n",
        "  f: builder =>\n    builder\n      shapeVersion: 2\n",
        "  f => ClassBuilder new name: #A;\n    shapeVersion: 2\n",
        "  f => 1\n  shapeVersion: n => n\n",
        "  class migrateFromVault: v => v\n",
    ],
)
def test_silence(members):
    expect(f"Actor subclass: Lamp\n{members}")


def test_a_native_class_has_neither_version_nor_hook():
    expect(
        "Actor subclass: Port native: impl\n  shapeVersion: 2\n" + HOOK,
        findings=["native-shape Port"] * 2,
    )


def test_self_in_a_hook():
    lamp = "Actor subclass: Lamp\n  shapeVersion: 2\n  state: w = 0\n  classState: usual = 40\n"
    hook = "  class migrateFromV1: old => old at: #w put: (old at: #w ifAbsent: [self.usual])\n"
    expect(lamp + hook, findings=["class-variable-in-migration Lamp usual"])


def test_only_the_classes_in_a_cycle_are_reported(project):
    project.commit("B subclass: A\nA subclass: B\nA subclass: C\n")
    assert project.check() == ["inheritance-cycle A", "inheritance-cycle B"]


def test_a_misplaced_clause_moves_up():
    before = "Actor subclass: Lamp // a light\n  state: lit = false\n  shapeVersion: 2\n"
    assert fixed(before, title="Move", show="Lamp") == source("""
        Actor subclass: Lamp // a light
          shapeVersion: 2
          state: lit = false
    """)


def test_hooks_that_wait_for_one_bump_get_one_finding():
    hooks = "  class migrateFromV1: old => old\n  class migrateFromV2: old => old\n"
    (finding,) = expect(f"Actor subclass: Lamp\n{hooks}", findings=["unreachable-migration Lamp"])
    assert finding.message == (
        "`migrateFromV1:` and `migrateFromV2:` never run, because `Lamp` is at version 1. "
        "Write `shapeVersion: 3`."
    )
