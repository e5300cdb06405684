import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import Project  # noqa: E402 - must follow the registration


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")
