"""The page's HTML. `Markup.format` and `Markup.join` escape every plain string, so users' text stays text."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from .visitors import SHOWN_TURNS, Exchange, Visitor

SAMPLE_LINES = ("Who built the Skerrow Lighthouse?", "How do I book a visit?", "How much is a ticket?")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\f")
_CONTEXT_LENGTH = 140


def documents(visitor: Visitor) -> Markup:
    """The list of what the visitor is talking about."""
    host = visitor.host
    if uploads := list(visitor.uploads.items()):
        row = Markup(
            '<li><span class="name">{name}</span><small>{size}</small>'
            '<button data-choice="{name}" aria-label="Remove {name}" title="Remove">&times;</button></li>'
        )
        warning = Markup('<li class="warning">{}: {}</li>')
        rows = _join(row.format(name=name, size=_size(upload.size)) for name, upload in uploads)
        rows += _join(warning.format(name, upload.warning) for name, upload in uploads if upload.warning)
        return Markup("<h2>Your files</h2><ul>{}</ul>").format(rows)
    return Markup('<h2>Talking about</h2><ul><li><span class="name">{}</span><small>{}</small></li></ul>').format(
        host.assistant.describe(), "" if host.paths else "a sample"
    )


def transcript(visitor: Visitor, waiting_for: str | None = None) -> Markup:
    """Every turn with its evidence. `waiting_for` is a line whose reply is on its way."""
    entries = list(visitor.transcript)
    parts = [_note(f"Only the last {SHOWN_TURNS} turns are shown.")] if len(entries) == SHOWN_TURNS else []
    last = next((entry for entry in reversed(entries) if not isinstance(entry, str)), None)
    for entry in entries:
        parts.append(_note(entry) if isinstance(entry, str) else _turn(entry, latest=entry is last))
    if waiting_for is not None:
        pending = Markup(
            '<section class="turn pending"><div class="talk"><p class="line" dir="auto">{}</p>'
            '<p class="waiting" aria-label="Looking for the answer"><i></i><i></i><i></i></p></div></section>'
        )
        parts.append(pending.format(waiting_for))
    return _join(parts) or _welcome(visitor)


def _welcome(visitor: Visitor) -> Markup:
    welcome = Markup(
        '<div class="welcome"><h2>Ask {subject}</h2>'
        "<p>Each reply shows the sentence that it rests on, with the answer marked.</p>{offer}</div>"
    )
    if visitor.uploads or visitor.host.paths:
        return welcome.format(subject="your files" if visitor.uploads else "the documents", offer="")
    lines = _join(Markup('<button data-choice="{0}">{0}</button>').format(line) for line in SAMPLE_LINES)
    offer = Markup("<p>Drop in files of your own, or try the sample:</p><div>{}</div>").format(lines)
    return welcome.format(subject="your documents", offer=offer)


def _note(text: str) -> Markup:
    return Markup('<p class="note">{}</p>').format(text)


def _turn(exchange: Exchange, latest: bool) -> Markup:
    line, reply = exchange
    odds = {_place(candidate): candidate["probability"] for candidate in reply["candidates"]}
    cited = {_place(source) for source in reply["sources"]}
    others = [candidate for candidate in reply["candidates"] if _place(candidate) not in cited]
    is_open = latest and reply["status"] != "not_found"
    evidence = _source(reply["sources"], reply["answer"], odds.get(_place(reply["sources"][0]))) if cited else Markup()
    evidence += _entities(reply["entities"]) + _candidates(others, bool(cited), unfolded=is_open)
    return Markup(
        '<section class="turn"><div class="talk"><p class="line" dir="auto">{}</p>'
        '<p class="response" dir="auto">{}</p></div>{}</section>'
    ).format(line, reply["response"], evidence and Markup('<aside class="evidence">{}</aside>').format(evidence))


def _source(sources: list[dict[str, Any]], answer: Mapping[str, Any] | None, probability: float | None) -> Markup:
    """In the document's order. The first source holds the answer, and the others what it cannot do without."""
    ordered = sorted(sources, key=lambda source: source["start"])
    return Markup(
        '<figure class="source"><figcaption>{where}{odds}</figcaption>'
        '<blockquote dir="auto">{before}{marked}{after}</blockquote></figure>'
    ).format(
        where=_where(sources[0]),
        odds="" if probability is None else _probability(probability),
        before=_lead_in(ordered[0]["before"]),
        marked=Markup("<br>").join(_marked(source, answer) for source in ordered),
        after=_lead_out(ordered[-1]["after"]),
    )


def _marked(source: Mapping[str, Any], answer: Mapping[str, Any] | None) -> Markup:
    text = source["text"]
    if answer and source["start"] <= answer["start"] < answer["end"] <= source["end"]:
        start, end = answer["start"] - source["start"], answer["end"] - source["start"]
        text = Markup('{}<mark class="answer">{}</mark>{}').format(text[:start], text[start:end], text[end:])
    return Markup('<mark class="sentence">{}</mark>').format(text)


def _candidates(candidates: list[dict[str, Any]], cited: bool, unfolded: bool) -> Markup:
    row = Markup('<li>{}<div><span class="text" dir="auto">{}</span>{}</div></li>')
    rows = _join(row.format(_probability(other["probability"]), other["text"], _where(other)) for other in candidates)
    title = "Other candidates" if cited else "No source. The closest sentences"
    details = Markup('<details class="candidates" {}><summary>{}</summary><ol>{}</ol></details>')
    return rows and details.format("open" if unfolded else "", title, rows)


def _entities(mentions: list[dict[str, Any]]) -> Markup:
    chip = Markup('<li title="{hint}">{title}<small>{kind}</small></li>')
    chips = _join(
        chip.format(
            hint=f"“{mention['text']}” is {mention['entity']}, {mention['score']:.0%}",
            title=mention["title"],
            kind=", ".join(mention["types"][:1]),
        )
        for mention in {mention["entity"]: mention for mention in mentions if mention["entity"]}.values()
    )
    return chips and Markup('<div class="entities"><h3>Entities</h3><ul>{}</ul></div>').format(chips)


def _where(passage: Mapping[str, Any]) -> Markup:
    parts = [passage["page"] and f"page {passage['page']}", passage["heading"]]
    parts += ["row" in passage and f"row {passage['row']}", "ocr" in passage and "OCR"]
    inside = "".join(f" · {part}" for part in parts if part)
    return Markup('<span class="where"><b>{}</b>{}</span>').format(passage["path"], inside)


def _probability(value: float) -> Markup:
    text = "<1%" if value < 0.005 else ">99%" if value > 0.995 else f"{value:.0%}"
    return Markup('<span class="odds" style="--odds: {:.0%}" title="Probability">{}</span>').format(value, text)


def _lead_in(before: str) -> str:
    r"""The last words before a sentence, within its paragraph.

    >>> _lead_in("# Title\r\n\r\nIt is tall. ")
    'It is tall. '
    """
    text = _PARAGRAPH_BREAK.split(before)[-1]
    return text if len(text) <= _CONTEXT_LENGTH else "… " + text[-_CONTEXT_LENGTH:].split(" ", 1)[-1]


def _lead_out(after: str) -> str:
    text = _PARAGRAPH_BREAK.split(after)[0]
    return text if len(text) <= _CONTEXT_LENGTH else text[:_CONTEXT_LENGTH].rsplit(" ", 1)[0] + " …"


def _place(passage: Mapping[str, Any]) -> tuple[str, int]:
    return passage["path"], passage["start"]


def _size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{max(count / 1e3, 1):.0f} kB"


def _join(parts: Iterable[Markup]) -> Markup:
    return Markup().join(parts)
