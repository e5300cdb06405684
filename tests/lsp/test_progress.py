"""The progress that is shown while indexing takes long, through pygls' own bookkeeping."""

import pytest
from pygls.progress import Progress as Tokens

from btshape.lsp import status


class Client:
    """Stands in for the server and its connection."""

    def __init__(self):
        self.work_done_progress = Tokens(self)
        self.kinds = []
        self.agree = None

    def send_request(self, method, params, callback):
        self.agree = callback

    def notify(self, method, params):
        self.kinds.append(params.value.kind)


@pytest.mark.parametrize("agrees_in_time", [True, False])
def test_progress_that_begins_also_ends(monkeypatch, agrees_in_time):
    monkeypatch.setattr(status, "_PROGRESS_AFTER", -1)
    client = Client()
    progress = status.Progress(client)
    progress.update(is_indexing=True)
    progress.update(is_indexing=True)
    if agrees_in_time:
        client.agree()
    progress.update(is_indexing=False)
    if not agrees_in_time:
        client.agree()
    assert client.kinds == ["begin", "end"]
    assert not client.work_done_progress.tokens
