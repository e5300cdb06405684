"""Runs Beamtalk's own `expression // => result` lines through the evaluator.

python -m tests.chains.model PATH_TO_A_BEAMTALK_CHECKOUT [--unknown]
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from btshape.evaluator.errors import NotFollowed, Raised
from btshape.evaluator.interpreter import evaluate, send
from btshape.evaluator.run import Run
from btshape.evaluator.spelling import spell
from btshape.evaluator.unknowns import derived, is_known
from btshape.evaluator.values import Dict, Float, Instance, Symbol, elements_of
from btshape.syntax.members import parse_expression
from btshape.syntax.nodes import Assign, ParseError, bound_names, walk
from tests.support import Project

ARROW = "// =>"
_FENCED = re.compile(r"^\s*/// ```beamtalk\n(.*?)^\s*/// ```", re.MULTILINE | re.DOTALL)
_NO_VALUE = re.compile(r"#ErlangModule<|Dictionary\(|a \w+ Result")  # described, not printed
_REMARK = re.compile(r"\s+(\(.*\)|(//|—|--) .*)$")


def sessions(checkout):
    """Each file's name with lines that share their variables."""
    for path in sorted(checkout.glob("stdlib/src/**/*.bt")):
        for example in _FENCED.findall(path.read_text()):
            yield path.name, [line.strip()[4:] for line in example.splitlines()]
    for path in sorted(checkout.rglob("*.btscript")):
        yield path.name, path.read_text().splitlines()


def examples(lines):
    """Each expression with its result, or with None where none is given."""
    expression = ""
    for line in [*lines, ""]:
        code, arrow, result = line.partition(ARROW)
        if code.strip().startswith("//"):
            continue
        if expression and (not line.strip() or (code[:1].strip() and _parses(expression))):
            yield expression, None
            expression = ""
        expression = f"{expression}\n{code}".strip()
        if arrow and expression:
            yield expression, result.strip()
            expression = ""


def _parses(text):
    try:
        parse_expression(text)
    except ParseError:
        return False
    return True


def outcome(classes, near, text, variables):
    """A known value, a Raised or a NotFollowed."""
    run = Run(classes, near)
    try:
        expression = parse_expression(text)
    except ParseError:
        variables.clear()
        return NotFollowed("it is no single expression")
    try:
        result = evaluate(run, expression, variables)
    except (Raised, NotFollowed) as error:
        result = error
    sure = isinstance(result, Raised) or (not isinstance(result, Exception) and is_known(result))
    if not run.is_certain or isinstance(result, Exception):
        for node in walk(expression):
            if isinstance(node, Assign):
                for name in bound_names(node.target):
                    variables[name] = derived(None, name, text)
        if not run.is_certain:
            return NotFollowed(run.gap.reason if run.gap else "it depends on an unknown value")
    return result if sure or isinstance(result, Exception) else NotFollowed("it is not known")


def _as_json(value):
    """The REPL's scripts give some results as the protocol sends them."""
    if type(value) is Dict:
        return {str(key): _as_json(item) for key, item in value.items.items()}
    if (elements := elements_of(value)) is not None:
        return [*map(_as_json, elements)]
    if type(value) is Symbol:
        return {"true": True, "false": False}.get(str(value), str(value))
    return float(value) if type(value) is Float else value


def _printed(classes, near, value):
    """As the REPL shows a DateTime, a Duration or a Result of one."""
    if type(value) is not Instance:
        return spell(value)
    if value.class_name == "Result":
        return f"Result ok: {_printed(classes, near, value.fields.items[Symbol('okValue')])}"
    return send(Run(classes, near), value, "printString", ())


def agrees(classes, near, actual, written):
    if isinstance(actual, Raised) or re.match(r"ERROR|(raises|error)\b", written):
        return isinstance(actual, Raised) and bool(
            re.search("error|raises|exception", written.lower())
        )
    for text in {written, _REMARK.sub("", written)}:
        printed = [spell(actual)]
        if isinstance(actual, str):
            printed.append(str(actual))
        if type(actual) is Instance:
            printed.append(_printed(classes, near, actual))
        if getattr(actual, "kind", None) == "Set":
            printed.append(f"Set({', '.join(map(spell, actual.elements))})")
        if text in printed or outcome(classes, near, text, {}) == actual:
            return True
        if text == json.dumps(_as_json(actual), separators=(",", ":"), default=str):
            return True
    return False


def judge(checkout):
    """Yields `answered`, `unknown` or `wrong` for each example, with a description."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, git=False)
        with project.workspace() as workspace:
            classes = workspace.project.classes
            near = str(project.path("Example"))
            for name, lines in sessions(checkout):
                variables = {}
                for text, written in examples(lines):
                    actual = outcome(classes, near, text, variables)
                    if written in (None, "", "_") or _NO_VALUE.match(written):
                        continue
                    if isinstance(actual, NotFollowed):
                        yield "unknown", str(actual)
                    elif agrees(classes, near, actual, written):
                        yield "answered", text
                    else:
                        shown = actual if isinstance(actual, Raised) else spell(actual)
                        yield "wrong", f"{name}: {text} gives {shown}, not {written}"


def main(checkout, *options):
    results = [*judge(Path(checkout))]
    reasons = Counter(text for verdict, text in results if verdict == "unknown")
    if "--unknown" in options:
        for reason, count in reasons.most_common():
            print(count, reason)
    for verdict, text in results:
        if verdict == "wrong":
            print(text)
    counts = Counter(verdict for verdict, _ in results)
    print(", ".join(f"{counts[name]} {name}" for name in ("answered", "unknown", "wrong")))
    return 1 if counts["wrong"] or not counts["answered"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
