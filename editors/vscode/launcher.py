"""Runs the server from the libraries packed in the extension.

Started with `python -I -S`, so neither the project nor the user's packages are on the path.
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent / "bundled"))
    from btshape.cli.main import main

    sys.exit(main())
