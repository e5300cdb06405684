"""URIs and paths, with Windows and a file system that ignores case simulated."""

import ntpath
import os
import unicodedata
from types import SimpleNamespace

import pygls.uris
import pytest

from btshape.lsp import documents
from btshape.lsp.documents import Documents
from btshape.shapes import tree
from btshape.workspace import spelling


@pytest.fixture
def windows(monkeypatch):
    def real_path(path):
        drive, rest = ntpath.splitdrive(path)
        return (drive.upper() if drive.endswith(":") else drive) + rest

    for module in (documents, spelling, tree):
        monkeypatch.setattr(module, "os", SimpleNamespace(path=ntpath, sep="\\"))
    monkeypatch.setattr(documents, "real_path", real_path)
    monkeypatch.setattr(pygls.uris, "IS_WIN", True)
    return Documents("utf-16")


@pytest.fixture
def ignoring_case(monkeypatch, tmp_path):
    def folded(path):
        return unicodedata.normalize("NFD", str(path)).lower()

    def exists(path):
        return folded(path) in map(folded, tmp_path.rglob("*"))

    monkeypatch.setattr(os.path, "lexists", exists)
    return Documents("utf-16")


@pytest.mark.parametrize("drive", ["c%3A", "C%3a", "c:", "C:"])
def test_a_drive_letter_has_one_path_and_keeps_the_clients_spelling(windows, drive):
    uri = f"file:///{drive}/My%20Shop/cart.bt"
    assert windows.path(uri) == "C:\\My Shop\\cart.bt"
    assert windows.uri("C:\\My Shop\\cart.bt") == uri


@pytest.mark.parametrize(
    ("folder", "path", "uri"),
    [
        ("file:///c%3A/shop", "C:\\shop\\src\\a.bt", "file:///c:/shop/src/a.bt"),
        ("file:///c%3A/", "C:\\src\\a.bt", "file:///c:/src/a.bt"),
        ("file:///c%3A/shop", "D:\\lib\\a.bt", "file:///d:/lib/a.bt"),
        ("file://host/share/shop", "\\\\host\\share\\shop\\a.bt", "file://host/share/shop/a.bt"),
    ],
)
def test_a_closed_file_gets_a_uri_that_leads_back_to_it(windows, folder, path, uri):
    windows.folder(folder)
    assert (windows.uri(path), windows.path(uri)) == (uri, path)


def test_the_root_can_be_the_workspace():
    known = Documents("utf-16")
    known.folder("file:///")
    assert known.uri("/src/a.bt") == "file:///src/a.bt"


def test_another_spelling_of_a_file_is_that_file(ignoring_case, tmp_path):
    listed = tmp_path / "shop" / "src" / "cafe\u0301.bt"
    listed.parent.mkdir(parents=True)
    listed.touch()
    given = tmp_path / "Shop"
    assert ignoring_case.folder(given.as_uri()) == str(tmp_path / "shop")
    assert ignoring_case.path((given / "SRC" / "Caf\u00e9.bt").as_uri()) == str(listed)
    new = listed.with_name("New.bt")
    assert ignoring_case.path((given / "SRC" / new.name).as_uri()) == str(new)
    assert ignoring_case.uri(str(listed.with_name("b.bt"))) == (given / "src" / "b.bt").as_uri()


@pytest.mark.parametrize("name", ["a.bt", "A.bt", "A.BT"])
def test_where_case_matters_a_name_is_left_alone(tmp_path, name):
    (tmp_path / "a.bt").touch()
    (tmp_path / "A.bt").touch()
    assert spelling.as_listed(str(tmp_path / name)) == str(tmp_path / name)


def test_a_path_on_another_drive_is_shown_whole(windows):
    assert tree.relative_path("C:\\shop\\src\\a.bt", "C:\\shop") == "src/a.bt"
    assert tree.relative_path("D:\\lib\\a.bt", "C:\\shop") == "D:/lib/a.bt"
