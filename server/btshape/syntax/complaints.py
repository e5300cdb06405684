"""Says in the user's terms why a token cannot stand where it does."""

from btshape.syntax.nodes import ParseError
from btshape.syntax.tokens import Token

_OPERATOR_HINTS = {
    "=": "`=` is not an operator: write `:=` to assign or `=:=` to compare.",
    ",": "`,` is not an operator: write `++` to join.",
    "~=": "`~=` is not an operator: write `=/=`.",
}
_WANTED_AFTER = {
    "SLOT": "a field name",
    "_ANNOTATE": "a type",
    "_SUBCLASS": "a class name",
    "_NATIVE": "a module name",
    "_SEMICOLON": "a message",
    "_PIPE": "a message",
    "_COLON": "a parameter name",
    "KEYWORD": "an argument",
    "_BAR": "a type",
    "NAME": "something more",
}
_CLOSERS = ("RPAR", "RSQB", "RBRACE", "STRING_TAIL", "STRING_MIDDLE")


def _quoted(token: Token) -> str:
    return "`" + token.text.splitlines()[0][:40] + "`"


def never_closed(opener: Token) -> ParseError:
    mark = "{" if opener.type.startswith("STRING") else opener.text
    return ParseError(f"`{mark}` on line {{line}} is never closed.", opener.start, opener.end)


def unfinished(last: Token) -> ParseError:
    wanted = _WANTED_AFTER.get(last.type, "a value")
    return ParseError(f"{_quoted(last)} must be followed by {wanted}.", last.start, last.end)


def unexpected(token: Token, last: Token | None, opener: Token | None) -> ParseError:
    if token.type == "ERROR":
        message = token.text
    elif token.type == "_COLON" and last and last.type == "NAME":
        message = "A type is introduced by `::`, not `:`."
    elif token.type in ("OPERATOR", "EQUALS", "COMMA", "AMPERSAND", "BACKSLASH", "QUESTION"):
        spacing = " Is a space missing?" if len(token.text) > 1 else ""
        message = _OPERATOR_HINTS.get(token.text, f"{_quoted(token)} is not an operator.{spacing}")
    elif token.type == "FAT_ARROW" and not opener:
        message = (
            "This `=>` ends no method header. "
            "A method must start at the column of the one above, "
            "and a keyword method at column 2 or less."
        )
    elif token.type in _CLOSERS and not opener:
        message = f"{_quoted(token)} has nothing to close."
    elif (
        token.type in ("STRING_TAIL", "STRING_MIDDLE") and last and last.type.startswith("STRING_")
    ):
        message = "`{}` in a string needs an expression; write `\\{` for a brace."
    elif token.type in ("INTEGER", "FLOAT") and token.text[0] == "-":
        message = f"{_quoted(token)} is a negative number; put a space after `-` to subtract."
    elif token.type == "KEYWORD" and token.column >= 0:
        message = (
            f"{_quoted(token)} does not continue the line above "
            "(indent it further, in line with the other keywords) "
            "and starts no method (that needs `=>`)."
        )
    elif last:
        message = f"{_quoted(token)} cannot follow {_quoted(last)}."
    else:
        message = f"{_quoted(token)} cannot start a member or a statement."
    return ParseError(message, token.start, token.end)
