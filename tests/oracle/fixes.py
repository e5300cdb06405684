"""Sets what the hooks that btshape writes really do beside its dry runs and the expected data."""

import re
from dataclasses import dataclass
from pathlib import Path

from tests.oracle.fix_scenarios import Run, act, read_scenarios
from tests.oracle.hooks_folder import Bug, Hook
from tests.oracle.literals import normal_form
from tests.oracle.recordings import read_answers, write_answers
from tests.oracle.runs import chain_of, run_hooks, without_version
from tests.support import history

RECORDING = Path(__file__).with_name("recorded") / "fixes.jsonl"
_SLOT = re.compile(r"^  (?:state|field): (.*)$", re.MULTILINE)
_AN_ERROR = "an error: "


@dataclass(frozen=True)
class Trial:
    """One input of one scenario."""

    run: Run
    driver: Hook
    dry_run: dict


def trials_of(scenario):
    with history(*scenario.versions) as project:
        classes = act(scenario, project)
        return [
            Trial(
                run, _driver(scenario.name, number, classes, run), _dry_run(project, scenario, run)
            )
            for number, run in enumerate(scenario.runs, 1)
        ]


def _dry_run(project, scenario, run):
    arguments = [scenario.name, "--from", run.start, run.input, "--format", "json"]
    result = project.run("migrate", *arguments)
    return result.json if result.out else {"outcome": "unknown", "reason": result.err.strip()}


def _driver(name, number, classes, run):
    """A class with the flattened fields and one hook that runs the whole chain, for runs.py."""
    text = classes[name]
    chain = chain_of(name, text, run.start)
    modifier = "typed " if text.startswith("typed ") else ""
    lines = [f"{modifier}Actor subclass: {name}Run{number}"]
    lines += [f"  state: {slot}" for slot in _SLOT.findall(classes.get(f"{name}Base", "") + text)]
    lines.append(f"  class migrateFromV1: old :: Dictionary -> Dictionary => {chain}\n")
    return Hook(
        name=f"{name}Run{number}",
        topic="fixes",
        bug=Bug.NONE,
        bug_description="",
        inputs=(run.input,),
        varies=(),
        old="",
        new="\n".join(lines),
        support={each: without_version(source) for each, source in classes.items()},
    )


def real_answer(trial):
    """Raises OracleError unless this very text of the classes has been run."""
    (answer,) = read_answers(RECORDING, [trial.driver])[trial.driver.name]
    return answer


def unexpected(trial, real):
    """How the real answer differs from the expected one, if it does."""
    expected = trial.run.expected
    if expected.startswith(_AN_ERROR):
        agrees = expected.removeprefix(_AN_ERROR) in real.get("error", "")
    else:
        agrees = "fields" in real and _spelt(real["fields"]) == normal_form(expected)
    return None if agrees else f"expected {expected}; really {real}"


def misjudged(trial, real):
    """How the dry run differs from the real answer, if it does."""
    ours = trial.dry_run
    if ours["outcome"] == "unknown":
        return None
    if "error" in real:
        agrees = ours["outcome"] == "failed"
    else:
        agrees = ours["outcome"] == "migrated" and _spelt(ours["fields"]) == _spelt(real["fields"])
    return None if agrees else f"{ours.get('fields') or ours['reason']}; really {real}"


def unanswered(trial, _real):
    return trial.dry_run["reason"] if trial.dry_run["outcome"] == "unknown" else None


def _spelt(fields):
    return normal_form("#{" + ", ".join(f"#{key} => {text}" for key, text in fields.items()) + "}")


def check_fixes(beamtalk):
    """Prints the figures and answers whether none differs. With `beamtalk`, records first."""
    scenarios = read_scenarios()
    trials = [trial for scenario in scenarios for trial in trials_of(scenario)]
    if beamtalk:
        drivers = [trial.driver for trial in trials]
        write_answers(RECORDING, drivers, run_hooks(beamtalk, drivers))
    print(f"Generated fixes: {len(scenarios)} model-written scenarios\n")
    is_sound = True
    for title, judge, is_fault in (
        ("Runs that differ from the expected data", unexpected, True),
        ("Dry runs that differ from the real answer", misjudged, True),
        ("Dry runs with no answer", unanswered, False),
    ):
        judged = ((trial, judge(trial, real_answer(trial))) for trial in trials)
        cases = [f"  {trial.driver.name}: {detail}" for trial, detail in judged if detail]
        print(f"{title:41}  {len(cases):3} of {len(trials):3}", *cases, sep="\n")
        if cases and is_fault:
            is_sound = False
    return is_sound
