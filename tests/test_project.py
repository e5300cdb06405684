"""The repository itself: the direction of imports, the generated docs, and the wheel."""

import ast
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from btshape.rules.catalog import manual

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "server" / "btshape"
LAYERS = [
    "tracking",
    "syntax",
    "shapes",
    "history",
    "inference",
    "evaluator",
    "chains",
    "storage",
    "edits",
    "analysis",
    "rules",
    "workspace",
    "session",
    "features",
    "live",
    "lsp",
    "cli",
]
CONFINED = {
    "pygls": {"lsp"},
    "lsprotocol": {"lsp"},
    "argparse": {"cli"},
    "subprocess": {"history", "live"},
    "lark": {"syntax"},
}


def imports_of(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")


def test_imports_point_one_way():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)
    for height, layer in enumerate(LAYERS):
        for top, *rest in imports_of(layer):
            assert layer in CONFINED.get(top, {layer}), f"{layer} imports {top}"
            assert top != "btshape" or not rest or LAYERS.index(rest[0]) <= height, (
                f"{layer} imports {rest}"
            )


def test_the_rules_page_is_current():
    assert (ROOT / "docs" / "rules.md").read_text(encoding="utf-8") == manual(), "run `make docs`"


def test_the_wheel_works_outside_the_checkout(tmp_path, project):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert {"btshape/syntax/beamtalk.lark", "btshape/rules.md"} <= set(archive.namelist())
        archive.extractall(tmp_path / "site")
    project.work("Actor subclass: Lamp\n  shapeVersion: 0\n")
    command = [sys.executable, "-m", "btshape", "check", str(project.root)]
    done = subprocess.run(command, cwd=tmp_path / "site", capture_output=True, text=True)
    assert "invalid-shape-version" in done.stdout


def test_a_project_without_chains_never_loads_the_interpreter(project):
    project.commit("Actor subclass: Lamp\n  state: lit = 0\n").work("Actor subclass: Lamp\n")
    command = [sys.executable, "-X", "importtime", "-m", "btshape", "check", str(project.root)]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "btshape.rules.catalog" in imported and "btshape.evaluator.messages" not in imported
