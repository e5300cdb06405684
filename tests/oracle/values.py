"""Has old code really write Values, and new code read them, with and without btshape's fix."""

import hashlib
import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.oracle import toolchain
from tests.oracle.hooks_folder import OracleError
from tests.oracle.literals import spell
from tests.oracle.runs import chain_of, version_of, without_version
from tests.oracle.value_scenarios import read_scenarios, story_of

RECORDING = Path(__file__).with_name("recorded") / "values.jsonl"
HOLDER = "Till"
_PLAIN_READ = {"holds": "hooks value: (Binary deserialize: bytes)", "stores": "Disk read: bytes"}
_DECLARED = re.compile(r"(?:subclass:|^type) (\w+)", re.MULTILINE)
UNFIXED, FIXED = "unfixed", "fixed"


class Program(NamedTuple):
    """What one scenario adds to one build. FOLDER stands for the place of its files."""

    classes: dict[str, str]
    questions: dict[str, str]


def programs_of(story):
    """By build: each earlier age writes, and then the last reads, without its fix and with it."""
    last = len(story.ages) - 1
    programs = {age: Program(story.ages[age], {}) for age in range(last)}
    programs[UNFIXED] = Program(story.unfixed, {})
    programs[FIXED] = Program(story.ages[last], {})
    for number, sample in enumerate(story.samples, 1):
        name = f"old {number}"
        programs[sample.age].questions[name] = _writing(story, name, sample.old)
        programs[FIXED].questions[name] = _reading(story, name, sample.age, sample.new)
        if sample.age == last - 1:
            meant = story.scenario.settings.get("meant", sample.new)
            question = _reading(story, name, sample.age, f"({meant})", story.unfixed)
            programs[UNFIXED].questions[name] = question
        if HOLDER not in story.unfixed:
            name = f"current {number}"
            writing = _writing(story, name, sample.new)
            reading = _reading(story, name, last, sample.new)
            programs[FIXED].questions[name] = f"{writing}\n{reading}"
    return programs


def _home(story):
    return "holds" if "holds" in story.scenario.settings else "stores"


def _path(story, name):
    return f'"FOLDER/{story.scenario.name} {name}"'


def _writing(story, name, sample):
    term = story.scenario.settings[_home(story)].replace("SAMPLE", sample)
    if _home(story) == "holds":
        term = f"self fieldsOf: ({HOLDER} spawnWith: {term})"
    return f"self write: ({term}) to: {_path(story, name)}"


def _reading(story, name, age, sample, classes=None):
    settings = story.scenario.settings
    read = settings.get("read", _PLAIN_READ[_home(story)])
    expected = settings.get("gives", settings[_home(story)]).replace("SAMPLE", sample)
    lines = [f"path := {_path(story, name)}", "bytes := (File readBinary: path) unwrap"]
    if HOLDER in story.ages[age]:
        text = (classes or story.ages[-1])[HOLDER]
        chain = chain_of(HOLDER, text, version_of(story.ages[age][HOLDER]))
        lines.append(f"hooks := [:old | {chain}]")
    return "\n".join([*lines, f"self compare: [{read}] with: ({expected})"])


def _digest(programs):
    return hashlib.sha256(json.dumps([*programs.values()]).encode()).hexdigest()[:12]


def _apart(name, program):
    """All are compiled as one package, so each needs class names of its own."""
    declared = "|".join(_DECLARED.findall("".join(program.classes.values())))

    def renamed(text):
        return re.sub(rf"\b({declared})\b", rf"{name}\1", text)

    return Program(
        {f"{name}{each}.bt": renamed(without_version(it)) for each, it in program.classes.items()},
        {(name, each): renamed(text) for each, text in program.questions.items()},
    )


def _build(beamtalk, folder, programs):
    sources, questions = {}, {}
    for name, program in programs.items():
        classes, own = _apart(name, program)
        sources |= classes
        questions |= {key: text.replace("FOLDER", folder) for key, text in own.items()}
    return toolchain.build_and_ask(beamtalk, sources, questions, "ValueProbe")


def record(beamtalk, stories):
    programs = {story.scenario.name: programs_of(story) for story in stories}
    ages = range(max(len(story.ages) for story in stories) - 1)
    outcomes = {}
    with tempfile.TemporaryDirectory(prefix="oracle-values-") as folder:
        for build in (*ages, UNFIXED, FIXED):
            parts = {name: own[build] for name, own in programs.items() if build in own}
            outcomes[build] = _build(beamtalk, folder, parts)
    rows = (_row(name, own, outcomes) for name, own in programs.items())
    RECORDING.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def _row(name, programs, outcomes):
    row = {"name": name, "digest": _digest(programs)}
    for build in (UNFIXED, FIXED):
        answers = outcomes[build].answers
        row[build] = {each: _spelt(answers[name, each]) for each in programs[build].questions}
    before, after = (_diagnostics(name, programs[it], outcomes[it]) for it in (0, FIXED))
    row["diagnostics"] = [each for each in after if each not in before]
    return row


def _diagnostics(name, program, outcome):
    return [
        f"{each}: {message.replace(name, '')}"
        for each in program.classes
        for message in outcome.diagnostics.get(f"{name}{each}.bt", [])
    ]


def _spelt(answer):
    """What was read is kept only where it is not what was expected."""
    if "error" in answer:
        return answer
    return "equal" if answer["equal"] else {"value": spell(answer["value"])}


def real_answers(story):
    """Raises OracleError unless this very text of the classes has been run."""
    wanted = (story.scenario.name, _digest(programs_of(story)))
    for row in map(json.loads, RECORDING.read_text("utf-8").splitlines()):
        if (row["name"], row["digest"]) == wanted:
            return row
    raise OracleError(
        f"{RECORDING} has no current answers for {story.scenario.name}. "
        'Record them with `make oracle BEAMTALK=path OPTIONS="--part values"`.'
    )


def faults(story):
    """By the title of each figure, what is wrong."""
    real = real_answers(story)
    return {
        "Fixed code that reads something else": [
            f"{name} gives {answer}" for name, answer in real[FIXED].items() if answer != "equal"
        ],
        "Warnings of harm that does not come": [
            f"{name} is read rightly" for name, it in real[UNFIXED].items() if it == "equal"
        ],
        "Fixed code that the compiler warns of": [
            each for each in real["diagnostics"] if each != story.scenario.settings.get("hint")
        ],
        "Fixed code that btshape warns of": story.findings_left,
    }


def check_values(beamtalk):
    """Prints the figures and answers whether nothing is wrong. With `beamtalk`, records first."""
    stories = [*map(story_of, read_scenarios())]
    if beamtalk:
        record(beamtalk, stories)
    figures = {}
    for story in stories:
        for title, details in faults(story).items():
            cases = figures.setdefault(title, [])
            if details:
                cases.append(f"  {story.scenario.name}: {'; '.join(details)}")
    print(f"\nFixes for Values: {len(stories)} model-written scenarios\n")
    for title, cases in figures.items():
        print(f"{title:41}  {len(cases):3} of {len(stories):3}", *cases, sep="\n")
    return not any(figures.values())
