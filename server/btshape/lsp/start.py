"""Builds the server and runs it on stdio."""

import logging

from btshape.lsp import notifications, requests
from btshape.lsp.loop import serve
from btshape.lsp.server import Server


def start() -> int:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
    server = Server()
    notifications.register(server)
    requests.register(server)
    return serve(server)
