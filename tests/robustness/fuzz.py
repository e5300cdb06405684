"""Coverage-guided fuzzing, with atheris: python -m tests.robustness.fuzz TARGET FOLDER SECONDS"""

import sys
from pathlib import Path

import atheris


def main(name, folder, seconds):
    with atheris.instrument_imports(include=["btshape"]):
        from tests.robustness.targets import TARGETS
    target, seeds = TARGETS[name]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        Path(folder, f"seed{number}").write_text(seed, encoding="utf-8")
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={folder}/", "-timeout=30"]
    atheris.Setup([name, folder, *options], lambda data: target(data.decode(errors="replace")))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
