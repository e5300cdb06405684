import pytest

from tests.live.stand_in import StandIn


@pytest.fixture
def beamtalk(tmp_path, monkeypatch):
    stand_in = StandIn(tmp_path / "bin")
    monkeypatch.setenv("PATH", stand_in.search_path)
    return stand_in
