"""What a page holds that is not its content: hidden and struck text, notes' marks, and the site's menus and footers."""

import re
from typing import Any

HIDDEN_TAGS = "annotation datalist del iframe nav noscript rp s script select strike style svg template title".split()  # noqa: SIM905
NOT_SHOWN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|text-decoration[^;:]{0,9}:[^;]{0,40}line-through", re.I
)

_SITE_ROLES = {"navigation", "contentinfo", "search", "menu", "menubar", "doc-noteref", "doc-pagebreak", "doc-backlink"}
_FOOTER = re.compile(
    r"(?:site|page|main|global|print)?[-_]?footer(?:[-_]?(?:wrap(?:per)?|container|area|bottom))?"
    r"|cookie[-_]?(?:banner|notice|consent|bar)",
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


def drop_hidden(page: Any) -> None:
    """Removes each such element. The text after it stays."""
    from lxml import etree

    mains = page.xpath("//main|//*[@role='main']")
    titled = {outer for one in (*mains, *page.iter("h1")) for outer in (one, *one.iterancestors())}
    inside = {one for main in mains for one in main.iter()}
    elements = page.xpath("body/*")
    while elements:
        element = elements.pop()
        is_beside = bool(mains) and element not in inside
        if _is_hidden(element) or (element not in titled and _is_of_the_site(element, is_beside)):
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
    if (tag == "a" and _is_note_mark(element)) or attributes.get("epub:type") in ("noteref", "pagebreak"):
        return True
    if attributes.get("aria-hidden") == "true" and (before := element.getprevious()) is not None:
        return before.find("math") is not None  # It is the picture of that equation.
    if NOT_SHOWN.search(attributes.get("style", "")):
        return len(element) != 1 or element[0].tag != "math"
    return attributes.get("hidden", "until-found") != "until-found"


def _is_note_mark(link: Any) -> bool:
    """A link to a footnote, back from one, or to its own heading."""
    if "#" not in link.get("href", ""):
        return False
    text = "".join(link.itertext()).strip()
    is_raised = link.getparent().tag == "sup" or link.find("sup") is not None or "note" in link.get("class", "")
    return bool(_NOTE_MARK.fullmatch(text) or (is_raised and _RAISED_MARK.fullmatch(text)))


def _is_of_the_site(element: Any, is_beside_main: bool) -> bool:
    tag, role = element.tag, element.get("role")
    if not element.attrib and tag not in ("footer", "header", "ul", "div", "aside"):
        return False
    if role in _SITE_ROLES or (is_beside_main and (tag == "header" or role == "banner")):
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}"
    if tag == "footer" or any(map(_FOOTER.fullmatch, names.split())):
        # An article's footer is its author's, and so are footnotes wherever they stand.
        is_own = "print" not in names and next(element.iterancestors("table", "main", *_CONTENT), None) is not None
        return not is_own and not element.xpath("boolean(.//*[contains(@class, 'footnote')])")
    if tag == "header" or role == "banner" or _MENU.search(names) or (is_beside_main and tag in ("ul", "div", "aside")):
        # A restaurant's menu is content, and so is a sentence with a long link.
        return _share_of_links(element) > 0.5 and not element.xpath("boolean(.//p/text()[contains(., '.')])")
    return tag in ("ul", "div") and _is_link_bar(element)


def _share_of_links(element: Any) -> float:
    def letters(texts: list[str]) -> int:
        return sum(len(word) for text in texts for word in re.findall(r"\w+", text))

    shown = element.xpath(".//text()[not(parent::style or parent::script)]", smart_strings=False)
    return letters(element.xpath(".//a[@href]//text()", smart_strings=False)) / max(letters(shown), 1)


def _is_link_bar(element: Any) -> bool:
    """Nothing but links, at the very top or bottom of the page, and not after a line that introduces them."""
    if element.getparent().tag != "body" or len(element.findall(".//a")) < 3:
        return False
    is_first = element.getprevious() is None
    is_last = element.getnext() is None and element.tag == "div" and element.find(".//li") is None
    return (is_first or is_last) and _share_of_links(element) > 0.95
