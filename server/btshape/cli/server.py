"""`btshape server`."""

from argparse import Namespace

from btshape.lsp.start import start


def run(options: Namespace) -> int:
    return start()
