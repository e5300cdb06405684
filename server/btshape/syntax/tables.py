"""Lark's parser, loaded from the tables that were compiled with the package."""

from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark
from lark.grammar import Rule
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from btshape.syntax.builder import Builder


class _Rule(Rule):
    """Each reduction looks its rule up, and Lark's rules hash and compare in Python."""

    __slots__ = ()
    __hash__ = object.__hash__
    __eq__ = object.__eq__


@cache
def _table_and_callbacks() -> tuple[Any, dict[Any, Any]]:
    with Path(__file__).with_name("beamtalk.tables").open("rb") as tables:
        # Lark.load() is this same call without the option.
        lark: Any = Lark.__new__(Lark)._load(tables, transformer=Builder())
    parser = lark.parser.parser.parser
    callbacks = [*parser.callbacks.items()]  # to be hashed anew
    for rule in lark.rules:
        rule.__class__ = _Rule
    return parser.parse_table, dict(callbacks)


@cache
def _configuration(start: str) -> ParseConf[int]:
    return ParseConf(*_table_and_callbacks(), start)


def new_parser(start: str) -> Any:
    """It has no lexer: the caller feeds it tokens."""
    return ParserState(_configuration(start), None)  # type: ignore[arg-type]
