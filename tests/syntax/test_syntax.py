import pytest

from btshape.syntax import nodes
from btshape.syntax.members import parse_expression
from btshape.syntax.source import Source
from tests.robustness.targets import CLASS


def shown(node):
    """Fully parenthesised."""
    match node:
        case nodes.Send():
            return (
                f"({' '.join([shown(node.receiver), node.selector, *map(shown, node.arguments)])})"
            )
        case nodes.Literal():
            return repr(node.value)
        case nodes.Name():
            return node.name
        case nodes.FieldAccess():
            return f"{shown(node.receiver)}.{node.name}"
        case nodes.Pattern(kind="name"):
            return node.name
    label = getattr(node, "kind", type(node).__name__.lower())
    return f"{label}[{'; '.join(map(shown, nodes.children(node)))}]"


def outline(members):
    return Source("a.bt", f"Actor subclass: P\n{members}\n").full_outline


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("[a\n - 1]", "block[(a - 1)]"),
        ("[a\n -1]", "block[a; -1]"),
        ('#($", $/, $ )', "list['\"'; '/'; ' ']"),
        ("$//2", "('/' / 2)"),
        ('""""', "'\"'"),
        (
            '"a{b at: "{c at: "k"}"}c"',
            "interpolation['a'; (b at: interpolation[''; (c at: 'k'); '']); 'c']",
        ),
        ("1_000", "(1 _000)"),
        ("16r1e5", "485"),
        ("-16r1F", "-31"),
        ("[a.b. a foo.b]", "block[a.b; (a foo); b]"),
        ("[:x|x]", "block[x]"),
        ("[a\n      foo]", "block[a; foo]"),
        ("#(a b)", "list[(a b)]"),
        ("x match: [1 -> a -> b]", "match[x; arm[literal[1]; (a -> b)]]"),
        ("x match: [1 -> a\n - 2 -> b]", "match[x; arm[literal[1]; ((a - 2) -> b)]]"),
        ("x match: [1 -> a\n -2 -> b]", "match[x; arm[literal[1]; a]; arm[literal[-2]; b]]"),
        ("x match: [Result ok: v when: [v] -> v]", "match[x; arm[constructor[v]; v; v]]"),
        ("x at: 1 match: [2]", "(x at:match: 1 block[2])"),
        ("a + b * c ** d ** e < f", "((a + (b * (c ** (d ** e)))) < f)"),
        ("d at: 1 put: 2 |> keys size + 1 max: 3", "(((((d at:put: 1 2) keys) size) + 1) max: 3)"),
        ("x match: [_ -> 1] |> abs", "(match[x; arm[_; 1]] abs)"),
        ("{a, {b, _}} := {1, 2,}", "assign[tuple[a; tuple[b; _]]; tuple[1; 2]]"),
        ("#[a, ...b] := c", "assign[array[a; rest[]]; c]"),
        ("<<1:8, n:(m)/integer-unit:8, $a/utf8>>", "bits[1; n; m; 'a']"),
        ("#(1 | rest)", "cons[1; rest]"),
        ("shop@Cart new", "(Cart new)"),
    ],
)
def test_expressions(text, tree):
    assert shown(parse_expression(text)) == tree


@pytest.mark.parametrize(
    "members",
    [
        "  f => [n-1]",
        "  f => n-1\n  g => 2",
        "  f => #(1,-2)",
        "  f => #(#+,#-)",
        "  state: x=-1",
        "  f => #=:=",
        '  f => "a{b at: "{c at: "}"}"}c"',
        "  f => [:a:b | a]",
        "  f => [:a :: Integer | Nil | a]",
        "  f => [a = b]",
        '  f => "a" , "b"',
        "  f => #(1 2)",
        "  f => a\n      at: 1\n    put: 2",
        "  f => (a at: 1\n  put: 2)",
        "    f => a\n    g: x => 1",
        "  f => 1\n    g => 2",
        "  f => @expect dnu\n    a b",
        "  state: x = (D new\n    at: 1 put: 2)",
        "  state: x :: shop@Cart",
        "  f => x match: [true -> 1]",
        "  f => #{k => 1}",
        "  f => (a := 1)!",
        "  f => a b; c |> d",
        '  f => "{}"',
        "  f => 4e",
        "  f => 1e999",
        "  f => 'text'",
        "  state: x :: A & B \\ C",
    ],
)
def test_what_the_compiler_refuses(members):
    assert outline(members).faults


@pytest.mark.parametrize(
    ("members", "declared"),
    [
        ("  state: x::Integer=1", "x"),
        ("  f => a\n    at: 1\n    put: 2", "f/1"),
        ("    f => a\n    g => 1", "f/1 g/1"),
        ("  f => a\n  + o => 3", "f/1 +/1"),
        ("  f => a\n  + o", "f/1"),
        ("  f => 1.\n    g => 2", "f/1 g/1"),
        ("  f => 1\n  2", "f/2"),
        ("  f => 1\n2", "f/1"),
        ("  f => [\n1\n]", "f/1"),
        ("  f => a\n    state: x", "f/1"),
        ("  f => a\n  state: x", "x f/1"),
        ("  f => x := Object subclass: #B", "f/1"),
        ("  state: x = D at: 1\n  state: y", "x"),
        ("  state: x = (D at: 1)\n  state: y", "x y"),
        ("  state: x :: Foo\n  class g => 2", "x ^g/1"),
        ("  class => 1\n  class class => 2", "class/1 ^class/1"),
        ("  uses: Q\n  at: i => i", "at:/1"),
        ("  uses: Q(A) excluding: #(#a)\n  uses: x => x", "uses:/1"),
        ("  f: m :: #{#a => A,?#b => B, ...} => m", "f:/1"),
        (
            "  at: i :: Set(A)\n    excluding: b :: A class class: c -> B => i",
            "at:excluding:class:/1",
        ),
        ('  f => "one\n  state: x = 1\n  g => 2"\n  state: y', "y f/1"),
        ("  f => #{\n  Integer => 1\n  }", "f/1"),
        ("  late state: x :: A /* b\n  state: y */ state: z", "x z"),
        ('  f =>\n  @expect dnu, type "why"\n  g => @primitive "g" no_user_code', "f/0 g/1"),
        ("P class >> migrateFromV1: old => old", "^migrateFromV1:/1"),
    ],
)
def test_members(members, declared):
    result = outline(members)
    (found,) = result.classes
    methods = (
        f"{'^' * m.node.class_side}{m.node.selector}/{len(m.node.body)}" for m in found.methods
    )
    assert (" ".join([*(slot.name for slot in found.slots), *methods]), result.faults) == (
        declared,
        [],
    )


@pytest.mark.parametrize(
    "text",
    [
        CLASS,
        (
            "Protocol define: Sized(T)\n  extending: Printable\n  size -> Integer\n  at: i\n"
            "  class new\n"
        ),
        (
            'Protocol define: Loud\n  name -> String\n\n  shout => self name\n    ++ "!"\n'
            "  say: a => a\n"
        ),
        "declare native: lists\n  reverse: list :: List(T) -> List(T)\n  seq: a to: b\n",
        "internal type Id = Integer | #none\nx := 1 2\n",
        "\ufeffValue subclass: P shapeVersion: 16r10 handleScope: #node",
        "#!/usr/bin/env bpftrace\nBEGIN { printf('x'); }\n",
    ],
)
def test_valid_files_are_silent(text):
    assert Source("a.bt", text).faults == []


def test_a_send_of_subclass_as_a_statement_starts_a_class():
    assert [each.name for each in outline("  f =>\n    self subclass: B").classes] == ["P", "B"]


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ("  f => a do: [:b |\n    b", "`[` on line 3 is never closed."),
        ("  f => (a at: 1]", "`(` on line 3 is never closed."),
        ('  f => "half', "The string that opens on line 3 is never closed."),
        ("  f => a +", "`+` must be followed by a value."),
        ("  f => a = b", "`=` is not an operator: write `:=` to assign or `=:=` to compare."),
        ("  f =>\u00a01", "U+00A0 (no-break space) is allowed only in strings and comments."),
        (
            "  f => " + "(" * 64 + "1" + ")" * 64,
            "This is nested too deeply: the limit is 64 levels.",
        ),
        ("  f => " + '"{' * 30_000, "This is nested too deeply: the limit is 64 levels."),
        (
            "  f => 1" + " + 1" * 600,
            "This expression is too long: the limit is 512 messages in a row.",
        ),
    ],
    ids=range(9),
)
def test_an_error_speaks_plainly_and_stays_in_its_member(broken, message):
    result = outline(f'  state: a = ""\n{broken}\n  state: b = "two words"\n  g => "x"')
    assert [fault.message for fault in result.faults] == [message]
    assert [slot.name for slot in result.classes[0].slots] == ["a", "b"]
    assert result.classes[0].methods[-1].node.body


def test_63_parentheses_pass():
    assert outline("  f => " + "(" * 63 + "1" + ")" * 63).faults == []


def test_an_edit_parses_only_its_member():
    before = Source("a.bt", CLASS)
    methods = before.full_outline.classes[0].methods
    after = before.edited(CLASS.replace("#letter", "#note")).full_outline.classes[0].methods
    changed = [
        new.node.selector
        for old, new in zip(methods, after, strict=True)
        if old.node is not new.node
    ]
    assert changed == ["kind"]
