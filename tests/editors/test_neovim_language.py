"""What the Neovim plugin does without the server: filetype, syntax, indent and help."""

import shutil

import pytest

from .project import CART
from .tools import REPOSITORY
from .waiting import eventually, eventually_contains

TRACER = "tracepoint:syscalls:sys_enter_openat { @opens[comm] = count(); }\n"

WELL_INDENTED = """\
/// A till.
typed Actor subclass: Till
  shapeVersion: 2
  state: takings :: List = #()

  // === Selling ===

  /// Rings up one sale.
  sell: price :: Integer -> Integer =>
    // A bracket in text opens nothing: [
    marks := #($[, "(", #'{')
    price < 0 ifTrue: [
      ^self error: "negative"
    ] ifFalse: [
      self.takings
        inject: price
        into: [:sum :each |
          sum + each
        ]
    ]
    tag := #at:put:
    price

  isEmpty => self.takings isEmpty

  class migrateFromV1: old :: Dictionary -> Dictionary =>
    old at: #takings put: (old at: #sales)
      |> removeKey: #sales

Till class >> standard =>
  self spawn
"""

HIGHLIGHTED = """\
sealed Value subclass: Label
  shapeVersion: 16r10
  field: text = "say ""{self.mood at: "key"}"" twice" // why
  /// Quotes.
  class quote => $" printString
  marks => #(#at:put:, #'odd one', nil)
"""


@pytest.fixture
def nvim(start_neovim, environment):
    return start_neovim(environment | {"PATH": ""})


@pytest.mark.parametrize(
    ("text", "in_package", "filetype"),
    [
        (CART, False, "beamtalk"),
        ("// A licence\n\nProtocol define: Priced\n  price\n", False, "beamtalk"),
        ("", True, "beamtalk"),
        ("", False, "bpftrace"),
        (TRACER, False, "bpftrace"),
        (TRACER, True, "bpftrace"),
        ("#!/usr/bin/env bpftrace\ninterval:s:1 { exit(); }\n", True, "bpftrace"),
    ],
)
def test_beamtalk_is_told_from_bpftrace(nvim, tmp_path, text, in_package, filetype):
    if in_package:
        (tmp_path / "beamtalk.toml").touch()
    (tmp_path / "sample.bt").write_text(text)
    nvim.edit(tmp_path / "sample.bt")
    assert nvim.lua("vim.bo.filetype") == filetype


def test_highlighting(nvim, project):
    nvim.edit(project.write("label.bt", HIGHLIGHTED))

    def group_at(text):
        line, column = nvim.lua("vim.fn.searchpos('\\\\C\\\\V' .. ..., 'cnw')", text)
        group = nvim.lua(f"vim.fn.synIDattr(vim.fn.synID({line}, {column}, 1), 'name')")
        return group.removeprefix("beamtalk")

    expected = {
        "sealed": "Modifier",
        "subclass:": "Definition",
        "Label": "ClassName",
        "shapeVersion:": "Clause",
        "r10": "Number",
        "field:": "Slot",
        "text": "SlotName",
        "say": "String",
        "mood": "Field",
        "key": "String",
        "twice": "String",
        "why": "Comment",
        "Quotes": "DocComment",
        "class quote": "Modifier",
        "quote": "Method",
        '$"': "Character",
        "printString": "",
        "marks": "Method",
        "put:": "Symbol",
        "one'": "Symbol",
        "nil": "Constant",
    }
    assert {text: group_at(text) for text in expected} == expected


def test_reindenting_restores_the_layout(nvim, project):
    shifted = "".join(" " + line.lstrip(" ") for line in WELL_INDENTED.splitlines(keepends=True))
    nvim.edit(project.write("till.bt", shifted))
    nvim.run("normal! gg=G")
    assert nvim.text() == WELL_INDENTED


def test_reindenting_leaves_the_inside_of_a_string_alone(nvim, project):
    text = 'Object subclass: Sign\n  text =>\n    "one\n       two ["\n  size => 2\n'
    nvim.edit(project.write("sign.bt", text))
    nvim.run("normal! gg=G")
    assert nvim.text() == text


def test_a_class_is_indented_as_it_is_typed(nvim, project):
    nvim.edit(project.path("new.bt"))
    nvim.type("i" + "<CR>".join(line.strip() for line in CART.splitlines()) + "<Esc>")
    eventually(nvim.text, CART.__eq__)


def test_a_blank_line_after_a_continued_assignment_ends_the_method(nvim, project):
    nvim.edit(project.write("box.bt", "Object subclass: Box\n"))
    nvim.type("osize =><CR>a :=<CR>1<CR><CR>next<Esc>")
    eventually_contains(nvim.text, "  size =>\n    a :=\n      1\n\n  next\n")


def test_commenting_a_line(nvim, project):
    nvim.edit(project.path("cart.bt"))
    nvim.run("2normal gcc")
    assert "\n  // state: items" in nvim.text()


def test_help_opens_when_the_repository_is_the_plugin(nvim):
    nvim.run("help btshape")
    assert nvim.lua("vim.fn.expand('%:t')") == "btshape.txt"


def test_the_help_tags_are_current(nvim, tmp_path):
    doc = REPOSITORY / "editors" / "nvim" / "doc"
    shutil.copy(doc / "btshape.txt", tmp_path)
    nvim.run(f"helptags {tmp_path}")
    assert (doc / "tags").read_text() == (tmp_path / "tags").read_text()
