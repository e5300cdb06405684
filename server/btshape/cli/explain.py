"""`btshape explain`."""

from argparse import Namespace

from btshape.history.failures import CannotCheck
from btshape.rules.catalog import RULES


def run(options: Namespace) -> int:
    rule = RULES.get(options.code)
    if rule is None:
        raise CannotCheck(f"There is no rule `{options.code}`. The rules are: {', '.join(RULES)}.")
    print(f"{rule.code} ({rule.severity})\n\n{rule.explanation}")
    return 0
