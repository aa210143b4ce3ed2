"""Documents of each format, written on the spot."""

import io
import zipfile

import docx

PICTURE = b"q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q "


def line(text, y, x=72, size=11, bold=False):
    """`y` counts down from the top of the page."""
    escaped = text.replace("(", r"\(").replace(")", r"\)").encode("cp1252")
    return b"BT /F%d %d Tf %d %d Td (%s) Tj ET " % (bold, size, x, 792 - y, escaped)


def lines(text, y=100, **style):
    return b"".join(line(one, y + 14 * number, **style) for number, one in enumerate(text.split("\n")) if one)


def pdf(*pages, locked=False, annotations=()):
    """Each page is given as its content stream. Character 1, which no text holds, is the ligature fi.

    `annotations` are the entries of those on the first page, as text.
    """
    encoding = b"<< /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >>"
    fonts = b"".join(
        b"/F%d << /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding %s >> " % (number, name, encoding)
        for number, name in enumerate([b"Helvetica", b"Helvetica-Bold"])
    )
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    listed = b" ".join(b"%d 0 R" % (3 + 2 * len(pages) + number) for number in range(len(annotations)))
    form = b"/AcroForm << /Fields [%s] >>" % listed if annotations else b""
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R %s >>" % form,
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
    ]
    for page in pages:
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << %s >> >> /Contents %d 0 R >>"
            % (fonts, len(objects) + 2),
            b"<< /Length %d >>\nstream\n%s\nendstream" % (len(page), page),
        ]
    if annotations:
        objects[2] = objects[2].replace(b"/Contents", b"/Annots [%s] /Contents" % listed)
        objects += [f"<< /Type /Annot {entries} >>".encode("cp1252") for entries in annotations]
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >>" % (b"o" * 32, b"u" * 32) * locked
    trailer = b"trailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, lock, len(body))
    return body + table + trailer


def saved(document, build):
    file = io.BytesIO()
    build(document)
    document.save(file)
    return file.getvalue()


def word_file(build):
    return saved(docx.Document(), build)


def workbook(build):
    """`build` gets the first sheet."""
    import openpyxl

    return saved(openpyxl.Workbook(), lambda book: build(book.active))


def deck(build):
    import pptx

    return saved(pptx.Presentation(), build)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def odt(body, styles="", **files):
    names = {name: name for name in ("office", "text", "style", "table")} | {"draw": "drawing"}
    spaces = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in names.items())
    xml = f"""<office:document-content {spaces} xmlns:fo="fo" xmlns:xlink="xlink">
    <office:automatic-styles>{styles}</office:automatic-styles>
    <office:body><office:text>{body}</office:text></office:body></office:document-content>"""
    return zipped({"content.xml": xml} | {f"{name}/content.xml": content for name, content in files.items()})


def epub(*chapters, css=""):
    """Each chapter is its name in the contents, or None, and its body."""
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="text/c%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    links = "".join(f'<a href="text/c%20{n}.xhtml#top">{name}</a>' for n, (name, _) in enumerate(chapters) if name)
    pages = {
        f"book/text/c {n}.xhtml": f'<?xml version="1.0"?><html><head><title/></head><body>{body}</body></html>'
        for n, (_, body) in reversed(list(enumerate(chapters)))
    }
    package = f"""<package><manifest><item id="nav" href="nav.xhtml" properties="nav"/>{items}</manifest>
    <spine><itemref idref="nav"/>{spine}</spine></package>"""
    container = '<container><rootfile full-path="book/a.opf"/></container>'
    files = {"META-INF/container.xml": container, "book/a.opf": package, "book/nav.xhtml": f"<nav>{links}</nav>"}
    return zipped(files | pages | {"book/a.css": css})
