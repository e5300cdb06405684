"""Handlers for what the editor asks, each a translation of one feature's plain data."""

from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from btshape.analysis.project import ProjectAnalysis
from btshape.edits.text import Fix
from btshape.features import hover, navigation, rename, symbols
from btshape.features.actions import Action, quick_fixes
from btshape.features.completion import completions
from btshape.features.cursor import class_at, word_at
from btshape.features.field_conversion import field_conversions
from btshape.features.presave import pop_up, with_quotes
from btshape.features.squashing import squashes
from btshape.features.stale_uses import with_changes_everywhere
from btshape.features.symbols import SymbolKind
from btshape.inference.uses import Use
from btshape.lsp.capabilities import markup
from btshape.lsp.completion_items import completion_list
from btshape.lsp.rehearsing import Reply, start_rehearsal
from btshape.lsp.server import Server
from btshape.rules.catalog import RULES
from btshape.session.freshness import read_again, read_everything
from btshape.syntax.source import Source

_SYMBOL_KINDS = {
    SymbolKind.CLASS: types.SymbolKind.Class,
    SymbolKind.FIELD: types.SymbolKind.Field,
    SymbolKind.METHOD: types.SymbolKind.Method,
    SymbolKind.ALIAS: types.SymbolKind.TypeParameter,
    SymbolKind.PROTOCOL: types.SymbolKind.Interface,
}


def _at(ls: Server, params: Any) -> tuple[ProjectAnalysis, Source, int]:
    source = ls.source(params.text_document.uri) or Source("", "")
    return ls.session.workspace.project, source, ls.documents.offset(source, params.position)


def _symbol_kind(symbol: symbols.Symbol, are_all_understood: bool) -> types.SymbolKind:
    kind = _SYMBOL_KINDS[symbol.kind]
    return kind if are_all_understood or kind <= types.SymbolKind.Array else types.SymbolKind.Class


def on_hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    project, source, offset = _at(ls, params)
    found = hover.hover(project, source, offset)
    if found is None:
        return None
    contents = markup(found.markdown, ls.understands.markdown_hover)
    return types.Hover(contents, ls.documents.range(source, found.span))


def on_completion(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    if ls.source(params.text_document.uri) is None:
        return types.CompletionList(is_incomplete=False, items=[])
    _, source, offset = _at(ls, params)
    offers = completions(ls.session.workspace, source, offset, ls.settings["basicFeatures"])
    return completion_list(ls, source, offers)


def on_code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if not ls.understands.action_literals:
        return []
    actions = []
    if _is_wanted(types.CodeActionKind.QuickFix, params.context):
        actions += _quick_fixes(ls, params)
    # An editor that asks at every move of the cursor would light its bulb on every field.
    is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    if _is_wanted(types.CodeActionKind.RefactorRewrite, params.context) and not is_automatic:
        actions += _rewrites(ls, params)
    return actions


def _is_wanted(kind: types.CodeActionKind, context: types.CodeActionContext) -> bool:
    kinds = ("", kind.value, kind.value.partition(".")[0])
    return not context.only or any(each in kinds for each in context.only)


def _rewrites(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    def drafted() -> list[Fix]:
        source = ls.source(params.text_document.uri) or Source("", "")
        place = (ls.session.workspace.project, source, params.range.start.line)
        return [*field_conversions(*place), *squashes(*place)]

    fixes = drafted()
    if fixes and ls.session.tree.is_provisional:  # some subclasses or callers may not be known yet
        read_everything(ls.session, ls.documents.path(params.text_document.uri))
        fixes = drafted()
    if read_again(ls.session, {edit.source.path for fix in fixes for edit in fix.edits}):
        fixes = drafted()
    return [
        types.CodeAction(
            title=fix.title,
            kind=types.CodeActionKind.RefactorRewrite,
            edit=ls.documents.workspace_edit(fix.edits, ls.understands.versioned_edits),
        )
        for fix in fixes
    ]


def _quick_fixes(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    path = ls.documents.path(params.text_document.uri)
    lines = range(params.range.start.line, params.range.end.line + 1)
    return [
        types.CodeAction(
            title=action.fix.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[ls.diagnostic(finding) for finding in action.findings],
            is_preferred=action.is_preferred if ls.understands.preferred_actions else None,
            edit=ls.documents.workspace_edit(action.fix.edits, ls.understands.versioned_edits),
        )
        for action in _fresh_actions(ls, path, lines)
    ]


def _fresh_actions(ls: Server, path: str, lines: range) -> list[Action]:
    """They are worked out again if a closed file that they edit has changed on disk."""
    actions = _actions(ls, path, lines)
    edited = {edit.source.path for action in actions for edit in action.fix.edits}
    return _actions(ls, path, lines) if read_again(ls.session, edited) else actions


def _actions(ls: Server, path: str, lines: range) -> list[Action]:
    actions = quick_fixes(ls.session.findings(path), lines)
    return with_changes_everywhere(ls.session.workspace.project, actions)


def _refusal(reason: Exception) -> JsonRpcException:
    return JsonRpcException(with_quotes(str(reason)), types.LSPErrorCodes.RequestFailed)


def on_prepare_rename(
    ls: Server, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    try:
        target = rename.renamable(*_at(ls, params))
    except rename.RenameRefused as reason:
        raise _refusal(reason) from None
    if target is None:
        return None
    use, _ = target
    return types.PrepareRenamePlaceholder(ls.documents.range(use.source, use.span), use.name)


def on_rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    read_everything(ls.session, ls.documents.path(params.text_document.uri))
    try:
        target = rename.renamable(*_at(ls, params))
        if target is None:
            return None
        use, owner = target
        result = rename.rename_field(ls.session.workspace, owner, use.name, params.new_name)
    except rename.RenameRefused as reason:
        raise _refusal(reason) from None
    if result.left:
        _tell_of_leftovers(ls, use.name, result.left)
    return ls.documents.workspace_edit(result.edits, ls.understands.versioned_edits)


def _tell_of_leftovers(ls: Server, name: str, left: list[Use]) -> None:
    places = (f"{use.source.path}:{use.source.lines.line_of(use.span.start) + 1}" for use in left)
    log = "\n".join([f"Possible uses of `{name}` that were not renamed:", *places])
    ls.window_log_message(types.LogMessageParams(types.MessageType.Info, log))
    count = "1 possible use" if len(left) == 1 else f"{len(left)} possible uses"
    message = pop_up(f"left {count} of `{name}` for you to change or dismiss.")
    if ls.options.get("leftoversNotification"):
        ls.protocol.notify("btshape/leftovers", {"message": message})
    else:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))


def _is_left_to_the_official_server(ls: Server, params: Any) -> bool:
    """It navigates by the names of classes too, but not by those of fields."""
    if ls.settings["basicFeatures"]:
        return False
    project, source, offset = _at(ls, params)
    word = word_at(source, offset)
    return word is not None and class_at(project.classes, source, word) is not None


def on_definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    if _is_left_to_the_official_server(ls, params):
        return None
    place = navigation.definition(*_at(ls, params))
    return ls.documents.location(place.source, place.span) if place else None


def on_references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    if _is_left_to_the_official_server(ls, params):
        return []
    places = navigation.references(*_at(ls, params))
    wanted = (
        place for place in places if params.context.include_declaration or not place.is_declaration
    )
    return [ls.documents.location(place.source, place.span) for place in wanted]


def on_highlight(
    ls: Server, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    places = navigation.references(*_at(ls, params), this_file_only=True)
    return [
        types.DocumentHighlight(ls.documents.range(place.source, place.span)) for place in places
    ]


def on_document_symbol(
    ls: Server, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    source = ls.source(params.text_document.uri) or Source("", "")
    found = symbols.document_symbols(source) if ls.settings["basicFeatures"] else []
    all_kinds = ls.understands.all_document_symbol_kinds
    if not ls.understands.nested_symbols:
        return [
            _information(ls, source, each, all_kinds)
            for symbol in found
            for each in (symbol, *symbol.children)
        ]

    def nested(symbol: symbols.Symbol) -> types.DocumentSymbol:
        whole, name = (ls.documents.range(source, span) for span in (symbol.span, symbol.name_span))
        children = [*map(nested, symbol.children)]
        return types.DocumentSymbol(
            symbol.name,
            _symbol_kind(symbol, all_kinds),
            whole,
            name,
            symbol.detail,
            children=children,
        )

    return [*map(nested, found)]


def _information(
    ls: Server, source: Source, symbol: symbols.Symbol, all_kinds: bool
) -> types.SymbolInformation:
    location = ls.documents.location(source, symbol.name_span)
    return types.SymbolInformation(
        location=location,
        name=symbol.name,
        kind=_symbol_kind(symbol, all_kinds),
        container_name=symbol.detail or None,
    )


def on_workspace_symbol(
    ls: Server, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    if not ls.settings["basicFeatures"]:
        return []
    sources = [
        source
        for package in ls.session.reporting.packages()
        for source in ls.session.tree.sources_of(package)
    ]
    all_kinds = ls.understands.all_workspace_symbol_kinds
    matches = symbols.workspace_symbols(sources, params.query)
    return [_information(ls, source, symbol, all_kinds) for source, symbol in matches]


def on_code_lens(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri
    source = ls.source(uri)
    if source is None or not ls.settings["codeLens"]:
        return []
    return [
        types.CodeLens(
            ls.documents.range(source, lens.span),
            types.Command(
                title=lens.title, command="btshape.showHistory", arguments=[uri, lens.class_name]
            ),
        )
        for lens in symbols.lenses(ls.session.workspace.project, source)
    ]


def on_history(ls: Server, params: Any) -> dict[str, str | None]:
    # It needs the evaluator, which is slow to import.
    from btshape.features.history_page import history_page

    source = ls.source(params.textDocument.uri)
    project = ls.session.workspace.project
    found = project.classes.named_in(source.path, params.className) if source else None
    return {"markdown": history_page(project.of(found)) if found else None}


def on_explain(ls: Server, params: Any) -> dict[str, str | None]:
    rule = RULES.get(params.code)
    return {"markdown": f"# {rule.code}\n\n{rule.explanation}" if rule else None}


def on_rehearse(ls: Server, params: Any) -> Future[Reply]:
    return start_rehearsal(ls.session, ls.errands, ls.documents.path(params.textDocument.uri))


def register(server: Server) -> None:
    feature = server.feature
    feature(types.TEXT_DOCUMENT_HOVER)(on_hover)
    completion_options = types.CompletionOptions(trigger_characters=["#", "."])
    feature(types.TEXT_DOCUMENT_COMPLETION, completion_options)(on_completion)
    action_options = types.CodeActionOptions(
        [types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite]
    )
    feature(types.TEXT_DOCUMENT_CODE_ACTION, action_options)(on_code_action)
    feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(on_prepare_rename)
    feature(types.TEXT_DOCUMENT_RENAME)(on_rename)
    feature(types.TEXT_DOCUMENT_DEFINITION)(on_definition)
    feature(types.TEXT_DOCUMENT_REFERENCES)(on_references)
    feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(on_highlight)
    feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(on_document_symbol)
    feature(types.WORKSPACE_SYMBOL)(on_workspace_symbol)
    feature(types.TEXT_DOCUMENT_CODE_LENS)(on_code_lens)
    feature("btshape/history")(on_history)
    feature("btshape/explain")(on_explain)
    feature("btshape/rehearse")(on_rehearse)
