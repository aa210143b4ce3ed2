"""Peak memory of `kb build` at ten times the input, from tables and from dumps, and its speed on real dumps.

python benchmarks/kb_memory.py DATA_FOLDER
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

LINKS_A_PAGE = 20


def measure(*arguments: object) -> tuple[str, float, float]:
    """An hf-kgd command's output, CPU seconds and peak MB, on one thread."""
    command = [sys.executable, "-m", "hf_kgd.cli", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def write_dumps(folder: Path, pages: int) -> None:
    """Items, classes, redirects and distinct anchors all grow with `pages`, as they would not in copies of a sample."""
    rng = random.Random(0)
    with (
        (folder / "items.json").open("w", encoding="utf-8") as items,
        (folder / "pages.xml").open("w", encoding="utf-8") as xml,
    ):
        xml.write("<mediawiki><siteinfo><dbname>enwiki</dbname></siteinfo>\n")
        for number in range(pages):
            value = {"id": f"Q{number // 10}"}
            claims = {"P279": [{"mainsnak": {"snaktype": "value", "datavalue": {"value": value}}}]}
            item = {"type": "item", "id": f"Q{number}", "sitelinks": {"enwiki": {"title": f"Page {number}"}}}
            print(json.dumps(item | {"claims": claims}), file=items)
            targets = (f"{rng.choice(['Page', 'Alias'])} {rng.randrange(pages)}" for _ in range(LINKS_A_PAGE))
            text = " and ".join(f"[[{target}|name {rng.randrange(pages * 5)}]]" for target in targets)
            for title, redirect, body in (("Page", "", text), ("Alias", f'<redirect title="Page {number}"/>', "")):
                revision = f"<revision><id>1</id><text>{body}</text></revision>"
                xml.write(f"<page><title>{title} {number}</title><ns>0</ns><id>1</id>{redirect}{revision}</page>\n")
        xml.write("</mediawiki>\n")


def compare_tables(linking: Path) -> None:
    """Every tenth row of the real tables, then all."""
    peaks = []
    for step in (10, 1):
        with TemporaryDirectory() as name:
            folder = Path(name)
            for table in ("anchors", "types"):
                with gzip.open(linking / f"{table}.tsv.gz") as source, (folder / table).open("wb") as copy:
                    copy.writelines(islice(source, 0, None, step))
            peaks.append(build(folder, "--anchors", folder / "anchors", "--types", folder / "types"))
    print(f"Ten times the tables take {peaks[1] / peaks[0]:.2f} times the memory.")


def build(folder: Path, *arguments: object) -> float:
    """Print a build's cost, and return its peak MB."""
    with ThreadPoolExecutor(1) as pool:
        job, disk = pool.submit(measure, "kb", "build", *arguments, "--output", folder / "kb"), 0
        while not wait([job], timeout=0.2).done:
            with suppress(FileNotFoundError):
                disk = max(disk, sum(path.stat().st_size for path in folder.glob(".*.partial-*/**/*")))
    _, seconds, peak = job.result()
    size = (folder / "kb").stat().st_size
    print(
        f"{seconds:.0f} CPU seconds, peak {peak:.0f} MB, file {size / 1e6:.0f} MB, disk {disk / 1e6:.0f} MB", flush=True
    )
    return peak


def compare_dumps(pages: int, memory: int) -> None:
    peaks = []
    for size in (pages, 10 * pages):
        with TemporaryDirectory() as name:
            folder = Path(name)
            write_dumps(folder, size)
            dumps = ["--wikidata", folder / "items.json", "--wikipedia", folder / "pages.xml", "--memory", memory]
            peaks.append(build(folder, *dumps, "--rows", folder / "rows"))
    print(f"Ten times the dumps take {peaks[1] / peaks[0]:.2f} times the memory.")


def time_readers(formats: Path) -> None:
    from hf_kgd.knowledge.dumps.wikidata import read_items
    from hf_kgd.knowledge.dumps.wikipedia import read_pages, read_site
    from hf_kgd.knowledge.dumps.wikitext import linked_paragraphs

    items, pages = formats / "wikidata-new-style.json.bz2", formats / "enwiki-sample.xml.bz2"
    hidden = read_site(pages).hidden_namespaces
    paragraphs = (
        one for page in read_pages(pages) if not page.redirect for one in linked_paragraphs(page.wikitext, hidden)
    )
    for path, what, counts in (
        (items, "items", (1 for _ in read_items(items, ["enwiki"]))),
        (pages, "links", (len(paragraph.links) for paragraph in paragraphs)),
    ):
        start, count, megabytes = time.process_time(), sum(counts), path.stat().st_size / 1e6
        hours = (time.process_time() - start) / megabytes * 1000 / 3600
        print(f"{path.name}: {hours:.2f} CPU hours a compressed GB, {count / megabytes:,.0f} {what} a compressed MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with linking/ and formats/")
    parser.add_argument("--pages", type=int, default=15_000, help="in the smaller input")
    parser.add_argument("--memory", type=int, default=100, help="kb build's --memory")
    args = parser.parse_args()
    compare_tables(args.data / "linking")
    compare_dumps(args.pages, args.memory)
    time_readers(args.data / "formats")
