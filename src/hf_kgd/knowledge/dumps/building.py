"""The whole build: stream the dumps to disk, resolve and count the links there, and write the results."""

import json
import logging
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO

import fsspec

from ...data.atomic import atomic_path
from ...errors import InputError
from ...models.deeptype.knowledge_base import KnowledgeBase, normalize_anchor
from ..common_classes import common_edges
from ..files import check_inputs, check_outputs
from ..writing import Size, write_knowledge_base
from . import graph
from .scratch import Scratch, open_scratch
from .simplification import GENERALIZING, simplify
from .wikidata import read_items
from .wikipedia import Site, read_pages, read_site
from .wikitext import linked_paragraphs, title_key

logger = logging.getLogger(__name__)

_LINK_COLUMNS = "paragraph BIGINT, start INT, stop INT, anchor TEXT, site TEXT, page TEXT"


def build_from_dumps(
    wikidata: Path, wikipedias: Sequence[Path], output: Path, rows: Path | None = None, memory_mb: int = 500
) -> Size:
    """`wikipedias` may be several languages, and several parts of each. `rows` gets their linked text."""
    check_inputs([wikidata, *wikipedias])
    check_outputs([output, *filter(None, [rows])], [wikidata, *wikipedias])
    if len({path.resolve() for path in wikipedias}) < len(wikipedias):
        raise InputError("A Wikipedia dump is named twice, which would count its links twice. Name each once.")
    sites = {path: read_site(path) for path in wikipedias}
    with ExitStack() as stack:
        rows_staging = stack.enter_context(atomic_path(rows)) if rows else None
        staging = stack.enter_context(atomic_path(output))
        folder = staging.with_name(f"{staging.name}.scratch")
        folder.mkdir()
        scratch = stack.enter_context(open_scratch(folder, memory_mb))
        texts = stack.enter_context((folder / "texts").open("w+", encoding="utf-8")) if rows else None

        _stage_wikidata(scratch, wikidata, [*dict.fromkeys(site.name for site in sites.values())])
        _stage_wikipedias(scratch, sites, texts)
        graph.name_pages(scratch)
        _count_links(scratch)
        graph.keep_reachable(scratch)
        graph.add_common_classes(scratch)
        _simplify_links(scratch, folder / "graph.kb")
        if texts and rows_staging:
            _write_rows(scratch, texts, rows_staging)
        return write_knowledge_base(
            staging,
            scratch.rows(
                "SELECT anchor, coalesce(target, entity), n FROM counts LEFT JOIN moves USING (anchor, entity)"
            ),
            chain(common_edges(), scratch.rows("FROM graph")),
            scratch.rows("SELECT item, title FROM titles SEMI JOIN kept ON entity = item"),
        )


def _stage_wikidata(scratch: Scratch, path: Path, sites: list[str]) -> None:
    logger.info(f"Reading {path}.")
    unseen = {*sites}
    with (
        scratch.table("titles", "item TEXT, title TEXT") as add_titles,
        scratch.table("sitelinks", "site TEXT, page TEXT, item TEXT") as add_sitelinks,
        scratch.table("edges", "child TEXT, relation TEXT, parent TEXT") as add_edges,
    ):
        for item in read_items(path, sites):
            add_titles([(item.id, item.title)])
            add_sitelinks((site, title_key(title), item.id) for site, title in item.pages.items())
            add_edges((item.id, relation, parent) for relation, parent in item.edges)
            unseen -= item.pages.keys()
    for site in sorted(unseen):
        logger.warning(f"No item of {path} has a page on {site}, so that site's entities will have no types.")


def _stage_wikipedias(scratch: Scratch, sites: dict[Path, Site], texts: IO[str] | None) -> None:
    """Line n of `texts` is paragraph n."""
    number = 0
    with (
        scratch.table("pages", "site TEXT, page TEXT, redirect TEXT") as add_pages,
        scratch.table("links", _LINK_COLUMNS) as add_links,
    ):
        for path, site in sites.items():
            logger.info(f"Reading {path}.")
            for page in read_pages(path):
                add_pages([(site.name, title_key(page.title), page.redirect and title_key(page.redirect))])
                for text, links in () if page.redirect else linked_paragraphs(page.wikitext, site.hidden_namespaces):
                    add_links((number, a, b, normalize_anchor(text[a:b]), site.name, to) for a, b, to in links)
                    if texts:
                        print(json.dumps({"id": f"{site.name}:{page.title}", "text": text}), file=texts)
                    number += 1


def _count_links(scratch: Scratch) -> None:
    resolved = scratch.run("""
        CREATE TABLE mentions AS SELECT paragraph, start, stop, anchor, entity FROM links JOIN names USING (site, page)
    """)
    if not resolved:
        raise InputError(
            "No link of the Wikipedia dumps leads to a known page. Name all parts of a pages-articles dump."
        )
    links = scratch.run("SELECT count(*) FROM links")
    logger.info(f"Kept {resolved:,} of {links:,} links. The others lead to no known page, or to a disambiguation page.")
    scratch.run("DROP TABLE links; CREATE TABLE counts AS SELECT anchor, entity, count(*) n FROM mentions GROUP BY ALL")


def _simplify_links(scratch: Scratch, graph_file: Path) -> None:
    write_knowledge_base(graph_file, [], (edge for edge in scratch.rows("FROM graph") if edge[1] in GENERALIZING))
    with KnowledgeBase(graph_file) as reader, scratch.table("moves", "anchor TEXT, entity TEXT, target TEXT") as append:
        for row in simplify(scratch.rows("FROM counts ORDER BY anchor"), reader):
            append([row])
    moved = scratch.run("SELECT coalesce(sum(n), 0) FROM counts JOIN moves USING (anchor, entity)")
    logger.info(f"Link simplification moved {moved:,} of them to a more general entity.")


def _write_rows(scratch: Scratch, texts: IO[str], path: Path) -> None:
    links = scratch.rows("""
        SELECT paragraph, start, stop, coalesce(target, entity) FROM mentions LEFT JOIN moves USING (anchor, entity)
        ORDER BY paragraph, start
    """)
    texts.seek(0)
    lines, compress = enumerate(texts), fsspec.compression.compr[fsspec.utils.infer_compression(path.name.lower())]
    with path.open("wb") as raw, compress(raw, mode="wb") as file:
        for paragraph, own in groupby(links, itemgetter(0)):
            row = json.loads(next(line for number, line in lines if number == paragraph))
            row["id"] += f"#{paragraph}"
            row["mentions"] = [{"start": start, "end": end, "entity": entity} for _, start, end, entity in own]
            file.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
