"""What the client has said that it understands. The server sends nothing beyond that."""

from operator import attrgetter
from typing import Any

from lsprotocol import types

from btshape.features.markdown import as_plain_text


def markup(text: str, is_markdown_understood: bool) -> types.MarkupContent:
    if is_markdown_understood:
        return types.MarkupContent(types.MarkupKind.Markdown, text)
    return types.MarkupContent(types.MarkupKind.PlainText, as_plain_text(text))


class Capabilities:
    def __init__(self, declared: types.ClientCapabilities) -> None:
        def value(name: str) -> Any:
            try:
                return attrgetter(name)(declared)
            except AttributeError:
                return None

        def has(name: str, member: object = None) -> bool:
            return bool(value(name)) if member is None else member in (value(name) or ())

        markdown = types.MarkupKind.Markdown
        diagnostics = "text_document.publish_diagnostics"
        item = "text_document.completion.completion_item"
        symbols = "text_document.document_symbol"
        self.markdown_hover = has("text_document.hover.content_format", markdown)
        self.markdown_completion = has(f"{item}.documentation_format", markdown)
        self.snippets = has(f"{item}.snippet_support")
        self.preselection = has(f"{item}.preselect_support")
        self.related_information = has(f"{diagnostics}.related_information")
        self.code_descriptions = has(f"{diagnostics}.code_description_support")
        self.diagnostic_versions = has(f"{diagnostics}.version_support")
        self.deprecation_tags = has(
            f"{diagnostics}.tag_support.value_set", types.DiagnosticTag.Deprecated
        )
        self.action_literals = has("text_document.code_action.code_action_literal_support")
        self.preferred_actions = has("text_document.code_action.is_preferred_support")
        self.nested_symbols = has(f"{symbols}.hierarchical_document_symbol_support")
        # A client that lists any kinds also copes with the ones that it does not list.
        self.all_document_symbol_kinds = has(f"{symbols}.symbol_kind.value_set")
        self.all_workspace_symbol_kinds = has("workspace.symbol.symbol_kind.value_set")
        self.versioned_edits = has("workspace.workspace_edit.document_changes")
        self.file_watchers = has("workspace.did_change_watched_files.dynamic_registration")
        self.lens_refresh = has("workspace.code_lens.refresh_support")
        self.progress = has("window.work_done_progress")
