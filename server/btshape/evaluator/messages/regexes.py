"""Regular expressions, for the patterns that PCRE and Python read alike.

Known text is matched only if it is ASCII, since newer runtimes match code points and older ones
bytes, and only where no pattern can take long over it.
"""

import re
from collections.abc import Callable

from btshape.evaluator.messages import results
from btshape.evaluator.messages.declared import declared
from btshape.evaluator.messages.table import class_side, is_acceptable, message
from btshape.evaluator.origins import Identity, IdentityKind
from btshape.evaluator.run import Run
from btshape.evaluator.unknowns import derived, entangled
from btshape.evaluator.values import NIL, Unknown, Value, symbol
from btshape.shapes.types import named, union
from btshape.syntax.nodes import Type

_ESCAPE = r"\\[dDwWsS!-/:-@\[-`{-~]"
_SET = rf"\[\^?(?:{_ESCAPE}|(?!--|&&|~~|\|\|)[ -Z^-~])+\]"
_REPEAT = r"(?:[*+?]|\{\d{1,3}(?:,\d{0,3})?\})\??"
_ATOM = rf"{_ESCAPE}|{_SET}|[^\\\[\]{{}}()*+?|^$]|\)"
_SHARED_SYNTAX = re.compile(rf"(?:(?:{_ATOM})(?:{_REPEAT})?|\((?:\?:)?|[|^$]|\\b)*")
_OPTIONS = tuple(map(symbol, ("caseless", "multiline", "dotall", "extended", "ungreedy")))
_MOST_STEPS = 10**7
_STRING = named("String")


def _compiled(pattern: Value, options: Value = ()) -> re.Pattern[str] | None:
    """None unless the runtime surely accepts the pattern and the options."""
    if type(pattern) is not str or len(pattern) > 500 or not _SHARED_SYNTAX.fullmatch(pattern):
        return None
    if type(options) is not tuple or any(option not in _OPTIONS[:3] for option in options):
        return None
    flags = re.ASCII
    for option, flag in zip(_OPTIONS, (re.IGNORECASE, re.MULTILINE, re.DOTALL), strict=False):
        if option in options:
            flags |= flag
    try:
        return re.compile(pattern, flags)
    except re.error:
        return None


def _of_regex(value: Value) -> re.Pattern[str] | None:
    """A Regex made from a known pattern has the compiled pattern as its identity."""
    key = value.identity.key if type(value) is Unknown else None
    return key if isinstance(key, re.Pattern) else None


def _is_quick(expression: re.Pattern[str], text: str) -> bool:
    source = re.sub(_SET, "x", expression.pattern)
    repeats = len(re.findall(_REPEAT, source)) + source.count("|")
    repeats_a_group = re.search(r"\)[*+{]", source)
    return not repeats_a_group and (len(text) + 2) ** (repeats + 1) < _MOST_STEPS


def _first(expression: re.Pattern[str], text: str) -> Value:
    found = expression.search(text)
    return found[0] if found else NIL


def _all(expression: re.Pattern[str], text: str) -> Value | None:
    """None if a match is empty, after which the engines go on differently."""
    matches = tuple(found[0] for found in expression.finditer(text))
    return matches if all(matches) else None


def _split(expression: re.Pattern[str], text: str) -> Value | None:
    if expression.groups or _all(expression, text) is None:
        return None
    pieces = expression.split(text)
    while pieces and not pieces[-1]:
        pieces.pop()
    return tuple(pieces)


def _replacing(count: int) -> Callable[..., Value | None]:
    def replace(expression: re.Pattern[str], text: str, new: Value) -> Value | None:
        # In a replacement, `&` and a backslash refer to the match.
        if type(new) is not str or "&" in new or "\\" in new or _all(expression, text) is None:
            return None
        return expression.sub(new, text, count=count) if len(new) < 1000 else None

    return replace


def _matches(expression: re.Pattern[str], text: str, *_: Value) -> Value:
    return symbol("true" if expression.search(text) else "false")


def _register(selector: str, compute: Callable[..., Value | None], answers: Type) -> None:
    has_options = selector.endswith("options:")

    @message("String", selector)
    def handle(run: Run, text: Value, pattern: Value, *more: Value) -> Value | None:
        pattern = run.narrow(pattern)
        more = tuple(map(run.narrow, more))
        wanted = ("String", "List") if has_options else ("String|Regex", "String")
        for argument, classes in zip((pattern, *more), wanted, strict=False):
            if not is_acceptable(run, argument, classes, selector, checks_types=True):
                return None
        expression = _of_regex(pattern) or _compiled(pattern, more[0] if has_options else ())
        if expression and type(text) is str and (text + expression.pattern).isascii():
            answer = compute(expression, text, *more) if _is_quick(expression, text) else None
            if answer is not None:
                return answer
        result = entangled(derived(answers, selector, text, pattern, *more))
        is_compiled = type(pattern) is Unknown and pattern.type == named("Regex")
        if not expression and not is_compiled:
            run.may_raise(f"the pattern of `{selector}` may be invalid", result)
        return result


_register("matchesRegex:", _matches, named("Boolean"))
_register("matchesRegex:options:", _matches, named("Boolean"))
_register("firstMatch:", _first, union([_STRING, named("Nil")]))
_register("allMatches:", _all, named("List", _STRING))
_register("splitRegex:", _split, named("List", _STRING))
_register("replaceRegex:with:", _replacing(1), _STRING)
_register("replaceAllRegex:with:", _replacing(0), _STRING)
declared("Regex", "source printString displayString")


@message(class_side("Regex"), "from: from:options:")
def _compile(run: Run, _: Value, pattern: Value, options: Value = ()) -> Value | None:
    pattern = run.narrow(pattern)
    if not is_acceptable(run, pattern, "String", "from:", checks_types=True):
        return None
    if type(options) is not tuple or any(type(option) is Unknown for option in options):
        return None
    if any(option not in _OPTIONS for option in options):
        return None
    if expression := _compiled(pattern, options):
        regex = Unknown(named("Regex"), Identity(IdentityKind.COMPUTED, expression))
        return results.ok(entangled(regex))
    outcome = derived(named("Result", named("Regex"), named("Error")), "from:", pattern, options)
    return outcome if type(pattern) is Unknown and pattern.stored else entangled(outcome)
