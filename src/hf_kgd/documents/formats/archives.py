"""The zip archives that office files and books are, and their XML."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import ZipFile

from lxml import etree

from ...errors import InputError, first_line

MAX_UNPACKED_BYTES = 400_000_000
MAX_XML_BYTES = 100_000_000

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MEDIA = re.compile(r"\.(?:jpe?g|png|gif|bmp|tiff?|webp|svg|[ew]mf|wdp|mp[34]|m4[av]|mov|wav|wmv|avi|bin)\Z", re.I)
_STRICT = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


@contextmanager
def opened(content: bytes, suffix: str) -> Iterator[ZipFile]:
    """The archive, if it is within the limits. Whatever fails while it is read is reported as damage."""
    if content.startswith(_COMPOUND_FILE):
        raise InputError(f"it is locked with a password, or has an old format. Save it as {suffix} with no password.")
    try:
        archive = ZipFile(io.BytesIO(content))
        _check_size(archive)
        yield archive
    except (InputError, RecursionError):
        raise
    except Exception as error:  # The zip, the package and the XML each fail in their own ways.
        if "Excessive depth" in str(error):
            raise InputError("its XML is nested more than 256 deep, which is the limit. Flatten it.") from None
        raise InputError(f"it is damaged, or is not a {suffix} ({first_line(error)}). Save it again.") from None


def parsed(xml: bytes) -> Any:
    """Entities are left alone, since one may name another file."""
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def transitional(archive: ZipFile) -> io.BytesIO:
    """An Office file without its pictures, and with Strict OOXML's namespaces renamed to those that libraries know."""
    file = io.BytesIO()
    with ZipFile(file, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            content = b"" if _MEDIA.search(name) else archive.read(name)
            if b"purl.oclc.org" in content:
                content = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", content)
            copy.writestr(name, content)
    return file


def number(value: str | None, default: int) -> int:
    """An attribute that should hold a count."""
    return int(value[:9]) if value and value.isdecimal() else default


def _check_size(archive: ZipFile) -> None:
    """`zipfile` unpacks no more than an entry declares."""
    entries = archive.infolist()
    xml = sum(entry.file_size for entry in entries if not _MEDIA.search(entry.filename))
    for size, limit in (xml, MAX_XML_BYTES), (sum(entry.file_size for entry in entries), MAX_UNPACKED_BYTES):
        if size > limit:
            raise InputError(f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:.0f} MB. Split it.")
