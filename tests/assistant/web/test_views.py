from html.parser import HTMLParser
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from hf_kgd.assistant.web import views
from hf_kgd.assistant.web.visitors import Exchange


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.shape, self.text = [], ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.shape.append((tag, [name for name, _ in attributes]))

    def handle_data(self, text):
        self.text += text


def shown(word="Ada", **changes):
    """The HTML of a turn with `word` wherever users' text goes."""
    source = {"path": word, "start": 7, "end": 10 + len(word), "text": f"By {word}", "page": 3, "heading": word}
    source |= {"before": f"Far away.\n\n{word} ", "after": f" {word}\n\nFar away."}
    entity = {"text": word, "entity": word, "title": word, "score": 0.9, "types": [word]}
    reply = {
        "status": "answered",
        "response": word,
        "sources": [source],
        "answer": {"text": word, "path": word, "start": 10, "end": source["end"]},
        "entities": [entity, entity, {**entity, "entity": None}],
        "candidates": [{**source, "probability": 0.7}, {**source, "start": 90, "text": word, "probability": 0.002}],
    }
    return views.transcript(SimpleNamespace(transcript=[Exchange(word, reply | changes)]), waiting_for=word)


def test_a_turn_shows_the_answer_in_its_sentence_and_paragraph():
    html = shown()
    assert '>Ada <mark class="sentence">By <mark class="answer">Ada</mark></mark> Ada<' in html
    assert "Ada · page 3 · Ada70%" in Parsed(html).text
    assert "Other candidates<1%Ada" in Parsed(html).text
    assert html.count("<li") == 2  # One entity, and one other candidate.


def test_several_sources_are_shown_in_the_documents_order():
    place = {"path": "a.md", "page": None, "heading": None, "before": "", "after": "\n- more"}
    sources = [{**place, "start": start, "text": text} for start, text in enumerate(["Take:", "rope", "tea"])]
    assert "a.mdTake:ropetea\n- moreEntities" in Parsed(shown(sources=sources[::-1], answer=None)).text


def test_a_reply_without_a_source_marks_nothing():
    html = shown(sources=[], answer=None)
    assert "<mark" not in html and "No source" in html
    assert "<aside" not in shown(sources=[], answer=None, candidates=[], entities=[])


@given(st.lists(st.sampled_from(["<b>", "</p>", '"', "'", " x=", "&lt;", "{0}", "<!--", "\\"]), min_size=1, max_size=9))
def test_users_text_never_changes_the_markup(pieces):
    word = "".join(pieces)
    assert Parsed(shown(word)).shape == Parsed(shown()).shape
    assert Parsed(shown(word)).text == Parsed(shown()).text.replace("Ada", word)
