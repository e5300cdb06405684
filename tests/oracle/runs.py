"""Runs hooks on the real runtime.

Beamtalk 0.4.0 has no `shapeVersion:`. Without the clause a hook is an ordinary class method, so
the runtime evaluates the hook and the defaults, and `_reconciled` does the rest.
"""

import re

from tests.oracle import toolchain
from tests.oracle.literals import entries, placeholder, spell

_CLAUSE = re.compile(r"^ *shapeVersion: (\d+)\n", re.MULTILINE)
_SLOT = re.compile(r"^  (?:state|field): (\w+)(?: :: [^=\n]+?)?(?: = (.+))?$", re.MULTILINE)


def without_version(text):
    return _CLAUSE.sub("", text)


def version_of(text):
    clause = _CLAUSE.search(text)
    return int(clause[1]) if clause else 1


def chain_of(name, text, start):
    """An expression that takes `old` from that version through the hooks of the class."""
    chain = "old"
    for step in range(start, version_of(text)):
        if re.search(rf"^ +class migrateFromV{step}:", text, re.MULTILINE):
            chain = f"({name} migrateFromV{step}: {chain})"
    return chain


def run_hooks(beamtalk, hooks):
    """For each hook's name, an answer for each input: `{"fields": ...}` or `{"error": ...}`."""
    sources, questions = {}, {}
    for hook in hooks:
        classes = {**hook.support, hook.name: without_version(hook.new)}
        sources |= {f"{name}.bt": text for name, text in classes.items()}
        questions[hook.name, "defaults"] = f"self entriesOf: {_defaults(hook)}"
        for text in hook.inputs:
            # The input is built first, so that an error in it is not taken for the hook's.
            send = f"{hook.name} migrateFromV1: data"
            questions[hook.name, text] = f"data := {text}\nself attempt: [{send}]"
    answers = toolchain.ask(beamtalk, sources, questions)
    return {
        hook.name: [
            _answer(hook, answers[hook.name, text], entries(answers[hook.name, "defaults"]))
            for text in hook.inputs
        ]
        for hook in hooks
    }


def _defaults(hook):
    pairs = [f"#{name} => ({default})" for name, default in _SLOT.findall(hook.new) if default]
    return "#{" + ", ".join(pairs) + "}"


def _answer(hook, attempt, defaults):
    if "error" in attempt:
        return attempt
    class_name, contents = attempt["value"]
    if class_name != "Dictionary":
        return {"error": f"not a Dictionary: {spell(attempt['value'])}"}
    return _reconciled(hook, defaults | entries(contents))


def _reconciled(hook, values):
    fields = {}
    for name, _ in _SLOT.findall(hook.new):
        if name not in values and hook.new.startswith("typed "):
            return {"error": f"no value for {name} in a typed class"}
        fields[name] = _spelt(values.get(name), varies=name in hook.varies)
    return {"fields": fields}


def _spelt(value, varies):
    if value is None or spell(value) == "nil":
        return "nil"
    return placeholder(value[0]) if varies else spell(value)
