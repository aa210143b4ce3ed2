"""CPU time and memory of reading each format, at a usual size and at ten times that.

python benchmarks/readers.py [--formats pdf csv] [--paragraphs 2000]
"""

import argparse
import multiprocessing
import sys
import tempfile
import textwrap
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import tiny_documents as tiny

from hf_kgd.documents.reading import read_document

PER_PAGE = 20


def paragraphs(count):
    return [
        f"Boat {number} leaves the harbour at dawn, and its crew mend their nets on the way. It is back by the tide."
        for number in range(count)
    ]


def rows(count):
    return [["Boat", "Owner", "Seats", "Fare"], *([f"Boat {n}", f"Owner {n}", n % 40, n / 8] for n in range(count))]


def pages(count):
    texts = paragraphs(count)
    return [texts[start : start + PER_PAGE] for start in range(0, count, PER_PAGE)]


def tagged(texts, tag):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def slides(presentation, count):
    for texts in pages(count):
        presentation.slides.add_slide(presentation.slide_layouts[1]).placeholders[1].text = "\n".join(texts)


WRITERS = {
    "txt": lambda n: "\n\n".join(paragraphs(n)),
    "md": lambda n: "\n\n".join(paragraphs(n)).replace("dawn", "*dawn*"),
    "rst": lambda n: "\n\n".join(paragraphs(n // 2)),
    "html": lambda n: tagged(paragraphs(n), "p"),
    "eml": lambda n: "Subject: Boats\n\n" + "\n\n".join(paragraphs(n)),
    "epub": lambda n: tiny.epub(*(("Boats", tagged(texts, "p")) for texts in pages(n))),
    "pdf": lambda n: tiny.pdf(*(tiny.lines(textwrap.fill(" ".join(texts), 90)) for texts in pages(n))),
    "docx": lambda n: tiny.word_file(
        lambda document: list(map(document.add_paragraph().insert_paragraph_before, paragraphs(n)))
    ),
    "odt": lambda n: tiny.odt(tagged(paragraphs(n), "text:p")),
    "pptx": lambda n: tiny.deck(lambda presentation: slides(presentation, n)),
    "xlsx": lambda n: tiny.workbook(lambda sheet: list(map(sheet.append, rows(n)))),
    "csv": lambda n: "\n".join(",".join(map(str, row)) for row in rows(n)),
}


def measure(small, file):
    read_document(small)  # imports the reader
    start = time.process_time()
    document = read_document(file)
    seconds = time.process_time() - start
    status = Path("/proc/self/status").read_text()  # `ru_maxrss` would count the parent's memory too.
    return len(document.sentences), seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--paragraphs", type=int, default=2000, help=f"or rows; a page or slide has {PER_PAGE}")
    args = parser.parse_args()
    print("| Format | Sentences | Seconds | Peak MB | Seconds at ten times | Peak MB |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1, None, (), 1) as pool:
        for name in args.formats:
            files = []
            for count in PER_PAGE, args.paragraphs, 10 * args.paragraphs:
                files.append(Path(folder, f"{count}.{name}"))
                content = WRITERS[name](count)
                files[-1].write_bytes(content if isinstance(content, bytes) else content.encode())
            (sentences, *usual), (_, *large) = (pool.apply(measure, (files[0], file)) for file in files[1:])
            figures = " | ".join(f"{seconds:.2f} | {megabytes:.0f}" for seconds, megabytes in (usual, large))
            print(f"| {name} | {sentences:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
