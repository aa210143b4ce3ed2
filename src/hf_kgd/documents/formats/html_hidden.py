"""What a page holds that is not its content: hidden and struck text, notes' marks, and the site's menus and footers."""

import re
from typing import Any, NamedTuple

from .html_styles import STRUCK
from .inline import note_mark

HIDDEN_TAGS = "annotation datalist del iframe nav noscript rp s script select strike style svg template title".split()  # noqa: SIM905
NOT_SHOWN = re.compile(rf"display\s*:\s*none|visibility\s*:\s*hidden|{STRUCK}", re.IGNORECASE)

_SITE_ROLES = {"navigation", "contentinfo", "search", "menu", "menubar", "doc-noteref", "doc-pagebreak", "doc-backlink"}
# The style sheet of such a class is another file, which is never opened.
_STRUCK_CLASS = re.compile(r"(?:^| )(?:(?:text-(?:decoration-)?)?line-through|strike(?:-?through|out)?|struck)(?: |$)")
_FOOTER = re.compile(
    r"(?:site|page|main|global|print)?[-_]?footer(?:[-_]?(?:wrap(?:per)?|container|area|bottom))?"
    r"|copyright|cookie[-_]?(?:banner|notice|consent|bar)",
    re.IGNORECASE,
)
_MENU = re.compile(
    r"(?:^|[-_ ])(?:nav(?:bar|box|igation)?|menu|sidebar|breadcrumbs?|toc|skip|jump|footer|editsection|dropdown"
    r"|catlinks|pagination|share|social)(?:$|[-_ ])",
    re.IGNORECASE,
)
_NOTE_MARK = re.compile(r"\[\w{1,3}\]|[¶#§↩↑^\ufe0e]+")
_RAISED_MARK = re.compile(r"[\[(]?(?:\w{1,3}|[*†‡]+|note \d+)[\])]?,?")
_DROPPED = "hf-kgd-dropped"
_CONTENT = ("article", "section", "aside", "blockquote", "figure", "details", "td", "li")


class _Content(NamedTuple):
    """How much of each thing an element holds, at any depth."""

    letters: int
    linked_letters: int
    links: int
    sentences: int
    footnotes: int

    @property
    def share_of_links(self) -> float:
        return self.linked_letters / max(self.letters, 1)


class _Contents(dict[Any, _Content]):
    """Counts each element once, however many of those around it are asked about."""

    def __missing__(self, outer: Any) -> _Content:
        for element in reversed(list(outer.iter("*"))):
            self[element] = self._counted(element)
        return self[outer]

    def _counted(self, element: Any) -> _Content:
        texts = [element.text or "", *(child.tail or "" for child in element)]
        own = "" if element.tag in ("style", "script") else " ".join(texts)
        letters, linked, links = sum(map(len, re.findall(r"\w+", own))), 0, 0
        sentences, footnotes = int(element.tag == "p" and "." in own), 0
        for child in element.iterchildren("*"):
            inner, is_link = self[child], child.tag == "a" and "href" in child.attrib
            letters += inner.letters
            linked += inner.letters if is_link else inner.linked_letters
            links += inner.links + is_link
            sentences += inner.sentences
            footnotes += inner.footnotes + ("footnote" in child.get("class", ""))
        return _Content(letters, linked, links, sentences, footnotes)


def drop_hidden(page: Any) -> None:
    """Removes each such element. The text after it stays."""
    from lxml import etree

    mains = page.xpath("//main|//*[@role='main']")
    titled = {outer for one in (*mains, *page.iter("h1")) for outer in (one, *one.iterancestors())}
    inside = {one for main in mains for one in main.iter()}
    masthead, marks, contents = _masthead(page), _typed_note_marks(page), _Contents()
    for mark, read in marks.items():
        mark.tail = read + (mark.tail or "")
    elements = page.xpath("body/*")
    while elements:
        element = elements.pop()
        is_beside = bool(mains) and element not in inside
        is_menu = element in masthead and _is_only_links(element, contents)
        is_of_the_site = element not in titled and (is_menu or _is_of_the_site(element, is_beside, contents))
        if is_of_the_site or element in marks or _is_hidden(element):
            # A cell or an item that is struck out still takes its place.
            is_gone = "hidden" in element.attrib or re.search(r"display\s*:\s*none", element.get("style", ""))
            if is_gone or element.tag not in ("td", "th", "li"):
                element.tag = _DROPPED
            else:
                element.text, element[:] = "", []
        else:
            elements += reversed(list(element.iterchildren("*")))
    etree.strip_elements(page, _DROPPED, with_tail=False)


def _is_hidden(element: Any) -> bool:
    tag = element.tag
    if tag in HIDDEN_TAGS:
        return True
    if not (attributes := element.attrib):
        return False
    if (tag == "a" and _is_note_link(element)) or attributes.get("epub:type") in ("noteref", "pagebreak"):
        return True
    if _STRUCK_CLASS.search(attributes.get("class", "")):
        return True
    if attributes.get("aria-hidden") == "true" and (before := element.getprevious()) is not None:
        return before.find("math") is not None  # It is the picture of that equation.
    if NOT_SHOWN.search(attributes.get("style", "")):
        return len(element) != 1 or element[0].tag != "math"
    return attributes.get("hidden", "until-found") != "until-found"


def _typed_note_marks(page: Any) -> dict[Any, str]:
    """The raised marks that are no links, but with which a note opens, and what to read for each."""
    before = {mark: _text_before(mark) for mark in page.iter("sup") if mark.text and not _is_numerator(mark)}
    notes = {mark.text.strip() for mark, text in before.items() if not text.strip() and _opens_note(mark)}
    read = {mark: note_mark(mark.text, text, notes) for mark, text in before.items() if notes}
    return {mark: text for mark, text in read.items() if text is not None}


def _text_before(element: Any) -> str:
    if (previous := element.getprevious()) is None:
        return element.getparent().text or ""
    return previous.tail or previous.text or ""


def _is_numerator(raised: Any) -> bool:
    return (raised.tail or "").startswith(("/", "\u2044"))


def _opens_note(mark: Any) -> bool:
    previous = mark.getprevious()
    return (previous is None or previous.tag == "br") and (mark.tail or "").lstrip()[:1].isalpha()


def _masthead(page: Any) -> set[Any]:
    """What stands above the page's main part or its title."""
    firsts = (one for one in page.iter("main", "h1", "h2", "h3") if next(one.iterancestors("nav"), None) is None)
    if (title := next(firsts, None)) is None or title.tag in ("h2", "h3"):
        return set()
    above = (one for outer in (title, *title.iterancestors()) for one in outer.itersiblings(preceding=True))
    return {inner for one in above for inner in one.iter()}


def _is_only_links(element: Any, contents: _Contents) -> bool:
    """Several of them, or one that jumps down the page. A link within a sentence is neither."""
    if element.tag == "a":
        is_alone = not (element.tail or "").strip() and not _text_before(element).strip()
        return is_alone and element.get("href", "").startswith("#")
    return contents[element].links > 1 and contents[element].share_of_links > 0.95


def _is_note_link(link: Any) -> bool:
    """A link to a footnote, back from one, or to its own heading."""
    if "#" not in link.get("href", ""):
        return False
    text = "".join(link.itertext()).strip()
    is_raised = link.getparent().tag == "sup" or link.find("sup") is not None or "note" in link.get("class", "")
    return bool(_NOTE_MARK.fullmatch(text) or (is_raised and _RAISED_MARK.fullmatch(text)))


def _is_of_the_site(element: Any, is_beside_main: bool, contents: _Contents) -> bool:
    tag, role = element.tag, element.get("role")
    if not element.attrib and tag not in ("footer", "header", "ul", "div", "aside"):
        return False
    if role in _SITE_ROLES or (is_beside_main and (tag == "header" or role == "banner")):
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}"
    if tag == "footer" or any(map(_FOOTER.fullmatch, names.split())):
        # An article's footer is its author's, and so are footnotes wherever they stand.
        is_own = "print" not in names and next(element.iterancestors("table", "main", *_CONTENT), None) is not None
        return not is_own and not contents[element].footnotes
    if tag == "header" or role == "banner" or _MENU.search(names) or (is_beside_main and tag in ("ul", "div", "aside")):
        # A restaurant's menu is content, and so is a sentence with a long link.
        return contents[element].share_of_links > 0.5 and not contents[element].sentences
    return tag in ("ul", "div") and _is_link_bar(element, contents)


def _is_link_bar(element: Any, contents: _Contents) -> bool:
    """Nothing but links, at the very top or bottom of the page, and not after a line that introduces them."""
    if element.getparent().tag != "body" or len(element.findall(".//a")) < 3:
        return False
    is_first = element.getprevious() is None
    is_last = element.getnext() is None and element.tag == "div" and element.find(".//li") is None
    return (is_first or is_last) and contents[element].share_of_links > 0.95
