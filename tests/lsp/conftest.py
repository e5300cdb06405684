"""A real server process, driven as each of the two editors."""

import asyncio
import sys

import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities


def edits_by_uri(edit):
    return edit.changes or {each.text_document.uri: each.edits for each in edit.document_changes}


class Editor:
    def __init__(self, client, project, encoding):
        self.client, self.project, self.encoding = client, project, encoding
        self.texts, self.version = {}, 0

    def uri(self, name):
        return name if ":" in name else self.project.path(name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None):
        self.texts[name] = self.project.text(name) if text is None else text
        item = types.TextDocumentItem(self.uri(name), "beamtalk", 0, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        self.texts[name], self.version = text, self.version + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri(name)),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    async def save(self, name, reason=types.TextDocumentSaveReason.Manual):
        params = types.WillSaveTextDocumentParams(self.document(name), reason)
        self.client.text_document_will_save(params)
        self.project.path(name).write_bytes(self.texts[name].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))
        await self.client.text_document_code_lens_async(types.CodeLensParams(self.document(name)))

    async def expect(self, name, *codes, saying=""):
        """Waits until the file's errors and warnings are these. Indexing may yet add to them."""
        for _ in range(1000):
            published = self.client.diagnostics.get(self.uri(name))
            loud = [each for each in published or () if each.severity <= 2]
            if published is not None and sorted(each.code for each in loud) == sorted(codes):
                if all(saying in each.message for each in loud):
                    return loud
            await asyncio.sleep(0.02)
        raise AssertionError(f"{name} has {published}, not {codes}")

    async def messages(self):
        """Waits for a pop-up, which may follow the diagnostics that it speaks of."""
        for _ in range(1000):
            if self.client.messages:
                break
            await asyncio.sleep(0.02)
        return self.client.messages

    def position(self, name, before):
        """Just after the first occurrence of the text."""
        lines = (self.texts[name].partition(before)[0] + before).split("\n")
        codec, unit = ("utf-8", 1) if self.encoding == "utf-8" else ("utf-16-le", 2)
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)

    def at(self, name, before):
        return {"text_document": self.document(name), "position": self.position(name, before)}


@pytest_lsp.fixture(
    params=["neovim", "visual-studio-code"],
    config=ClientServerConfig(server_command=[sys.executable, "-m", "btshape", "server"]),
)
async def client(request, lsp_client: LanguageClient, project):
    lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    lsp_client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
    folder = types.WorkspaceFolder(project.root.as_uri(), "shop")
    capabilities = client_capabilities(request.param)
    params = types.InitializeParams(capabilities, workspace_folders=[folder])
    result = await lsp_client.initialize_session(params)
    lsp_client.editor = Editor(lsp_client, project, result.capabilities.position_encoding)
    yield
    await lsp_client.shutdown_session()
