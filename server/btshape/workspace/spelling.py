"""Gives a file one path, where the file system takes several spellings of it."""

import os
import unicodedata


def as_listed(path: str) -> str:
    """An absolute path, with each name as its folder lists it.

    On macOS or Windows one can open `Src/Cart.bt` for `src/cart.bt`. That file must not be taken
    for a second one, which git has never seen.
    """
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = as_listed(folder)
    return os.path.join(folder, _listed_name(folder, name))


def _listed_name(folder: str, name: str) -> str:
    # Where case matters, this spares listing the folder.
    if not os.path.lexists(os.path.join(folder, name.swapcase())):
        return name
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names or not os.path.lexists(os.path.join(folder, name)):
        return name
    return next((each for each in names if _folded(each) == _folded(name)), name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
