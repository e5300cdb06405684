"""URIs and positions, as this client spells and counts them."""

import os

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from btshape.edits.text import Edit
from btshape.shapes.tree import is_under
from btshape.syntax.nodes import Span
from btshape.syntax.source import Source
from btshape.workspace.files import real_path

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Documents:
    def __init__(self, encoding: str) -> None:
        self.codec, self.unit = _CODECS[encoding]
        self.uris: dict[str, str] = {}  # by path, for every file that the client has named
        self.versions: dict[str, int] = {}
        self._paths: dict[str, str] = {}
        self._folders: dict[str, str] = {}

    def path(self, uri: str) -> str:
        """The real path; the URI itself for a document that is no file."""
        if uri not in self._paths:
            path = to_fs_path(uri) if uri.startswith("file:") else None
            self._paths[uri] = real_path(path) if path and "\0" not in path else uri
        self.uris[self._paths[uri]] = uri
        return self._paths[uri]

    def folder(self, uri: str) -> str:
        path = self.path(uri)
        self._folders[path] = to_fs_path(uri) or path
        return path

    def uri(self, path: str) -> str:
        if path in self.uris:
            return self.uris[path]
        # The client may know the folder by a symbolic link.
        for real, given in self._folders.items():
            if is_under(path, real):
                inside = path.removeprefix(real).lstrip(os.sep)
                return from_fs_path(os.path.join(given, inside)) or path
        return from_fs_path(path) or path

    def offset(self, source: Source, position: types.Position) -> int:
        lines = source.lines
        if position.line >= len(lines.starts):
            return len(source.text)
        encoded = lines.line(position.line).encode(self.codec, "replace")
        units = encoded[: position.character * self.unit]
        return lines.starts[position.line] + len(units.decode(self.codec, "ignore"))

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.lines.position(offset)
        units = source.text[offset - column : offset].encode(self.codec, "replace")
        return types.Position(line, len(units) // self.unit)

    def range(self, source: Source, span: Span) -> types.Range:
        return types.Range(self.position(source, span.start), self.position(source, span.end))

    def location(self, source: Source, span: Span) -> types.Location:
        return types.Location(self.uri(source.path), self.range(source, span))

    def workspace_edit(self, edits: list[Edit], with_versions: bool) -> types.WorkspaceEdit:
        """With versions, the client refuses it for a buffer that has changed meanwhile."""
        changes: dict[str, list[types.TextEdit]] = {}
        for source, span, text in _joined(edits):
            changes.setdefault(source.path, []).append(
                types.TextEdit(self.range(source, span), text)
            )
        if not with_versions:
            return types.WorkspaceEdit({self.uri(path): own for path, own in changes.items()})
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(self._versioned(path), own) for path, own in changes.items()
            ]
        )

    def _versioned(self, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
        version = self.versions.get(path)
        return types.OptionalVersionedTextDocumentIdentifier(uri=self.uri(path), version=version)


def _joined(edits: list[Edit]) -> list[Edit]:
    """Edits that touch become one, so that no client can put them in another order."""
    joined: list[Edit] = []
    for edit in sorted(edits, key=lambda each: (each.source.path, each.span)):
        if joined and joined[-1].source is edit.source and joined[-1].span.end == edit.span.start:
            before = joined.pop()
            edit = Edit(
                edit.source, Span(before.span.start, edit.span.end), before.text + edit.text
            )
        joined.append(edit)
    return joined
