"""Writes the shipped table of the standard library from a toolchain's sources.

python -m tests.oracle.library PATH_TO_STDLIB_SRC
"""

import sys
from pathlib import Path

from btshape.shapes.stdlib import shipped
from btshape.shapes.stdlib.sources import read_sources


def main(folder):
    library = read_sources(Path(folder))
    if library is None:
        return f"{folder} holds no standard library."
    if unread := [name for name, each in library.classes.items() if not each.methods().are_all]:
        return f"Some members of {', '.join(unread)} cannot be read."
    Path(shipped.__file__).with_name("table.json").write_text(shipped.as_text(library), "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
