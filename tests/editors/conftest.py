from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser

from .neovim import Neovim
from .project import Project
from .tools import private_environment, program
from .workbench import chromium


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path / "shop")


@pytest.fixture
def environment(tmp_path: Path) -> dict[str, str]:
    return private_environment(tmp_path / "home")


@pytest.fixture
def start_neovim() -> Iterator[Callable[..., Neovim]]:
    started: list[Neovim] = []

    def start(*arguments, **options) -> Neovim:
        started.append(Neovim(*arguments, **options))
        return started[-1]

    yield start
    for editor in started:
        editor.close()


@pytest.fixture
def nvim(start_neovim: Callable[..., Neovim], environment: dict[str, str]) -> Neovim:
    program("btshape")
    return start_neovim(environment)


# Not for the session: Playwright keeps an event loop running, which would break asyncio tests.
@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as launched:
        yield launched
