import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.conftest import edits_by_uri
from tests.support import source

CART = source("""
    Actor subclass: Cart
      state: items :: List = #()
      state: coupon :: String = ""

      count => self.items size
""")
WITHOUT_COUPON = CART.replace('  state: coupon :: String = ""\n', "")
BUMPED = CART.replace("coupon", "voucher").replace("Cart\n", "Cart\n  shapeVersion: 2\n")


@pytest.fixture
async def editor(client, project):
    project.commit(CART + "Cart subclass: GiftCart\n  state: paper = #plain\n")
    client.editor.open("Cart")
    await client.editor.expect("Cart")
    return client.editor


async def test_a_drop_is_reported_and_cleared_in_closed_subclasses_too(editor):
    editor.type("Cart", WITHOUT_COUPON)
    (warning,) = await editor.expect("Cart", "dropped-without-bump", saying="`GiftCart`")
    assert (warning.source, warning.range.end) == ("btshape", editor.position("Cart", ": Cart"))
    await editor.expect("GiftCart", "dropped-without-bump")
    editor.type("Cart", CART)
    await editor.expect("Cart")
    await editor.expect("GiftCart")


async def test_positions_count_in_the_clients_units(editor):
    editor.type("Cart", CART + '  smile => "😀é\u2028" size + ]\n')
    (error,) = await editor.expect("Cart", "syntax-error")
    assert error.range.end == editor.position("Cart", "size + ]")


async def test_a_save_warns_once_and_clears_nothing_until_the_commit(editor, client, project):
    editor.type("Cart", WITHOUT_COUPON)
    for _ in range(3):
        await editor.save("Cart", types.TextDocumentSaveReason.AfterDelay)
    assert [(each.type, each.message) for each in client.messages] == [
        (
            types.MessageType.Warning,
            "btshape: 'Cart' instances lose 'coupon' without a version bump",
        )
    ]
    await editor.save("Cart")
    await editor.expect("Cart", "dropped-without-bump")
    project.commit()
    await editor.expect("Cart")


async def test_an_autosave_is_silent_about_the_field_being_renamed(editor, client):
    for name in ("coupo", "co", "c", "code"):
        editor.type("Cart", CART.replace("coupon", name))
        await editor.save("Cart", types.TextDocumentSaveReason.AfterDelay)
    assert client.messages == []
    await editor.save("Cart")
    assert ["'coupon'" in each.message for each in client.messages] == [True]


async def test_the_warning_of_a_new_class_has_its_fixes_after_the_save(editor, client):
    editor.open("Lamp", "")
    for name in ("lit", "glowing"):
        editor.type("Lamp", f"Actor subclass: Lamp\n  state: {name} = false\n")
        await editor.save("Lamp")
    (warning,) = await editor.expect("Lamp", "dropped-without-bump", saying="ever loaded")
    params = types.CodeActionParams(
        editor.document("Lamp"), warning.range, types.CodeActionContext([])
    )
    actions = await client.text_document_code_action_async(params)
    assert actions[0].title.startswith("Renamed `lit` to `glowing`")
    editor.type("Lamp", "Actor subclass: Lamp\n")
    await editor.save("Lamp")
    await editor.expect("Lamp")
    assert ["ever loaded" in each.message for each in client.messages] == [True]


async def test_a_harmless_save_is_silent(editor, client):
    editor.type("Cart", CART + "  state: note = nil\n")
    await editor.save("Cart")
    assert client.messages == []


async def test_a_bump_that_drops_before_its_hook_is_warned_of(editor, client):
    editor.open("GiftCart")
    editor.type("GiftCart", "Cart subclass: GiftCart\n  shapeVersion: 2\n")
    await editor.save("GiftCart")
    assert client.messages[0].message == (
        "btshape: 'GiftCart' instances lose 'paper' if you reload before writing the hook"
    )


async def test_the_hook_is_completed_as_a_snippet(editor, client):
    editor.type("Cart", BUMPED + "\n  class mig\n")
    params = types.CompletionParams(**editor.at("Cart", "class mig"))
    (item,) = (await client.text_document_completion_async(params)).items
    assert item.label == "class migrateFromV1: old -> Dictionary =>"
    assert item.text_edit.new_text == (
        "migrateFromV1: old -> Dictionary =>\n"
        "  (old at: #voucher put: (old at: #coupon)) removeKey: #coupon$0"
    )


async def test_hover_lens_and_history_show_the_chain(editor, client):
    editor.type("Cart", BUMPED)
    hover = await client.text_document_hover_async(types.HoverParams(**editor.at("Cart", ": Ca")))
    assert "v1 → v2: structural fallback · adds `voucher`; drops `coupon`" in hover.contents.value
    (lens,) = await client.text_document_code_lens_async(
        types.CodeLensParams(editor.document("Cart"))
    )
    assert lens.command.title == "v2 · 0 migrations · faulty"
    uri, name = lens.command.arguments
    request = {"textDocument": {"uri": uri}, "className": name}
    history = await client.protocol.send_request_async("btshape/history", request)
    assert "### Data of v1\n\n- Upgrade: **faulty**" in history.markdown


async def test_quick_fixes_edit_the_whole_family(editor, client):
    editor.type("Cart", CART.replace("coupon", "voucher"))
    (warning,) = await editor.expect("Cart", "dropped-without-bump")
    await editor.expect("GiftCart", "dropped-without-bump")
    params = types.CodeActionParams(
        editor.document("Cart"), warning.range, types.CodeActionContext([])
    )
    actions = await client.text_document_code_action_async(params)
    assert [action.title.split()[0] for action in actions] == ["Renamed", "Drop", "Accept", "Mark"]
    assert edits_by_uri(actions[0].edit).keys() == {editor.uri("Cart"), editor.uri("GiftCart")}


async def test_a_drop_can_be_fixed_from_where_the_field_was(editor, client):
    editor.type("Cart", WITHOUT_COUPON)
    offered = []
    for line in (2, 3):
        cursor = types.Range(types.Position(line, 0), types.Position(line, 0))
        params = types.CodeActionParams(
            editor.document("Cart"), cursor, types.CodeActionContext([])
        )
        offered.append(len(await client.text_document_code_action_async(params)))
    assert offered == [3, 0]


async def test_rename_and_navigation(editor, client):
    place = editor.at("Cart", "self.it")
    prepared = await client.text_document_prepare_rename_async(types.PrepareRenameParams(**place))
    assert prepared.placeholder == "items"
    edit = await client.text_document_rename_async(types.RenameParams(**place, new_name="lines"))
    assert edits_by_uri(edit).keys() == {editor.uri("Cart"), editor.uri("GiftCart")}
    with pytest.raises(JsonRpcException, match="already has a field 'paper'"):
        await client.text_document_rename_async(types.RenameParams(**place, new_name="paper"))
    found = await client.text_document_definition_async(types.DefinitionParams(**place))
    assert found.range.end == editor.position("Cart", "state: items")
    params = types.ReferenceParams(context=types.ReferenceContext(False), **place)
    assert [
        each.range.start.line for each in await client.text_document_references_async(params)
    ] == [4]
    lit = await client.text_document_document_highlight_async(
        types.DocumentHighlightParams(**place)
    )
    assert [each.range.start.line for each in lit] == [1, 4]


async def test_symbols(editor, client):
    params = types.DocumentSymbolParams(editor.document("Cart"))
    (cart,) = await client.text_document_document_symbol_async(params)
    assert [each.name for each in cart.children] == ["items", "coupon", "count"]
    await asyncio.sleep(1)
    found = await client.workspace_symbol_async(types.WorkspaceSymbolParams("gc"))
    assert [each.name for each in found] == ["GiftCart"]


async def test_settings_apply_without_a_restart(editor, client, project):
    editor.type("Cart", WITHOUT_COUPON + "  broken => [\n")
    await editor.expect("Cart", "dropped-without-bump", "syntax-error")
    settings = {"btshape": {"compilerErrors": False}}
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    await editor.expect("Cart", "dropped-without-bump")
    project.settings('severity = { dropped-without-bump = "hint" }')
    await editor.expect("Cart")


async def test_basic_features_can_be_left_to_the_official_server(editor, client):
    settings = {"btshape": {"basicFeatures": False}}
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    field, name = editor.at("Cart", "self.it"), editor.at("Cart", ": Ca")
    in_file = types.DocumentSymbolParams(editor.document("Cart"))
    uses = types.ReferenceParams(context=types.ReferenceContext(True), **name)
    assert not await client.text_document_document_symbol_async(in_file)
    assert not await client.workspace_symbol_async(types.WorkspaceSymbolParams("Cart"))
    assert not await client.text_document_references_async(uses)
    assert not await client.text_document_definition_async(types.DefinitionParams(**name))
    assert await client.text_document_definition_async(types.DefinitionParams(**field))
    assert not (await client.text_document_completion_async(types.CompletionParams(**field))).items


async def test_a_broken_lock_is_announced(editor, client, project):
    lock = project.write("shapes.lock", "format = 3\n")
    await editor.expect(lock.as_uri(), "unreadable-file")
    assert ["Upgrade btshape" in each.message for each in await editor.messages()] == [True]


async def test_a_burst_ends_on_the_newest_text(editor):
    for length in range(len(CART)):
        editor.type("Cart", CART[:length])
    editor.type("Cart", WITHOUT_COUPON + "  a => ]\n  b => ]\n")
    await editor.expect("Cart", "dropped-without-bump", "syntax-error", "syntax-error")


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "file:///c%3A/No%20Such/lamp.bt"])
async def test_documents_without_a_file_are_checked(editor, uri):
    editor.open(uri, "Actor subclass: Lamp\n  shapeVersion: 0\n")
    await editor.expect(uri, "invalid-shape-version")


async def test_a_malformed_request_is_refused_and_the_server_goes_on(editor, client):
    reply = client.protocol.send_request_async("btshape/history", {"nonsense": 1})
    with pytest.raises(JsonRpcException):
        await reply
    editor.type("Cart", WITHOUT_COUPON)
    await editor.expect("Cart", "dropped-without-bump")
    assert client.messages == []


async def test_a_folder_added_later_is_checked(editor, client, tmp_path):
    path = tmp_path / "other" / "lamp.bt"
    path.parent.mkdir()
    path.write_text("Actor subclass: Lamp\n  shapeVersion: 0\n")
    folders = [types.WorkspaceFolder(path.parent.as_uri(), "other")]
    for event, codes in ((folders, []), ["invalid-shape-version"]), (([], folders), []):
        change = types.WorkspaceFoldersChangeEvent(*event)
        client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(change))
        await editor.expect(path.as_uri(), *codes)


@pytest.mark.parametrize(
    ("context", "is_offered"),
    [
        ({}, True),
        ({"only": ["refactor"]}, True),
        ({"only": ["quickfix"]}, False),
        ({"trigger_kind": types.CodeActionTriggerKind.Automatic}, False),
    ],
)
async def test_bump_and_convert_is_offered_when_asked_for(editor, client, context, is_offered):
    cursor = editor.at("Cart", "coupon")["position"]
    params = types.CodeActionParams(
        editor.document("Cart"), types.Range(cursor, cursor), types.CodeActionContext([], **context)
    )
    actions = await client.text_document_code_action_async(params)
    expected = ["Bump `Cart` with its subclasses and convert `coupon`"] if is_offered else []
    assert [action.title for action in actions] == expected
