"""EPUB books: the pages of the spine in order, each under its chapter's name."""

import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from ...errors import InputError
from .archives import opened, parsed
from .blocks import Part, one_line
from .decoding import decode_page
from .html import html_page, page_parts
from .html_styles import style_rules


def epub_parts(content: bytes) -> Iterator[Part]:
    with opened(content, ".epub") as archive:
        root = parsed(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = parsed(archive.read(root))
        items = {item.get("id"): item for item in package.iter("{*}item")}
        spine = [items[entry.get("idref")] for entry in package.iter("{*}itemref")]
        pages = [_path(root, item.get("href")) for item in spine if "html" in item.get("media-type", "html")]
        _check_unlocked(archive, {*pages})
        chapters = _chapters(archive, root, list(items.values()))
        rules = style_rules(
            archive.read(name).decode("latin-1") for name in archive.NameToInfo if name.endswith(".css")
        )
        contents_pages = {_path(root, one.get("href")) for one in spine if "nav" in one.get("properties", "").split()}
        for name in dict.fromkeys(pages):
            if name not in contents_pages and (page := _page(archive, name)) is not None:
                # A page that the contents do not list goes on with the last chapter.
                has_title = not chapters and page.find(".//h1") is None
                title = one_line(page.findtext("head/title") or "") if has_title else chapters.get(name, "")
                yield from _chapter([part for part in page_parts(page, rules) if part.text], title)


def _chapter(parts: list[Part], title: str) -> list[Part]:
    if not parts or not title:
        return parts
    if parts[0].text == title or (parts[0].kind == "heading" and title.casefold() in parts[0].text.casefold()):
        return [parts[0]._replace(kind="heading", level=0), *parts[1:]]
    return [Part(title, "heading", 0), *parts]


def _page(archive: ZipFile, name: str) -> Any:
    return html_page(decode_page(archive.read(name), name, None))


def _path(base: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(link.partition("#")[0])))


def _chapters(archive: ZipFile, root: str, items: list[Any]) -> dict[str, str]:
    """The first name that the table of contents gives each page."""
    for item in items:
        if (name := _path(root, item.get("href", ""))) not in archive.NameToInfo:
            continue
        if "nav" in item.get("properties", "").split():
            links = [(one.get("href"), "".join(one.itertext())) for one in _page(archive, name).xpath("(//nav)[1]//a")]
        elif item.get("media-type") == "application/x-dtbncx+xml":
            points = parsed(archive.read(name)).iter("{*}navPoint")
            links = [(one.find("{*}content").get("src"), one.findtext("{*}navLabel/{*}text", "")) for one in points]
        else:
            continue
        return {_path(name, link): one_line(title) for link, title in reversed(links) if link}
    return {}


def _check_unlocked(archive: ZipFile, pages: set[str]) -> None:
    """Books that are free to read may still encrypt their fonts."""
    if "META-INF/encryption.xml" in archive.NameToInfo:
        locked = parsed(archive.read("META-INF/encryption.xml")).iter("{*}CipherReference")
        if any(unquote(one.get("URI", "")) in pages for one in locked):
            raise InputError("it is locked with DRM. Get a copy without it.")
