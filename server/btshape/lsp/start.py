"""Builds the server and runs it on stdio."""

import gc
import logging

from btshape.lsp import notifications, requests
from btshape.lsp.loop import serve
from btshape.lsp.server import Server


def start() -> int:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
    gc.freeze()  # what was imported stays, and is not worth a collection's time
    # Young collections stay under a millisecond or two. A full one, which takes far longer than a
    # keystroke may, is rare.
    gc.set_threshold(4000, 3, 1000)
    server = Server()
    notifications.register(server)
    requests.register(server)
    return serve(server)
