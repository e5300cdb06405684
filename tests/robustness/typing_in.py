"""Types files in and deletes spans: python -m tests.robustness.typing_in FOLDER [COUNT]"""

import random
import re
import sys
from pathlib import Path

from btshape.session.session import Session
from btshape.syntax.source import Source
from tests.robustness.targets import PATH, picture


def edits(text, rng, deletions):
    yield from (text[:length] for length in range(len(text) + 1))
    for _ in range(deletions):
        start = rng.randrange(len(text))
        yield text[:start] + text[start + rng.choice([1, 1, 2, 5, 20, 80]) :]


def is_declared(name, text):
    """At the start of a line, outside comments and strings as far as can be told."""
    return re.search(rf"^[ \t]*(?:late )?(?:state|field): {name}\b", text, re.MULTILINE)


def type_in(text, rng, deletions=100):
    """Answers the number of edits."""
    published = {}
    session = Session([], published.__setitem__)
    session.open(PATH, text)
    count = 0
    for count, edited in enumerate(edits(text, rng, deletions), 1):  # noqa: B007
        session.change(PATH, edited)
        session.flush()
        for finding in published[PATH]:
            if finding.rule.code == "dropped-without-bump":
                assert not any(is_declared(name, edited) for name in finding.fields), edited
        remembered = picture(session.tree.source(PATH))
        assert remembered == picture(Source(PATH, edited)), edited
    return count


def main(folder, count="200"):
    rng = random.Random(1)
    paths = sorted(path for path in Path(folder).rglob("*.bt") if "fuzz" not in path.parts)
    texts = [path.read_text(encoding="utf-8") for path in paths]
    with_fields = [text for text in texts if is_declared(r"\w+", text) and len(text) < 3000]
    chosen = rng.sample(with_fields, min(int(count), len(with_fields)))
    print(f"{len(chosen)} files, {sum(type_in(text, rng) for text in chosen)} edits, no fault")


if __name__ == "__main__":
    main(*sys.argv[1:])
