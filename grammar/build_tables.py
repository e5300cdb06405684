"""Compiles the grammar into the LALR tables that the package loads; also the wheel's build hook."""

import shutil
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from lark import Lark

ROOT = Path(__file__).parent.parent
START_RULES = [
    "alias",
    "class_header",
    "method",
    "protocol_header",
    "scope_clause",
    "signature",
    "slot",
    "standalone",
    "top_level",
    "type",
    "uses",
    "version_clause",
]


def build_tables() -> None:
    grammar = (ROOT / "grammar/beamtalk.lark").read_text(encoding="utf-8")
    parser = Lark(grammar, parser="lalr", lexer="basic", start=START_RULES)
    # A server that starts meanwhile must never see half a file.
    draft = ROOT / "server/btshape/syntax/beamtalk.draft"
    with draft.open("wb") as tables:
        parser.save(tables)
    draft.replace(draft.with_suffix(".tables"))


class TablesHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_tables()
        # Diagnostics link to this page.
        shutil.copy(ROOT / "docs/rules.md", ROOT / "server/btshape/rules.md")


if __name__ == "__main__":
    build_tables()
