"""A file of terms: the output of one `term_to_binary`, or of many that were appended."""

import io
import re
import zlib
from collections import deque
from collections.abc import Iterator

from btshape.evaluator.values import SequenceValue, Value, elements_of
from btshape.storage.decoding import TermReader
from btshape.storage.terms import (
    COMPRESSED,
    MOST_BYTES,
    TOO_LARGE,
    TRUNCATED,
    VERSION_BYTE,
    BadTerm,
    Strings,
    Tear,
)

# With each way to write the atom: OTP 25 and earlier use another than STRING_HEAD has.
_TAGGED_STRING = re.compile(rb"h\x02(?:[ws]|[dv]\x00)\x0fbeamtalk_stringm")
_COMPRESSED_HEAD = 6  # the version, the tag and the size
_LARGEST_CHUNK = 2**16


def starts_as_term(data: bytes, offset: int = 0) -> bool:
    return offset < len(data) and data[offset] == VERSION_BYTE


class Terms:
    """The file's terms, decoded one at a time. A List, Array or Set counts as its elements.

    If the first term cannot be read it raises BadTerm, unless `first_may_be_torn`. A later one ends
    the iteration and sets `tear`. That and `strings` are final once all terms have been read.
    """

    def __init__(self, data: bytes, first_may_be_torn: bool = False) -> None:
        if not starts_as_term(data):
            raise BadTerm("it was not written by `term_to_binary`" if data else "it is empty")
        self._data = data
        self._first_may_be_torn = first_may_be_torn
        # Settled beforehand, as it decides what a bare binary is, even before the first tag.
        self.strings = Strings.TAGGED if _TAGGED_STRING.search(data) else Strings.NONE
        self._reader = self._reader_of(data)
        self.tear: Tear | None = None
        self.size = len(data)
        self.list_length = 1  # of the stored term that is being read

    def __iter__(self) -> Iterator[Value]:
        offset = terms_read = 0
        while offset < len(self._data):
            may_be_torn = offset > 0 or self._first_may_be_torn
            try:
                reader, start, end = self._open(offset)
                self.list_length = reader.count(start)
                # No element of a torn list must be given out, since a node could read none.
                if may_be_torn and reader.is_list(start):
                    deque(reader.read(start), maxlen=0)
                for term in reader.read(start):
                    is_collection = type(term) is SequenceValue and term.kind != "Tuple"
                    terms = (elements_of(term) or ()) if is_collection else (term,)
                    terms_read += len(terms)
                    yield from terms
                if end and not reader.is_at_end:
                    raise BadTerm("further bytes follow its compressed term")
            except BadTerm as error:
                if not may_be_torn:
                    raise
                self.tear = Tear(str(error), terms_read, offset, len(self._data) - offset)
                return
            if reader.has_untagged_text and self.strings is Strings.NONE:
                self.strings = Strings.UNTAGGED
            offset = end or reader.end

    def _reader_of(self, data: bytes) -> TermReader:
        return TermReader(data, is_tagged=self.strings is Strings.TAGGED)

    def _open(self, offset: int) -> tuple[TermReader, int, int | None]:
        """A reader, where the term starts for it, and where a compressed one ends in the file."""
        data = self._data
        if not starts_as_term(data, offset):
            raise BadTerm("it does not start as a term")
        if offset + 1 == len(data) or data[offset + 1] != COMPRESSED:
            return self._reader, offset + 1, None
        plain, end = _inflated(data, offset)
        if self.strings is not Strings.TAGGED and _TAGGED_STRING.search(plain):
            self.strings = Strings.TAGGED
            self._reader = self._reader_of(data)
        return self._reader_of(plain), 0, end


def _inflated(data: bytes, offset: int) -> tuple[bytes, int]:
    """The compressed term at the offset, and where it ends."""
    at = offset + _COMPRESSED_HEAD
    size = int.from_bytes(data[offset + 2 : at])
    if size > MOST_BYTES:
        raise BadTerm(f"uncompressed, it is {TOO_LARGE}")
    inflater = zlib.decompressobj()
    plain = io.BytesIO()
    # In chunks, or zlib would copy the rest of a log for each of its terms.
    while not inflater.eof and plain.tell() <= size:
        chunk = data[at : at + min(size + 64, _LARGEST_CHUNK)]
        if not chunk:
            raise BadTerm(TRUNCATED)
        at += len(chunk)
        try:
            # The stated size may be a lie, so never inflate more than one byte past it.
            plain.write(inflater.decompress(chunk, size + 1 - plain.tell()))
        except zlib.error:
            raise BadTerm("its compressed data is damaged") from None
    if plain.tell() != size:
        raise BadTerm("its compressed data is not of the size that it states")
    return plain.getvalue(), at - len(inflater.unused_data)
