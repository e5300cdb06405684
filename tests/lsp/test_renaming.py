"""Renames and their aftermath, over the protocol."""

import pytest
from lsprotocol import types

from btshape.edits.text import Edit
from btshape.lsp.documents import Documents
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from tests.lsp.conftest import edits_by_uri

SUM = "Value subclass: Sum\n  field: total = 0\n  twice => self.total * 2\n"
TIP = "Sum subclass: Tip\n  half => self total / 2\n"


@pytest.fixture
async def editor(client, project):
    project.commit(SUM + TIP)
    client.editor.open("Sum")
    await client.editor.expect("Sum")
    return client.editor


async def rename(editor):
    params = types.RenameParams(**editor.at("Sum", "field: to"), new_name="amount")
    return await editor.client.text_document_rename_async(params)


async def actions_on(editor, line):
    cursor = types.Range(types.Position(line, 0), types.Position(line, 0))
    params = types.CodeActionParams(editor.document("Sum"), cursor, types.CodeActionContext([]))
    return await editor.client.text_document_code_action_async(params)


def lines_edited(editor, edit, name):
    return [each.range.start.line for each in edits_by_uri(edit)[editor.uri(name)]]


async def test_a_rename_reads_closed_files_again(editor, project):
    project.write("src/Tip.bt", "\n" * 5 + TIP)
    project.write("src/New.bt", "Object subclass: New\n  f => Sum new total\n")
    edit = await rename(editor)
    assert min(lines_edited(editor, edit, "Tip")) == 5
    assert lines_edited(editor, edit, "New") == [1]


async def test_a_quick_fix_reads_closed_files_again(editor, project):
    editor.type("Sum", SUM.replace("total", "amount"))
    await editor.expect("Tip", "dropped-without-bump", "stale-field-reference")
    project.write("src/Tip.bt", "\n" * 5 + TIP)
    first, *_ = await actions_on(editor, 0)
    assert min(lines_edited(editor, first.edit, "Tip")) == 5


async def test_one_action_changes_every_stale_use(editor):
    editor.type("Sum", SUM.replace("field: total", "field: amount"))
    await editor.expect("Sum", "dropped-without-bump", "stale-field-reference")
    actions = {each.title: each.edit for each in await actions_on(editor, 2)}
    edit = actions["Change all 2 uses of `total` to `amount`"]
    assert (lines_edited(editor, edit, "Sum"), lines_edited(editor, edit, "Tip")) == ([2], [1])


async def test_what_is_left_is_announced(editor, project):
    project.write("src/Till.bt", "Object subclass: Till\n  f: thing => thing total\n")
    await rename(editor)
    (told,) = await editor.messages()
    assert "left 1 possible use of 'total'" in told.message


def test_edits_carry_the_versions_of_open_documents():
    documents = Documents("utf-16")
    documents.versions["/open.bt"] = 7
    edits = [Edit(Source(path, "a"), Span(0, 1), "b") for path in ("/closed.bt", "/open.bt")]
    changes = documents.workspace_edit(edits, with_versions=True).document_changes
    assert [each.text_document.version for each in changes] == [None, 7]
    assert len(documents.workspace_edit(edits, with_versions=False).changes) == 2
