"""`btshape explain`."""

from argparse import Namespace

from btshape.history.failures import CannotCheck
from btshape.rules.catalog import RULES
from btshape.rules.rule import Rule


def run(options: Namespace) -> int:
    rule = rule_named(options.code)
    print(f"{rule.code} ({rule.severity})\n\n{rule.explanation}")
    return 0


def rule_named(code: str) -> Rule:
    if code not in RULES:
        raise CannotCheck(f"There is no rule `{code}`. The rules are: {', '.join(RULES)}.")
    return RULES[code]
