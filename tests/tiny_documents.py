"""PDF and DOCX files, written on the spot."""

import io

import docx

PICTURE = b"q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q "


def line(text, y, x=72, size=11, bold=False):
    """`y` counts down from the top of the page."""
    escaped = text.replace("(", r"\(").replace(")", r"\)").encode("cp1252")
    return b"BT /F%d %d Tf %d %d Td (%s) Tj ET " % (bold, size, x, 792 - y, escaped)


def lines(text, y=100, **style):
    return b"".join(line(one, y + 14 * number, **style) for number, one in enumerate(text.split("\n")) if one)


def pdf(*pages, locked=False):
    """Each page is given as its content stream. Character 1, which no text holds, is the ligature fi."""
    encoding = b"<< /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >>"
    fonts = b"".join(
        b"/F%d << /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding %s >> " % (number, name, encoding)
        for number, name in enumerate([b"Helvetica", b"Helvetica-Bold"])
    )
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages))]
    for page in pages:
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << %s >> >> /Contents %d 0 R >>"
            % (fonts, len(objects) + 2),
            b"<< /Length %d >>\nstream\n%s\nendstream" % (len(page), page),
        ]
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >>" % (b"o" * 32, b"u" * 32) * locked
    trailer = b"trailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, lock, len(body))
    return body + table + trailer


def word_file(build):
    document, file = docx.Document(), io.BytesIO()
    build(document)
    document.save(file)
    return file.getvalue()
