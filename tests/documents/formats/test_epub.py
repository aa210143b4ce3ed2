import pytest
from tiny_documents import epub, unzipped, zipped

from hf_kgd import InputError


def test_chapters_follow_the_spine_under_their_names(read):
    book = epub(
        (
            "The Reef",
            "<h2>1. The Reef</h2><p>It has <i class='old'>9</i>7 rocks<a epub:type='noteref' href='n'>1</a>.</p>",
        ),
        ("The Lamp", "<script src='a.js'/><p>It is lit.</p>"),
        (None, "<a id='b'/><p>It turns.</p>"),
        css=".old { text-decoration: line-through }",
    )
    assert [(s.headings, s.plain) for s in read("a.epub", book)] == [
        (("1. The Reef",), "It has 7 rocks."),
        (("The Lamp",), "It is lit."),
        (("The Lamp",), "It turns."),
    ]


def test_a_locked_book_is_named(read):
    lock = {"META-INF/encryption.xml": '<a><CipherReference URI="book/text/c%200.xhtml"/></a>'}
    with pytest.raises(InputError, match="DRM"):
        read("a.epub", zipped(unzipped(epub((None, "x"))) | lock))
