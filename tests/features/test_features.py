"""Completion and hover. `‸` marks the cursor."""

import pytest

from btshape.edits.text import Edit, apply
from btshape.features.completion import completions
from btshape.features.hover import hover
from tests.support import history, source

V1 = 'Actor subclass: Cart\n  state: to :: String = ""\n  state: n :: Integer = 0\n'
V2 = (
    'Actor subclass: Cart\n  shapeVersion: 2\n  state: sendTo :: String = ""\n'
    "  state: n :: Float = 0.0\n"
)
HEADING = "class migrateFromV1: old -> Dictionary =>"


def at_cursor(feature, *versions):
    with (
        history(*versions[:-1], versions[-1].replace("‸", "")) as project,
        project.workspace() as workspace,
    ):
        project.work(versions[-1])
        (path,) = (path for path in (project.root / "src").iterdir() if "‸" in path.read_text())
        before, _, after = path.read_text().partition("‸")
        path.write_text(before + after)
        return feature(workspace, workspace.tree.source(str(path)), len(before))


def labels(*versions):
    return [item.label for item in at_cursor(completions, *versions)]


def accept(workspace, file, offset):
    item = completions(workspace, file, offset)[0]
    outdent = [Edit(file, item.surplus_indent, "")] if item.surplus_indent else []
    return apply(file.text, [*outdent, Edit(file, item.span, item.plain_text(file))])


def hovered(*versions):
    found = at_cursor(lambda workspace, *place: hover(workspace.project, *place), *versions)
    return found and found.markdown


@pytest.mark.parametrize(
    "line",
    [
        "‸",
        "  ‸",
        "  cl‸",
        "  class‸",
        "  class ‸",
        "  mig‸",
        "  class mig‸rate",
        "  class migrateFromV1:‸",
    ],
)
@pytest.mark.parametrize(
    ("above", "below"),
    [("", "// end\n"), ("  f => 1\n\n", "\n  g: x => x\n"), ("", "  state: z = 1\n")],
)
def test_the_hook_is_drafted_from_the_difference(line, above, below):
    assert at_cursor(accept, V1, f"{V2}{above}{line}\n{below}") == (
        f"{V2}{above}  {HEADING}\n"
        "    data := (old at: #sendTo put: (old at: #to)) removeKey: #to\n"
        "    data at: #n put: (((data at: #n) isKindOf: Integer)\n"
        "      ifTrue: [(data at: #n) asFloat]\n"
        f"      ifFalse: [(data at: #n)])\n{below}"
    )


@pytest.mark.parametrize(
    "members",
    [
        "  f =>\n    ‸\n    1",
        "  f =>\n    1\n‸\n    2",
        "  f =>\n    1\n    m‸",
        "  f =>\n    1\n    migrated‸",
        "  f =>\n    1\n    mig‸\n    2",
        "  f => [\n  ‸\n  ]",
        '  f => "one\n  mig‸\n  two"',
        "  // mig‸",
        "  /* a\n  mig‸\n  */",
        "  class migrateFromV1: old => old\n  ‸\n// end",
        "  f => #‸a",
    ],
)
def test_nothing_is_offered(members):
    assert labels(V1, V2 + members) == []


@pytest.mark.parametrize("typed", ["", "mig", "cla", "class ", "class mig", "migrateFromV1:"])
@pytest.mark.parametrize("body", ["    1\n    ", "    1\n\n    ", "    a :=\n      1\n      "])
def test_at_the_depth_of_a_body_that_has_ended_the_hook_is_outdented(body, typed):
    above = f"{V2}  f =>\n{body}"
    assert at_cursor(accept, f"{above}{typed}‸") == f"{above.rstrip(' ')}  {HEADING}\n    old\n"


def test_earlier_steps_follow_and_typed_classes_are_annotated():
    text = (
        "typed Actor subclass: Cart\n  shapeVersion: 4\n  class migrateFromV2: old => old\n  mig‸"
    )
    assert labels(text) == [
        f"class migrateFromV{n}: old :: Dictionary -> Dictionary =>" for n in (3, 1)
    ]


def test_the_version_is_offered_in_the_header_only():
    assert labels(V1.replace("Cart\n", "Cart\n  sha‸\n")) == ["shapeVersion:"]
    assert labels(V1 + "  sha‸") == []


def test_keys_in_a_hook_and_fields_after_self():
    assert labels(V1, V2 + "  class migrateFromV1: old => (old at: #‸") == ["#to", "#n", "#sendTo"]
    assert labels(V1 + "Cart subclass: Gift\n  state: paper = 1\n  f => self.‸") == [
        "to",
        "n",
        "paper",
    ]


HOOK = (
    "  /// Renames *to*, see [x](http://y).\n"
    "  class migrateFromV1: old => old at: #sendTo put: (old at: #to) |> removeKey: #n\n"
)


def test_hover_shows_the_chain():
    assert hovered(V1, V2.replace("Cart", "Ca‸rt") + HOOK) + "\n" == source(r"""
        **Cart** · shape version 2

        - v1 → v2: `migrateFromV1:` · `to` → `sendTo`; RETYPE\
          *Renames \*to\*, see \[x\](http\://y).*

        ---

        - Data from v1: **safe**; drops `n`

        ```beamtalk
        sendTo :: String = ""
        n :: Float = 0.0
        ```
    """).replace("RETYPE\\\n", "retypes `n` from `Integer` to `Float`  \n")


@pytest.mark.parametrize(
    "text",
    [
        V2.replace("shapeV", "shape‸V") + HOOK,
        V2 + HOOK.replace("mig", "mi‸g"),
        V2 + HOOK + "Object subclass: Till\n  f: c :: Ca‸rt => c",
    ],
)
def test_the_same_hover_elsewhere(text):
    assert hovered(V1, text).startswith("**Cart** · shape version 2")


def test_hover_on_a_field_and_on_a_hooks_parameter():
    gift = "Cart subclass: Gift\n  f => 1\n"
    assert "// inherited from Cart" in hovered(V1 + gift.replace("Gi", "G‸i"))
    assert hovered(V1, V2 + "  f => self.sen‸dTo").endswith(
        "Declared in `Cart` · in `Cart` since v2"
    )
    text = V2.replace("n: 2", "n: 3") + "  class migrateFromV2: o‸ld => old"
    sure, possible = hovered(V1, V2, text).split("Possibly")
    assert "#n :: Integer | Float" in sure and "#to" in possible and "#sendTo" in possible


def test_no_hover_in_comments_and_strings():
    assert hovered(V1 + "  // Ca‸rt") is hovered(V1 + '  f => "Ca‸rt"') is None


def test_what_is_not_checked_is_never_called_safe():
    text = hovered("Value subclass: Co‸in\n  shapeVersion: 2027010200\n")
    assert "**not checked**: there is no record" in text and "`Binary deserialize:`" in text


def test_hover_names_a_field_that_cannot_be_stored():
    text = "Actor subclass: Worker\nValue subclass: Jo‸b\n  field: by :: Worker\n"
    assert "`by` is not serialisable for storage: `Worker` is an Actor" in hovered(text)
